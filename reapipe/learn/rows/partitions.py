"""A parameter that says which group of rows is meant, though no row shows its group.

GET /comments?page_url=/jam/  ->  [{"id": 11, "text": "Add cinnamon"}]
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Entity, ResponseLocation
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.inputs import name_of
from reapipe.model.values import HIDDEN, Pointer, is_scalar, number, text

_NAME = re.compile(r"[\w./:@-]+")
_STRAYS = 0.1
"""The share of rows that may turn up in two groups, since a row can move and a key can be used again."""


def observe_partitions(location: ResponseLocation) -> None:
    """Keep each row's group in a hidden column, for the list to filter by and for a create to fill."""
    if not (location.listed and location.endpoint.reads and location.endpoint.successes):
        return
    for pointer in location.endpoint.successes[0].options:
        if _names_groups(location, pointer) and _divides(location, pointer):
            for call, row, group in _grouped(location, name_of(pointer)):
                row.observe(HIDDEN + name_of(pointer), call.time, group)


def _names_groups(location: ResponseLocation, pointer: Pointer) -> bool:
    """A plain word may well be a state that follows from the rows, unless a write is sent it too."""
    name, values = name_of(pointer), [call.sent(pointer) for call in location.endpoint.successes]
    if not all(is_scalar(value) and _NAME.fullmatch(text(value)) and not read_clock(value) for value in values):
        return False
    if conventions.has(name, lexicon.SEARCHES | lexicon.PAGE_FACTS):
        return False
    is_written = any(call.writes for call, _, _ in _grouped(location, name))
    are_plain = all(conventions.is_word(value) or number(value) is not None for value in values)
    return is_written or not are_plain or (name != "id" and conventions.names_key(name))


def _divides(location: ResponseLocation, pointer: Pointer) -> bool:
    """Whether each row is listed under one value alone, which it does not show."""
    groups: dict[Entity, set[str]] = defaultdict(set)
    for observation in location.observations:
        groups[observation.entity].add(text(observation.call.sent(pointer)))
    names = set().union(*groups.values())
    if not 1 < len(names) < len(groups) or sum(len(found) > 1 for found in groups.values()) > _STRAYS * len(groups):
        return False
    return not any(
        all(found <= {text(value) for value in row.values(column)} for row, found in groups.items())
        for column in location.table.columns
    )


def _grouped(location: ResponseLocation, name: str) -> Iterator[tuple[Call, Entity, Json]]:
    """The rows in the answers of this list, and of writes, that were sent a parameter of this name."""
    for other in location.table.locations:
        endpoint = other.endpoint
        pointers = (each for each in endpoint.arguments if name_of(each) == name and "*" not in each)
        if (pointer := next(pointers, None)) and (endpoint is location.endpoint or not endpoint.reads):
            sent = ((each.call, each.entity, each.call.sent(pointer)) for each in other.observations)
            yield from ((call, row, group) for call, row, group in sent if is_scalar(group))
