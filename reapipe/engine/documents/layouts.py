"""Where a table's columns lie in an entity: under their own names, or where the API shows them."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from reapipe.engine.compiler import Compiler
from reapipe.engine.reads import Reads
from reapipe.engine.scope import Scope
from reapipe.jsontext import Json
from reapipe.model import expressions as e
from reapipe.model.program import Reference, Table
from reapipe.model.values import ABSENT, REST, Pointer, Row, is_blank, pick, text


class Layout:
    def __init__(self, compile: Compiler, table: Table) -> None:
        self.table = table
        self.type = table.route or f"/_tables/{table.name}"
        self.columns = [name for name in table.stored if name != REST]
        self._places: dict[str, list[Pointer]] = {name: [(name,), tuple(name.split("."))] for name in self.columns}
        self.members = {name.split(".")[0] for name in (*self.columns, *table.computed)} | set(self.columns)
        """What `fields` may hold, unless the table is schemaless."""
        for shape in compile.shapes.values():
            shown = list(_shown(shape, ()))
            if isinstance(shape, e.Object) and any(column.table == table.name for _, column in shown):
                self.members.update(name for name, _ in shape.members)
                for pointer, column in shown:
                    if pointer not in (places := self._places.get(column.name, [pointer])):
                        places.append(pointer)
        parts = table.collection.parts if isinstance(table.collection, e.Template) else [e.Const(self.type)]
        self._path = [(compile.formula(part), isinstance(part, e.Const)) for part in parts]
        memory, reads = compile.memory, Reads(compile.tables, compile.shapes, parts)
        self._collection_of_stored = memory.remembering(reads, self.collection) if memory else self.collection
        """As `collection`, but quicker, for a row that a state holds."""
        self._pattern = "[^/]*".join(map(re.escape, re.split(r"\{[^{}]*\}", self.type.rstrip("/")))) + "/?"
        used = {node.name for node in e.walk(table.collection) if isinstance(node, e.Column) and node.of == e.ROW}
        self.parents = [name for name in self.columns if name in used and name in table.references]
        """The references that a collection's path depends on."""

    def cell(self, fields: dict[str, Json], column: str) -> Json:
        """What these fields give a column: the member that shows it, or else its default."""
        return self.table.defaults.get(column, ABSENT) if (value := self.given(fields, column)) is ABSENT else value

    def given(self, fields: dict[str, Json], column: str) -> Json:
        """The member of these fields that shows a column, or ABSENT."""
        found = (pick(fields, pointer) for pointer in self._places[column])
        return next((value for value in found if value is not ABSENT), ABSENT)

    def collection(self, scope: Scope, row: Row) -> str:
        """The path that lists a row, as a request spells it."""
        values = ((part(scope, row), literal) for part, literal in self._path)
        return "".join(value if literal else _segment(value) for value, literal in values)

    def place(self, scope: Scope, row: Row, key: str) -> dict[str, str]:
        """Where a document has a row that a state holds."""
        return {"type": self.type, "collection": self._collection_of_stored(scope, row), "id": key}

    def fits(self, collection: str) -> bool:
        return bool(re.fullmatch(self._pattern, collection))


def may_name_nothing(reference: Reference, value: Json) -> bool:
    return bool(is_blank(value) or value == reference.blank or reference.on_delete == "keep")


def _segment(value: Json) -> str:
    return "" if value is None else quote(text(value), "!$&'()*+,;=:@", errors="replace")


def _shown(node: e.Expr, pointer: Pointer) -> Iterator[tuple[Pointer, e.Column]]:
    """The columns that a shape shows as they are, or as the rows that they refer to."""
    match node:
        case e.Column(of=e.ROW):
            yield pointer, node
        case e.Object(members):
            for name, value in members:
                yield from _shown(value, (*pointer, name))
        case e.Show(of=of) | e.Sorted(of=of) | e.Follow(of=of) | e.If(then=of) | e.Apply("filled" | "else", (of, _)):
            yield from _shown(of, pointer)
