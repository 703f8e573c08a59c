"""What a name or a value usually means. The learner prefers such a meaning, unless the capture refutes it."""

import re
from functools import lru_cache

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.uuids import UUID
from reapipe.model.values import is_blank, number, text
from reapipe.model.words import normal, singular, stems, words

_SHORTEST_WORDS = 3.5
"""The mean length of the words in a camel-cased name. Random letters change case about twice as often."""
_WORD = re.compile(r"[^\W\d][\w :.-]{0,30}")
_MADE_UP = re.compile(r"[\w+/=-]*\d[\w+/=:.-]*|\w{12,}")


def has(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(stems(name))


@lru_cache(maxsize=8192)
def nouns(name: str) -> str:
    """A name without its verbs, version numbers and filler words."""
    parts = [word for word in words(name) if word not in lexicon.FILLERS and not word.isdigit()]
    verb = verb_in(name)
    return "_".join(singular(word) for place, word in enumerate(parts) if word != verb or parts.index(word) != place)


@lru_cache(maxsize=8192)
def verb_in(name: str) -> str | None:
    return next((word for word in (*words(name)[:1], *words(name)[::-1]) if word in lexicon.VERBS), None)


def is_id(name: str) -> bool:
    return normal(name) in lexicon.KEY_NAMES


def names_key(name: str) -> bool:
    """Whether a name is like `id`, `owner_id` or `tagIds`."""
    return bool(stems(name)) and stems(name)[-1] in lexicon.KEY_NAMES


def looks_random(value: Json) -> bool:
    return isinstance(value, str) and _is_random_text(value)


@lru_cache(maxsize=8192)
def _is_random_text(value: str) -> bool:
    if not re.fullmatch(r"[\w+/=-]{8,}", value, re.A) or read_clock(value):
        return False
    if re.fullmatch(r"(?>(?:[A-Z]?[a-z]{2,}+[_-]?|[A-Z]{2,}+[_-])+)[A-Z]*\d*", value):
        return False
    if value.isalpha() and len(value) >= _SHORTEST_WORDS * len(words(value)) and len(words(value)) > 1:
        return False
    switches = len(re.findall(r"(?=\d[a-zA-Z]|[a-zA-Z]\d|[a-z][A-Z])", value))
    return (
        bool(UUID.fullmatch(value)) or switches >= max(3, min(len(value), 32) // 8) or len(value) >= 16 <= switches * 8
    )


def is_trivial(value: Json) -> bool:
    """Whether two things could well hold this value by chance."""
    found = number(value)
    return is_blank(value) or isinstance(value, bool) or (found is not None and found in range(-1, 3))


def is_distinctive(value: Json) -> bool:
    """Whether two things that hold this value are likely to be related."""
    if (found := number(value)) is not None:
        return abs(found) >= 10_000
    return isinstance(value, str) and len(value) >= 2 and value not in ("true", "false")


def is_word(value: Json) -> bool:
    """Whether a value could be one of an enumeration."""
    return isinstance(value, str) and bool(_WORD.fullmatch(value)) and not _is_random_text(value)


def is_text_list(value: Json) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, str) for item in value)


def is_prose(value: Json) -> bool:
    return isinstance(value, str) and len(value.split()) > 2


def gist(value: Json) -> str:
    """A value's text without the numbers, clocks and tokens in it, by which two errors can be told to read alike."""
    return _MADE_UP.sub("", text(value))


def name_within(holder: str, member: str) -> str:
    """What a member is about. The `href` of `next` is about the next page."""
    return holder if holder and member == "href" else member
