"""The state as a rule sees it: tables of rows, a clock and generators. Each read and write goes through the engine."""

from collections.abc import Iterator, Mapping, MutableMapping
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from typing import Any

from reapipe.engine.generators import mint
from reapipe.jsontext import Json, dumps, loads_exactly, to_builtins
from reapipe.mistakes import unknown
from reapipe.model import program, values
from reapipe.model.expressions import Caveat, Mint
from reapipe.model.values import ABSENT, HIDDEN, IDENTITY, REST, VARIANT
from reapipe.rules.calls import Call, Misuse, Reply
from reapipe.rules.transaction import Transaction


class State:
    """One call's view of its episode. `state["items"]` is a table."""

    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction

    def __getitem__(self, table: str) -> "Table":
        tables = self._transaction.tables
        if table not in tables:
            raise Misuse(unknown("table", table, tables))
        return Table(self._transaction, tables[table])

    @property
    def now(self) -> datetime:
        """The episode's clock, in UTC. It starts where the capture ended, and moves a second with each write."""
        return datetime.fromtimestamp(self._transaction.scope.now, UTC)

    def uuid(self) -> str:
        """A new UUID. Like a token, it is the same whenever an episode makes the same calls."""
        return mint(Mint("uuid"), self._transaction.scope)

    def token(self, length: int, alphabet: str = "0123456789abcdef") -> str:
        """A new text that looks random."""
        return mint(Mint(alphabet, length), self._transaction.scope)

    def recorded(self, tool: str) -> list[tuple[Call, Reply]]:
        """The capture's calls of a tool, or of a glob's tools, in order, each with the application's reply."""
        knowledge = self._transaction.knowledge
        if not (names := [name for name in knowledge.records if fnmatchcase(name, tool)]):
            raise Misuse(unknown("tool", tool, knowledge.records))
        return knowledge.exchanges(*names)

    def doubt(self, note: str) -> None:
        """Say that the application may answer otherwise. What the call writes from here on is doubted too."""
        self._transaction.doubt(Caveat("assumed", note))


class Table:
    """Its rows, in the order in which they were made."""

    def __init__(self, transaction: Transaction, table: program.Table) -> None:
        self._transaction, self._table = transaction, table

    def __iter__(self) -> Iterator["Row"]:
        return iter(self.where())

    def __len__(self) -> int:
        return len(self.where())

    def __contains__(self, key: Json) -> bool:
        return self.get(*key if isinstance(key, tuple) else [key]) is not None

    def get(self, *key: Json) -> "Row | None":
        """The row with this key, if there is one. `3` and `"3"` are the same key, and a document's row has none."""
        columns = self._table.key
        if len(key) != len(columns):
            raise Misuse(f"The key of {self._table.name} is ({', '.join(columns)}), and {len(key)} values were given.")
        found = self._transaction.first(self._table, self._cells(dict(zip(columns, key, strict=True))))
        return Row(self._transaction, self._table, found) if found else None

    def where(self, cells: Mapping[str, Json] | None = None, /, **more: Json) -> list["Row"]:
        """The rows whose columns have these values, or as lists hold them."""
        found = self._transaction.find(self._table, self._cells({**(cells or {}), **more}))
        return [Row(self._transaction, self._table, row) for row in found]

    def insert(self, cells: Mapping[str, Json] | None = None, /, **more: Json) -> "Row":
        """Add a row. A column that is left out gets a new id or the time, where the application gives those."""
        made = self._transaction.insert(self._table, self._cells({**(cells or {}), **more}))
        return Row(self._transaction, self._table, made)

    def _cells(self, given: Mapping[str, Json]) -> dict[str, Json]:
        return {column: _cell(self._table, column, value) for column, value in given.items()}


class Row(MutableMapping[str, Json]):
    """A row's columns, stored or computed. A value that it gives is a copy: assign it to keep a change."""

    def __init__(self, transaction: Transaction, table: program.Table, row: values.Row) -> None:
        self._transaction, self._table, self._row = transaction, table, row

    def __getitem__(self, column: str) -> Json:
        if (value := self.get(column, ABSENT)) is ABSENT:
            raise KeyError(f"This row of {self._table.name} has no value for {column!r}.")
        return value

    def get(self, column: str, default: Json = None) -> Json:
        """A column's value, or the default if this row has none. A name that is no column is an error."""
        _check_column(self._table, column)
        value = self._transaction.read(self._table, self._current(), column)
        return default if value is ABSENT else to_builtins(value)

    def __contains__(self, column: object) -> bool:
        return column in list(self)

    def __iter__(self) -> Iterator[str]:
        row, table = self._current(), self._table
        stored = [column for column in table.stored if column in row and column != REST]
        computed = (column for column in table.computed if self.get(column, ABSENT) is not ABSENT)
        return iter([*stored, *computed, *row.get(REST, ())])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __setitem__(self, column: str, value: Json) -> None:
        self.update({column: value})

    def __delitem__(self, column: str) -> None:
        self.update({column: ABSENT})

    def update(self, cells: Any = (), /, **more: Json) -> None:
        """Write several stored columns."""
        given = {column: _cell(self._table, column, value) for column, value in dict(cells, **more).items()}
        self._transaction.update(self._table, self._current(), given)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Row) and self._place == other._place

    def __hash__(self) -> int:
        return hash(self._place)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<Row of {self._table.name} {dict(self)}>"

    def delete(self) -> None:
        """Remove it, and do to the rows that refer to it what their references say. It can still be read."""
        self._transaction.delete(self._table, self._current())

    def follow(self, column: str) -> "Row | list[Row] | None":
        """The row that a reference leads to, or the rows of a list of references."""
        if (reference := self._table.references.get(column)) is None:
            raise Misuse(unknown(f"reference of {self._table.name}", column, self._table.references))
        table = self._transaction.tables[reference.table]
        held = (self._transaction.held(table, identity) for identity in values.as_list(self.get(column)))
        rows = [Row(self._transaction, table, row) for row in held if row]
        return rows if reference.many else next(iter(rows), None)

    def shown(self, tool: str | None = None) -> Json:
        """As the application spells it, in the answers of this tool or else when it shows one row."""
        if (shown := self._transaction.show(self._table, self._current(), tool)) is not ABSENT:
            return to_builtins(shown)
        return {column: self[column] for column in self if not column.startswith(HIDDEN) and VARIANT not in column}

    @property
    def _place(self) -> tuple[str, str | None]:
        return self._table.name, self._row.get(IDENTITY)

    def _current(self) -> values.Row:
        if self._transaction.is_writable:  # A column's rule may be given a row that is still being written.
            self._row = self._transaction.held(self._table, self._row[IDENTITY]) or self._row
        return self._row


def as_json(value: Json) -> Json:
    """A copy that holds nothing but JSON, with each row as it is shown."""
    match value:
        case Row():
            return value.shown()
        case Mapping():
            return {values.text(name): as_json(member) for name, member in value.items()}
        case list() | tuple() | Table():
            return [as_json(item) for item in value]
        case None | bool() | int() | float() | str():
            return loads_exactly(dumps(value))
    raise Misuse(f"A {type(value).__name__} is not JSON.")


def as_cell(table: program.Table, column: str, value: Json) -> Json:
    """A value as a column holds it. A reference may be given the row that it leads to."""
    if column in table.references and isinstance(value, list | tuple):
        return [as_cell(table, column, item) for item in value]
    if column in table.references and isinstance(value, Row):
        return value._row[value._table.key[0] if value._table.stable else IDENTITY]
    return value if value is ABSENT else as_json(value)


def _cell(table: program.Table, column: str, value: Json) -> Json:
    _check_column(table, column)
    return as_cell(table, column, value)


def _check_column(table: program.Table, column: str) -> None:
    """A table whose rows differ in their members takes any."""
    if not (column in table.stored or column in table.computed or REST in table.stored):
        raise Misuse(unknown(f"column of {table.name}", str(column), (*table.stored, *table.computed)))
