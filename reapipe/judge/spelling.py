"""What a value looks like: a clock, a random token, an encoded text, the name of an id."""

import base64
import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.uuids import UUID
from reapipe.model.words import whole_words

CLOCK = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?"
    r"|[A-Z][a-z]{2}, \d\d? [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d (?:GMT|[+-]\d{4})"
)
_CONTAINERS = frozenset({dict, list, tuple})
PIECE = re.compile(rf"{CLOCK.pattern}|%[0-9A-F]{{2}}|[\w-]+|.", re.DOTALL)
"""Cuts a text into clocks, tokens and single characters."""

_EPOCH = re.compile(r"([1-9][0-9]{9})(?:(?:[0-9]{3}){1,3}|\.[0-9]+)?")
_BASE64 = re.compile(r"[\w+/-]{8,}={0,2}", re.ASCII)
_SECTIONS = re.compile(r"(?=.{20})[0-9a-f]+(-[0-9a-f]+)+")
_WORDS = re.compile(r"[a-z]++([_-][a-z]++)*|[a-z]*+([A-Z][a-z]{2,}+)+|[A-Z_]+")
_ALPHABETS = tuple(map(re.compile, (r"[0-9]+", r"[0-9a-f]+", r"[0-9a-z_-]+", r"[0-9A-Z_-]+")))
_ID_WORDS = frozenset(word + end for word in lexicon.IDS for end in ("", "s"))


@lru_cache(maxsize=4096)
def is_id_name(member: str) -> bool:
    return not _ID_WORDS.isdisjoint(whole_words(member)[-1:])


def is_clock_name(member: str) -> bool:
    return not lexicon.CLOCKS.isdisjoint(whole_words(member))


@lru_cache(maxsize=16384)
def instant(text: str) -> float | None:
    """Seconds since the epoch, if the text spells a clock. One with no zone is read as UTC."""
    if epoch := _EPOCH.fullmatch(text):
        return float(epoch[1])
    if not CLOCK.fullmatch(text):
        return None
    try:
        moment = datetime.fromisoformat(text) if text[0].isdigit() else parsedate_to_datetime(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC, microsecond=0).timestamp()
    except (ValueError, OverflowError):
        return None


@lru_cache(maxsize=4096)
def clock_format(text: str) -> str:
    """A clock without its reading. Fractions do not count, since many applications drop trailing zeros."""
    if text[0].isalpha():
        return text.rpartition(" ")[2]
    return re.sub(r"\d", "9", re.sub(r"\.\d+", "", text))


def looks_random(token: str, *, is_id: bool) -> bool:
    """Whether chance could have spelled it. Less is asked of a member that is named as an id."""
    if not token.isascii() or len(token) < (6 if is_id else 8):
        return False
    if token.isdigit():
        return len(token) >= 15
    if _WORDS.fullmatch(token) and not (is_id and len(token) >= 12 and token.isalpha()):
        return False
    if is_id or re.fullmatch(r"[0-9a-f-]+", token):
        return bool(re.search("[A-Za-z]", token))
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", token)
    return len(runs) - len(re.findall("[_-]", token)) >= 3


def same_format(live: str, ours: str) -> bool:
    """Whether one generator could have drawn both, and they are not one name with two endings."""
    if len(live) != len(ours) or bool(UUID.fullmatch(live)) != bool(UUID.fullmatch(ours)):
        return False
    if len(live) >= 15 and any(alphabet.fullmatch(live) and not alphabet.fullmatch(ours) for alphabet in _ALPHABETS):
        return False
    if _SECTIONS.fullmatch(live) and _outline(live) != _outline(ours):
        return False
    return sum(a != b for a, b in zip(live, ours, strict=True)) >= 3 or bool(re.fullmatch("[0-9a-f-]{15,}", live))


def _outline(token: str) -> list[str | int]:
    """The length of each section. One too short to be random, such as a revision's number, counts as it is."""
    return [part if len(part) < 3 else len(part) for part in token.split("-")]


def is_base64(text: str) -> bool:
    """Whether a text has eight or more digits of base64, in either alphabet, and nothing else but padding."""
    return bool(_BASE64.fullmatch(text))


def decoded(text: str) -> str | None:
    """The readable text that base64 hides, as in a paging cursor."""
    try:
        plain = base64.urlsafe_b64decode(text + "==").decode("ascii") if is_base64(text) else ""
    except ValueError:
        return None
    return plain if plain and plain.isprintable() else None


def is_number(value: Json) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def containers(values: list[Json]) -> list[Json]:
    """A list, and every object and list inside it."""
    found: list[Json] = [values]
    for part in found:
        found += [item for item in (part.values() if type(part) is dict else part) if type(item) in _CONTAINERS]
    return found
