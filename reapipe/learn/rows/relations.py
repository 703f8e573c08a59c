"""Relations that show only in a request's path."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reapipe.learn.rows.addressing import Addresser
from reapipe.learn.rows.cells import Cutter
from reapipe.learn.rows.documents import add_document, add_path_table, add_singleton, is_document
from reapipe.learn.rows.drafts import Binding, Call, Endpoint, Entity, Kind, Link, Sighting, Site
from reapipe.learn.rows.key_listings import add_listed_keys
from reapipe.learn.rows.latest import bind_latest
from reapipe.learn.schema import Decider
from reapipe.model.values import ABSENT, HIDDEN, Pointer, as_list, text
from reapipe.model.words import likeness

APPLICATION = "application"
"""The document that holds what belongs to no row."""


def relate(kinds: list[Kind], endpoints: Sequence[Endpoint], cutter: Cutter, decider: Decider) -> None:
    """Bind every endpoint, shallow routes first, and add the columns that their answers imply."""
    addresser = Addresser(kinds, endpoints, decider)
    ordered = sorted(endpoints, key=lambda e: (len(e.tool.parameters), not e.reads, len(e.tool.segments)))
    for endpoint in ordered:
        addresser.bind(endpoint)
        for pointer in endpoint.loose if endpoint.reads and endpoint.sites else ():
            if not _is_a_filter(endpoint, pointer, addresser):
                add_path_table(kinds, endpoint, pointer, addresser)
                addresser.bind(endpoint)
        for site in endpoint.sites:
            _relate_site(site)
    for endpoint in ordered:
        addresser.bind(endpoint)
        if not bind_latest(endpoint, kinds) and is_document(endpoint):
            add_document(kinds, endpoint, endpoints, addresser, cutter)
        add_listed_keys(endpoint)
    addresser.forget_rows()
    for endpoint in ordered:
        addresser.bind(endpoint)
        bind_latest(endpoint, kinds)
    if selections := [site for endpoint in ordered for site in endpoint.sites if _is_selection(site, endpoints)]:
        application = add_singleton(kinds, APPLICATION)
        for site in selections:
            _observe_members(site, application, None)
    for kind in (kind for kind in kinds if kind.scoped):
        parents = [column for column, link in kind.links.items() if not link.many]
        kind.key = (*([column for column in parents if column.startswith(HIDDEN)] or parents)[-1:], *kind.key)


def owner(site: Site) -> Binding | None:
    """The innermost bound row under which a site's rows are found. Keys that are scoped say which that is."""
    in_path = [("path", parameter.name) for parameter in site.endpoint.tool.parameters]
    beyond = in_path[site.kind.scoped :] if site.kind.scoped else []
    for binding in (binding for binding in reversed(site.endpoint.bindings) if binding.pointer not in beyond):
        itself = all(sighting.entity in sighting.call.named[binding] for sighting in site.sightings)
        if not binding.many and not itself and (binding.in_path or site.endpoint.reads):
            return binding
    return None


def route_to(site: Site, parent: Binding) -> tuple[str, ...] | None:
    """The references that lead from every row at a site to the bound row."""
    for route, target in site.kind.routes():
        if target is parent.kind:
            shown = [sighting for sighting in site.sightings if route[0] in sighting.entity.cells]
            reached = [(s.entity.reach(route, s.call.time), s.call.named[parent]) for s in shown]
            known = [row in named for row, named in reached if row and named]
            nullable = len(known) < len(reached) and not route[0].startswith(HIDDEN) and len(route) == 1
            if known and all(known) and not nullable:
                return route
    return None


def member_column(site: Site, kind: Kind, parent: Binding | None) -> str | None:
    """The list of references that a site shows, if it shows one."""
    for column, link in kind.links.items():
        if link.many and link.target is site.kind:
            pairs = [(row.near(column, call.time), rows) for call, row, rows in _listings(site, kind, parent)]
            agreeing = sum(set(map(text, as_list(held))) == {r.identity for r in rows} for held, rows in pairs if rows)
            if (parent and likeness(column, site.endpoint.noun) == 1) or agreeing > len(pairs) / 2:
                return column
            if column == HIDDEN + site.endpoint.noun:
                return column
    return None


def _is_a_filter(read: Endpoint, pointer: Pointer, addresser: Addresser) -> bool:
    """Whether a path parameter only picks rows by a value that each of them shows, and no write takes it."""
    written = any(call.writes for call, _ in addresser.values(read, pointer))
    shown = [sighting for site in read.sites if site.listed for sighting in site.sightings]
    holding = (text(s.call.sent(pointer)).casefold() in text(s.value).casefold() for s in shown)
    return bool(shown) and not written and all(holding)


def _relate_site(site: Site) -> None:
    if (parent := owner(site)) is None:
        return
    endpoint, kind = site.endpoint, site.kind
    hidden = HIDDEN + (parent.kind.noun if parent.kind is not kind else "parent")
    route = route_to(site, parent)
    if site.listed and not route and (member_column(site, parent.kind, parent) or _is_shared(site, parent)):
        _observe_members(site, parent.kind, parent)
        return
    unexplained = route in (None, (hidden,)) and (site.listed or parent.kind is not kind)
    if unexplained and (endpoint.reads or hidden in kind.links):
        kind.links.setdefault(hidden, Link(parent.kind))
        _observe_parent(site.sightings, hidden, parent)
    elif route and not route[1:]:
        _observe_parent([each for each in site.sightings if route[0] not in each.entity.cells], route[0], parent)


def _observe_parent(sightings: Sequence[Sighting], column: str, parent: Binding) -> None:
    for sighting in sightings:
        for row in sighting.call.named[parent]:
            sighting.entity.observe(column, sighting.call.time, row.handle)


def _is_shared(site: Site, parent: Binding) -> bool:
    """Whether rows exist apart from this parent, so that they are linked to it rather than owned."""
    parents = defaultdict(set)
    for sighting in site.sightings:
        parents[sighting.entity].update(sighting.call.named[parent])
    beneath = [other for other in site.kind.sites if other.endpoint.route == site.endpoint.route]
    made_here = any(s.entity.sightings[0] is s for o in beneath if not o.endpoint.reads for s in o.sightings)
    apart = any(not o.parent and o.listed and not o.endpoint.tool.parameters for o in site.kind.sites if o is not site)
    shared = any(len(found) > 1 for found in parents.values())
    return site.endpoint.reads and (shared or (apart and not made_here and parent.in_path))


def _listings(site: Site, kind: Kind, parent: Binding | None) -> Iterator[tuple[Call, Entity, list[Entity]]]:
    """Each whole list that a site showed, and the row that it belongs to."""
    bound = {pointer for binding in site.endpoint.bindings for pointer in binding.pointers}
    for call in site.endpoint.successes:
        narrowed = call.endpoint.reads and any(
            pointer not in bound and pointer[0] == "query" and call.sent(pointer) is not ABSENT
            for pointer in call.endpoint.arguments
        )
        for row in (call.named[parent] if parent else kind.entities) if not narrowed else ():
            yield call, row, [sighting.entity for sighting in call.sightings if sighting.site is site]


def _observe_members(site: Site, kind: Kind, parent: Binding | None) -> None:
    column = member_column(site, kind, parent) or HIDDEN + site.endpoint.noun
    kind.links.setdefault(column, Link(site.kind, many=True))
    for call, row, rows in _listings(site, kind, parent):
        row.observe(column, call.time, [entity.handle for entity in rows])


def _is_selection(site: Site, endpoints: Sequence[Endpoint]) -> bool:
    """Whether a list holds chosen rows, as favourites do: writes beneath it add rows that exist already."""
    route = site.endpoint.route
    beneath = [e for e in endpoints if e.route[: len(route)] == route and e is not site.endpoint]
    naming = [e for e in beneath if any(binding.kind is site.kind for binding in e.bindings)]
    few = len({sighting.entity for sighting in site.sightings}) < 0.7 * len(site.kind.entities)
    adds = any(e.tool.method in ("PUT", "POST") for e in naming) and not any(e.sites for e in naming if e.reads)
    plain = site.endpoint.reads and not site.endpoint.bindings and not site.endpoint.tool.operation
    return site.listed and plain and few and adds
