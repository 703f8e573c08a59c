"""What a computed column may follow from: its row, the rows that refer to it, and the lists that it holds."""

from collections.abc import Iterator, Sequence
from functools import partial

from reapipe.jsontext import NUMBERS, Json
from reapipe.learn.operands import aggregates, choices, live, narrowed, referrers, row_operands
from reapipe.learn.rows.drafts import TableDraft
from reapipe.learn.search import costs
from reapipe.learn.search.problems import Operand
from reapipe.model.expressions import ROW, Column, Each, Expr, Get, Var, apply

_MOST_ORIGINS, _MOST_CHOICES, _MOST_CELLS, _MOST_FACTORS = 800, 12, 6, 4


def origins(tables: Sequence[TableDraft], table: TableDraft) -> list[Operand]:
    """Each is worked out in every example, so only the cheapest are kept."""
    found = list(_all_origins(tables, table))
    cheapest = sorted(range(len(found)), key=lambda place: found[place].cost)[:_MOST_ORIGINS]
    return [found[place] for place in sorted(cheapest)]


def _all_origins(tables: Sequence[TableDraft], table: TableDraft) -> Iterator[Operand]:
    yield from row_operands(table, ROW)
    for other, referring in referrers(tables, table, ROW):
        for place, rows in enumerate(live(other, referring)):
            operands = [*aggregates(other, rows), *_references(table, other, rows), *_newest_cells(other, rows)]
            yield from (operand._replace(cost=operand.cost + costs.UNDELETED * place) for operand in operands)
        yield from _totals_through(tables, table, other, referring)
    for column in table.columns:
        if column not in table.links:
            yield from _totals_within(table, column)
        elif table.links[column].many:
            yield from aggregates(table.links[column].target, table.follow(column, ROW), costs.LISTED_TOTAL)
    for column, link in table.links.items():
        if not link.many:
            yield _reference(link.target, table.follow(column, ROW), column, costs.OWN_REFERENCE)


def _reference(target: TableDraft, rows: Expr, name: str, cost: float) -> Operand:
    return Operand(target.handle(rows), name, cost, plain=True, refers=target)


def _references(table: TableDraft, other: TableDraft, rows: Expr) -> Iterator[Operand]:
    """All the referring rows, some of them, the newest, and the newest of each group."""
    yield _reference(other, rows, other.name, costs.REFERRERS)
    if not any(link.target is other for link in table.links.values()):
        return
    options = list(choices(other))
    for choice in options[:_MOST_CHOICES]:
        yield _reference(other, narrowed(rows, choice.condition), other.name, costs.SOME_REFERRERS)
    yield _reference(other, apply("last", rows), f"last_latest_{other.name}", costs.NEWEST_REFERRER)
    for column in dict.fromkeys(choice.column for choice in options):
        group = narrowed(rows, apply("eq", Column(other.name, column), Var("group")))
        newest = Each(apply("distinct", Column(other.name, column, rows)), apply("last", group), "group")
        yield _reference(other, newest, f"latest_{other.name}", costs.NEWEST_OF_EACH)


def _newest_cells(table: TableDraft, rows: Expr) -> Iterator[Operand]:
    """The clocks and names of the newest of some rows."""
    columns = [c for c in table.stored if c not in table.links and (c in table.identifying or table.is_clock(c))]
    for column in columns[:_MOST_CELLS]:
        newest = Column(table.name, column, apply("last", rows))
        yield Operand(newest, f"last_latest_{table.noun}_{column}", costs.NEWEST_CELL, plain=True)


def _totals_through(
    tables: Sequence[TableDraft], table: TableDraft, between: TableDraft, rows: Expr
) -> Iterator[Operand]:
    """Counts and sums over the rows that refer to the referring rows, as a project's hours are those of its tasks."""
    if not table.key or between is table or not any(_is_quantity(table, column) for column in table.stored):
        return
    for other, referring in referrers(tables, between, Var("between")):
        if other is not table:
            reached = apply("flatten", Each(rows, referring, "between"))
            yield Operand(apply("count", reached), f"{other.name}_count", costs.DISTANT_TOTAL, plain=True)
            for column in filter(partial(_is_quantity, other), other.stored):
                total = apply("sum", Column(other.name, column, reached))
                yield Operand(total, f"total_{column}", costs.DISTANT_TOTAL, plain=True)


def _is_quantity(table: TableDraft, column: str) -> bool:
    numeric = any(type(value) in NUMBERS and value for value in table.values(column))
    return numeric and column not in (*table.key, *table.links) and not table.is_clock(column)


def _totals_within(table: TableDraft, column: str) -> Iterator[Operand]:
    """Sums over a list of objects that a row holds, such as the lines of an order."""
    items = (item for value in table.values(column) if isinstance(value, list) for item in value)
    first: dict[str, Json] = next((item for item in items if isinstance(item, dict)), {})
    numeric = [name for name, value in first.items() if type(value) in NUMBERS][:_MOST_FACTORS]
    cell, one = Column(table.name, column), Var("one")
    for place, name in enumerate(numeric):
        yield Operand(apply("sum", Get(cell, ("*", name))), f"total_{name}", costs.LISTED_TOTAL)
        for other in numeric[:place]:
            products = Each(cell, apply("multiply", Get(one, (name,)), Get(one, (other,))), one.name)
            yield Operand(apply("sum", products), "total", costs.PRODUCT_TOTAL)
