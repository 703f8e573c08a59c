"""Put a list's filters, order and paging together, and lend each list what its siblings show."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from reapipe.engine.scope import Unanswerable
from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.calls import Call, name_of
from reapipe.learn.reads.filtering import FilterLearner, Meaning
from reapipe.learn.reads.listings import Fields, Listing
from reapipe.learn.reads.ordering import learn_sorting
from reapipe.learn.reads.paging import Controls, find_controls, mark_whole, pagings
from reapipe.learn.rows.drafts import Site, belonging
from reapipe.learn.rows.relations import APPLICATION, member_column, owner, route_to
from reapipe.learn.workshop import Workshop, spread
from reapipe.model.expressions import Absent, Apply, Const, Expr, Input, Query, Rows, apply, walk
from reapipe.model.fields import field_named
from reapipe.model.filters import Group, Term, UnreadableFilter, parse_filter, plain_term, terms
from reapipe.model.inputs import dotted, parameters
from reapipe.model.orders import read_direction, read_order
from reapipe.model.values import IDENTITY, Pointer, as_list, text
from reapipe.model.words import normal

Role = Literal["term", "expression", "other"]
_MOST_LISTINGS = 80


@dataclass(eq=False)
class Draft:
    """A query, with what is needed to judge it and to lend its parts."""

    site: Site
    query: Query
    listings: Sequence[Listing]
    filters: FilterLearner
    controls: Controls
    unexplained: list[str] = field(default_factory=list)
    """Parameters whose effect was not found."""
    wrong: list[Call] = field(default_factory=list)


def rows_of(workshop: Workshop, site: Site) -> Expr:
    """All the rows that a site could list: those under the bound row, or the whole table."""
    if parent := owner(site):
        if route := route_to(site, parent):
            return belonging(site.kind, route, parent)
        if column := member_column(site, parent.kind, parent):
            return parent.kind.follow(column, parent.variable)
    for kind in (kind for kind in workshop.kinds if kind.name == APPLICATION):
        if column := member_column(site, kind, None):
            return kind.follow(column, apply("first", Rows(kind.name)))
    return Rows(site.kind.name)


def learn_query(workshop: Workshop, site: Site, calls: Sequence[Call]) -> Draft:
    kind, source, vocabulary = site.kind, rows_of(workshop, site), workshop.fields[site.kind]
    listings = [_listing(workshop, site, call, source) for call in spread(calls, _MOST_LISTINGS)]
    roles = _fixed_roles(site)
    sent: dict[Pointer, list[tuple[Listing, Json]]] = defaultdict(list)
    for listing in listings:
        for pointer, value in parameters(listing.call.inputs, roles):
            if roles.get(dotted(pointer)) != "other":
                sent[pointer].append((listing, value))

    def is_field(name: str) -> bool:
        return normal(name) in vocabulary and normal(
            name
        ) not in conventions.LIMITS | conventions.PAGES | conventions.OFFSETS - {"from"}

    by, direction = _order_controls(sent, vocabulary)
    controls = find_controls(listings, {p: uses for p, uses in sent.items() if p not in (by, direction)}, is_field)
    roles |= {dotted(pointer): "other" for pointer in (by, direction, *controls) if pointer}
    for pointer, uses in sent.items():
        roles.setdefault(
            dotted(pointer), "expression" if _is_expression(pointer, [v for _, v in uses], vocabulary) else "term"
        )
    for listing in listings:
        listing.asked = _asked(listing.call, roles)
    mark_whole(listings, controls)

    fields = Fields(workshop, kind)
    filters = FilterLearner(workshop, fields, listings)
    filters.learn()
    rules = {name: rule for name, meaning in filters.meanings.items() if (rule := filters.rule(meaning))}
    sorting, _ = learn_sorting(fields, vocabulary, listings, by, direction)
    query = Query(kind.name, source, roles, rules, filters.default_filters(), sorting)
    draft = Draft(site, query, listings, filters, controls)
    _settle_idle_terms(draft, sent)
    _choose_paging(workshop, draft, None)
    return draft


def lend(workshop: Workshop, drafts: Sequence[Draft]) -> None:
    """Give each list the paging, sorting and filters that the capture shows only on others."""
    for draft in drafts:
        kin = sorted(
            (other for other in drafts if other is not draft and _are_siblings(draft, other)),
            key=lambda other: other.site.kind is not draft.site.kind,
        )
        for other in kin:
            _borrow(workshop, draft, other)


def _are_siblings(one: Draft, other: Draft) -> bool:
    ours, theirs = one.site.endpoint.tool, other.site.endpoint.tool
    return ours.method == theirs.method and (
        len(ours.segments) < 2
        or len(theirs.segments) < 2
        or ours.segments[0] == theirs.segments[0]
        or one.site.pointer == other.site.pointer
    )


def _borrow(workshop: Workshop, draft: Draft, other: Draft) -> None:
    query, theirs = draft.query, other.query
    new = {name: role for name, role in theirs.parameters.items() if name not in query.parameters}
    controls = Controls(
        *(
            ours or (lent if lent and dotted(lent) in new else None)
            for ours, lent in zip(draft.controls, other.controls, strict=True)
        )
    )
    taken = {dotted(pointer) for pointer in controls if pointer}
    sorting = query.sorting
    for part in ("by", "direction"):
        lent = getattr(theirs.sorting, part)
        if isinstance(getattr(sorting, part), Absent) and isinstance(lent, Input) and dotted(lent.pointer) in new:
            sorting = replace(sorting, **{part: lent}, style=theirs.sorting.style)
            taken.add(dotted(lent.pointer))
    if sorting.style.collation == "binary" and not any(
        key.collation == "binary" for keys in sorting.named.values() for key in keys
    ):
        sorting = replace(sorting, style=theirs.sorting.style)
    if other.site.kind is draft.site.kind:
        sorting = replace(sorting, named=theirs.sorting.named | sorting.named)
    rules = {name: rule for name, meaning in other.filters.meanings.items() if (rule := draft.filters.rule(meaning))}
    taken |= {name for name, role in new.items() if role == "expression" or name.rpartition(".")[2] in rules}
    roles = query.parameters | {name: role for name, role in new.items() if name in taken}
    for name in sorted(roles.keys() - query.parameters.keys()):
        workshop.assumed[draft.site.endpoint].append(f"{name} works as on {other.site.endpoint.tool.name}")
    draft.query = replace(query, parameters=roles, rules=rules | query.rules, sorting=sorting)
    if controls.position != draft.controls.position or controls.limit != draft.controls.limit:
        draft.controls = controls
        paging = theirs.paging if controls == other.controls and isinstance(theirs.paging.anchor, Absent) else None
        if paging and len(_wrong(workshop, replace(draft.query, paging=paging), draft.listings)) <= len(draft.wrong):
            draft.query = replace(draft.query, paging=paging)
        else:
            _choose_paging(workshop, draft, None)
    elif (usual := _default_limit(theirs)) and not _default_limit(query):
        _choose_paging(workshop, draft, usual)


def _default_limit(query: Query) -> int | None:
    found = (
        node.arguments[1] for node in walk(query.paging.limit) if isinstance(node, Apply) and node.function == "else"
    )
    return next((node.value for node in found if isinstance(node, Const) and node.value), None)


def _listing(workshop: Workshop, site: Site, call: Call, source: Expr) -> Listing:
    scope = workshop.scope(call)
    rows = (scope.state.tables[site.kind.name].get(s.entity.identity) for s in call.sightings if s.site is site)
    return Listing(call, scope, [row for row in rows if row], as_list(workshop.compile(source)(scope)))


def _fixed_roles(site: Site) -> dict[str, Role]:
    """The parts of a request that are spoken for, and the objects that are read whole."""
    endpoint = site.endpoint
    shaping = [
        node.pointer
        for each in _with_children(site)
        for node in walk((each.conditions, each.expansions))
        if isinstance(node, Input)
    ]
    bound = [pointer for binding in endpoint.bindings for pointer in binding.pointers]
    own = [("body", name) for name in endpoint.tool.envelope] + [
        p for p in endpoint.pointers if p not in endpoint.arguments
    ]
    roles: dict[str, Role] = {dotted(pointer): "other" for pointer in (*shaping, *bound, *own) if pointer[0] != "path"}
    for pointer in endpoint.arguments:
        if any(isinstance(call.sent(pointer), dict) for call in endpoint.calls) and not any(
            p[: len(pointer)] == pointer for p in bound
        ):
            if normal(name_of(pointer)) in conventions.FILTERS:
                roles.setdefault(dotted(pointer), "expression")
            elif conventions.has(name_of(pointer), conventions.ORDERS):
                roles.setdefault(dotted(pointer), "term")
    return roles


def _with_children(site: Site) -> list[Site]:
    return [site, *(inner for child in site.children.values() for inner in _with_children(child))]


def _order_controls(
    sent: dict[Pointer, list[tuple[Listing, Json]]], vocabulary: dict[str, Expr]
) -> tuple[Pointer | None, Pointer | None]:
    by = direction = None
    for pointer, uses in sent.items():
        name, values = name_of(pointer), [value for _, value in uses]
        spoken = all(text(value).lower().startswith(("asc", "desc")) for value in values)
        if all(read_direction(value) is not None for value in values) and (
            spoken or conventions.has(name, conventions.DIRECTIONS)
        ):
            direction = pointer
        elif (
            conventions.has(name, conventions.ORDERS)
            and not conventions.names_key(name)
            and not any(text(v).isdigit() for v in values)
        ):
            by = pointer
        elif (
            by is None
            and not conventions.has(name, conventions.SELECTIONS | conventions.SEARCHES)
            and normal(name) not in vocabulary
        ):
            wishes = [wish for value in values for wish in read_order(value)]
            by = pointer if wishes and all(normal(wish.name) in vocabulary for wish in wishes) else None
    return by, direction


def _is_expression(pointer: Pointer, values: Sequence[Json], vocabulary: dict[str, Expr]) -> bool:
    try:
        found = [term for value in values for term in terms(parse_filter(value))]
    except UnreadableFilter:
        return False
    named = conventions.has(name_of(pointer), conventions.FILTERS | conventions.SEARCHES)
    return any(term.field and (named or field_named(vocabulary, term.field)) for term in found)


def _asked(call: Call, roles: dict[str, Role]) -> Group:
    parts: list[Term | Group] = []
    for pointer, value in parameters(call.inputs, roles):
        if (role := roles[dotted(pointer)]) == "term":
            parts.append(plain_term(str(pointer[-1]), value))
        elif role == "expression":
            try:
                parts.append(parse_filter(value))
            except UnreadableFilter:
                continue
    return Group("and", tuple(parts))


def _settle_idle_terms(draft: Draft, sent: dict[Pointer, list[tuple[Listing, Json]]]) -> None:
    """A parameter that filters nothing is ignored. One that filters in some unknown way is left to the recordings."""
    roles = draft.query.parameters
    lifters = {name.partition("=")[0] for default in draft.query.defaults for name in default.lifted_by}
    for pointer in sent:
        meaning = draft.filters.meanings.get(str(pointer[-1]), Meaning())
        idle = not meaning.fields and all(choice.removeprefix("not ") == "all" for choice in meaning.special.values())
        if roles[dotted(pointer)] == "term" and pointer[-1] in draft.filters.meanings:
            shown = sum(len(listing.shown) for listing, _ in sent[pointer])
            always = len(sent[pointer]) == len(draft.listings)
            if meaning.errors > max(2, shown) and not always:
                draft.unexplained.append(dotted(pointer))
            if idle and pointer[-1] not in lifters:
                roles[dotted(pointer)] = "other"


def _choose_paging(workshop: Workshop, draft: Draft, usual_limit: int | None) -> None:
    best = None
    for paging in pagings(draft.site.kind, draft.listings, draft.controls, usual_limit):
        query = replace(draft.query, paging=paging)
        wrong = _wrong(workshop, query, draft.listings)
        if best is None or len(wrong) < len(best[1]):
            best = query, wrong
        if not wrong or workshop.budget.spent:
            break
    assert best
    draft.query, draft.wrong = best


def _wrong(workshop: Workshop, query: Query, listings: Sequence[Listing]) -> list[Call]:
    run, wrong = workshop.compile(query), []
    for listing in listings:
        workshop.budget.steps -= len(listing.pool)
        try:
            right = [row[IDENTITY] for row in run(listing.scope)["rows"]] == [row[IDENTITY] for row in listing.shown]
        except Unanswerable:
            right = False
        wrong += [listing.call] * (not right)
    return wrong
