"""Remember rendered rows. States never change, so a rendering holds for as long as the tables that it read do."""

from collections.abc import Callable, Hashable, Mapping
from typing import TypeAlias

from reapipe.engine.doubts import Trace
from reapipe.engine.reads import Reads
from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.model import expressions as e
from reapipe.model.program import Table
from reapipe.model.values import Row

Render: TypeAlias = Callable[[Scope, Row], Json]

_MOST_RENDERINGS = 2048
"""For each of two generations, over all episodes of an environment."""


class Memory:
    def __init__(self, tables: Mapping[str, Table], shapes: Mapping[str, e.Expr]) -> None:
        self._tables, self._shapes = tables, shapes
        self._recent: dict[Hashable, tuple[Json, list[Trace], Row]] = {}
        """Each entry holds its row, so that no other row can take the address in its key."""
        self._older = self._recent.copy()

    def clear(self) -> None:
        self._recent, self._older = {}, {}

    def remembering(self, node: e.Expr, render: Render) -> Render:
        """`render`, but quicker the second time, if what it evaluates depends on nothing but its row and the state."""
        reads = Reads(self._tables, self._shapes, [node])
        if not reads.are_known or reads.outer:
            return render
        names, timed, staged = tuple(reads.tables), reads.clock, reads.start

        def remembered(scope: Scope, row: Row) -> Json:
            if scope.selection or scope.is_quiet:
                return render(scope, row)
            tables = scope.state.tables
            key = (
                render,
                id(row),
                timed and scope.now,
                staged and scope.is_at_start,
                *[tables[name].stamp for name in names],
            )
            if (entry := self._recent.get(key)) is None:
                if row is scope.variables.get(e.NEW.name):  # It may not be finished.
                    return render(scope, row)
                entry = self._older.get(key) or _rendering(render, scope, row)
                if len(self._recent) >= _MOST_RENDERINGS:
                    self._recent, self._older = {}, self._recent
                self._recent[key] = entry
            scope.doubts += entry[1]
            return entry[0]

        return remembered


def _rendering(render: Render, scope: Scope, row: Row) -> tuple[Json, list[Trace], Row]:
    start = len(scope.doubts)
    value, doubts = render(scope, row), scope.doubts[start:]
    del scope.doubts[start:]
    return value, doubts, row
