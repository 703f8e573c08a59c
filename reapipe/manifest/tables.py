"""Keep apart the tables that an application serves through one generic route."""

from collections import defaultdict
from collections.abc import Collection
from itertools import combinations

from reapipe.manifest import conventions
from reapipe.manifest.calls import Call, cells
from reapipe.manifest.fork import Fork

_MOST_SHARED = 0.75


def separate_tables(fork: Fork, values: Collection[str]) -> set[Call]:
    """The calls beneath names that are tables, each with columns of its own, and not rows of one table.

    If the capture made one of them, a client can make more, so the name stays a parameter.
    """
    names = [value for value in values if conventions.is_route_word(value) and not conventions.is_token(value)]
    made = {text for call in fork.ended if call.method != "GET" for _, text in call.echoes}
    made.update(filter(fork.was_made_or_removed, names))
    beneath: dict[str, dict[str, list[Call]]] = defaultdict(lambda: defaultdict(list))
    for name in names:
        for call in fork.branches[name]:
            if not call.ends_at(fork.depth):
                beneath[fork.tail(call)[0]][name].append(call)
    apart: set[Call] = set()
    for groups in beneath.values():
        columns = {_columns(fork, name, calls) for name, calls in groups.items()}
        if made.isdisjoint(groups) and any(_differ(*two) for two in combinations(filter(None, columns), 2)):
            apart.update(call for calls in groups.values() for call in calls)
    return apart


def are_numbered_apart(fork: Fork, one: str, other: str) -> bool:
    """Whether the reads at two names have ids in common, and each of those means another row at each."""
    ours, theirs = (
        {row["id"]: row for call in fork.own(name, "GET") for row in call.rows if type(row.get("id")) is int}
        for name in (one, other)
    )
    shared = ours.keys() & theirs.keys()
    return bool(shared) and all(ours[key] != theirs[key] for key in shared)


def _columns(fork: Fork, name: str, calls: list[Call]) -> frozenset[str]:
    """What every row beneath this name has; nothing if the name is only known as a row itself."""
    rows = [row for call in calls if call.is_list for row in call.rows]
    is_row = name in fork.listed or bool(fork.own(name))
    if not rows or (is_row and not all(name in dict(cells(row)).values() for row in rows)):
        return frozenset()
    return frozenset(rows[0]).intersection(*rows)


def _differ(first: frozenset[str], second: frozenset[str]) -> bool:
    return bool(first - second and second - first) and len(first & second) < _MOST_SHARED * len(first | second)
