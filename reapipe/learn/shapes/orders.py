"""The order in which a row shows the rows that it refers to, and an answer the rows that its request names."""

from collections.abc import Iterator, Sequence

from reapipe.learn.context import LearningContext
from reapipe.learn.reads.listings import Fields, Listing
from reapipe.learn.reads.ordering import learn_order, pairs_of
from reapipe.learn.rows.drafts import Endpoint, ResponseLocation, TableDraft
from reapipe.learn.search.problems import Example
from reapipe.model.expressions import Expr, Sorted, SortKey
from reapipe.model.values import IDENTITY, as_list, text

_FEWEST_REORDERED = 2


class Orders:
    def __init__(self, learning: LearningContext) -> None:
        self._learning = learning
        self._known: dict[tuple[TableDraft, str, Endpoint | None], tuple[SortKey, ...]] = {}

    def of(self, location: ResponseLocation, column: str) -> tuple[SortKey, ...]:
        """A key that every read agrees on or else, for a list that has no stored order, this location's own."""
        table = location.table
        if (order := self._order(table, column, None)) or not (column in table.computed or _is_shuffled(table, column)):
            return order
        return self._order(table, column, location.endpoint)

    def _order(self, table: TableDraft, column: str, endpoint: Endpoint | None) -> tuple[SortKey, ...]:
        if (place := (table, column, endpoint)) not in self._known:
            pairs = pairs_of(self._listings(table, column, endpoint))
            order = learn_order(Fields(self._learning, table.links[column].target), pairs, most=1) if pairs else None
            self._known[place] = order.keys if order and not order.unexplained else ()
        return self._known[place]

    def _listings(self, table: TableDraft, column: str, endpoint: Endpoint | None) -> Iterator[Listing]:
        """Each different list that the column was read as, by one tool or by any."""
        calls, target = self._learning.timeline.calls, table.links[column].target
        cells = ((calls[time], held) for entity in table.entities for time, held in entity.cells.get(column, []))
        read = ((call, held) for call, held in cells if call.endpoint.reads and endpoint in (None, call.endpoint))
        for call, held in {text(held): (call, held) for call, held in read if len(as_list(held)) > 1}.values():
            scope = self._learning.scope(call)
            rows = (scope.state.tables[target.name].get(text(handle)) for handle in held)
            yield Listing(call, scope, [row for row in rows if row])


def in_shown_order(
    learning: LearningContext, location: ResponseLocation, rows: Expr, examples: Sequence[Example]
) -> Expr:
    """Some rows, sorted if several calls showed them in another order and one key accounts for every call."""
    evaluate, listings, reordered = learning.compile(rows), [], 0
    for scope, call in examples:
        given = {row[IDENTITY]: row for row in as_list(evaluate(scope))}
        shown = [each.entity.identity for each in call.observed_at(location)]
        if sorted(shown) == sorted(given):
            listings.append(Listing(call, scope, [given[identity] for identity in shown]))
            reordered += shown != list(given)
    if reordered < _FEWEST_REORDERED:
        return rows
    order = learn_order(Fields(learning, location.table), pairs_of(listings), most=1)
    return rows if order.unexplained else Sorted(rows, order.keys)


def _is_shuffled(table: TableDraft, column: str) -> bool:
    """Whether a row's list changes its order and changes back, as it does when two tools sort it differently."""
    lists = ([list(map(text, as_list(held))) for held in entity.values(column)] for entity in table.entities)
    turns = ((a, b, c) for values in lists for a, b, c in zip(values, values[1:], values[2:], strict=False))
    return any(a == c and sorted(a) == sorted(b) for a, b, c in turns)
