"""A state as objects: rows whose computed columns can be read, and whose references can be followed."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import TypeAlias

from reapipe.engine.environment import Environment
from reapipe.engine.state import State
from reapipe.jsontext import Json
from reapipe.model.expressions import Column, walk
from reapipe.model.program import Table
from reapipe.model.values import ABSENT, GUESSED, HIDDEN, IDENTITY, REST, Row, as_list, text
from reapipe.tasks.expectations import RowId

Path: TypeAlias = tuple[str, ...]
"""Reference columns to follow, and then a column to read."""


class StateView:
    """The rows of one state. Each row has one `RowView`, so views compare by identity."""

    def __init__(self, environment: Environment, state: State) -> None:
        self.environment, self.state, self.tables = environment, state, environment.compiler.tables
        self.scope = environment.scope(state, {})
        self._rows: dict[RowId, RowView] = {}
        self._tables: dict[str, Group] = {}
        self._referring: dict[tuple[str, str, RowView], Group] = {}

    def rows(self, table: str) -> "Group":
        if table not in self._tables:
            self._tables[table] = Group(self.row(table, stored) for stored in self.state.tables[table].where())
        return self._tables[table]

    def children(self, table: str, parent: "RowView | None") -> "Group":
        column = parent_column(self.tables[table]) if parent else None
        return self.referring(table, column, parent) if column and parent else self.rows(table)

    def referring(self, table: str, column: str, target: "RowView") -> "Group":
        """The rows of a table that refer to one row in a column."""
        if (key := (table, column, target)) not in self._referring:
            if column in self.tables[table].stored:
                found = self.state.tables[table].where((column,), (target.id[1],))
                self._referring[key] = Group(self.row(table, stored) for stored in found)
            else:
                self._referring[key] = Group(row for row in self.rows(table) if target in row.follow(column))
        return self._referring[key]

    def row(self, table: str, stored: Row) -> "RowView":
        if (key := (table, stored[IDENTITY])) not in self._rows:
            self._rows[key] = RowView(self, self.tables[table], stored)
        return self._rows[key]

    def find(self, table: str, identity: Json) -> "RowView | None":
        stored = self.state.tables[table].get(text(identity))
        return self.row(table, stored) if stored else None


class RowView:
    """One row in one state. `row["title"]` reads a column, whether it is stored or computed."""

    def __init__(self, view: StateView, table: Table, stored: Row) -> None:
        self.view, self.table, self.stored = view, table, stored
        self.id: RowId = (table.name, stored[IDENTITY])
        self._cells: dict[str, Json] = dict(stored.get(REST, {}))

    def __getitem__(self, column: str) -> Json:
        if column not in self._cells:
            read = self.view.environment.compiler.reader(self.table.name, column)
            self._cells[column] = read(self.view.scope, self.stored)
        return self._cells[column]

    @cached_property
    def columns(self) -> list[str]:
        """The columns whose values the capture showed for this row."""
        names = (*self.table.stored, *self.stored.get(REST, ()), *self.table.computed)
        return [name for name in names if name != REST and self.knows(name)]

    @cached_property
    def parent(self) -> "RowView | None":
        column = parent_column(self.table)
        return next(iter(self.follow(column)), None) if column else None

    @cached_property
    def siblings(self) -> "Group":
        """The rows of its table that have its parent, itself among them."""
        return self.view.children(self.table.name, self.parent)

    @cached_property
    def name(self) -> str:
        """What it is called whichever key a build gives its table: its label and those of its ancestors."""
        columns = ((row, row.table.label or next(reversed(row.table.key), None)) for row in self.lineage())
        return " ".join([self.table.name, *(text(row[column]) for row, column in columns if column)])

    @property
    def is_given(self) -> bool:
        """Whether it is a tenant that no read lists, so that an instruction must name it."""
        return self.table.key == ("@tenant",) and all(name.startswith(HIDDEN) for name in self.table.stored)

    def knows(self, column: str) -> bool:
        """Whether the capture showed this cell, so that its value is no guess."""
        return column not in self.stored.get(GUESSED, ())

    def lineage(self) -> list["RowView"]:
        """Itself, its parent and so on."""
        line = [self]
        while (parent := line[-1].parent) and parent not in line:
            line.append(parent)
        return line

    def follow(self, column: str) -> list["RowView"]:
        """The rows that a reference column points to."""
        target = self.table.references[column].table
        return [row for one in as_list(self[column]) if (row := self.view.find(target, one))]

    def at(self, path: Path) -> Json:
        """The value at the end of a path, such as `("repo", "owner", "login")`."""
        if len(path) == 1:
            return self[path[0]]
        return next((row.at(path[1:]) for row in self.follow(path[0])), ABSENT)

    def attributes(self, depth: int = 3) -> Iterator[tuple[Path, Json]]:
        """Its own values, and those of the rows that it refers to."""
        for column in self.columns:
            if (reference := self.table.references.get(column)) is None:
                yield (column,), self[column]
            elif depth and not reference.many:
                for row in self.follow(column):
                    yield from (((column, *path), value) for path, value in row.attributes(depth - 1))


class Group:
    """Some rows of one table, in order. They are indexed once by each column, however many they are."""

    def __init__(self, rows: Iterable[RowView]) -> None:
        self._rows = list(rows)
        self._spellings: dict[str, dict[str, list[RowView]]] = {}

    def __iter__(self) -> Iterator[RowView]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def spelling(self, column: str, value: Json) -> list[RowView]:
        """The rows that have a text in a column, whatever its case."""
        if column not in self._spellings:
            self._spellings[column] = {}
            for row in self._rows:
                self._spellings[column].setdefault(text(row[column]).casefold(), []).append(row)
        return self._spellings[column].get(text(value).casefold(), [])


def items_of(row: RowView, column: str) -> list[Json]:
    """A cell as a list, with rows in place of references."""
    return row.follow(column) if column in row.table.references else as_list(row[column])


def parent_column(table: Table) -> str | None:
    """The reference to the row under which a table's rows are listed."""
    owners = (name for name, reference in table.references.items() if reference.on_delete == "cascade")
    hidden = (name for name in owners if name.startswith(HIDDEN) and name in table.stored)
    listed = (node.name for node in walk(table.collection) if isinstance(node, Column) and node.table == table.name)
    for column in chain(hidden, listed, table.key):
        if (reference := table.references.get(column)) and not reference.many and reference.table != table.name:
            return column
    return None


def fits_under(row: RowView, above: Iterable[RowView]) -> bool:
    """Whether a row may be referred to from below these ancestors: an issue cannot take another repo's label."""
    ids = dict(one.id for one in above)
    return row.parent is None or ids.get(row.parent.id[0], row.parent.id[1]) == row.parent.id[1]
