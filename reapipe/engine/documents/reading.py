"""Collect entities as rows, each held under its id, and then tie up their references."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote

from reapipe.engine.compiler import Compiler
from reapipe.engine.documents.checks import MAX_DEPTH, InvalidState, depth, listed
from reapipe.engine.documents.doubt import Mark, put_marks, read_delete, read_marks
from reapipe.engine.documents.layouts import Layout, may_name_nothing
from reapipe.engine.documents.writing import Writer
from reapipe.engine.marks import any_row
from reapipe.engine.scope import Scope
from reapipe.engine.state import RowSet, State
from reapipe.jsontext import Json, to_builtins
from reapipe.model.program import Reference, Table
from reapipe.model.values import ABSENT, DOUBTED, IDENTITY, POSITION, REST, Row, is_scalar, text


class _Added(NamedTuple):
    layout: Layout
    row: Row
    entity: dict[str, Json]
    at: str

    @property
    def inside(self) -> str:
        return f"{self.at}/{'fields' if self.layout.table.key else 'value'}"


class Reader:
    def __init__(self, compile: Compiler, layouts: Mapping[str, Layout]) -> None:
        self._compile, self._layouts = compile, layouts
        self.rows: dict[str, dict[str, Row]] = {name: {} for name in layouts}
        self._added: list[_Added] = []
        self._maybe: list[tuple[str, Row, Row]] = []
        """Each doubted row with its table, and the values that its cells might have."""
        self._deleted: list[tuple[str, Row]] = []

    def add(self, layout: Layout, entity: dict[str, Json], at: str) -> Row:
        table, identity, fields = layout.table, entity["id"], entity["fields"]
        added = _Added(layout, {IDENTITY: identity, POSITION: len(self._added)}, entity, at)
        if not isinstance(fields, dict) or depth(fields) > MAX_DEPTH:
            raise InvalidState(added.inside, f"must be an object nested at most {MAX_DEPTH} deep")
        if identity in self.rows[table.name]:
            raise InvalidState(f"{at}/{'id' if table.key else 'tool'}", "occurs twice")
        for pointer, name in listed(entity, at, "absent"):
            if name not in layout.columns:
                raise InvalidState(pointer, f"is no stored column of {table.name}")
        for pointer, name in listed(entity, at, "dangling"):
            if not isinstance(name, str) or name not in table.references:
                raise InvalidState(pointer, f"is no reference of {table.name}")
        row, fields = added.row, to_builtins(fields)  # A copy, since the caller may go on editing.
        for name in layout.columns:
            wanted = name in fields or name not in entity.get("absent", ())
            if wanted and (value := layout.cell(fields, name)) is not ABSENT:
                row[name] = value
        if rest := {name: value for name, value in fields.items() if name not in layout.members}:
            if REST not in table.stored:
                raise InvalidState(added.inside, f"has a member that is no column of {table.name}")
            row[REST] = rest
        if table.stable and not _has_own_key(table, row):
            raise InvalidState(f"{at}/id", f"must be the text of the field {table.key[0]}")
        if "doubt" in entity:
            put_marks(row, marks := _marks(table, entity, at, fields))
            maybe = {mark.column: to_builtins(mark.maybe) for mark in marks if mark.maybe is not ABSENT}
            self._maybe += [(table.name, row, maybe)] if DOUBTED in row else []
        self.rows[table.name][identity] = row
        self._added.append(added)
        return row

    def add_doubted_delete(self, entry: Json, at: str) -> None:
        """Call it after the last `add`. Its references may lead nowhere, since their rows may have gone with it."""
        fields = read_delete(entry, at)
        if not isinstance(name := entry["table"], str) or name not in self._layouts:
            raise InvalidState(f"{at}/table", "names no table")
        layout, twin = self._layouts[name], any_row()
        if fields is not None:
            position = len(self._added) + len(self._deleted)
            key = fields.get(layout.table.key[0]) if layout.table.stable else f"#{position}"
            if not is_scalar(key):
                raise InvalidState(f"{at}/fields", f"needs the column {layout.table.key[0]}")
            twin = {column: to_builtins(fields[column]) for column in layout.columns if column in fields}
            if rest := {member: value for member, value in fields.items() if member not in layout.members}:
                twin[REST] = to_builtins(rest)
            twin |= {IDENTITY: text(key), POSITION: position}
            put_marks(twin, _marks(layout.table, entry, at, fields))
        if twin[IDENTITY] not in self.rows[name]:  # Otherwise somebody has put the row back.
            self._deleted.append((name, twin))

    def state(self) -> State:
        for added in self._added:
            for column, reference in added.layout.table.references.items():
                if column in added.entity.get("dangling", ()):
                    continue
                if isinstance(value := added.row.get(column), list):
                    added.row[column] = [self._resolve(reference, one, added, column) for one in value]
                elif column in added.row:
                    added.row[column] = self._resolve(reference, value, added, column)
        scope = Scope(self._so_far(), {}, 0)
        for added in self._added:
            for column in added.layout.parents:
                if column not in added.row and column not in added.entity.get("absent", ()):
                    added.row[column] = self._parent(scope, added, column)
        writer = Writer(self._compile, self._layouts, state := self._so_far())
        for layout, row, _, at in self._added:
            if writer.ids(layout.table)[row[IDENTITY]] != row[IDENTITY]:
                raise InvalidState(f"{at}/id", f"must be the text of its key: {'/'.join(layout.table.key)}")
        return state._replace(doubted=self._twins())

    def _twins(self) -> dict[str, RowSet]:
        twins: dict[str, list[Row]] = {}
        for table, twin in (*((table, row | maybe) for table, row, maybe in self._maybe), *self._deleted):
            twins.setdefault(table, []).append(twin)
        return {table: RowSet.of(rows) for table, rows in twins.items()}

    def _so_far(self) -> State:
        return State({name: RowSet.of(rows.values()) for name, rows in self.rows.items()}, inserted=len(self._added))

    def _resolve(self, reference: Reference, value: Json, added: _Added, column: str) -> Json:
        """A reference as an identity. An embedded object is reduced to its key."""
        layout, rows = self._layouts[reference.table], self.rows[reference.table]
        if isinstance(value, dict) and value:
            key = {name: layout.cell(value, name) for name in layout.table.key if name in layout.columns}
            shown = {name: part for name, part in key.items() if is_scalar(part)}
            if shown and layout.table.stable:
                (value,) = shown.values()
            elif shown and len(fitting := [name for name, row in rows.items() if shown.items() <= row.items()]) == 1:
                (value,) = fitting
        if may_name_nothing(reference, value) or (is_scalar(value) and text(value) in rows):
            return value
        raise InvalidState(added.inside, f"its column {column} refers to no row of {reference.table}")

    def _parent(self, scope: Scope, added: _Added, column: str) -> Json:
        """The row that the collection names. Where several fit, the computed columns of a pasted object decide."""
        layout, row, entity, at = added
        table, wanted = layout.table, unquote(entity["collection"]).rstrip("/")
        target = self._layouts[table.references[column].table].table
        readers = [
            (self._compile.reader(table.name, name), entity["fields"].get(name, ABSENT)) for name in table.computed
        ]
        ranked: dict[int, list[Json]] = {}
        for parent in self.rows[target.name].values():
            trial = row | {column: parent[target.key[0] if target.stable else IDENTITY]}
            if unquote(layout.collection(scope, trial)).rstrip("/") == wanted:
                agreeing = sum(read(scope, trial) == shown for read, shown in readers)
                ranked.setdefault(agreeing, []).append(trial[column])
        if not ranked:
            raise InvalidState(f"{at}/collection", f"names no row of {target.name}")
        if len(best := ranked[max(ranked)]) > 1:
            raise InvalidState(added.inside, f"needs the column {column}, since the collection leaves it open")
        return best[0]


def _marks(table: Table, entity: Json, at: str, fields: Row) -> list[Mark]:
    """An entity's marks, less those of the fields that somebody has edited."""
    marks = dict(read_marks(entity, at))
    for pointer, mark in marks.items():
        if mark.column not in (IDENTITY, *table.stored, *table.computed):
            raise InvalidState(f"{pointer}/column", f"is no column of {table.name}")
    return [mark for mark in marks.values() if mark.holds_for(fields)]


def _has_own_key(table: Table, row: Row) -> bool:
    """Whether a row's key spells its identity. A misread recorded row may have another key, and must still load."""
    key = row.get(table.key[0])
    if is_scalar(key) and text(key) == row[IDENTITY]:
        return True
    return any((one[IDENTITY], one.get(table.key[0])) == (row[IDENTITY], key) for one in table.rows)
