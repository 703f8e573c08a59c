"""A state as a person sees it: things with attributes, which belong to other things."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import TypeAlias

from reapipe.engine.environment import Environment
from reapipe.engine.state import State
from reapipe.jsontext import Json
from reapipe.model.expressions import Column, walk
from reapipe.model.program import Table
from reapipe.model.values import ABSENT, GUESSED, IDENTITY, REST, Row, as_list, text
from reapipe.tasks.expectations import RowId

Path: TypeAlias = tuple[str, ...]
"""References to follow, and then a column."""


class World:
    def __init__(self, environment: Environment, state: State) -> None:
        self.environment, self.state, self.tables = environment, state, environment.compiler.tables
        self.scope = environment.scope(state, {})
        self._things: dict[RowId, Thing] = {}
        self._tables: dict[str, list[Thing]] = {}
        self._families: dict[str, dict[Thing | None, list[Thing]]] = {}

    def things(self, table: str) -> list["Thing"]:
        if table not in self._tables:
            self._tables[table] = [self.thing(table, row) for row in self.state.tables[table].where()]
        return self._tables[table]

    def children(self, table: str, parent: "Thing | None") -> list["Thing"]:
        if table not in self._families:
            families = self._families[table] = {}
            for thing in self.things(table):
                families.setdefault(thing.parent, []).append(thing)
        return self._families[table].get(parent, [])

    def thing(self, table: str, row: Row) -> "Thing":
        if (key := (table, row[IDENTITY])) not in self._things:
            self._things[key] = Thing(self, self.tables[table], row)
        return self._things[key]

    def find(self, table: str, identity: Json) -> "Thing | None":
        row = self.state.tables[table].get(text(identity))
        return self.thing(table, row) if row else None


class Thing:
    """One row in one state."""

    def __init__(self, world: World, table: Table, row: Row) -> None:
        self.world, self.table, self.row = world, table, row
        self.id: RowId = (table.name, row[IDENTITY])
        self._cells: dict[str, Json] = dict(row.get(REST, {}))

    def __getitem__(self, column: str) -> Json:
        if column not in self._cells:
            read = self.world.environment.compiler.reader(self.table.name, column)
            self._cells[column] = read(self.world.scope, self.row)
        return self._cells[column]

    @cached_property
    def columns(self) -> list[str]:
        """Those that the capture showed."""
        names = (*self.table.stored, *self.row.get(REST, ()), *self.table.computed)
        return [name for name in names if name != REST and self.knows(name)]

    @cached_property
    def parent(self) -> "Thing | None":
        column = parent_column(self.table)
        return next(iter(self.follow(column)), None) if column else None

    @cached_property
    def siblings(self) -> list["Thing"]:
        """The rows of its table that have its parent, itself among them."""
        return self.world.children(self.table.name, self.parent)

    def knows(self, column: str) -> bool:
        return column not in self.row.get(GUESSED, ())

    def lineage(self) -> list["Thing"]:
        """Itself, its parent and so on."""
        line = [self]
        while (parent := line[-1].parent) and parent not in line:
            line.append(parent)
        return line

    def follow(self, column: str) -> list["Thing"]:
        target = self.table.references[column].table
        return [thing for one in as_list(self[column]) if (thing := self.world.find(target, one))]

    def at(self, path: Path) -> Json:
        if len(path) == 1:
            return self[path[0]]
        return next((thing.at(path[1:]) for thing in self.follow(path[0])), ABSENT)

    def attributes(self, depth: int = 3) -> Iterator[tuple[Path, Json]]:
        """Its own values, and those of the rows that it refers to."""
        for column in self.columns:
            if (reference := self.table.references.get(column)) is None:
                yield (column,), self[column]
            elif depth and not reference.many:
                for thing in self.follow(column):
                    yield from (((column, *path), value) for path, value in thing.attributes(depth - 1))


def parent_column(table: Table) -> str | None:
    """The reference to the row under which a table's rows are listed."""
    hidden = (name for name in table.stored if name.startswith("@"))
    listed = (node.name for node in walk(table.collection) if isinstance(node, Column) and node.table == table.name)
    for column in chain(hidden, listed):
        if (reference := table.references.get(column)) and not reference.many and reference.table != table.name:
            return column
    return None
