"""Find the columns that follow from others, so that each fact is stored once."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.calls import name_of
from reapipe.learn.offers import aggregates, choices, live, narrowed, referrers, row_offers
from reapipe.learn.rows.drafts import HIDDEN, VARIANT, Entity, Kind
from reapipe.learn.rows.trees import PARENT
from reapipe.learn.search import search
from reapipe.learn.search.goals import Context, Example, Fit, Offer
from reapipe.learn.workshop import Workshop, spread
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import (
    ROW,
    Apply,
    Column,
    Each,
    Expr,
    Get,
    Rows,
    Var,
    apply,
    walk,
)
from reapipe.model.values import as_list, frozen, is_blank, text
from reapipe.model.words import likeness, normal

_MOST_EXAMPLES = 60


def learn_computed(workshop: Workshop) -> None:
    """References first, since totals are taken through the ones that stay stored."""
    for links in (True, False):
        for kind in workshop.kinds:
            columns = [
                column
                for column in kind.columns
                if (column in kind.links) == links and _may_be_computed(workshop, kind, column)
            ]
            if columns:
                _learn_columns(workshop, kind, columns)
    workshop.refresh()


def _may_be_computed(workshop: Workshop, kind: Kind, column: str) -> bool:
    own_key = column in kind.key and (kind.stable or len(kind.key) == 1)
    if (
        own_key
        or column in (*kind.volatile, *kind.computed, kind.tree_name, *[PARENT] * bool(kind.tree_name))
        or (column.startswith(HIDDEN) and column not in kind.links)
    ):
        return False
    if (
        normal(column) in (*conventions.LABELS, "handle")
        and VARIANT not in column
        and not any(entity.born for entity in kind.entities)
    ):
        return False
    addressed = any(b.kind is kind and b.column == column for endpoint in workshop.endpoints for b in endpoint.bindings)
    if addressed and " " not in "".join(map(text, kind.values(column))) and normal(column) in conventions.NATURAL_KEYS:
        return len(kind.key) > 1
    values = kind.values(column)
    return len(set(map(frozen, values))) > 1 or not all(map(conventions.is_trivial, values)) and len(values) < 3


def _learn_columns(workshop: Workshop, kind: Kind, columns: Sequence[str]) -> None:
    moments = _moments(workshop, kind, columns)
    timeline = workshop.timeline
    examples = []
    for entity, time in moments:
        state, call = timeline.states[time + 1], timeline.calls[time]
        row = state.tables[kind.name].get(entity.identity)
        examples.append(Example(Scope(state, {}, call.record.started or 0, row=row), call))
    context = workshop.context(examples, _offers(workshop, kind))
    context.memo["reads"] = {id(offer): columns_read(offer.expr) for offer in context.offers}
    sent = _sent_columns(workshop, kind)
    for column in sorted((column for column in columns if column not in sent), key=lambda c: _primacy(kind, c)):
        seen = {
            index: cells[time]
            for index, (entity, time) in enumerate(moments)
            if time in (cells := dict(entity.cells.get(column, [])))
        }
        if not seen:
            continue
        fit = _best(workshop, kind, column, context, wanted := _distinct(seen, moments))
        if _is_convincing(kind, column, fit, wanted, moments):
            kind.computed[column] = fit.expr


def _moments(workshop: Workshop, kind: Kind, columns: Sequence[str]) -> list[tuple[Entity, int]]:
    """Rows and times that between them show every value of these columns, also after each write."""
    chosen: dict[tuple[Entity, int], None] = {}
    states = workshop.timeline.states
    for column in columns:
        firsts, lasts = [], []
        for entity in kind.entities:
            cells = [
                cell
                for cell in entity.cells.get(column, [])
                if states[cell[0] + 1].tables[kind.name].get(entity.identity)
            ]
            firsts += [
                (entity, time) for place, (time, value) in enumerate(cells) if not place or cells[place - 1][1] != value
            ]
            lasts += [(entity, time) for time, _ in cells[-1:]]
        chosen |= dict.fromkeys(spread(firsts, _MOST_EXAMPLES // 2) + spread(lasts, _MOST_EXAMPLES // 2))
    return spread(list(chosen), 3 * _MOST_EXAMPLES)


def _distinct(seen: dict[int, Json], moments: Sequence[tuple[Entity, int]]) -> dict[int, Json]:
    """The first and last example of each value of each row, so that no row outvotes the others."""
    ordered = sorted(seen, key=lambda index: moments[index][1])
    last = {(moments[index][0], frozen(seen[index])): index for index in ordered}
    first = {(moments[index][0], frozen(seen[index])): index for index in reversed(ordered)}
    return {index: seen[index] for index in sorted({*first.values(), *last.values()})}


def _offers(workshop: Workshop, kind: Kind) -> Iterator[Offer]:
    yield from row_offers(kind, ROW)
    for other, referring in referrers(workshop.kinds, kind, ROW):
        for place, rows in enumerate(live(other, referring)):
            offers = [*aggregates(other, rows), *_reference_lists(kind, other, rows)]
            yield from (offer._replace(cost=offer.cost + 0.1 * place) for offer in offers)
    for column in kind.columns:
        if (link := kind.links.get(column)) and link.many:
            yield from aggregates(link.target, kind.follow(column, ROW), 2.3)
        elif not link:
            yield from _totals_within(kind, column)
    for column, link in kind.links.items():
        if not link.many:
            yield Offer(link.target.handle(kind.follow(column, ROW)), column, 1.55, plain=True, refers=link.target)


def _reference_lists(kind: Kind, other: Kind, rows: Expr) -> Iterator[Offer]:
    """All the referring rows, some of them, the newest, and the newest of each group."""

    def references(chosen: Expr, name: str, cost: float) -> Offer:
        return Offer(other.handle(chosen), name, cost, plain=True, refers=other)

    yield references(rows, other.name, 1.5)
    if any(link.target is other for link in kind.links.values()):
        yield from (references(narrowed(rows, chosen), other.name, 2.6) for *_, chosen in list(choices(other))[:12])
        yield references(apply("last", rows), f"last_latest_{other.name}", 2.2)
        for column in dict.fromkeys(column for column, *_ in choices(other)):
            group = narrowed(rows, apply("eq", Column(other.name, column), Var("group")))
            newest = Each(apply("distinct", Column(other.name, column, rows)), apply("last", group), "group")
            yield references(newest, f"latest_{other.name}", 2.5)
    for column in [c for c in other.stored if c not in other.links and (other.is_clock(c) or c in other.identifying)][
        :6
    ]:
        newest = Column(other.name, column, apply("last", rows))
        yield Offer(newest, f"last_latest_{other.noun}_{column}", 3, plain=True)


def _totals_within(kind: Kind, column: str) -> Iterator[Offer]:
    """Sums over a list of objects that a row holds, such as the lines of an order."""
    items = [
        item for value in kind.values(column) if isinstance(value, list) for item in value if isinstance(item, dict)
    ]
    numeric = [name for name, value in items[0].items() if type(value) in (int, float)][:4] if items else []
    cell, one = Column(kind.name, column), Var("one")
    for name in numeric:
        yield Offer(apply("sum", Get(cell, ("*", name))), f"total_{name}", 2.3)
        for other in numeric[: numeric.index(name)]:
            yield Offer(
                apply("sum", Each(cell, apply("multiply", Get(one, (name,)), Get(one, (other,))), "one")), "total", 2.6
            )


def _sent_columns(workshop: Workshop, kind: Kind) -> set[str]:
    """The columns that some write set to what it sent under a like name."""
    sent = set()
    for entity in kind.entities:
        calls = {entity.born, *(s.call for s in entity.sightings if s.call.writes)} | workshop.timeline.writers(entity)
        for call in filter(None, calls):
            bound = {binding.pointer: binding for binding in call.named}
            for pointer in (p for p in call.endpoint.arguments if p[0] != "path" and not is_blank(call.sent(p))):
                binding = bound.get(pointer)
                name, value = binding.member if binding else name_of(pointer), call.sent(pointer)
                for column in [name] if name in kind.columns else entity.cells:
                    if column not in sent and VARIANT not in column and likeness(name, column.rpartition(".")[2]) == 1:
                        link = kind.links.get(column)
                        linked = link and binding and link.target is binding.kind and link.many == binding.many
                        if linked or (value in entity.values(column) and not (binding and binding.kind is not kind)):
                            sent.add(column)
    return sent


def _primacy(kind: Kind, column: str) -> tuple[int, ...]:
    """Columns that are likelier to be derived come first, and so get the first chance to be."""
    embedded = any(site.columns.get(pointer) == column for site in kind.sites for pointer in site.children)
    length = max((len(text(value)) for value in kind.values(column)), default=0)
    return VARIANT not in column, not embedded, -length, -list(kind.columns).index(column)


def _best(workshop: Workshop, kind: Kind, column: str, context: Context, wanted: dict[int, Json]) -> Fit:
    barred = _dependants(workshop.kinds, kind, column) | _rival_clocks(kind, column)
    allowed = {id(offer) for offer in context.offers if barred.isdisjoint(context.memo["reads"][id(offer)])}
    plain = column in kind.links or kind.is_clock(column) or conventions.has(column, conventions.COUNTS)
    options = {"unordered": column in kind.links, "splits": 0, "nesting": 0} if plain else {"nesting": 4}
    return search(context, wanted, column, kind=kind, allows=lambda offer: id(offer) in allowed, **options)


def columns_read(expr: Expr) -> set[tuple[str, str]]:
    read = {(node.table, node.name) for node in walk(expr) if isinstance(node, Column)}
    return read | {(node.table, name) for node in walk(expr) if isinstance(node, Rows) for name, _ in node.where}


def _dependants(kinds: Sequence[Kind], kind: Kind, column: str) -> set[tuple[str, str]]:
    """A column, and all that are computed from it."""
    found = {(kind.name, column)}
    reads = {(other.name, name): columns_read(expr) for other in kinds for name, expr in other.computed.items()}
    while more := {place for place, read in reads.items() if place not in found and read & found}:
        found |= more
    return found


def _rival_clocks(kind: Kind, column: str) -> set[tuple[str, str]]:
    """Two clocks that one view shows side by side are two facts, however often they agree."""
    if not kind.is_clock(column):
        return set()
    formats = {clock.format for value in kind.values(column) if (clock := read_clock(value))}
    beside = {other for site in kind.sites if column in site.columns.values() for other in site.columns.values()}
    return {
        (kind.name, other)
        for other in beside
        if any((c := read_clock(v)) and c.format in formats for v in kind.values(other))
    }


def _is_convincing(
    kind: Kind, column: str, fit: Fit, wanted: dict[int, Json], moments: Sequence[tuple[Entity, int]]
) -> bool:
    """Whether an expression is a shorter account of a column than its values are."""
    if not columns_read(fit.expr) and not any(isinstance(node, Rows) for node in walk(fit.expr)):
        return False
    facts = {(moments[index][0], frozen(value)) for index, value in wanted.items()}
    missed = {(moments[index][0], frozen(value)) for index, value in wanted.items() if index not in fit.hits}
    counts = Counter(value for _, value in facts)
    telling = any(conventions.is_distinctive(one) for value in wanted.values() for one in as_list(value))
    surprises = len(facts) - max(counts.values())
    weight = 4.0 if telling and len(counts) > 2 or column in kind.links else 2.2
    reads_own_variant = any(
        name.partition(VARIANT)[0] == column.partition(VARIANT)[0] for _, name in columns_read(fit.expr)
    )
    allowance = 2.0 * (telling or reads_own_variant) + 1.5 * conventions.has(column, conventions.COUNTS)
    if len(missed) > surprises / 6 or fit.cost >= weight * surprises + allowance:
        return False
    outlasts = any((moments[index][0], frozen(wanted[index])) in missed for index in fit.hits)
    slug = column in kind.identifying and any(
        isinstance(node, Apply) and node.function == "slug" for node in walk(fit.expr)
    )
    return not outlasts and not slug
