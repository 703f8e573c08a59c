"""The words in a name, whatever its casing, how alike two names are, and how to list many."""

import re
from collections.abc import Sequence
from functools import lru_cache

_WORD = re.compile(r"IDs(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_WHOLE_WORD = re.compile(r"[A-Z]+s?\d*(?![a-z])|[A-Z]?[a-z]+\d*|\d+")


@lru_cache(maxsize=8192)
def words(name: str) -> tuple[str, ...]:
    """A name's words in lower case, with each number apart: `addressLine2` is address, line and 2."""
    return tuple(word.lower() for word in _WORD.findall(name))


@lru_cache(maxsize=4096)
def whole_words(name: str) -> tuple[str, ...]:
    """As `words`, but each keeps the number or plural that ends it: `oauth2URLs` is oauth2 and urls."""
    return tuple(word.lower() for word in _WHOLE_WORD.findall(name))


@lru_cache(maxsize=4096)
def snake(name: str) -> str:
    """A name as it is spelt within a tool's name: `oauth2URLs` is `oauth2_urls`."""
    return "_".join(whole_words(name))


@lru_cache(maxsize=8192)
def stems(name: str) -> tuple[str, ...]:
    return tuple(map(singular, words(name)))


def singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 4 and not word.endswith(("movies", "cookies", "series")):
        return word[:-3] + "y"
    if word.endswith(("shelves", "halves", "calves", "wolves", "loaves")):
        return word[:-3] + "f"
    if word.endswith(("sses", "xes", "ches", "shes", "statuses", "aliases")):
        return word[:-2]
    if word.endswith("s") and not word.endswith(("ss", "us", "is", "alias")) and len(word) > 2:
        return word[:-1]
    return {"people": "person", "children": "child", "indices": "index"}.get(word, word)


def plural(word: str) -> str:
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return word[:-1] + "ies"
    if word.endswith(("shelf", "half", "calf", "wolf", "loaf")):
        return word[:-1] + "ves"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")


@lru_cache(maxsize=8192)
def normal(name: str) -> str:
    """One spelling for `createdAt`, `created_at` and `Created-At`, and for `tag` and `tags`."""
    return "".join(stems(name))


@lru_cache(maxsize=65536)
def likeness(one: str, other: str) -> float:
    """From 0, for names with no word in common, to 1, for the same name."""
    ours, theirs = set(stems(one)), set(stems(other))
    if not ours or not theirs:
        return 0
    if normal(one) == normal(other):
        return 1
    if {word[0] for word in ours}.isdisjoint([word[0] for word in theirs]):
        return 0
    shared = sum(any(_akin(word, candidate) for candidate in theirs) for word in ours)
    return min(0.9, shared / (len(ours) + len(theirs) - min(shared, len(theirs))))


def _akin(one: str, other: str) -> bool:
    """Whether two words are one, or one abbreviates or inflects the other."""
    short, long = (one, other) if len(one) <= len(other) else (other, one)
    return short == long or (len(short) >= 4 and long.startswith(short.removesuffix("e")))


def listed(names: Sequence[str], most: int) -> str:
    """As in `a, b and 3 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
