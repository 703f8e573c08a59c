"""Relations that show only in a request's path."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reapipe.learn.rows.addressing import Addresser
from reapipe.learn.rows.cells import Cutter
from reapipe.learn.rows.documents import add_document, add_path_table, add_singleton, is_document
from reapipe.learn.rows.drafts import Binding, Call, Endpoint, Entity, Link, Observation, ResponseLocation, TableDraft
from reapipe.learn.rows.key_listings import add_listed_keys
from reapipe.learn.rows.latest import bind_latest
from reapipe.learn.rows.partitions import observe_partitions
from reapipe.learn.schema import Decider
from reapipe.model.values import ABSENT, HIDDEN, Pointer, as_list, text
from reapipe.model.words import likeness

APPLICATION = "application"
"""The document that holds what belongs to no row."""


def relate(tables: list[TableDraft], endpoints: Sequence[Endpoint], cutter: Cutter, decider: Decider) -> None:
    """Bind every endpoint, shallow routes first, and add the columns that their answers imply."""
    addresser = Addresser(tables, endpoints, decider)
    ordered = sorted(endpoints, key=lambda e: (len(e.tool.parameters), not e.reads, len(e.tool.segments)))
    for endpoint in ordered:
        addresser.bind(endpoint)
        for pointer in endpoint.loose if endpoint.reads and endpoint.locations else ():
            if not _is_a_filter(endpoint, pointer, addresser):
                add_path_table(tables, endpoint, pointer, addresser)
                addresser.bind(endpoint)
        for location in endpoint.locations:
            _relate_location(location)
    for endpoint in ordered:
        addresser.bind(endpoint)
        if not bind_latest(endpoint, tables) and is_document(endpoint):
            add_document(tables, endpoint, endpoints, addresser, cutter)
        add_listed_keys(endpoint)
    addresser.forget_rows()
    for table in (table for table in tables if table.scoped and table.key[-1] in table.links):
        _add_parent_to_key(table)
    for endpoint in ordered:
        addresser.bind(endpoint)
        bind_latest(endpoint, tables)
        for location in endpoint.locations:
            observe_partitions(location)
    if selections := [
        location for endpoint in ordered for location in endpoint.locations if _is_selection(location, endpoints)
    ]:
        application = add_singleton(tables, APPLICATION, "", decider)
        for location in selections:
            _observe_members(location, application, None)
    for table in (table for table in tables if table.scoped and table.key[-1] not in table.links):
        _add_parent_to_key(table)


def _add_parent_to_key(table: TableDraft) -> None:
    """A link row needs this before requests are bound, since they name it by both of its ends."""
    parents = [column for column, link in table.links.items() if not link.many and column not in table.key]
    table.key = (*([column for column in parents if column.startswith(HIDDEN)] or parents)[-1:], *table.key)


def owner(location: ResponseLocation) -> Binding | None:
    """The innermost bound row under which a location's rows are found. Keys that are scoped say which that is."""
    in_path = [("path", parameter.name) for parameter in location.endpoint.tool.parameters]
    beyond = in_path[location.table.scoped :] if location.table.scoped else []
    for binding in reversed(location.endpoint.bindings):
        if binding.pointer in beyond and not _holds_list(binding.table, location):
            continue
        itself = all(observation.entity in observation.call.named[binding] for observation in location.observations)
        if not binding.many and not itself and (binding.in_path or location.endpoint.reads):
            return binding
    return None


def _holds_list(table: TableDraft, location: ResponseLocation) -> bool:
    """Whether a location is named for a list of references, as `/issues/7/labels` is for an issue's labels."""
    lists = (column for column, link in table.links.items() if link.many and link.target is location.table)
    return location.listed and any(likeness(column, location.endpoint.noun) == 1 for column in lists)


def route_to(location: ResponseLocation, parent: Binding) -> tuple[str, ...] | None:
    """The references that lead from every row at a location to the bound row."""
    for route, target in location.table.routes():
        if target is parent.table:
            shown = [observation for observation in location.observations if route[0] in observation.entity.cells]
            reached = [(s.entity.reach(route, s.call.time), s.call.named[parent]) for s in shown]
            known = [row in named for row, named in reached if row and named]
            nullable = len(known) < len(reached) and not route[0].startswith(HIDDEN) and len(route) == 1
            if known and all(known) and not nullable:
                return route
    return None


def member_column(location: ResponseLocation, table: TableDraft, parent: Binding | None) -> str | None:
    """The list of references that a location shows, if it shows one, or the one reference that it is named for."""
    for column, link in table.links.items():
        if link.target is location.table and not link.many and parent and _lists_one(location, column):
            return column
        if link.many and link.target is location.table:
            pairs = [(row.near(column, call.time), rows) for call, row, rows in _listings(location, table, parent)]
            agreeing = sum(set(map(text, as_list(held))) == {r.identity for r in rows} for held, rows in pairs if rows)
            if (parent and likeness(column, location.endpoint.noun) == 1) or agreeing > len(pairs) / 2:
                return column
            if column == HIDDEN + location.endpoint.noun:
                return column
    return None


def _lists_one(location: ResponseLocation, column: str) -> bool:
    calls = {observation.call for observation in location.observations}
    return likeness(column, location.endpoint.noun) == 1 and len(calls) == len(location.observations)


def _is_a_filter(read: Endpoint, pointer: Pointer, addresser: Addresser) -> bool:
    """Whether a path parameter only picks rows by a value that each of them shows, and no write takes it."""
    written = any(call.writes for call, _ in addresser.values(read, pointer))
    shown = [observation for location in read.locations if location.listed for observation in location.observations]
    holding = (text(s.call.sent(pointer)).casefold() in text(s.value).casefold() for s in shown)
    return bool(shown) and not written and all(holding)


def _relate_location(location: ResponseLocation) -> None:
    if (parent := owner(location)) is None:
        return
    endpoint, table = location.endpoint, location.table
    hidden = HIDDEN + (parent.table.noun if parent.table is not table else "parent")
    route = route_to(location, parent)
    if (
        location.listed
        and not route
        and (member_column(location, parent.table, parent) or _is_shared(location, parent))
    ):
        _observe_members(location, parent.table, parent)
        return
    unexplained = route in (None, (hidden,)) and (location.listed or parent.table is not table)
    if unexplained and (endpoint.reads or hidden in table.links):
        table.links.setdefault(hidden, Link(parent.table))
        _observe_parent(location.observations, hidden, parent)
    elif route and not route[1:]:
        _observe_parent([each for each in location.observations if route[0] not in each.entity.cells], route[0], parent)


def _observe_parent(observations: Sequence[Observation], column: str, parent: Binding) -> None:
    for observation in observations:
        for row in observation.call.named[parent]:
            observation.entity.observe(column, observation.call.time, row.handle)


def _is_shared(location: ResponseLocation, parent: Binding) -> bool:
    """Whether rows exist apart from this parent, so that they are linked to it rather than owned."""
    parents = defaultdict(set)
    for observation in location.observations:
        parents[observation.entity, observation.call.session].update(observation.call.named[parent])
    beneath = [other for other in location.table.locations if other.endpoint.route == location.endpoint.route]
    made_here = any(s.entity.observations[0] is s for o in beneath if not o.endpoint.reads for s in o.observations)
    apart = any(
        not o.parent and o.listed and not o.endpoint.tool.parameters
        for o in location.table.locations
        if o is not location
    )
    shared = any(len(found) > 1 for found in parents.values())
    return location.endpoint.reads and (shared or (apart and not made_here and parent.in_path))


def _listings(
    location: ResponseLocation, table: TableDraft, parent: Binding | None
) -> Iterator[tuple[Call, Entity, list[Entity]]]:
    """Each whole list that a location showed, and the row that it belongs to."""
    bound = {pointer for binding in location.endpoint.bindings for pointer in binding.pointers}
    for call in location.endpoint.successes:
        narrowed = call.endpoint.reads and any(
            pointer not in bound and pointer[0] == "query" and call.sent(pointer) is not ABSENT
            for pointer in call.endpoint.arguments
        )
        for row in (call.named[parent] if parent else table.entities) if not narrowed else ():
            yield (
                call,
                row,
                [observation.entity for observation in call.observed_at(location)],
            )


def _observe_members(location: ResponseLocation, table: TableDraft, parent: Binding | None) -> None:
    column = member_column(location, table, parent) or HIDDEN + location.endpoint.noun
    link = table.links.setdefault(column, Link(location.table, many=True))
    for call, row, rows in _listings(location, table, parent):
        handles = [entity.handle for entity in rows]
        row.observe(column, call.time, handles if link.many else next(iter(handles), None))


def _is_selection(location: ResponseLocation, endpoints: Sequence[Endpoint]) -> bool:
    """Whether a list holds chosen rows, as favourites do: writes beneath it add rows that exist already."""
    route = location.endpoint.route
    beneath = [e for e in endpoints if e.route[: len(route)] == route and e is not location.endpoint]
    naming = [e for e in beneath if any(binding.table is location.table for binding in e.bindings)]
    few = len({observation.entity for observation in location.observations}) < 0.7 * len(location.table.entities)
    adds = any(e.tool.method in ("PUT", "POST") for e in naming) and not any(e.locations for e in naming if e.reads)
    plain = location.endpoint.reads and not location.endpoint.bindings and not location.endpoint.tool.operation
    return location.listed and plain and few and adds
