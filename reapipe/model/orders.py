"""Read the ways a request spells an order, and compare values as applications do."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.expressions import Collation, SortKey
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import ABSENT, as_list, number, text

_LONGEST = 1024
_DIRECTIONS = {"asc": False, "ascending": False, "desc": True, "descending": True}
_FLAGS = {"true": True, "false": False, "-1": True, "1": False}
_DIRECTED = [
    re.compile(r"(?P<name>.+?)[\s:._|-]+(?P<way>asc|desc)(?:ending)?", re.I),
    re.compile(r"(?P<name>.+?[a-z])(?P<way>Asc|Desc)(?:ending)?"),
    re.compile(r"(?P<way>asc|desc)[(:.](?P<name>.+?)\)?", re.I),
]


class Wish(NamedTuple):
    """One part of a requested order. With no name, it turns the default order."""

    name: str
    descending: bool | None


def read_wishes(order: Json, direction: Json) -> list[Wish]:
    """The order that two parameters ask for together, as `sort=a,b` and `order=desc,asc` do."""
    ways = read_directions(direction)
    wishes = read_order(order) or [Wish("", None)] * bool(ways)
    return [
        wish._replace(descending=ways[min(place, len(ways) - 1)]) if ways and wish.descending is None else wish
        for place, wish in enumerate(wishes)
    ]


def read_directions(value: Json) -> list[bool | None]:
    """For each part of a value, whether it asks for descending order, or None if it names no direction."""
    return [_direction(part) for part in _parts(value)]


def read_order(value: Json) -> list[Wish]:
    """The parts of `-a,b`, `a desc`, `a:desc`, `A_DESC`, `["a", "DESC"]` or `{"a": "desc"}`."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        value = FUNCTIONS["parse"](value) or value
    wishes: list[Wish] = []
    for part in _parts(value):
        if part.lower() in _DIRECTIONS:
            wishes.append(Wish(wishes.pop().name if wishes else "", _direction(part)))
        else:
            wishes.append(_wish(part))
    return wishes


def _wish(part: str) -> Wish:
    for pattern in _DIRECTED:
        if match := pattern.fullmatch(part):
            return Wish(match["name"], _direction(match["way"]))
    return Wish(part.lstrip("+-"), {"-": True, "+": False}.get(part[0]))


def _direction(value: Json) -> bool | None:
    return (_DIRECTIONS | _FLAGS).get(text(value).lower())


def _parts(value: Json) -> list[str]:
    if isinstance(value, dict):
        if all(_direction(part) is not None for part in value.values()):
            return [f"{name} {'desc' if _direction(part) else 'asc'}" for name, part in value.items()]
        members = [("desc" if member else "asc") if isinstance(member, bool) else member for member in value.values()]
        return sorted(_parts(members), key=lambda part: part.lower() in _DIRECTIONS)
    if isinstance(value, list):
        return [part for item in value for part in _parts(item)]
    return [part.strip() for item in as_list(value) for part in text(item)[:_LONGEST].split(",") if part.strip()]


def turned(keys: Sequence[SortKey]) -> tuple[SortKey, ...]:
    return tuple(replace(key, descending=not key.descending) for key in keys)


def facing(keys: Sequence[SortKey], descending: bool | None) -> tuple[SortKey, ...]:
    """Some keys, turned round if the first does not go the way that is asked for."""
    return turned(keys) if keys and descending not in (None, keys[0].descending) else tuple(keys)


_COLLATIONS: dict[Collation, Callable[[str], Any]] = {
    "binary": lambda value: value,
    "caseless": str.lower,
    "natural": lambda value: (FUNCTIONS["slug"](value, " ") or value, value.swapcase()),
    "numeric": lambda value: (number(value) or 0, value),
}
_LOW_NULL, _NUMBER, _TEXT, _HIGH_NULL = range(4)


def ranking(key: SortKey) -> Callable[[Json], tuple[Any, ...]]:
    """What to compare, in ascending order, for a value under a sort key."""
    collate = _COLLATIONS[key.collation]
    high = key.nulls in ("high", "first" if key.descending else "last")
    ranks = {text(value): place for place, value in enumerate(key.ranks)}

    def rank(value: Json) -> tuple[Any, ...]:
        if ranks:
            return (ranks.get(text(value), len(ranks)),)
        if value is None or value is ABSENT:
            return (_HIGH_NULL if high else _LOW_NULL,)
        return (_NUMBER, value) if isinstance(value, int | float) else (_TEXT, collate(text(value)))

    return rank


_COMPLEMENTS = bytes(max(254 - byte, 0) for byte in range(256))
"""UTF-8 sorts as its characters do, and has no byte above 244."""


def ascending(rank: tuple[Any, ...], descending: bool) -> tuple[Any, ...]:
    """A rank that is to be sorted up, whichever way its key goes, so that the ranks of several keys can be joined."""
    return tuple([_ascending_part(part, descending) for part in rank])


def _ascending_part(part: Any, descending: bool) -> Any:
    """A reversed text ends in the highest byte, and so follows those that it begins."""
    if isinstance(part, str):
        return part.encode(errors="surrogatepass").translate(_COMPLEMENTS) + b"\xff" if descending else part
    if isinstance(part, tuple):
        return ascending(part, descending)
    return -part if descending else +part  # Either makes a plain float of a LongDecimal, whose order is not total.
