"""A count that never moved in one list's answers may be seen to follow the rows in another's."""

from collections.abc import Sequence
from functools import cache

from reapipe.learn.context import LearningContext
from reapipe.learn.operands import aggregates
from reapipe.learn.rows.drafts import TableDraft
from reapipe.learn.search import search
from reapipe.learn.search.problems import Example
from reapipe.model.expressions import Expr, Rows, walk
from reapipe.model.inputs import name_of
from reapipe.model.values import ABSENT, Pointer, frozen, pick

_MOST_EXAMPLES = 40


class SharedSummaries:
    def __init__(self, learning: LearningContext, pages: Sequence[Example]) -> None:
        self._learning, self._pages = learning, pages
        self.at = cache(self._summary)

    def _summary(self, table: TableDraft, pointer: Pointer) -> Expr | None:
        """What gives a part of the envelopes of all the table's lists from its rows, if that part ever changed."""
        own = (
            page for page in self._pages if any(at.table is table and at.listed for at in page.call.endpoint.locations)
        )
        examples = [page for page in own if pick(page.call.answer, pointer) is not ABSENT][-_MOST_EXAMPLES:]
        wanted = {index: pick(page.call.answer, pointer) for index, page in enumerate(examples)}
        if len(set(map(frozen, wanted.values()))) < 2:
            return None
        rows = Rows(table.name)
        fit = search(self._learning.context(examples, list(aggregates(table, rows))), wanted, name_of(pointer))
        return fit.expr if not fit.wrong and rows in walk(fit.expr) else None
