"""The pairs of locations that could show one table, found through an index so that the rest are never compared."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import ResponseLocation
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.inputs import name_of
from reapipe.model.values import is_scalar
from reapipe.model.words import normal

Samples: TypeAlias = dict[tuple[str, ...], list[Json]]
"""A few of the distinct objects that a location showed under each key."""


class _Row(NamedTuple):
    key: tuple[str, ...]
    cells: list[tuple[str, Json]]
    """Its members beside the key. A list or an object is too long to look up, and stands as null."""
    telling: list[Json]


def related_pairs(
    objects: Mapping[ResponseLocation, Samples], common: Container[tuple[str, str]]
) -> list[tuple[ResponseLocation, ResponseLocation]]:
    """Those with a route, a name, a telling key or a row's value in common, in the order of the locations."""
    locations = list(objects)
    rows = {location: list(_rows(location, objects[location], common)) for location in locations}
    having: dict[Hashable, set[int]] = defaultdict(set)
    for place, location in enumerate(locations):
        for sign in (*_signs(location, objects[location]), *_values(rows[location])):
            having[sign].add(place)
    pairs = set[tuple[int, int]]()
    for place, location in enumerate(locations):
        sought = {*_signs(location, objects[location]), *_clues(location, rows[location])}
        others = set[int]().union(*(having.get(sign, ()) for sign in sought))
        pairs |= {(min(place, other), max(place, other)) for other in others - {place}}
    return [(locations[one], locations[other]) for one, other in sorted(pairs)]


def common_values(samples: Iterable[Samples]) -> set[tuple[str, str]]:
    """The texts that a member holds under several keys. That two objects agree in one may be chance."""
    keys = defaultdict(set)
    for key, objects in (pair for found in samples for pair in found.items()):
        for cell in (cell for each in objects for cell in each.items() if isinstance(cell[1], str)):
            keys[cell].add(key)
    return {cell for cell, found in keys.items() if len(found) > 1}


def is_telling(name: str, value: Json, common: Container[tuple[str, str]]) -> bool:
    """Whether two objects that agree in a member may well be one row."""
    is_text = conventions.is_distinctive(value) or (isinstance(value, str) and "." in value)
    is_rare = is_text and (normal(name) in lexicon.LABELS or (name, value) not in common)
    return is_rare and not ((clock := read_clock(value)) and clock.resolution >= 1)


def _signs(location: ResponseLocation, samples: Samples) -> Iterator[Hashable]:
    yield "route", _collection(location.endpoint.route)
    yield from (("noun", normal(noun)) for noun in (*location.nouns, location.endpoint.noun))
    if location.parent:
        yield "member", name_of(location.pointer)
    yield from (("key", key) for key in samples if any(map(conventions.is_distinctive, key)))


def _rows(location: ResponseLocation, samples: Samples, common: Container[tuple[str, str]]) -> Iterator[_Row]:
    for key, each in ((key, each) for key, objects in samples.items() for each in objects):
        cells = [
            (name, value if is_scalar(value) else None) for name, value in each.items() if name not in location.key
        ]
        yield _Row(key, cells, [value for name, value in cells if value and is_telling(name, value, common)])


def _values(rows: Iterable[_Row]) -> Iterator[Hashable]:
    for key, cells, telling in rows:
        yield from [(key, name, value) for name, value in cells]
        yield from [(key, value) for value in telling]


def _clues(location: ResponseLocation, rows: Iterable[_Row]) -> Iterator[Hashable]:
    """What another view of its rows would have: a telling value or the word that one begins with, or else any cell."""
    yield "route", _collection(location.endpoint.route[:-1])
    for key, cells, telling in rows:
        yield from [(key, clue) for value in telling for clue in (value, *str(value).split()[:1])]
        yield from () if telling else [(key, name, value) for name, value in cells]


def _collection(route: tuple[str | None, ...]) -> tuple[str | None, ...]:
    return _collection(route[:-1]) if route[-1:] == (None,) else route
