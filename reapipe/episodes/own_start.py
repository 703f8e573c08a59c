"""A start state other than the recorded one, as the `start` stage stores it and a bundle carries it.

The engine knows only the recorded state, `Environment.initial`. So the judge plays from that, and on any other data a
recording is doubted as it is after a write.
"""

from typing import NamedTuple, Self

from msgspec import Struct

from reapipe.capture.document import Notice
from reapipe.engine.environment import Environment
from reapipe.engine.state import RowSet, State
from reapipe.model.values import POSITION, Row
from reapipe.refusal import Refusal

VERSION = 1


class OwnStart(NamedTuple):
    state: State
    sha256: str
    """Names the data, so that a file of tasks is not used on other data."""
    notices: tuple[Notice, ...] = ()


class StartData(Struct, frozen=True):
    """The result of `start` Evidence. Its rows are as the engine holds them, so that a large state loads quickly."""

    version: int
    sha256: str
    tables: dict[str, list[Row]]
    writes: int
    sequences: dict[str, int]
    notices: tuple[Notice, ...] = ()

    @classmethod
    def of(cls, start: OwnStart) -> Self:
        state = start.state
        return cls(VERSION, start.sha256, rows_of(state), state.writes, dict(state.sequences), start.notices)

    def loaded(self, environment: Environment) -> OwnStart:
        if self.version != VERSION:
            cause = f"The start data has version {self.version}, and this reapipe reads version {VERSION}."
            raise Refusal("authenticate", "unsupported_target", cause, "Build again.")
        tables = {
            name: RowSet.of(self.tables[name]) if name in self.tables else recorded
            for name, recorded in environment.initial.tables.items()
        }
        last = max((row[POSITION] for rows in self.tables.values() for row in rows), default=0)
        state = State(tables, self.writes, max(last + 1, environment.initial.inserted), self.sequences)
        return OwnStart(state, self.sha256, self.notices)


def rows_of(state: State) -> dict[str, list[Row]]:
    return {name: rows.where() for name, rows in state.tables.items()}
