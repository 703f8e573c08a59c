"""Where a table's rows come from, in a lock's terms and in the learner's.

The learner says `get_items /data/*`. A tool's name may be edited, so a lock says `GET /api/items -> /data/*`.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from reapipe.manifest.api import Api
from reapipe.manifest.lock.document import Lock
from reapipe.manifest.lock.routes import Route
from reapipe.model.tools import Tool

ARROW = " -> "


def sources_of(origins: Iterable[str], operations: Sequence[Tool]) -> tuple[str, ...]:
    """The learner's origins of a table, as a lock spells them."""
    routes = {operation.name: Route.of(operation) for operation in operations}
    places = (origin.partition(" ") for origin in origins)
    return tuple(sorted({f"{routes[name]}{ARROW * bool(place)}{place}" for name, _, place in places if name in routes}))


def moved_tables(lock: Lock, learned: Mapping[str, tuple[str, ...]], api: Api) -> dict[str, str]:
    """The locked name of each table that is only numbered because its rows moved within one tool's answers."""
    locked, moved = locked_origins(lock, api), dict[str, str]()
    for name in (name for name in learned if name not in locked):
        stem, _, number = name.rpartition("_")
        is_free = number.isdigit() and stem in locked and stem not in (*learned, *moved.values())
        if is_free and _tools(locked[stem]) & _tools(learned[name]):
            moved[name] = stem
    return moved


def _tools(origins: Iterable[str]) -> set[str]:
    return {origin.partition(" ")[0] for origin in origins}


def locked_origins(lock: Lock, api: Api) -> dict[str, tuple[str, ...]]:
    """Each locked table's origins in this build.

    A route that no operation has stands for those that have its calls, as they are read or as they travelled. A table
    that is gone yields to one that is not.
    """
    paths = {record.ordinal: {record.request.path, api.targets[int(record.ordinal)][0]} for record in api.plain}
    by_identity = defaultdict(list)
    for operation in api.operations:
        by_identity[Route.of(operation).identity].append(operation.name)

    @cache
    def heirs(route: Route) -> list[str]:
        alike = (one for one in api.operations if route.asks_as(Route.of(one)))
        return [one.name for one in alike if any(route.takes(path) for at in one.records for path in paths[at])]

    found = []
    for name, table in lock.tables.items():
        for spelt, _, place in (source.partition(ARROW) for source in table.sources):
            route = Route.parse(spelt)
            rank = table.status == "gone", route.identity not in by_identity
            found += [
                (rank, f"{one} {place}".rstrip(), name) for one in by_identity.get(route.identity) or heirs(route)
            ]
    origins: dict[str, tuple[str, ...]] = dict.fromkeys(lock.tables, ())
    for origin, name in {origin: name for _, origin, name in sorted(found, reverse=True)}.items():
        origins[name] += (origin,)
    return origins
