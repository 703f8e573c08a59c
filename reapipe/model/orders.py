"""Read the ways a request spells an order, and compare values as applications do."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from reapipe.jsontext import Json
from reapipe.model.expressions import SortKey
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import ABSENT, as_list, number, text

_DIRECTIONS = {"asc": False, "ascending": False, "desc": True, "descending": True}
_FLAGS = {"true": True, "false": False, "-1": True, "1": False}
_DIRECTED = re.compile(
    r"(.+?)[\s:._|-]*(?<![a-z])(?i:(asc|desc)(?:ending)?)|(.+?[a-z])(Asc|Desc)|(?i:(asc|desc))[(:.](.+?)\)?"
)


class Wish(NamedTuple):
    """One part of a requested order."""

    name: str
    descending: bool | None


def read_direction(value: Json) -> bool | None:
    """Whether a value asks for descending order, or None if it names no direction."""
    return (_DIRECTIONS | _FLAGS).get(text(value).lower())


def read_order(value: Json) -> list[Wish]:
    """The parts of `-a,b`, `a desc`, `a:desc`, `A_DESC`, `["a", "DESC"]` or `{"a": "desc"}`."""
    if isinstance(value, str) and value[:1] in ("[", "{"):
        value = FUNCTIONS["parse"](value) or value
    wishes: list[Wish] = []
    for part in _parts(value):
        if part.lower() in _DIRECTIONS and wishes:
            wishes[-1] = Wish(wishes[-1].name, _DIRECTIONS[part.lower()])
        elif match := _DIRECTED.fullmatch(part):
            wishes.append(Wish(match[1] or match[3] or match[6], (match[2] or match[4] or match[5]).lower() == "desc"))
        else:
            wishes.append(Wish(part.lstrip("+-"), {"-": True, "+": False}.get(part[0])))
    return wishes


def _parts(value: Json) -> list[str]:
    if isinstance(value, dict):
        if all(read_direction(part) is not None for part in value.values()):
            return [f"{name} {'desc' if read_direction(part) else 'asc'}" for name, part in value.items()]
        return sorted(_parts(list(value.values())), key=lambda part: part.lower() in _DIRECTIONS)
    if isinstance(value, list):
        return [part for item in value for part in _parts(item)]
    return [part.strip() for item in as_list(value) for part in text(item)[:1024].split(",") if part.strip()]


_COLLATIONS: dict[str, Callable[[str], Any]] = {
    "binary": lambda value: (0, value),
    "caseless": lambda value: (0, value.lower()),
    "natural": lambda value: (0, FUNCTIONS["slug"](value, " ") or value, value.swapcase()),
    "numeric": lambda value: (number(value) or 0, value),
}


def ranking(key: SortKey) -> Callable[[Json], tuple[Any, ...]]:
    """What to compare, in ascending order, for a value under a sort key."""
    collate = _COLLATIONS[key.collation]
    high = key.nulls == "high" or key.nulls == ("first" if key.descending else "last")
    ranks = {text(value): place for place, value in enumerate(key.ranks)}

    def rank(value: Json) -> tuple[Any, ...]:
        if ranks:
            return (ranks.get(text(value), len(ranks)),)
        if value is None or value is ABSENT:
            return (3 if high else 0,)
        return (1, value) if isinstance(value, int | float) else (2, collate(text(value)))

    return rank
