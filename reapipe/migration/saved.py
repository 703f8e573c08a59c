"""A state in a form that can be read without the model that made it."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from reapipe.engine.documents import MarkReason
from reapipe.engine.environment import Environment
from reapipe.engine.state import State
from reapipe.migration.cells import cells_of
from reapipe.model.values import ABSENT, DOUBTED, GUESSED, IDENTITY, Row, as_list, text

_EXAMPLES = 3
"""How many recorded rows of a table are saved beside its changes, to show what its columns hold."""


class MigrationError(ValueError):
    """Something in a saved state that this build cannot hold."""

    def __init__(self, problem: str, pointer: str = "") -> None:
        super().__init__(problem)
        self.pointer = pointer


class SavedRow(Struct, eq=False, omit_defaults=True):
    id: str
    """The text by which other saved rows refer to it."""
    cells: Row | None
    """None for a recorded row that was deleted."""
    origin: Literal["recorded", "created", "unknown"] = "unknown"
    before: Row | None = None
    """A recorded row's cells as they were recorded, if the file has them and they have changed."""
    untouched: bool = False
    """Whether its values are known to be as recorded."""
    doubted: dict[str, MarkReason] = {}
    """The reason to doubt each of some cells, as under DOUBTED. A guessed cell has the reason `guessed`."""
    pointer: str = ""
    """Where a state document holds it."""
    records: tuple[int, ...] = ()
    """Those that a state document cites for it."""

    @property
    def likeness(self) -> Row:
        """The cells that are most like the recorded row's."""
        return self.before or self.cells or {}


class SavedTable(Struct, eq=False, omit_defaults=True):
    name: str
    rows: list[SavedRow]
    """In order of insertion."""
    route: str | None = None
    computed: tuple[str, ...] = ()
    """The columns that were worked out. They are saved only for a build that stores them."""
    whole: bool = False
    """Whether these are all its rows. Otherwise the others are as recorded."""
    twins: list[SavedRow] = []
    """The doubted rows that a lookup may meet under other values, or though they are gone, as in `engine.marks`."""


class SavedState(Struct, omit_defaults=True):
    tables: list[SavedTable] = []
    writes: int = 0
    sequences: dict[str, int] = {}
    whole: bool = False
    """Whether these are all the tables that its build had."""


def saved_state(environment: Environment, state: State) -> SavedState:
    """The rows that are not as recorded, the rows that those refer to, and a few examples from each of their tables."""
    before, after = shown_rows(environment, environment.initial), shown_rows(environment, state)
    tables = environment.compiler.tables
    twins = {name: {twin[IDENTITY]: twin for twin in rows.where()} for name, rows in state.doubted.items()}

    def is_changed(table: str, identity: str) -> bool:
        return before[table].get(identity) != after[table].get(identity)

    def related(table: str, identity: str) -> Iterator[tuple[str, str]]:
        yield from ((table, example) for example in list(before[table])[:_EXAMPLES])
        for cells in (rows.get(table, {}).get(identity, {}) for rows in (before, after, twins)):
            for column, reference in tables[table].references.items():
                yield from ((reference.table, text(one)) for one in as_list(cells.get(column)))

    def saved_row(table: str, identity: str) -> SavedRow:
        old, new = before[table].get(identity), after[table].get(identity)
        marks = marks_of(state.tables[table].get(identity) or {})
        if old is None:
            return SavedRow(identity, new, "created", doubted=marks)
        if is_changed(table, identity):
            return SavedRow(identity, new, "recorded", old, doubted=marks)
        return SavedRow(identity, new, "recorded", untouched=True, doubted=marks)

    def saved_twins(table: str) -> Iterator[SavedRow]:
        for identity, twin in twins.get(table, {}).items():
            if twin != state.tables[table].get(identity):
                yield SavedRow(identity, cells_of(twin), "created", doubted=dict(twin[DOUBTED]))

    pending = [(name, row) for name in tables for row in before[name] | after[name] if is_changed(name, row)]
    pending += [(name, identity) for name, rows in twins.items() for identity in rows]
    wanted = set()
    while pending:
        if (found := pending.pop()) not in wanted:
            wanted.add(found)
            pending += related(*found)
    saved = []
    for name, table in tables.items():
        rows = [saved_row(name, row) for row in after[name] | before[name] if (name, row) in wanted]
        if rows or twins.get(name):
            saved.append(SavedTable(name, rows, table.route, tuple(table.computed), twins=list(saved_twins(name))))
    return SavedState(saved, state.writes, dict(state.sequences))


def marks_of(row: Row) -> dict[str, MarkReason]:
    return {**dict.fromkeys(row.get(GUESSED, ()), "guessed"), **row.get(DOUBTED, {})}


def shown_rows(environment: Environment, state: State) -> dict[str, dict[str, Row]]:
    """Each row's stored and computed cells, by table and identity."""
    scope, shown = environment.scope(state, {}), dict[str, dict[str, Row]]()
    for name, table in environment.compiler.tables.items():
        readers = [(column, environment.compiler.reader(name, column)) for column in table.computed]
        shown[name] = {
            row[IDENTITY]: cells_of(row)
            | {column: value for column, read in readers if (value := read(scope, row)) is not ABSENT}
            for row in state.tables[name].where()
        }
    return shown
