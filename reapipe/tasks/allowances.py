"""What a written task accepts beyond the one result of its solution: predicates, and the verdict of a checker."""

from collections.abc import Mapping
from typing import NamedTuple, Self

from msgspec.structs import replace

from reapipe.engine.environment import Environment
from reapipe.episodes.task import Change, Expected, Predicate
from reapipe.mistakes import unknown
from reapipe.refusal import Refusal
from reapipe.tasks.moving_columns import MovingColumns


class Allowances(NamedTuple):
    cells: Mapping[str, Predicate]
    """By `column`, or by `table.column`."""
    answer: Predicate | None
    checker: str | None
    open_tables: tuple[str, ...]

    @classmethod
    def of(cls, expected: Expected) -> Self:
        """Those that a task was written with."""
        cells = {
            f"{change.table}.{column}": predicate
            for change in expected.changes
            for column, predicate in change.accepts.items()
        }
        return cls(cells, expected.accepts, expected.checker, expected.open_tables)

    def check(self, expected: Expected, environment: Environment, instruction: str) -> None:
        """Refuse a name that stands for nothing, since the task would then ask for something else than was meant."""
        asked = [(change.table, column) for change in expected.changes if change.required for column in change.values]
        written = [name for table, column in asked for name in (column, f"{table}.{column}")]
        for what, names, known in (
            ("column that the solution writes", self.cells, written),
            ("checker in the rules", filter(None, [self.checker]), environment.checkers),
            ("table", self.open_tables, environment.compiler.tables),
        ):
            for name in (name for name in names if name not in known):
                raise Refusal("tasks", "invalid_request", f"In {instruction!r}: {unknown(what, name, known)}")
        if self.open_tables and not self.checker:
            raise Refusal("tasks", "invalid_request", f"{instruction!r} has open_tables, and needs a checker for them.")

    def applied(self, expected: Expected, moving: MovingColumns) -> Expected:
        changes = tuple(self._loosened(one, moving) for one in expected.changes if one.table not in self.open_tables)
        return replace(
            expected, changes=changes, accepts=self.answer, checker=self.checker, open_tables=self.open_tables
        )

    def _loosened(self, change: Change, moving: MovingColumns) -> Change:
        """A cell that follows one with a predicate, as a slug follows a title, is left free."""
        named = (
            (column, self.cells.get(f"{change.table}.{column}") or self.cells.get(column)) for column in change.values
        )
        if not (
            accepts := {column: predicate for column, predicate in named if predicate and column not in change.accepts}
        ):
            return change
        following = moving.following(change.table, accepts) - accepts.keys()
        examples = [change.values[column] for column in accepts]
        copies = {column for column in following & change.values.keys() if change.values[column] in examples}
        return replace(
            change,
            accepts=change.accepts | accepts,
            values={column: value for column, value in change.values.items() if column not in copies},
            implied={column: one for column, one in change.implied.items() if column not in following},
            free=tuple(sorted({*change.free, *following})),
        )
