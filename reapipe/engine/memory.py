"""Remember rendered rows. States never change, so a rendering holds for as long as the tables that it read do."""

from collections.abc import Hashable, Sequence

from reapipe.engine.doubts import Trace
from reapipe.engine.formulas import Formula
from reapipe.engine.reads import Reads
from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.model.expressions import NEW
from reapipe.model.values import Row

_MOST_RENDERINGS = 2048
"""For each of two generations, over all episodes of an environment."""


class Memory:
    def __init__(self) -> None:
        self._recent: dict[Hashable, tuple[Json, Sequence[Trace], Row]] = {}
        """Each entry holds its row, so that no other row can take the address in its key."""
        self._older = self._recent.copy()

    def clear(self) -> None:
        self._recent, self._older = {}, {}

    def remembering(self, reads: Reads, render: Formula) -> Formula:
        """`render`, but quicker the second time, if it reads nothing but its row and the state."""
        if not reads.are_known or reads.outer:
            return render
        names, timed, staged, new = tuple(reads.tables), reads.clock, reads.start, NEW.name

        def remembered(scope: Scope, row: Row) -> Json:
            if scope.selection or scope.is_quiet:
                return render(scope, row)
            key: tuple[Hashable, ...] = (render, id(row), timed and scope.now, staged and scope.is_at_start)
            tables, doubts = scope.state.tables, scope.doubts
            for name in names:
                key += (tables[name].stamp,)
            if entry := self._recent.get(key):
                doubts += entry[1]
                return entry[0]
            if row is scope.variables.get(new):  # It may not be finished.
                return render(scope, row)
            if entry := self._older.get(key):
                doubts += entry[1]
            else:
                start = len(doubts)
                entry = render(scope, row), doubts[start:], row
            if len(self._recent) >= _MOST_RENDERINGS:
                self._recent, self._older = {}, self._recent
            self._recent[key] = entry
            return entry[0]

        return remembered
