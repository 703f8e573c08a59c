"""Remember rendered rows. States never change, so a rendering holds for as long as the tables that it read do."""

from collections.abc import Callable, Hashable, Mapping
from typing import TypeAlias

from reapipe.engine.doubts import Trace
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
        reads = _Reads(self._tables, self._shapes)
        if not reads.are_of_state(node, frozenset([e.ROW.name])):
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


class _Reads:
    """What an expression reads, through every shape and computed column that it uses."""

    def __init__(self, tables: Mapping[str, Table], shapes: Mapping[str, e.Expr]) -> None:
        self._tables, self._shapes = tables, shapes
        self._settled: dict[Hashable, bool] = {}
        self.tables: set[str] = set()
        self.clock = self.start = False
        """Whether it reads the clock, and whether it asks if the state is the start state."""

    def are_of_state(self, node: e.Expr, bound: frozenset[str]) -> bool:
        """Whether it reads only these variables, tables and the clock. A kind of node not named here does not."""
        parts: list[e.Expr] = []
        inner: list[e.Expr] = []
        name = e.ROW.name
        match node:
            case e.Const() | e.Absent():
                pass
            case e.Var():
                return node.name in bound
            case e.Now():
                self.clock = True
            case e.Get():
                parts = [node.of]
            case e.Doubted():
                parts, self.start = [node.of, node.caveat.when], self.start or node.caveat.after_writes
            case e.Column():
                return self.are_of_state(node.of, bound) and self._column(node.table, node.name)
            case e.Show():
                return self.are_of_state(node.of, bound) and self._definition(node.shape, self._shapes[node.shape])
            case e.Follow():
                self.tables.add(node.table)
                parts = [node.of]
            case e.Rows():
                self.tables.add(node.table)
                parts = [value for _, value in node.where]
                inner = [e.Column(node.table, column) for column, _ in node.where]
            case e.Each():
                parts, inner, name = [node.of], [node.value], node.name
            case e.Sorted():
                parts, inner = [node.of], [key.value for key in node.keys]
            case e.Object():
                parts = [*(value for _, value in node.members), node.rest or e.Absent()]
            case e.Items(items) | e.Template(items) | e.Apply(_, items):
                parts = [*items]
            case e.If():
                parts = [node.condition, node.then, node.otherwise]
            case _:
                return False
        within = bound | {name}
        return all(self.are_of_state(p, bound) for p in parts) and all(self.are_of_state(p, within) for p in inner)

    def _column(self, table: str, column: str) -> bool:
        computed = self._tables[table].computed if table in self._tables else {}
        return column not in computed or self._definition((table, column), computed[column])

    def _definition(self, name: Hashable, body: e.Expr) -> bool:
        """One that uses itself counts as unsettled, since where it is cut off depends on the way in."""
        if name not in self._settled:
            self._settled[name] = False
            self._settled[name] = self.are_of_state(body, frozenset([e.ROW.name]))
        return self._settled[name]
