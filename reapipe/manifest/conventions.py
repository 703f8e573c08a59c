"""What the spelling of a path segment or a member's name suggests, by common convention."""

import re
from functools import lru_cache

from reapipe.model import lexicon
from reapipe.model.uuids import UUID
from reapipe.model.words import snake, whole_words

FORMATS = {
    "numeric": ("id", re.compile(r"-?[0-9]+")),
    "uuid": ("uuid", UUID),
    "hex": ("hash", re.compile(r"[0-9a-f]{32,}", re.IGNORECASE)),
    "iso-date": ("date", re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d[\d:.]*(Z|[+-][\d:]+)?)?")),
}
"""For each rule that always applies, the name it gives a parameter and the values it takes."""

_VERSION = re.compile(r"api|rest|v\d+(\.\d+)*((alpha|beta)\d*)?|\d{1,2}\.\d{1,2}", re.IGNORECASE)
_ROUTE_WORD = re.compile(r"[_$.@]?[A-Za-z][\w.:$()-]*", re.ASCII)
_SUFFIX = re.compile(r"(?<=.)(\.(json|xml|csv|atom|rss|ics|yaml|diff|patch)|:[a-z][A-Za-z]+)$")


def format_of(segment: str) -> str | None:
    return next((rule for rule, (_, pattern) in FORMATS.items() if pattern.fullmatch(segment)), None)


def is_version(segment: str) -> bool:
    """Whether it only says which API this is."""
    return bool(_VERSION.fullmatch(segment))


def is_release(segment: str) -> bool:
    return bool(re.fullmatch(r"v?\d+(\.\d+){1,2}", segment))


def is_decimal(segment: str) -> bool:
    return bool(re.fullmatch(r"-?[0-9]+\.[0-9]+", segment))


def is_numbered(segment: str) -> bool:
    """Whether it is a name with a counter, such as `OPS-12`."""
    return bool(re.search(r"[-_]\d+$", segment))


def is_token(segment: str) -> bool:
    """Whether it looks drawn at random: letters and digits that do not fall into words."""
    holds_a_time = re.search(r"\d{10}", segment)
    if holds_a_time or is_signed(segment):
        return True
    if len(segment) < 12 or not re.fullmatch(r"[\w=-]+", segment, re.ASCII) or segment.isalpha():
        return False
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", segment)
    numbers = [run for run in runs if run.isdigit()]
    return bool(numbers) and (len(numbers) > 2 or sum(map(len, numbers)) > 4 or len(runs) * 3 > len(segment))


def is_signed(segment: str) -> bool:
    """Whether it is three parts with a signature last, as a JSON Web Token is."""
    found = re.fullmatch(r"[\w-]+\.[\w-]+\.([\w-]{20,})", segment, re.ASCII)
    return found is not None and is_token(found[1])


def is_route_word(segment: str) -> bool:
    """Whether a developer could have written it into a route."""
    return bool(_ROUTE_WORD.fullmatch(segment)) or segment in ("", "-", "2fa") or is_version(segment)


@lru_cache(maxsize=4096)
def is_reserved(segment: str) -> bool:
    """Whether it usually names an action or a view, where it stands beside the ids of a collection."""
    parts = whole_words(segment)
    return segment[:1] in "_$" or is_version(segment) or segment.lower() in lexicon.ROUTE_VIEWS or _is_verb(parts)


def _is_verb(parts: tuple[str, ...]) -> bool:
    return bool(parts) and parts[0] in lexicon.ROUTE_VERBS and not (parts[0] == "new" and parts[1:])


def has_verb(segment: str) -> bool:
    """Whether it could name a procedure, as `package_show` does."""
    return not lexicon.ROUTE_VERBS.isdisjoint(whole_words(segment))


@lru_cache(maxsize=4096)
def is_key_name(member: str) -> bool:
    """Whether a member of this name usually identifies a row."""
    return any(word in lexicon.PATH_KEYS for word in whole_words(member)[-1:])


def is_category_name(member: str) -> bool:
    """Whether a member of this name usually says what sort of thing a row is, and not which."""
    return not lexicon.CATEGORIES.isdisjoint(whole_words(member)[-1:])


def is_plural(segment: str) -> bool:
    last = "".join(whole_words(segment)[-1:])
    return last in ("people", "children", "media") or (last.endswith("s") and not last.endswith(("ss", "us", "is")))


def singular(segment: str) -> str:
    """What one item of this collection is called. Tool names are made from it, so its spellings must not change."""
    name = snake(segment)
    if not is_plural(name):
        return name
    return re.sub(r"(?<=ss|sh|ch|us)es$|(?<=x)es$|s$", "", re.sub(r"(?<!mov)ies$", "y", name))


def split_suffix(segment: str) -> tuple[str, str]:
    """A segment's stem, and the format or custom verb that ends it."""
    found = _SUFFIX.search(segment)
    return (segment[: found.start()], found[0]) if found else (segment, "")
