"""Turn expressions into closures, once."""

from collections.abc import Callable, Iterable, Mapping
from threading import RLock
from typing import Any, TypeGuard

from reapipe.engine import calculations, caveats, finding, generators, operands, rendering, templates
from reapipe.engine.formulas import Formula, Search, Where
from reapipe.engine.marks import note_cell
from reapipe.engine.memory import Memory
from reapipe.engine.queries import CompiledQuery, compile_sorted
from reapipe.engine.reads import Reads
from reapipe.engine.scope import Evaluate, Scope
from reapipe.jsontext import Json
from reapipe.model import expressions as e
from reapipe.model.program import Table
from reapipe.model.values import ABSENT, DOUBTED, GUESSED, present

_COMPILING = RLock()
"""Keeps other threads from a reader whose formula is not compiled yet."""


class Compiler:
    """Compiles expressions over some tables and shapes. With `remember`, neither may change afterwards."""

    def __init__(
        self, tables: Iterable[Table] = (), shapes: Mapping[str, e.Expr] | None = None, *, remember: bool = False
    ) -> None:
        self.tables = {table.name: table for table in tables}
        self.shapes = {} if shapes is None else shapes
        self._readers: dict[tuple[str, str], Formula] = {}
        self._renderers: dict[str, Formula] = {}
        self.memory = Memory() if remember else None

    def __call__(self, node: e.Expr) -> Evaluate:
        """For a scope that holds `row`, if there is one, among its variables."""
        formula = self.formula(node)
        return lambda scope: formula(scope, scope.variables.get("row"))

    def formula(self, node: e.Expr) -> Formula:
        return _NODES[type(node)](self, node)

    def reader(self, table: str, column: str) -> Formula:
        """How to get a column, whether it is stored or computed, of a row or of each row in a list."""
        with _COMPILING:
            if (table, column) not in self._readers:

                def read(scope: Scope, row: Json) -> Json:
                    if type(row) is not dict:
                        return self._read_each(scope, row, table, column) if type(row) is list else None
                    if DOUBTED in row or GUESSED in row:
                        note_cell(scope, table, row, column)
                    return row.get(column, ABSENT) if formula is None else formula(scope, row)

                self._readers[table, column] = read  # Before it is compiled, since a path follows from its parent's.
                formula = self.formula(self.tables[table].computed[column]) if self.is_computed(table, column) else None
            return self._readers[table, column]

    def _read_each(self, scope: Scope, rows: list[Json], table: str, column: str) -> list[Json]:
        read = self.reader(table, column)
        return present([read(scope, row) for row in rows if type(row) is dict])

    def renderer(self, shape: str) -> Formula:
        """How to spell a row."""
        if shape not in self._renderers:
            render = self.formula(self.shapes[shape])
            reads = Reads(self.tables, self.shapes, [e.Show(shape, e.ROW)]) if self.memory else None
            if self.memory and reads and reads.are_known:
                self._renderers[shape] = self.memory.remembering(reads, render)
            else:
                self._renderers[shape] = rendering.ending_circles(shape, render)
        return self._renderers[shape]

    def search(self, table: str, where: Where) -> Search:
        return finding.compile_search(self, table, where)

    def is_cell(self, node: e.Expr) -> TypeGuard[e.Column]:
        """Whether an expression just reads a stored column of `row`, as most members of a shape do."""
        return isinstance(node, e.Column) and node.of == e.ROW and not self.is_computed(node.table, node.name)

    def is_computed(self, table: str, column: str) -> bool:
        return table in self.tables and column in self.tables[table].computed


def _compile_apply(compile: Compiler, node: e.Apply) -> Formula:
    return finding.compile_aggregate(compile, node) or calculations.compile_apply(compile, node)


def _compile_query(compile: Compiler, node: e.Query) -> Formula:
    fields = compile.tables[node.table].fields if node.table in compile.tables else {}
    query = CompiledQuery(compile, node, fields, indexed=compile.memory is not None)
    return lambda scope, row: scope.within("row", row, query)


_NODES: dict[type[e.Node], Callable[[Compiler, Any], Formula]] = {
    e.Const: operands.compile_const,
    e.Absent: operands.compile_absent,
    e.Input: operands.compile_input,
    e.Var: operands.compile_var,
    e.Get: operands.compile_get,
    e.Column: operands.compile_column,
    e.Before: operands.compile_before,
    e.Follow: finding.compile_follow,
    e.Rows: finding.compile_rows,
    e.Apply: _compile_apply,
    e.If: calculations.compile_if,
    e.Template: templates.compile_template,
    e.Each: calculations.compile_each,
    e.Sorted: compile_sorted,
    e.Query: _compile_query,
    e.Object: rendering.compile_object,
    e.Items: rendering.compile_items,
    e.Show: rendering.compile_show,
    e.Now: generators.compile_now,
    e.Mint: generators.compile_mint,
    e.Next: generators.compile_next,
    e.Unique: generators.compile_unique,
    e.Doubted: caveats.compile_doubted,
    e.Supplied: lambda compile, node: node.compile(compile),
}
