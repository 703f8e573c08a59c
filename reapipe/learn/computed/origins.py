"""What a computed column may follow from: its row, the rows that refer to it, and the lists that it holds."""

from collections.abc import Iterator, Sequence
from functools import partial

from reapipe.jsontext import NUMBERS, Json
from reapipe.learn.offers import aggregates, choices, live, narrowed, referrers, row_offers
from reapipe.learn.rows.drafts import Kind
from reapipe.learn.search import costs
from reapipe.learn.search.goals import Offer
from reapipe.model.expressions import ROW, Column, Each, Expr, Get, Var, apply

_MOST_CHOICES, _MOST_CELLS, _MOST_FACTORS = 12, 6, 4


def origins(kinds: Sequence[Kind], kind: Kind) -> Iterator[Offer]:
    yield from row_offers(kind, ROW)
    for other, referring in referrers(kinds, kind, ROW):
        for place, rows in enumerate(live(other, referring)):
            offers = [*aggregates(other, rows), *_references(kind, other, rows), *_newest_cells(other, rows)]
            yield from (offer._replace(cost=offer.cost + costs.UNDELETED * place) for offer in offers)
        yield from _totals_through(kinds, kind, other, referring)
    for column in kind.columns:
        if column not in kind.links:
            yield from _totals_within(kind, column)
        elif kind.links[column].many:
            yield from aggregates(kind.links[column].target, kind.follow(column, ROW), costs.LISTED_TOTAL)
    for column, link in kind.links.items():
        if not link.many:
            yield _reference(link.target, kind.follow(column, ROW), column, costs.OWN_REFERENCE)


def _reference(target: Kind, rows: Expr, name: str, cost: float) -> Offer:
    return Offer(target.handle(rows), name, cost, plain=True, refers=target)


def _references(kind: Kind, other: Kind, rows: Expr) -> Iterator[Offer]:
    """All the referring rows, some of them, the newest, and the newest of each group."""
    yield _reference(other, rows, other.name, costs.REFERRERS)
    if not any(link.target is other for link in kind.links.values()):
        return
    options = list(choices(other))
    for choice in options[:_MOST_CHOICES]:
        yield _reference(other, narrowed(rows, choice.condition), other.name, costs.SOME_REFERRERS)
    yield _reference(other, apply("last", rows), f"last_latest_{other.name}", costs.NEWEST_REFERRER)
    for column in dict.fromkeys(choice.column for choice in options):
        group = narrowed(rows, apply("eq", Column(other.name, column), Var("group")))
        newest = Each(apply("distinct", Column(other.name, column, rows)), apply("last", group), "group")
        yield _reference(other, newest, f"latest_{other.name}", costs.NEWEST_OF_EACH)


def _newest_cells(kind: Kind, rows: Expr) -> Iterator[Offer]:
    """The clocks and names of the newest of some rows."""
    columns = [c for c in kind.stored if c not in kind.links and (c in kind.identifying or kind.is_clock(c))]
    for column in columns[:_MOST_CELLS]:
        newest = Column(kind.name, column, apply("last", rows))
        yield Offer(newest, f"last_latest_{kind.noun}_{column}", costs.NEWEST_CELL, plain=True)


def _totals_through(kinds: Sequence[Kind], kind: Kind, between: Kind, rows: Expr) -> Iterator[Offer]:
    """Counts and sums over the rows that refer to the referring rows, as a project's hours are those of its tasks."""
    if not kind.key or between is kind or not any(_is_quantity(kind, column) for column in kind.stored):
        return
    for other, referring in referrers(kinds, between, Var("between")):
        if other is not kind:
            reached = apply("flatten", Each(rows, referring, "between"))
            yield Offer(apply("count", reached), f"{other.name}_count", costs.DISTANT_TOTAL, plain=True)
            for column in filter(partial(_is_quantity, other), other.stored):
                total = apply("sum", Column(other.name, column, reached))
                yield Offer(total, f"total_{column}", costs.DISTANT_TOTAL, plain=True)


def _is_quantity(kind: Kind, column: str) -> bool:
    numeric = any(type(value) in NUMBERS and value for value in kind.values(column))
    return numeric and column not in (*kind.key, *kind.links) and not kind.is_clock(column)


def _totals_within(kind: Kind, column: str) -> Iterator[Offer]:
    """Sums over a list of objects that a row holds, such as the lines of an order."""
    items = (item for value in kind.values(column) if isinstance(value, list) for item in value)
    first: dict[str, Json] = next((item for item in items if isinstance(item, dict)), {})
    numeric = [name for name, value in first.items() if type(value) in NUMBERS][:_MOST_FACTORS]
    cell, one = Column(kind.name, column), Var("one")
    for place, name in enumerate(numeric):
        yield Offer(apply("sum", Get(cell, ("*", name))), f"total_{name}", costs.LISTED_TOTAL)
        for other in numeric[:place]:
            products = Each(cell, apply("multiply", Get(one, (name,)), Get(one, (other,))), one.name)
            yield Offer(apply("sum", products), "total", costs.PRODUCT_TOTAL)
