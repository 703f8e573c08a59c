"""Rows and times that between them show every value of some columns, also after each write."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.learn.rows.drafts import CELL_TIME, Entity, TableDraft
from reapipe.learn.rows.timeline import Timeline
from reapipe.learn.sampling import spread
from reapipe.learn.search.problems import Example
from reapipe.model.values import Row, frozen

_MOST_PER_COLUMN, _MOST = 30, 180


class Moments:
    def __init__(self, timeline: Timeline, table: TableDraft, columns: Sequence[str]) -> None:
        self._timeline, self._table = timeline, table
        chosen = dict.fromkeys(moment for column in columns for moment in self._showing(column))
        self._moments = spread(list(chosen), _MOST)

    def entity(self, index: int) -> Entity:
        return self._moments[index][0]

    def examples(self) -> list[Example]:
        examples = []
        for entity, time in self._moments:
            call = self._timeline.calls[time]
            scope = Scope(self._timeline.after(call), {}, call.record.started or 0, row=self._row(entity, time))
            examples.append(Example(scope, call))
        return examples

    def values(self, column: str) -> dict[int, Json]:
        """A column in the first and last example of each value of each row, so that no row outvotes the others."""
        seen = dict(self._seen(column))
        ordered = sorted(seen, key=lambda index: self._moments[index][1])
        facts = [((self.entity(index), frozen(seen[index])), index) for index in ordered]
        last, first = dict(facts), dict(reversed(facts))
        return {index: seen[index] for index in sorted({*first.values(), *last.values()})}

    def _seen(self, column: str) -> Iterator[tuple[int, Json]]:
        for index, (entity, time) in enumerate(self._moments):
            cells = entity.cells.get(column, ())
            if (place := bisect_left(cells, time, key=CELL_TIME)) < len(cells) and cells[place][0] == time:
                yield index, cells[place][1]

    def _showing(self, column: str) -> list[tuple[Entity, int]]:
        """When each value of a column was first seen, and when each row's was last."""
        firsts, lasts = [], []
        for entity in self._table.entities:
            cells = [(time, value) for time, value in entity.cells.get(column, []) if self._row(entity, time)]
            firsts += [(entity, time) for n, (time, value) in enumerate(cells) if not n or cells[n - 1][1] != value]
            lasts += [(entity, time) for time, _ in cells[-1:]]
        return spread(firsts, _MOST_PER_COLUMN) + spread(lasts, _MOST_PER_COLUMN)

    def _row(self, entity: Entity, time: int) -> Row | None:
        return self._timeline.after(self._timeline.calls[time]).tables[self._table.name].get(entity.identity)
