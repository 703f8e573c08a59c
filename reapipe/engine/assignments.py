"""Work out the cells that an insert or an update gives a row. A cell is as doubtful as what it was made from."""

from collections.abc import Callable, Sequence

from reapipe.engine.compiler import Compiler
from reapipe.engine.doubts import Cause, Cell, causes_in
from reapipe.engine.marks import mark
from reapipe.engine.scope import Evaluate, Scope
from reapipe.model.expressions import Expr
from reapipe.model.values import ABSENT, DOUBTED, IDENTITY, Row

_Causes = dict[str, Sequence[Cause]]
"""Why each of some cells of one row is doubted."""


def compile_values(compile: Compiler, values: Sequence[tuple[str, Expr]]) -> Callable[[Scope, Row], _Causes]:
    """Works out the cells of a row in place, and gives the reasons to doubt any."""
    assignments: list[tuple[str, Evaluate]] = [(column, compile(value)) for column, value in values]

    def fill(scope: Scope, row: Row) -> _Causes:
        scope.variables["new"], doubted = row, _Causes()
        traces, start = scope.doubts, len(scope.doubts)
        for column, evaluate in assignments:
            old = row.get(column, ABSENT)
            if (value := evaluate(scope)) is ABSENT:
                row.pop(column, None)
            else:
                row[column] = value
            if len(traces) > start or DOUBTED in row:
                causes = list(causes_in(traces[start:]))
                del traces[start:]
                if not (causes and value is old and all(_is_cell_of(row, column, cause) for cause in causes)):
                    mark(row, column, causes)
                    doubted |= {column: causes} if causes else {}
        return doubted

    return fill


def _is_cell_of(row: Row, column: str, cause: Cause) -> bool:
    """Whether a cause is the cell's own old doubt. A write that leaves a cell alone neither adds to it nor ends it."""
    return isinstance(cause, Cell) and cause.identity == row.get(IDENTITY) and cause.column in (column, IDENTITY)
