"""The order in which a column always held its lists, as tags may be held by name."""

from collections.abc import Callable
from itertools import pairwise

from reapipe.jsontext import Json
from reapipe.learn.outlines import DraftModel
from reapipe.learn.rows.drafts import TableDraft
from reapipe.learn.writes.plans import Step
from reapipe.model.expressions import ROW, Collation, Get, Sorted, SortKey
from reapipe.model.values import REST

_FEWEST_NEIGHBOURS = 3
"""How many neighbouring items must be in order before that is no accident."""
_FOLDS: dict[Collation, Callable[[str], str]] = {"binary": str, "caseless": str.lower}


def sorted_lists(model: DraftModel) -> None:
    """A list that is always seen sorted stays sorted."""
    for step in model.steps:
        _keep_sorted(step)


def _keep_sorted(step: Step) -> None:
    values = step.assignments.values
    for column in values:
        if column not in step.table.links and column != REST and (key := _order_of(step.table, column)):
            values[column] = Sorted(values[column], (key,))


def _order_of(table: TableDraft, column: str) -> SortKey | None:
    """The order of a column's lists: by their items, or by the first member of each."""
    lists = {str(value): value for value in table.values(column) if isinstance(value, list) and len(value) > 1}.values()
    first = next((items[0] for items in lists), None)
    member = next(iter(first), None) if isinstance(first, dict) else None
    keys = ([item.get(member) if isinstance(item, dict) else item for item in items] for items in lists)
    neighbours: list[tuple[Json, Json]] = [pair for names in keys for pair in pairwise(names)]
    if len(neighbours) < _FEWEST_NEIGHBOURS or not all(isinstance(key, str) for pair in neighbours for key in pair):
        return None
    for collation, fold in _FOLDS.items():
        if all(fold(one) <= fold(other) for one, other in neighbours):
            return SortKey(Get(ROW, (member,)) if member else ROW, collation=collation)
    return None
