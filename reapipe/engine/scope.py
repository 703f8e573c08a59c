"""What an expression can see while one call runs."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from reapipe.engine.doubts import Cause, Trace, Write, causes_in
from reapipe.engine.state import State
from reapipe.jsontext import Json
from reapipe.model.exchange import Selection
from reapipe.model.values import Row

FAULTS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
"""What a learned program may raise on a value that it was not made for."""


class Unanswerable(Exception):
    """The model cannot answer this call faithfully."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason, self.message = reason, message


class Scope:
    __slots__ = (
        "before",
        "doubts",
        "inputs",
        "is_quiet",
        "is_showing",
        "minted",
        "now",
        "rules",
        "salt",
        "selection",
        "showing",
        "start",
        "state",
        "tool",
        "variables",
        "write",
    )

    def __init__(self, state: State, inputs: dict[str, Json], now: float, salt: str = "", /, **variables: Json) -> None:
        self.before = self.state = state
        self.inputs, self.now, self.salt, self.variables = inputs, now, salt, variables
        self.doubts: list[Trace] = []
        self.is_quiet = False
        """Whether doubts are being thrown away, so that lookups need not collect them."""
        self.write = Write()
        self.start: State | None = None
        self.is_showing = False
        """Whether a row is being rendered."""
        self.showing: set[tuple[str, int, int]] = set()
        """Those being rendered whose shapes may embed themselves."""
        self.selection: Selection | None = None
        """The members to show of the object that is being rendered, if not all."""
        self.minted = 0
        self.tool = ""
        self.rules: tuple[str, ...] = ()
        """The names of the user's rules that have worked out a column."""

    @property
    def is_at_start(self) -> bool:
        """Whether the state is still the one that the capture began with."""
        return self.state is self.start

    def change(self, table: str, rows: Mapping[str, Row | None]) -> None:
        tables = self.state.tables
        self.state = self.state._replace(tables=tables | {table: tables[table].changed(rows)})

    def having(self, /, **variables: Json) -> "Scope":
        """A copy with further variables."""
        copy = Scope(self.state, self.inputs, self.now, self.salt, **(self.variables | variables))
        copy.before = self.before
        return copy

    def traced(self, evaluate: "Evaluate") -> tuple[Json, list[Cause]]:
        """A value and the doubts that it rests on, which are kept out of the answer's own."""
        start, value = len(self.doubts), evaluate(self)
        causes = list(causes_in(self.doubts[start:]))
        del self.doubts[start:]
        return value, causes

    def within(self, name: str, value: Json, evaluate: "Evaluate") -> Json:
        """Evaluate with one variable bound for the while."""
        variables = self.variables
        outer, variables[name] = variables.get(name), value
        result = evaluate(self)
        variables[name] = outer
        return result


Evaluate: TypeAlias = Callable[[Scope], Json]
