"""Spell the rows of a state as entities."""

from collections.abc import Container, Iterable, Iterator, Mapping
from itertools import count
from operator import itemgetter
from typing import NamedTuple

from reapipe.engine.compiler import Compiler
from reapipe.engine.documents.doubt import Mark, MarkReason
from reapipe.engine.documents.layouts import Layout, may_name_nothing
from reapipe.engine.marks import ANY_ROW
from reapipe.engine.scope import Scope
from reapipe.engine.state import State
from reapipe.engine.view_fields import view_fields
from reapipe.jsontext import Json
from reapipe.model.program import Reference, Table
from reapipe.model.values import ABSENT, DOUBTED, GUESSED, IDENTITY, POSITION, REST, VIEWS, Row, is_scalar, text


class Excerpt(NamedTuple):
    """Some rows of one table as a document has them, in order."""

    ids: dict[str, str]
    """By identity."""
    fields: dict[str, Json]
    """By id."""


class Writer:
    def __init__(self, compile: Compiler, layouts: Mapping[str, Layout], state: State) -> None:
        self._compile, self._layouts, self._scope = compile, layouts, Scope(state, {}, 0)
        self._ids: dict[str, dict[str, str]] = {}
        self._keys: dict[tuple[str, str], str] = {}

    def entities(self) -> Iterator[tuple[Table, Row, dict[str, Json]]]:
        for name, layout in self._layouts.items():
            for row in self._scope.state.tables[name].where():
                yield layout.table, row, self._entity(layout, row)

    def excerpt(self, table: str, identities: Iterable[str] | None) -> Excerpt:
        """Of the rows with these identities, or of all."""
        layout, held = self._layouts[table], self._scope.state.tables[table]
        if identities is None:
            rows, ids = held.where(), self.ids(layout.table)
        else:
            rows = sorted(filter(None, map(held.get, identities)), key=itemgetter(POSITION))
            ids = {row[IDENTITY]: self._key(layout.table, row) for row in rows}
        return Excerpt(ids, {ids[row[IDENTITY]]: self._fields(layout, row) for row in rows})

    def ids(self, table: Table) -> dict[str, str]:
        """Each row's key as one text, by identity. Rows that share a key are numbered."""
        if table.name not in self._ids:
            holders: dict[str, str] = {}
            for row in self._scope.state.tables[table.name].where():
                spelt = key = self._key(table, row)
                numbers = count(2)
                while spelt in holders:
                    spelt = f"{key}~{next(numbers)}"
                holders[spelt] = row[IDENTITY]
            self._ids[table.name] = {identity: spelt for spelt, identity in holders.items()}
        return self._ids[table.name]

    def place(self, layout: Layout, row: Row) -> dict[str, str]:
        """Its id is its key, without the number that `ids` adds where rows share one."""
        return layout.place(self._scope, row, self._key(layout.table, row))

    def doubt(self, table: Table, row: Row, known_guesses: Container[str] = ()) -> list[Json]:
        """A row's marks. The guesses that the capture accounts for need none."""
        twins = self._scope.state.doubted.get(table.name)
        twin = (twins and twins.get(row[IDENTITY])) or row
        guesses: dict[str, MarkReason] = {c: "guessed" for c in row.get(GUESSED, ()) if c not in known_guesses}
        marks = []
        for column, reason in (*guesses.items(), *row.get(DOUBTED, {}).items()):
            if column == IDENTITY:
                marks.append(Mark(column, reason))
            elif column == REST:
                marks.append(Mark(column, reason, _rest(self._layouts[table.name], row) or ABSENT))
            elif column in table.stored or column in table.computed:
                value, maybe = (self._cell(table, column, one.get(column, ABSENT)) for one in (row, twin))
                marks.append(Mark(column, reason, value, ABSENT if maybe == value else maybe))
        return [mark.to_json() for mark in marks]

    def doubted_deletes(self) -> Iterator[dict[str, Json]]:
        """The rows that the application may have, though the state does not."""
        state = self._scope.state
        for name, layout in self._layouts.items():
            for twin in state.doubted[name].where() if name in state.doubted else ():
                if not state.tables[name].get(twin[IDENTITY]):
                    fields = {} if twin[IDENTITY] == ANY_ROW else {"fields": self._fields(layout, twin)}
                    yield {"table": name, **fields, "doubt": self.doubt(layout.table, twin, twin.get(GUESSED, ()))}

    def _entity(self, layout: Layout, row: Row) -> dict[str, Json]:
        table, fields = layout.table, self._fields(layout, row)
        absent = [
            name
            for name in layout.columns
            if name not in row and (name in layout.parents or layout.cell(fields, name) is not ABSENT)
        ]
        views = [{"tool": tool, "fields": it} for tool in row.get(VIEWS, ()) if (it := view_fields(row, tool))]
        dangling = [name for name, link in table.references.items() if name in row and self._dangles(link, row[name])]
        optional = {"view_fields": views, "absent": absent, "dangling": dangling}
        more = {name: value for name, value in optional.items() if value}
        return {**self.place(layout, row), "id": self.ids(table)[row[IDENTITY]], "fields": fields, **more}

    def _dangles(self, reference: Reference, value: Json) -> bool:
        """Whether a cell names a row that the state lacks, which would pass for a slip in a document."""
        rows = self._scope.state.tables[reference.table]
        names = value if isinstance(value, list) else [value]
        return not all(may_name_nothing(reference, one) or (is_scalar(one) and rows.get(text(one))) for one in names)

    def _fields(self, layout: Layout, row: Row) -> dict[str, Json]:
        fields = {name: self._cell(layout.table, name, row[name]) for name in layout.columns if name in row}
        return fields | _rest(layout, row) if REST in row else fields

    def _key(self, table: Table, row: Row) -> str:
        if table.stable:
            return text(row[IDENTITY])
        if (known := (table.name, row[IDENTITY])) not in self._keys:
            self._keys[known] = ""  # A key may hold a parent's, and parents may run in a circle.
            self._keys[known] = "/".join(self._key_part(table, row, column) for column in table.key)
        return self._keys[known]

    def _key_part(self, table: Table, row: Row, column: str) -> str:
        value, reference = self._compile.reader(table.name, column)(self._scope, row), table.references.get(column)
        if reference and (parent := self._scope.state.tables[reference.table].get(text(value))):
            return self._key(self._compile.tables[reference.table], parent)
        return text(value)

    def _cell(self, table: Table, column: str, value: Json) -> Json:
        reference = table.references.get(column)
        if reference is None or (target := self._compile.tables[reference.table]).stable:
            return value
        ids = self.ids(target)

        def spelt(identity: Json) -> Json:
            return ids.get(text(identity), identity) if is_scalar(identity) else identity

        return list(map(spelt, value)) if isinstance(value, list) else spelt(value)


def _rest(layout: Layout, row: Row) -> dict[str, Json]:
    rest = row.get(REST)
    return {name: v for name, v in rest.items() if name not in layout.members} if isinstance(rest, dict) else {}
