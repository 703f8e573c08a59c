"""Rows that an answer gives as the members of an object, each under its key.

{"a91f0c2e": {"name": "Reds"}, "7be55610": {"name": "Blues"}}
"""

from collections import defaultdict
from collections.abc import Container, Iterator

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Endpoint
from reapipe.model.values import Pointer, is_scalar, text

_DEEPEST = 3
_LEAST_ALIKE = 0.6
"""How many of all the entries' members an entry has, on the whole."""


def find_maps(endpoint: Endpoint, addresses: Container[str]) -> set[Pointer]:
    """Where a read's answers hold such objects. `addresses` are the values that paths held."""
    objects: dict[Pointer, list[Json]] = defaultdict(list)
    for call in endpoint.successes if endpoint.reads and not endpoint.selects else ():
        for pointer, value in _outer_objects(call.answer, ()):
            objects[pointer].append(value)
    found = {pointer for pointer, values in objects.items() if _is_map(values, addresses)}
    return {pointer for pointer in found if not any(pointer[:depth] in found for depth in range(len(pointer)))}


def _outer_objects(value: Json, pointer: Pointer) -> Iterator[tuple[Pointer, Json]]:
    """The objects that lie in no list, and in nothing that has an id, unless that is the id of a procedure's call."""
    if isinstance(value, dict) and len(pointer) <= _DEEPEST:
        yield pointer, value
        is_row = any(is_scalar(part) and conventions.is_id(name) for name, part in value.items())
        for name, part in value.items() if not is_row or "result" in value else ():
            yield from _outer_objects(part, (*pointer, name))


def _is_map(objects: list[Json], addresses: Container[str]) -> bool:
    entries = {name: entry for value in objects for name, entry in value.items()}
    if len(entries) < 2 or not all(isinstance(entry, dict) and entry for entry in entries.values()):
        return False
    members = {member for entry in entries.values() for member in entry}
    if sum(map(len, entries.values())) < _LEAST_ALIKE * len(members) * len(entries):
        return False
    are_repeated = all(name in map(text, filter(is_scalar, entry.values())) for name, entry in entries.items())
    are_ids = all(name.isdigit() or conventions.looks_random(name) for name in entries)
    return are_repeated or are_ids or sum(name in addresses for name in entries) > 1
