"""Relations and documents that show only in a request's path."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reapipe.learn import conventions
from reapipe.learn.calls import Call, Endpoint, name_of
from reapipe.learn.rows.addressing import Addresser, slot, words_before
from reapipe.learn.rows.cells import Cutter
from reapipe.learn.rows.drafts import HIDDEN, Binding, Entity, Kind, Link, Sighting, Site
from reapipe.learn.rows.tables import fresh_name
from reapipe.model.inputs import dotted
from reapipe.model.values import ABSENT, Pointer, as_list, frozen, pick, text
from reapipe.model.words import likeness, normal, plural

APPLICATION = "application"
"""The document that holds what belongs to no row."""


def relate(kinds: list[Kind], endpoints: Sequence[Endpoint], cutter: Cutter) -> None:
    """Bind every endpoint, shallow routes first, and add the columns that their answers imply."""
    addresser = Addresser(kinds, endpoints)
    ordered = sorted(endpoints, key=lambda e: (len(e.tool.parameters), not e.reads, len(e.tool.segments)))
    for endpoint in ordered:
        addresser.bind(endpoint)
        for pointer in _loose(endpoint) if endpoint.reads and endpoint.sites else ():
            if not _is_a_filter(endpoint, pointer, endpoints):
                _add_table_for(kinds, endpoint, pointer, addresser)
                addresser.bind(endpoint)
        for site in endpoint.sites:
            _relate_site(site)
    for endpoint in ordered:
        addresser.bind(endpoint)
        if endpoint.reads and not endpoint.sites and _is_document(endpoint):
            _add_document(kinds, endpoint, endpoints, addresser, cutter)
    for endpoint in ordered:
        addresser.bind(endpoint)
    for site in [site for endpoint in ordered if endpoint.reads for site in endpoint.sites]:
        if _is_selection(site, endpoints):
            _observe_members(site, _document(kinds, APPLICATION), None)
    for kind in kinds:
        parents = [c for c, link in kind.links.items() if not link.many and c.startswith(HIDDEN)]
        if kind.scoped and (parents := parents or [c for c, link in kind.links.items() if not link.many]):
            kind.key = (parents[-1], *kind.key)


def owner(site: Site) -> Binding | None:
    """The innermost bound row under which a site's rows are found."""
    for binding in reversed(site.endpoint.bindings):
        itself = all(sighting.entity in sighting.call.named[binding] for sighting in site.sightings)
        if not binding.many and not itself and (binding.in_path or site.endpoint.reads):
            return binding
    return None


def route_to(site: Site, parent: Binding) -> tuple[str, ...] | None:
    """The references that lead from every row at a site to the bound row."""
    for route, target in site.kind.routes():
        if target is parent.kind:
            reached = [(s.entity.reach(route, s.call.time), s.call.named[parent]) for s in site.sightings]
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


def _relate_site(site: Site) -> None:
    if (parent := owner(site)) is None:
        return
    endpoint, kind = site.endpoint, site.kind
    hidden = HIDDEN + (parent.kind.noun if parent.kind is not kind else "parent")
    route = route_to(site, parent)
    if (
        site.listed
        and not route
        and (member_column(site, parent.kind, parent) or (endpoint.reads and _is_shared(site, parent)))
    ):
        _observe_members(site, parent.kind, parent)
    elif (
        route in (None, (hidden,))
        and (site.listed or parent.kind is not kind)
        and (endpoint.reads or hidden in kind.links)
    ):
        kind.links.setdefault(hidden, Link(parent.kind))
        for sighting in site.sightings:
            for row in sighting.call.named[parent]:
                sighting.entity.observe(hidden, sighting.call.time, row.handle)


def _is_shared(site: Site, parent: Binding) -> bool:
    """Whether rows exist apart from this parent, so that they are linked to it rather than owned."""
    parents = defaultdict(set)
    for sighting in site.sightings:
        parents[sighting.entity].update(sighting.call.named[parent])
    beneath = [other for other in site.kind.sites if other.endpoint.route == site.endpoint.route]
    made_here = any(s.entity.sightings[0] is s for o in beneath if not o.endpoint.reads for s in o.sightings)
    apart = any(not o.parent and o.listed and not o.endpoint.tool.parameters for o in site.kind.sites if o is not site)
    return any(len(found) > 1 for found in parents.values()) or (apart and not made_here and parent.in_path)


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
    return site.listed and not site.endpoint.bindings and not site.endpoint.tool.operation and few and adds


def _is_document(endpoint: Endpoint) -> bool:
    """Whether a read has one answer for each path, rather than answers that follow its other parameters."""
    asked = {frozen([*map(dotted, call.options), *call.options.values()]) for call in endpoint.successes}
    answers = [call.answer for call in endpoint.successes]
    return (
        len(asked) == 1
        and ABSENT not in answers
        and all(c.record.response.body.kind != "binary" for c in endpoint.successes)
    )


def _is_about_the_same(write: Endpoint, read: Endpoint) -> bool:
    same_route = write.route == read.route and not read.tool.operation
    return same_route or (write.noun == read.noun and write.route.count(None) == read.route.count(None))


def _content(call: Call) -> tuple[Pointer, list[str]]:
    """Where an answer's content lies within its wrappers, and the members that it has."""
    pointer: Pointer = ("result",) if "method" in call.endpoint.tool.envelope else ()
    value = pick(call.answer, pointer)
    while (
        isinstance(value, dict) and len(value) == 1 and isinstance(inner := next(iter(value.values())), dict) and inner
    ):
        pointer, value = (*pointer, *value), inner
    return pointer, list(value) if isinstance(value, dict) else []


def _loose(endpoint: Endpoint) -> list[Pointer]:
    """The path parameters that name no known row."""
    bound = {pointer for binding in endpoint.bindings for pointer in binding.pointers}
    return [pointer for pointer in endpoint.arguments if pointer[0] == "path" and pointer not in bound]


def _is_a_filter(read: Endpoint, pointer: Pointer, endpoints: Sequence[Endpoint]) -> bool:
    """Whether a path parameter only picks rows by a value that each of them shows, and no write takes it."""
    place = slot(read, pointer)
    written = any(slot(e, p) == place for e in endpoints if not e.reads for p in e.arguments if p[0] == "path")
    shown = [sighting for site in read.sites if site.listed for sighting in site.sightings]
    holding = (text(s.call.sent(pointer)).casefold() in text(s.value).casefold() for s in shown)
    return bool(shown) and not written and all(holding)


def _add_table_for(kinds: list[Kind], endpoint: Endpoint, pointer: Pointer, addresser: Addresser) -> Kind:
    """A table of whatever a path parameter names, which no answer shows with its key."""
    key, noun = (
        HIDDEN + name_of(pointer),
        next(filter(None, map(conventions.nouns, words_before(endpoint, pointer))), "item"),
    )
    kind = Kind(fresh_name(plural(noun), {other.name for other in kinds}), (key,), stable=True, identifying=[key])
    for call, value in addresser.values(endpoint, pointer):
        if not call.endpoint.deletes:
            (kind.by_identity.get(value) or kind.add(value, value)).observe(key, call.time, value)
    addresser.assign(endpoint, pointer, kind, key)
    kinds.append(kind)
    return kind


def _document(kinds: list[Kind], name: str) -> Kind:
    if not (kind := next((kind for kind in kinds if kind.name == name and not kind.key), None)):
        kinds.append(kind := Kind(fresh_name(name, {kind.name for kind in kinds}), ()))
        kind.add("", "")
    return kind


def _add_document(
    kinds: list[Kind], read: Endpoint, endpoints: Sequence[Endpoint], addresser: Addresser, cutter: Cutter
) -> None:
    """Keep a keyless answer on the row that the request names, on a row keyed by the path, or on its own."""
    loose = _loose(read)
    siblings = [e for e in endpoints if e is read or (not e.reads and _is_about_the_same(e, read))]
    if len(loose) > 1:
        return
    if loose:
        kind = _add_table_for(kinds, read, loose[0], addresser)
    else:
        kind = (
            read.bindings[-1].kind
            if read.bindings
            else _document(kinds, fresh_name(read.noun or "root", {k.name for k in kinds}))
        )
    members = {normal(name) for call in read.successes for name in _content(call)[1]}
    sites = []
    for endpoint in siblings:
        addresser.bind(endpoint)
        site = Site(
            endpoint,
            _content(endpoint.successes[0])[0] if endpoint.successes else (),
            prefix=(read.noun or "value") * bool(kind.sites),
        )
        site.kind = kind
        for call in endpoint.successes:
            alike = len(members & set(map(normal, _content(call)[1]))) > len(members) / 2
            rows = call.named[endpoint.bindings[-1]] if kind.key and endpoint.bindings else kind.entities
            if len(rows) == 1 and rows[0].kind is kind and (endpoint is read or (alike and not endpoint.sites)):
                value = pick(call.answer, site.pointer)
                site.sightings.append(sighting := Sighting(call, site, value, site.pointer))
                sighting.entity = rows[0]
        sites += [site] * bool(site.sightings)
    for site in sites:
        site.endpoint.sites.append(site)
        kind.sites.append(site)
        for sighting in site.sightings:
            sighting.call.sightings.append(sighting)
            sighting.entity.sightings.append(sighting)
            sighting.entity.sightings.sort(key=lambda seen: seen.call.time)
    cutter.cut(kind, sites)
