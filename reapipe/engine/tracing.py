"""A slow compiler whose closures also list what they read, so that a wrong value can be traced to its cells."""

from contextlib import suppress
from typing import NamedTuple, TypeGuard

from reapipe.engine.compiler import Compiler
from reapipe.engine.formulas import Formula, Search, Where
from reapipe.engine.indexes import Values
from reapipe.engine.scope import Scope, Unanswerable
from reapipe.jsontext import Json
from reapipe.model.expressions import Column, Expr
from reapipe.model.program import Model
from reapipe.model.values import IDENTITY

_MOST_READS = 5000
"""Rows that embed each other can be shown in more ways than anyone would wait for."""


class Read(NamedTuple):
    """A cell that was read. With no identity, a table that was searched."""

    table: str
    identity: str | None = None
    column: str = IDENTITY


class Tracer(Compiler):
    def __init__(self, model: Model) -> None:
        super().__init__(model.tables, model.shapes)
        self.plain = Compiler(model.tables, model.shapes)
        """For values alone, which may read any number of cells."""
        self._reads: dict[Read, None] = {}
        self._left = _MOST_READS

    def reads(self, node: Expr, scope: Scope) -> list[Read]:
        """What working out an expression reads, in order, as far as it gets."""
        self._reads.clear()
        self._left = _MOST_READS
        with suppress(Unanswerable):
            self(node)(scope)
        return list(self._reads)

    def reader(self, table: str, column: str) -> Formula:
        read = super().reader(table, column)

        def listing(scope: Scope, row: Json) -> Json:
            if type(row) is dict:
                self._reads[Read(table, row.get(IDENTITY), column)] = None
                if (left := self._left - 1) < 0:
                    raise Unanswerable("too-deep", "The value reads too many cells to be traced.")
                self._left = left
            return read(scope, row)

        return listing

    def is_cell(self, node: Expr) -> TypeGuard[Column]:
        """Nothing takes the short way past `reader`."""
        return False

    def search(self, table: str, where: Where) -> Search:
        columns, values = super().search(table, where)

        def listing(scope: Scope, row: Json) -> Values:
            self._reads[Read(table)] = None
            return values(scope, row)

        return Search(columns, listing)
