"""Operands that group rows by a column, as facets and statistics do."""

from collections.abc import Iterator

from reapipe.jsontext import NUMBERS
from reapipe.learn.rows.drafts import TableDraft
from reapipe.learn.search.problems import Operand
from reapipe.model.expressions import ROW, Column, Each, Expr, Get, Object, Sorted, SortKey, Var, apply, where
from reapipe.model.values import HIDDEN, as_list, is_scalar

_MOST_GROUPS, _MOST_SUMS = 30, 3
_A_GROUPING, _LATER_ORDER = 0.5, 0.01
_GROUP = Var("group")
_BY_VALUE, _BY_COUNT = SortKey(Get(ROW, ("value",))), SortKey(Get(ROW, ("count",)), descending=True)
_ORDERS = ((_BY_VALUE,), (_BY_COUNT, _BY_VALUE), (), (_BY_COUNT,))


def group_operands(table: TableDraft, rows: Expr, cost: float) -> Iterator[Operand]:
    """For each column whose values repeat, a list of its values with their counts and sums, in each usual order."""
    columns = [column for column in table.stored if not column.startswith(HIDDEN) and column not in table.identifying]
    amounts = [column for column in columns if _is_amount(table, column)][:_MOST_SUMS]
    for column in (column for column in columns if _repeats(table, column)):
        groups = _groups(table, rows, column, amounts)
        for place, keys in enumerate(_ORDERS):
            yield Operand(Sorted(groups, keys) if keys else groups, column, cost + _A_GROUPING + _LATER_ORDER * place)


def _groups(table: TableDraft, rows: Expr, column: str, amounts: list[str]) -> Expr:
    members = where(rows, apply("eq", Column(table.name, column), _GROUP))
    sums = [(f"sum_{amount}", apply("sum", Column(table.name, amount, members))) for amount in amounts]
    group = Object((("value", _GROUP), ("count", apply("count", members)), *sums))
    return Each(apply("distinct", apply("flatten", Column(table.name, column, rows))), group, _GROUP.name)


def _repeats(table: TableDraft, column: str) -> bool:
    values = [one for value in table.values(column) for one in as_list(value)]
    plain = all(is_scalar(value) or isinstance(value, bool) for value in values)
    return plain and 1 < len(set(values)) <= min(_MOST_GROUPS, len(values) - 1) and not table.is_clock(column)


def _is_amount(table: TableDraft, column: str) -> bool:
    numeric = any(type(value) in NUMBERS for value in table.values(column))
    return numeric and column not in table.links and not table.is_clock(column)
