"""The random tokens that no name or form explains. A vendor's key is a secret, and the user judges the rest."""

import re
from collections.abc import Callable, Collection, Container, Iterator
from itertools import chain

from reapipe.capture import credentials, doubts, randomness, vendors
from reapipe.capture.credentials import Hint
from reapipe.capture.document import Notice
from reapipe.capture.places import Place
from reapipe.capture.standins import is_stand_in
from reapipe.capture.suspects import Suspects
from reapipe.printable import printable

_PUBLIC = re.compile(
    r";base64,[\w+/=]+|(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{512,}|(?:ssh|ecdsa)-[\w-]{1,30} AAAA[\w+/=]+|sha\d{3}-[\w+/=]+"
    r"|BEGIN (?:CERTIFICATE|[A-Z ]{0,9}PUBLIC KEY|PGP SIGNATURE)[^-]{0,9}-----[^-]+"
)
"""Encoded files, public keys and digests."""
_HEX = re.compile(r"(?<![\w/.+-])(?=\d{0,127}[a-f])[0-9a-f]{32,128}+(?![\w/+-]|\.\w)", re.IGNORECASE)
"""Standing by itself, and not as a part of a path or a file's name."""
_BRANDED = re.compile(r"(?:[A-Z]{2,8}[_.-]|[a-z]{2,4}\d{0,2}\.)(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[\w.-]{24,}")
"""A mark in capitals or with a full stop, as vendors give their keys. That of an id is a word, as in `cus_…`."""
_PREFIXED = re.compile(r"[A-Za-z]{2,12}[_.-].{28,}")
_LAST_WORD = re.compile(r"([\w-]+)\W{1,4}$")
_SHORTEST = 8
_LISTED = 20
_SHOWN = 4


def unexplained(text: str, suspects: Suspects) -> list[str]:
    """A text's random tokens, but for those that are public, cursors, stand-ins or encoded text.

    One with a prefix may be a vendor's key whatever it is called, so only the user's word excuses that.
    """
    text = _PUBLIC.sub(" ", text)
    found = (
        token[0]
        for token in randomness.random_tokens(text)
        if not (suspects.is_accepted if _PREFIXED.fullmatch(token[0]) else suspects.is_excused)(text, token.start())
    )
    return [
        token
        for token in dict.fromkeys(found)
        if not (suspects.is_cleared(token) or randomness.decoded(token) or is_stand_in(token))
    ]


class Leftovers:
    def __init__(self, suspects: Suspects) -> None:
        self._suspects = suspects
        self._texts: dict[str, Place] = {}
        self._harmless: set[str] = set()
        self._doubted: dict[str, Place] = {}
        self._undecided: dict[str, Place] = {}

    def note(self, place: Place, text: str) -> None:
        if len(text) < _SHORTEST:
            return
        name = place.name if place.part != "path" else ""
        is_accepted = self._suspects.declared_at(place) is Hint.NONE
        is_commit = name in ("before", "after") and _HEX.fullmatch(text)
        is_named = credentials.is_harmless(name) or credentials.is_id(name) or credentials.is_digest(name)
        if is_accepted or is_commit or is_named:
            self._harmless.update([text], randomness.TOKEN.findall(text))
        elif place.part != "path":
            for value in doubts.doubtful(place, text):
                self._doubted.setdefault(value, place)
        if not is_accepted and (" " in text or randomness.RUN.search(text)):
            self._texts.setdefault(text, place)

    def keys(self, without_secrets: Callable[[str], str], cursors: Collection[str]) -> Iterator[str]:
        """The vendors' keys among them. An id is one only if it has a key's exact format."""
        self._harmless.update(cursors)
        for text, place in self._texts.items():
            rest = without_secrets(text)
            for value in self._undecidable(rest) if place.part != "path" else ():
                self._undecided.setdefault(value, place)
            tokens = unexplained(rest, self._suspects)
            if tokens := [token for token in tokens if token not in self._harmless or _PREFIXED.fullmatch(token)]:
                yield from vendors.keys_among(tokens, f"{place.name}: {text}")
            for token in (token for token in tokens if token not in self._harmless):
                self._undecided.setdefault(token, place)
                if _BRANDED.fullmatch(token) or vendors.has_vendors_prefix(token):
                    yield token

    def _undecidable(self, text: str) -> Iterator[str]:
        """No rule tells a key in hexadecimal from a digest, or a password in a sentence from a code."""
        for found in chain(_HEX.finditer(text), randomness.passwords_in(text) if " " in text else ()):
            before = "".join(_LAST_WORD.findall(text, max(found.start() - 40, 0), found.start()))
            is_named = credentials.is_digest(before) or credentials.is_id(before)
            is_known = found[0] in self._harmless or is_stand_in(found[0])
            if not (is_named or is_known or self._suspects.is_excused(text, found.start())):
                yield found[0]

    def notices(self, without_secrets: Callable[[str], str], ids: Container[str]) -> tuple[Notice, ...]:
        """One entry for each name, with the opening of its first value."""
        for value, place in self._doubted.items():
            if not (value in ids or value in self._harmless or is_stand_in(value)):
                self._undecided.setdefault(value, place)
        named: dict[str, list[str]] = {}
        for token, place in self._undecided.items():
            if without_secrets(token) == token and not self._suspects.is_cleared(token):
                named.setdefault(place.name, []).append(token)
        entries = []
        for first, *others in list(named.values())[:_LISTED]:
            where = self.shown(without_secrets(str(self._undecided[first])))
            more = f", and {len(others):,} more of that name" if others else ""
            entries.append(f"{_opening(first)} ({len(first)} characters) at {where}{more}")
        if len(named) > _LISTED:
            entries.append(f"and {len(named) - _LISTED} more names")
        message = (
            f"Values that may be secrets were KEPT and will ship in the bundle: {'; '.join(entries)}. "
            "Give a name, or an opening with its *, to --secret to replace it, or to --not-secret to accept it."
        )
        return (Notice("possible-secrets", message),) if entries else ()

    def shown(self, place: str) -> str:
        """A place on one line, with only the opening of each member's name that may be a secret."""
        place = re.sub(r"[\w+.=-]{16,}", lambda run: _opening(run[0]) if run[0] in self._undecided else run[0], place)
        return printable(place).replace("\n", r"\n")


def _opening(token: str) -> str:
    return token[:_SHOWN] + "*"
