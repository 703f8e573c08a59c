"""Stand-ins: values with a secret's format and none of its content.

The second half of a stand-in's random part is a digest of the first, so it can be recognised with no list at hand.
"""

import hashlib
import re
from functools import cache
from itertools import cycle, islice
from string import ascii_lowercase, ascii_uppercase, digits

from reapipe.model.uuids import UUID

_SHORTEST = 8
_HEX = digits + "abcdef"
_ALPHABETS = (
    digits,
    _HEX,
    _HEX.upper(),
    digits + ascii_lowercase,
    digits + ascii_uppercase,
    digits + ascii_lowercase + ascii_uppercase,
)
_JWT_OPENING = "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJzdWIiOiJzdGFuZC1pbiJ9."  # HS256, {"sub":"stand-in"}

_JWT = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]*")
_PARTS = re.compile(r"((?:[a-z]{2,6}[_-]){1,2}(?=[A-Za-z0-9]{16}))?(.*?)(={0,2})", re.DOTALL)
_SECTIONS = re.compile(r"[^.:|]{8,}+([.:|][^.:|]{8,}+)+")
_CANDIDATE = re.compile(r"%[0-9A-F]{2}|(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-)?([A-Za-z0-9]{8,})")


def stand_in(secret: str, number: int) -> str:
    """The stand-in for the secret that was seen `number`th.

    It keeps the length (but is at least 8 characters, unless all digits), the alphabet, and the outline of a UUID, a
    JWT, a prefixed key or a token in sections.
    """
    if _JWT.fullmatch(secret):
        return _JWT_OPENING + _checked_run(str(number), _ALPHABETS[-1], 43)
    if UUID.fullmatch(secret):
        head, tail = _drawn(f"uuid {number}", _HEX, 18), _checked_run(str(number), _HEX, 12)
        uuid = f"{head[:8]}-{head[8:12]}-4{head[12:15]}-8{head[15:]}-{tail}"
        return uuid.upper() if secret.isupper() else uuid
    parts = _PARTS.fullmatch(secret)
    prefix, core, padding = parts.groups("") if parts else ("", secret, "")
    used = set(core).intersection(_ALPHABETS[-1])
    alphabet = next(alphabet for alphabet in _ALPHABETS if used.issubset(alphabet))
    if alphabet == digits and core.isdigit():
        return prefix + _checked_run(str(number), digits, len(core)) + padding
    pieces = re.split(r"([.:|])", core) if _SECTIONS.fullmatch(core) else [core]
    pieces[::2] = [
        _checked_run(f"{number} {index}", alphabet, max(len(piece), _SHORTEST))
        for index, piece in enumerate(pieces[::2])
    ]
    return prefix + "".join(pieces) + padding


def mask_stand_ins(text: str) -> str:
    """The text with one mark for every stand-in: equal for two texts that differ only in their stand-ins."""
    return _CANDIDATE.sub(lambda found: "\N{BULLET}" if found[1] and _is_checked(found[1]) else found[0], text)


def is_stand_in(value: object) -> bool:
    """Whether a value is a stand-in or has one in it. A PIN of under 8 digits is too short to tell."""
    return isinstance(value, str) and mask_stand_ins(value) != value


def _checked_run(seed: str, alphabet: str, length: int) -> str:
    first = _drawn(f"first {seed}", alphabet[1:], 1)  # no leading zero, since it may stand for a number
    head = first + _drawn(seed, alphabet, (length - 1) // 2)
    return head + _drawn(head.lower(), alphabet, length // 2)


def _is_checked(run: str) -> bool:
    head, tail = run[: (len(run) + 1) // 2], run[(len(run) + 1) // 2 :]
    used = set(run)
    return any(used.issubset(alphabet) and _drawn(head.lower(), alphabet, len(tail)) == tail for alphabet in _ALPHABETS)


def _drawn(seed: str, alphabet: str, length: int) -> str:
    noise = hashlib.shake_128(f"stand-in {seed}".encode()).digest(length)
    return noise.translate(_byte_table(alphabet)).decode()


@cache
def _byte_table(alphabet: str) -> bytes:
    return bytes(islice(cycle(alphabet.encode()), 256))
