"""Doubt the cells that the application may have changed in a way that the model does not know."""

from collections.abc import Callable

from reapipe.engine.caveats import compile_caveat
from reapipe.engine.compiler import Compiler
from reapipe.engine.marks import mark_cells, store
from reapipe.engine.scope import Scope
from reapipe.model.program import SideEffect
from reapipe.model.values import IDENTITY, Row, as_list


def compile_side_effect(compile: Compiler, effect: SideEffect) -> Callable[[Scope], None]:
    table, causes, applies = effect.table, [effect.caveat], compile_caveat(compile, effect.caveat)
    rows, watched = compile(effect.rows), set(compile.tables[table].stored).difference(effect.harmless or ())

    def reached_cells(scope: Scope, row: Row) -> list[str]:
        """A cell that the call has changed is as sure as the expression that changed it."""
        old = scope.before.tables[table].get(row[IDENTITY]) or row
        if effect.harmless is None:
            return list(effect.columns)
        is_reached = any(old.get(column) != row.get(column) for column in watched)
        return [column for column in effect.columns if is_reached and old.get(column) == row.get(column)]

    def doubt_cells(scope: Scope) -> None:
        if (effect.if_doubted and not scope.write.causes) or not applies(scope, scope.variables.get("row")):
            return
        named = as_list(scope.traced(rows)[0])
        current = filter(None, (scope.state.tables[table].get(row[IDENTITY]) for row in named))
        if reached := {row[IDENTITY]: dict(row) for row in current if reached_cells(scope, row)}:
            for row in reached.values():
                unmarked = (c for c in reached_cells(scope, row) if (table, row[IDENTITY], c) not in scope.write.stored)
                mark_cells(scope, table, row, dict.fromkeys(unmarked, causes))
            store(scope, table, reached)

    return doubt_cells
