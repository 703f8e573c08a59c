"""How each site spells a row."""

from collections.abc import Iterator

from reapipe.jsontext import Json
from reapipe.learn.calls import Endpoint
from reapipe.learn.offers import choices, request_offers, row_offers
from reapipe.learn.reads.listings import Fields, Listing
from reapipe.learn.reads.ordering import learn_order, pairs_of
from reapipe.learn.rows.drafts import Kind, Sighting, Site
from reapipe.learn.rows.tables import fresh_name
from reapipe.learn.search import search
from reapipe.learn.search.copies import literal
from reapipe.learn.search.goals import Example, Offer
from reapipe.learn.workshop import Workshop
from reapipe.model.expressions import (
    ROW,
    Absent,
    Apply,
    Before,
    Column,
    Const,
    Each,
    Expr,
    Follow,
    If,
    Input,
    Object,
    Show,
    Sorted,
    SortKey,
    Var,
    apply,
    walk,
)
from reapipe.model.values import ABSENT, IDENTITY, REST, Pointer, as_list, is_blank, pick, text


class Shaper:
    """Builds shapes, and gives equal ones one name."""

    def __init__(self, workshop: Workshop) -> None:
        self._workshop = workshop
        self._names: dict[Site, str] = {}
        self._orders: dict[tuple[Kind, str, Endpoint | None], tuple[SortKey, ...]] = {}

    def show(self, site: Site, rows: Expr) -> Expr:
        site = _fullest(site)
        if site not in self._names:
            shapes = self._workshop.shapes
            _pool_expansions(site)
            self._names[site] = name = fresh_name(site.kind.noun, {*shapes, *self._names.values()})
            shape = self._object(site, (), site.columns | _unseen_members(site))
            twin = next((other for other, known in shapes.items() if known == shape), None)
            if twin and not any(self._recurs(child) is site for child in site.children.values()):
                self._names[site] = twin
            else:
                shapes[name] = shape
        return Show(self._names[site], rows)

    def _object(self, site: Site, pointer: Pointer, columns: dict[Pointer, str]) -> Expr:
        if pointer in columns:
            return self._member(site, pointer, columns[pointer])
        names = dict.fromkeys(str(p[len(pointer)]) for p in columns if p[: len(pointer)] == pointer)
        rest = (
            Column(site.kind.name, REST)
            if site.kind.open and pointer == site.core and not (site.stale and site.endpoint.deletes)
            else None
        )
        whole: Expr = Object(tuple((name, self._object(site, (*pointer, name), columns)) for name in names), rest)
        inner = [site.conditions.get(p) for p in site.columns if p[: len(pointer)] == pointer]
        if pointer and inner and inner[0] and all(condition == inner[0] for condition in inner):
            return If(inner[0], whole)
        blanks = [value for sighting in site.sightings if is_blank(value := pick(sighting.value, pointer))]
        return apply("filled", whole, literal(blanks[0])) if pointer and blanks and blanks[0] != {} else whole

    def _member(self, site: Site, pointer: Pointer, column: str) -> Expr:
        kind = site.kind
        cell: Expr = Column(kind.name, column)
        value = self._own_value(site, pointer) if pointer in site.stale and column not in kind.links else cell
        order = self._order(site, column) if column in kind.links and kind.links[column].many else ()
        if order and kind.links[column].target.stable and kind.links[column].on_delete != "keep":
            value = cell = _like(
                kind, column, kind.links[column].target.handle(Sorted(kind.follow(column, ROW), order))
            )
        if column in kind.links and (child := self._embedded(site, pointer, column)):
            rows = kind.follow(column, ROW)
            value = self.show(self._recurs(child) or child, Sorted(rows, order) if order else rows)
            if ABSENT in kind.values(column) and not child.listed:
                value = apply("filled", value, Absent())
            if pointer in site.expansions:
                value = If(site.expansions[pointer], value, cell)
        if pointer in site.branches:
            value = self._branch(site, pointer, value)
        if pointer in site.empties or (spelt := _empty_spelling(self._workshop, site, pointer, column)) != []:
            value = apply("filled", value, literal(site.empties[pointer] if pointer in site.empties else spelt))
        return If(site.conditions[pointer], value) if pointer in site.conditions else value

    def _branch(self, site: Site, pointer: Pointer, plain: Expr) -> Expr:
        """A member that lists rows for some rows, as a folder's content does."""
        column, child = site.branches[pointer], site.children[*pointer, "*"]
        examples = [self._example(sighting) for sighting in site.sightings]
        lists = {
            index: isinstance(pick(sighting.value, pointer), list) for index, sighting in enumerate(site.sightings)
        }
        offers = [Offer(condition, word, 1) for _, word, condition in choices(site.kind)]
        condition = search(self._workshop.context(examples, offers), lists, "").expr
        for blanking in (node for node in walk(plain) if isinstance(node, If) and node.then == Const(None)):
            if any(isinstance(node, Input) for node in walk(blanking.condition)):
                condition = apply("and", condition, apply("not", blanking.condition))
        rows, order = site.kind.follow(column, ROW), self._order(site, column)
        return If(condition, self.show(child, Sorted(rows, order) if order else rows), plain)

    def _example(self, sighting: Sighting) -> Example:
        """A sighting's call, with its row as the call left it."""
        scope, name = self._workshop.scope(sighting.call), sighting.site.kind.name
        old = scope.state.tables[name].get(sighting.entity.identity)
        scope.state = self._workshop.timeline.after(sighting.call)
        return Example(scope.having(row=scope.state.tables[name].get(sighting.entity.identity) or old), sighting.call)

    def _embedded(self, site: Site, pointer: Pointer, column: str) -> Site | None:
        """The site of the rows that a member embeds. Where it was always empty here, another view's."""
        shown = any(not is_blank(pick(sighting.value, pointer)) for sighting in site.sightings)
        for other in (
            [site]
            if shown
            else sorted(
                site.kind.sites,
                key=lambda other: (other.endpoint.reads != site.endpoint.reads, other.parent is not None),
            )
        ):
            for at in (at for at, name in other.columns.items() if name == column):
                if child := other.children.get(at) or other.children.get((*at, "*")):
                    return child
        return None

    def _recurs(self, child: Site) -> Site | None:
        """The enclosing site of a tree, whose children are spelt as it is."""
        parent = child.parent
        while parent and parent.kind is child.kind and parent.members == child.members:
            if not (parent.parent and parent.parent.kind is child.kind and parent.parent.members == child.members):
                return parent
            parent = parent.parent
        return None

    def _order(self, site: Site, column: str) -> tuple[SortKey, ...]:
        """The key by which a list of references is sorted: one that every read agrees on, or else this site's own."""
        for endpoint in (None, site.endpoint) if column in site.kind.computed else (None,):
            if (place := (site.kind, column, endpoint)) not in self._orders:
                pairs = pairs_of(self._listings(*place))
                order = (
                    learn_order(Fields(self._workshop, site.kind.links[column].target), pairs, most=1)
                    if pairs
                    else None
                )
                self._orders[place] = order.keys if order and not order.unexplained else ()
            if self._orders[place]:
                break
        return self._orders[place]

    def _listings(self, kind: Kind, column: str, endpoint: Endpoint | None) -> Iterator[Listing]:
        calls, target = self._workshop.timeline.calls, kind.links[column].target
        cells = [(calls[time], held) for entity in kind.entities for time, held in entity.cells.get(column, [])]
        lists = {
            text(held): (call, held)
            for call, held in cells
            if call.endpoint.reads and endpoint in (None, call.endpoint)
        }
        for call, held in lists.values():
            if len(as_list(held)) > 1:
                scope = self._workshop.scope(call)
                rows = (scope.state.tables[target.name].get(text(handle)) for handle in held)
                yield Listing(call, scope, [row for row in rows if row])

    def _own_value(self, site: Site, pointer: Pointer) -> Expr:
        """A member that some calls answer with as no plain read does: behind the times, respelt, or about the call."""
        workshop, kind, column = self._workshop, site.kind, site.columns[pointer]
        examples = [self._example(sighting) for sighting in site.sightings]
        cell = Column(kind.name, column)
        earlier = Before(Column(kind.name, column, Follow(kind.name, Column(kind.name, IDENTITY))))
        offers = [
            Offer(cell, column, 0.5, sent=True),
            Offer(earlier, column, 0.6, sent=True),
            *request_offers(site.endpoint),
        ]
        wanted = {index: pick(sighting.value, pointer) for index, sighting in enumerate(site.sightings)}
        wanted |= {
            index: None for index, value in wanted.items() if pointer in site.branches and isinstance(value, list)
        }
        context = workshop.context(
            examples, [*offers, *row_offers(kind, ROW, hops=0)] if site.endpoint.reads else offers
        )
        context.enumerated |= {value for call in site.endpoint.successes for _, value in call.record.request.query}
        fit = search(context, wanted, column, generates=True, splits=2 * site.endpoint.reads)
        return cell if fit.wrong and column in kind.columns and not site.endpoint.reads else fit.expr


def _fullest(site: Site) -> Site:
    """An embedded site, or the same one in another read that was also seen with the members that a request adds."""
    if site.parent is None or site.conditions or not site.endpoint.reads:
        return site
    alike = (other for other in site.kind.sites if other.conditions and other.place == site.place)
    return next((other for other in alike if set(other.columns) - set(other.conditions) == set(site.columns)), site)


def _pool_expansions(site: Site) -> None:
    """What a parameter adds to the rows of one read, it adds to those of the table's other reads."""
    reads = [
        other for other in site.kind.sites if other.endpoint.reads and not other.parent and other.core == site.core
    ]
    for other in reads if site in reads else ():
        for pointer, condition in (other.conditions | other.expansions).items():
            adds = isinstance(condition, Apply) and condition.function == "mentions"
            if adds and pointer not in (site.columns if pointer in other.conditions else site.expansions):
                site.columns.setdefault(pointer, other.columns[pointer])
                (site.conditions if pointer in other.conditions else site.expansions)[pointer] = condition
                site.children |= {at: child for at, child in other.children.items() if at[: len(pointer)] == pointer}


def _like(kind: Kind, column: str, handles: Expr) -> Expr:
    """Keys in the type that a column holds them in."""
    as_text = any(isinstance(one, str) for value in kind.values(column) for one in as_list(value))
    return Each(handles, apply("text", Var("one")), "one") if as_text else handles


def _unseen_members(site: Site) -> dict[Pointer, str]:
    """Members that other views of the same form show on some rows only, and that this one never had cause to."""
    unseen: dict[Pointer, str] = {}
    own = set(site.columns.values())
    for other in site.kind.sites:
        theirs = set(other.columns.values())
        if other is not site and other.prefix == site.prefix and len(own & theirs) >= 0.7 * len(own):
            for pointer, column in other.columns.items():
                optional = (
                    pointer in other.empties and other.empties[pointer] is ABSENT or ABSENT in site.kind.values(column)
                )
                inside = pointer[: len(other.core)] == other.core
                if (
                    column not in own
                    and optional
                    and (inside or site.core == other.core)
                    and all(is_blank(s.entity.near(column, s.call.time)) for s in site.sightings)
                ):
                    at = (*site.core, *pointer[len(other.core) :]) if inside else pointer
                    if not any(at[:n] in site.columns for n in range(len(at) + 1)):
                        unseen[at] = column
    return unseen


def _empty_spelling(workshop: Workshop, site: Site, pointer: Pointer, column: str) -> Json:
    """How a site that never showed an empty list would spell one: as its table's other views do, or its application."""
    holds_lists = any(isinstance(value, list) for value in site.kind.values(column))
    if not holds_lists or any(pick(sighting.value, pointer) == [] for sighting in site.sightings):
        return []
    for other in site.kind.sites:
        for at in (at for at, name in other.columns.items() if name == column):
            if at in other.empties or any(pick(sighting.value, at) == [] for sighting in other.sightings):
                return other.empties.get(at, [])
    return workshop.empty_list
