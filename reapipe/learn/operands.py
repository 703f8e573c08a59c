"""What a search may build on: the request, a row's columns, its related rows and totals over them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reapipe.learn import conventions
from reapipe.learn.pages import FACTS
from reapipe.learn.rows.drafts import Binding, Endpoint, TableDraft
from reapipe.learn.search import costs
from reapipe.learn.search.problems import Operand
from reapipe.model import lexicon
from reapipe.model.expressions import ROW, TRUE, Apply, Column, Const, Expr, Get, Input, Rows, apply, walk, where
from reapipe.model.inputs import name_of
from reapipe.model.values import HIDDEN, IDENTITY, VARIANT, as_list, is_blank, is_scalar
from reapipe.model.words import singular

_MOST_MEMBERS, _MOST_NAMES, _MOST_WORDS, _MOST_TALLIED = 20, 4, 6, 100

Place = tuple[str, str]
"""A table and one of its columns."""


class Choice(NamedTuple):
    """A way to pick out some rows."""

    column: str
    word: str
    condition: Expr
    """Worked out with each row as `row`."""


def request_operands(endpoint: Endpoint) -> Iterator[Operand]:
    for pointer in endpoint.arguments:
        yield Operand(Input(pointer), name_of(pointer), costs.REQUEST + costs.PATH * (pointer[0] == "path"), sent=True)


def fact_operands() -> Iterator[Operand]:
    """What can be said of a page of any list."""
    for place, (fact, names) in enumerate(FACTS):
        cost = costs.PAGE_FACT + costs.LATER_FACT * place
        yield from (Operand(fact, name, cost, sent=True, naming=True) for name in names.split())


def binding_operands(bindings: Sequence[Binding]) -> Iterator[Operand]:
    """The columns of the rows that a request names."""
    for place, binding in enumerate(reversed(bindings)):
        if not binding.many:
            cost = costs.NAMED_ROW + costs.RUNNER_UP * place
            yield from row_operands(binding.table, binding.variable, cost, hops=2 if binding.newest else int(place < 2))


def row_operands(
    table: TableDraft, row: Expr, cost: float = costs.COLUMN, hops: int = 2, prefix: str = ""
) -> Iterator[Operand]:
    """A row's columns, and those of the rows up to `hops` references away."""
    for column in table.columns:
        link = table.links.get(column)
        is_identity = table.stable and (column,) == table.key
        yield Operand(
            Column(table.name, column, row),
            prefix + column.partition(VARIANT)[0],
            cost + costs.RUNNER_UP * (VARIANT in column) + costs.SELDOM_SEEN * (column in table.seldom_seen),
            naming=column in table.identifying,
            plain=link is not None,
            refers=link.target if link else table if is_identity else None,
        )
        if hops:
            yield from _beyond(table, column, row, cost, hops)
    if table.key and not table.stable:
        yield Operand(Column(table.name, IDENTITY, row), prefix + table.noun, cost, plain=True, refers=table)


def _beyond(table: TableDraft, column: str, row: Expr, cost: float, hops: int) -> Iterator[Operand]:
    """What a column leads to. With one hop left, only a stored reference to one row is followed."""
    link, name = table.links.get(column), column.partition(VARIANT)[0]
    if hops < 2 and (link is None or link.many or column in table.computed):
        return
    if link is None:
        for member in members_of(table, column):
            yield Operand(Get(Column(table.name, column, row), (member,)), f"{name}_{member}", cost + costs.MEMBER)
    elif link.many:
        for member in link.target.identifying[:_MOST_NAMES]:
            names = Column(link.target.name, member, table.follow(column, row))
            yield Operand(names, f"{name}_{member}", cost + costs.HOP_TO_MANY)
    else:
        prefix = f"{name.strip(HIDDEN)}_"
        yield from row_operands(link.target, table.follow(column, row), cost + costs.HOP, hops - 1, prefix)


def members_of(table: TableDraft, column: str) -> list[str]:
    """The members of an opaque column that holds objects."""
    names = dict.fromkeys(name for value in table.values(column) if isinstance(value, dict) for name in value)
    return list(names)[:_MOST_MEMBERS]


def choices(table: TableDraft) -> Iterator[Choice]:
    for column in table.columns:
        if column not in table.identifying and not (column in table.computed and VARIANT in column):
            yield from _by_truth(table, column)
            yield from _by_word(table, column)


def _by_truth(table: TableDraft, column: str) -> Iterator[Choice]:
    values, cell = table.values(column), Column(table.name, column)
    if bool in map(type, values) and any(values) and not all(values):
        yield Choice(column, column, cell)
        yield Choice(column, f"un{column} not_{column}", apply("not", cell))
    elif any(map(is_blank, values)) and not all(map(is_blank, values)):
        yield Choice(column, column, apply("not", apply("blank", cell)))
        yield Choice(column, f"un{column} no_{column}", apply("blank", cell))


def _by_word(table: TableDraft, column: str) -> Iterator[Choice]:
    """A choice for each of a few recurring words. Numbers stand for words in a column that is named as a state."""
    values, cell = table.values(column), Column(table.name, column)
    words = dict.fromkeys(filter(is_scalar, values))
    if column in table.links or not 1 < len(words) <= min(_MOST_WORDS, len(values) - 1):
        return
    coded = conventions.has(column, lexicon.STATES)
    if all(conventions.is_word(word) or (coded and type(word) is int) for word in words):
        for word in words:
            yield Choice(column, str(word), apply("eq", cell, Const(word)))
            if len(words) > 2:
                yield Choice(column, f"not_{word}", apply("ne", cell, Const(word)))


def referrers(tables: Sequence[TableDraft], table: TableDraft, row: Expr) -> Iterator[tuple[TableDraft, Rows]]:
    """The rows that refer to a row. Everything belongs to a document."""
    for other in tables:
        if not table.key and other.key:
            yield other, Rows(other.name)
        for column, link in other.links.items():
            if link.target is table and column not in other.computed:
                yield other, Rows(other.name, ((column, table.handle(row)),))


def live(table: TableDraft, rows: Expr) -> Iterator[Expr]:
    """Some rows, and the same less those that are marked as deleted."""
    yield rows
    for column, word, condition in choices(table):
        unflagged = word.startswith("un") and conventions.has(column, lexicon.REMOVED)
        if unflagged or (word.startswith("not_") and conventions.has(word, lexicon.REMOVED)):
            yield narrowed(rows, condition)


def aggregates(table: TableDraft, rows: Expr, cost: float = costs.AGGREGATE) -> Iterator[Operand]:
    """Counts, sums, extremes and distinct values over some rows."""
    yield Operand(apply("count", rows), f"{table.name}_count", cost, plain=True)
    for _, word, condition in choices(table):
        count = apply("count", narrowed(rows, condition))
        yield Operand(count, f"{word}_{table.name}_count", cost + costs.NARROWED, plain=True)
    for column in table.stored:
        if column not in (*table.links, *table.key) and not column.startswith(HIDDEN):
            yield from _column_totals(table, column, rows, cost)


def _column_totals(table: TableDraft, column: str, rows: Expr, cost: float) -> Iterator[Operand]:
    values, cells = [one for value in table.values(column) for one in as_list(value)], Column(table.name, column, rows)
    if not values or not all(map(is_scalar, values)):
        return
    if table.is_clock(column):
        for function, word in (("max", "last"), ("min", "first")):
            yield Operand(apply(function, cells), f"{word}_{column}", cost + costs.EXTREME_CLOCK, plain=True)
    elif isinstance(values[0], int | float):
        for function in ("sum", "max", "min", "mean"):
            yield Operand(apply(function, cells), f"{function}_total_{column}", cost + costs.ARITHMETIC_TOTAL)
    if column not in table.identifying and len(set(values)) <= _MOST_TALLIED:
        pooled = apply("flatten", cells)
        yield Operand(apply("distinct", pooled), column, cost)
        yield Operand(apply("tally", pooled), f"{singular(column)}_count", cost + costs.NARROWED, plain=True)


def narrowed(rows: Expr, condition: Expr) -> Expr:
    """Some rows, less those that fail a condition. An equality joins the indexed lookup."""
    match rows, condition:
        case Rows(table, equal), Column(_, column, of) if of == ROW:
            return Rows(table, (*equal, (column, TRUE)))
        case Rows(table, equal), Apply("eq", (Column(_, column, _), value)):
            return Rows(table, (*equal, (column, value)))
    return where(rows, condition)


def columns_read(expr: Expr) -> set[Place]:
    read: set[Place] = set()
    for node in walk(expr):
        if isinstance(node, Column):
            read.add((node.table, node.name))
        elif isinstance(node, Rows):
            read.update((node.table, name) for name, _ in node.where)
    return read
