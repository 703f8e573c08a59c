"""Write a state out as a `rea-state/v1` document, and read one back."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from reapipe.engine.compiler import Compiler
from reapipe.engine.scope import Scope
from reapipe.engine.state import RowSet, State
from reapipe.jsontext import Json
from reapipe.model.expressions import Column, walk
from reapipe.model.program import Reference, Table
from reapipe.model.values import ABSENT, IDENTITY, POSITION, REST, Row, as_list, is_blank, is_scalar, pick, text

VERSION = 1
MAX_DEPTH = 100


class InvalidState(ValueError):
    """A state document that cannot be loaded, with a JSON pointer to its first problem."""

    def __init__(self, pointer: str, problem: str) -> None:
        super().__init__(f"{pointer}: {problem}")
        self.pointer, self.problem = pointer, problem


class Documents:
    """The document form of one model's states."""

    def __init__(self, compile: Compiler, start: State, state_id: str) -> None:
        self._compile, self._tables, self._state_id = compile, compile.tables, state_id
        self._by_type = {type_of(table): table for table in self._tables.values() if table.key}
        self._types = [
            {"collection_template": name, "table": table.name, "key": list(table.key)}
            for name, table in self._by_type.items()
        ]
        self._recorded = {
            (table.name, entity["id"]): (entity["fields"], row)
            for table, row, entity in _Writer(compile, start).entities()
        }

    def dump(self, state: State) -> Json:
        entities, documents = [], []
        for table, _, entity in _Writer(self._compile, state).entities():
            fields, row = self._recorded.get((table.name, entity["id"]), (None, {}))
            cited = list(table.records.get(row[IDENTITY], ())) if fields == entity["fields"] else []
            if table.key:
                entities.append(entity | {"record_ordinals": cited})
            else:
                citation = {"record_ordinal": cited[0]} if cited else {}
                documents.append({"tool": table.name, "path": table.route, "value": entity["fields"]} | citation)
        head = {"version": VERSION, "state_evidence_id": self._state_id, "types": self._types}
        return {"rea_state": head | {"entities": entities, "documents": documents}}

    def fields(self, state: State, tables: Iterable[str]) -> dict[str, dict[str, Json]]:
        """The fields that `dump` gives each row of some tables, by table and id."""
        writer = _Writer(self._compile, state)
        return {name: writer.rows(self._tables[name]) for name in tables}

    def ids(self, state: State, tables: Iterable[str]) -> dict[str, dict[str, str]]:
        """The id that `dump` gives each row of some tables, by table and identity."""
        writer = _Writer(self._compile, state)
        return {name: writer.ids(self._tables[name]) for name in tables}

    def load(self, document: Json) -> State:
        _expect(document, "", {"rea_state"})
        body = _expect(document["rea_state"], "/rea_state", {"version", "entities"}, _OPTIONAL)
        for member, wanted in (("version", VERSION), ("state_evidence_id", self._state_id), ("types", self._types)):
            if body.get(member, wanted) != wanted or body.get(member) is True:
                raise InvalidState(f"/rea_state/{member}", "does not match the state that is served")
        reader = _Reader(self._compile, self._recorded)
        for at, entity in _listed(body, "entities"):
            _expect(entity, at, {"type", "collection", "id", "fields"}, {"record_ordinals"})
            reader.add(self._table_of(entity, at), entity["id"], entity["fields"], at, entity["collection"])
            reader.check_citation(entity.get("record_ordinals", []), f"{at}/record_ordinals")
        for at, entry in _listed(body, "documents"):
            _expect(entry, at, {"tool", "value"}, {"path", "record_ordinal"})
            if not isinstance(entry["tool"], str) or not (table := self._tables.get(entry["tool"])) or table.key:
                raise InvalidState(f"{at}/tool", "names no document")
            if entry.get("path", table.route) != table.route:
                raise InvalidState(f"{at}/path", "is not this document's path")
            reader.add(table, "", entry["value"], at)
            reader.check_citation(as_list(entry.get("record_ordinal")), f"{at}/record_ordinal")
        return reader.state()

    def _table_of(self, entity: Json, at: str) -> Table:
        for member in ("type", "collection", "id"):
            if not isinstance(entity[member], str):
                raise InvalidState(f"{at}/{member}", "must be a string")
        if (table := self._by_type.get(entity["type"])) is None:
            raise InvalidState(f"{at}/type", "is not one of the state's types")
        pattern = "[^/]*".join(map(re.escape, re.split(r"\{[^{}]*\}", entity["type"].rstrip("/"))))
        if not re.fullmatch(f"{pattern}/?", entity["collection"]):
            raise InvalidState(f"{at}/collection", "does not fit the template of its type")
        return table


def type_of(table: Table) -> str:
    """A table with no route of its own has a reserved name."""
    return table.route or f"/_tables/{table.name}"


_OPTIONAL = {"documents", "state_evidence_id", "types"}


class _Writer:
    def __init__(self, compile: Compiler, state: State) -> None:
        self._compile, self._scope = compile, Scope(state, {}, 0)
        self._ids: dict[str, dict[str, str]] = {}

    def entities(self) -> list[tuple[Table, Row, Json]]:
        result = []
        for table in self._compile.tables.values():
            collection = self._compile(table.collection) if table.collection else None
            for row in self._scope.state.tables[table.name].where():
                path = self._scope.within("row", row, collection) if collection else type_of(table)
                entity = {"type": type_of(table), "collection": path, "id": self.ids(table)[row[IDENTITY]]}
                result.append((table, row, entity | {"fields": self._fields(table, row)}))
        return result

    def rows(self, table: Table) -> dict[str, Json]:
        ids = self.ids(table)
        return {ids[row[IDENTITY]]: self._fields(table, row) for row in self._scope.state.tables[table.name].where()}

    def ids(self, table: Table) -> dict[str, str]:
        """Each row's key as one text, by identity."""
        if table.name not in self._ids:
            ids = self._ids[table.name] = {}
            taken = Counter[str]()
            for row in self._scope.state.tables[table.name].where():
                cells = [(name, self._compile.reader(table.name, name)(self._scope, row)) for name in table.key]
                joined = "/".join(text(self._cell(table, name, value)) for name, value in cells)
                taken[joined] += 1
                ids[row[IDENTITY]] = joined if taken[joined] == 1 else f"{joined}~{taken[joined]}"
        return self._ids[table.name]

    def _fields(self, table: Table, row: Row) -> Json:
        fields = {name: self._cell(table, name, row[name]) for name in table.stored if name in row}
        rest = fields.pop(REST, {})
        return fields | rest

    def _cell(self, table: Table, column: str, value: Json) -> Json:
        reference = table.references.get(column)
        if reference is None or (target := self._compile.tables[reference.table]).stable or is_blank(value):
            return value
        ids = self.ids(target)
        return [ids.get(one, one) for one in value] if isinstance(value, list) else ids.get(value, value)


class _Reader:
    """Collects rows, each held under its id, and then ties up their references."""

    def __init__(self, compile: Compiler, recorded: Mapping[tuple[str, str], tuple[Json, Row]]) -> None:
        self._compile, self._tables, self._recorded = compile, compile.tables, recorded
        self._rows: dict[str, dict[str, Row]] = {name: {} for name in self._tables}
        self._added: list[tuple[Table, Row, str, str]] = []

    def add(self, table: Table, identity: str, fields: Json, at: str, collection: str = "") -> None:
        inside = f"{at}/{'fields' if table.key else 'value'}"
        if not isinstance(fields, dict) or _depth(fields) > MAX_DEPTH:
            raise InvalidState(inside, f"must be an object nested at most {MAX_DEPTH} deep")
        if identity in self._rows[table.name]:
            raise InvalidState(f"{at}/{'id' if table.key else 'tool'}", "occurs twice")
        known = {name.split(".")[0] for name in (*table.stored, *table.computed)}
        rest = {name: value for name, value in fields.items() if name.split(".")[0] not in known}
        if rest and REST not in table.stored:
            raise InvalidState(inside, f"has a member that is no column of {table.name}")
        old_fields, old_row = self._recorded.get((table.name, identity), (None, {}))
        row = dict(old_row) if fields == old_fields else {}
        for name in table.stored:
            value = fields[name] if name in fields else pick(fields, tuple(name.split(".")))
            if (value := table.defaults.get(name, ABSENT) if value is ABSENT else value) is not ABSENT:
                row[name] = value
        row |= {IDENTITY: identity, POSITION: len(self._added)} | ({REST: rest} if rest else {})
        if table.stable and not (is_scalar(key := row.get(table.key[0])) and text(key) == identity):
            raise InvalidState(f"{at}/id", f"must be the text of the field {table.key[0]}")
        self._rows[table.name][identity] = row
        self._added.append((table, row, inside, collection))

    def check_citation(self, cited: Json, at: str) -> None:
        table, row, *_ = self._added[-1]
        _, old = self._recorded.get((table.name, row[IDENTITY]), (None, {}))
        recorded = list(table.records.get(old.get(IDENTITY, ""), ()))
        if cited not in ([], recorded if table.key else recorded[:1]):
            raise InvalidState(at, "cites records that do not show it")

    def state(self) -> State:
        for table in self._tables.values():
            if not table.key and not self._rows[table.name]:
                self.add(table, "", self._recorded.get((table.name, ""), ({}, {}))[0], "/rea_state/documents")
        for table, row, inside, _ in self._added:
            for column, reference in table.references.items():
                if isinstance(row.get(column), list):
                    row[column] = [self._resolve(reference, one, inside, column) for one in row[column]]
                elif column in row:
                    row[column] = self._resolve(reference, row[column], inside, column)
        scope = Scope(self._state(), {}, 0)
        for table, row, inside, collection in self._added:
            self._adopt(scope, table, row, inside, collection)
        return self._state()

    def _state(self) -> State:
        return State({name: RowSet.of(rows.values()) for name, rows in self._rows.items()}, inserted=len(self._added))

    def _resolve(self, reference: Reference, value: Json, at: str, column: str) -> Json:
        """A reference as an identity. An embedded object is reduced to its key."""
        target, rows = self._tables[reference.table], self._rows[reference.table]
        if isinstance(value, dict) and target.stable:
            value = value.get(target.key[0], value)
        elif isinstance(value, dict):
            shown = {name: value[name] for name in target.key if name in value}
            value = next((identity for identity, row in rows.items() if shown and shown.items() <= row.items()), value)
        if value is None or value == reference.blank or (is_scalar(value) and text(value) in rows):
            return value
        if is_scalar(value) and reference.on_delete == "keep":
            return value
        raise InvalidState(at, f"its column {column} refers to no row of {target.name}")

    def _adopt(self, scope: Scope, table: Table, row: Row, at: str, collection: str) -> None:
        """Give a row whose fields do not name its parent the one that its collection names."""
        used = [node.name for node in walk(table.collection) if isinstance(node, Column) and node.table == table.name]
        for column in dict.fromkeys(name for name in used if name in table.references and name in table.stored):
            if column not in row and table.collection:
                path, parents = self._compile(table.collection), self._rows[table.references[column].table]
                fitting = (p for p in parents if scope.within("row", row | {column: p}, path) == collection.rstrip("/"))
                if (parent := next(fitting, None)) is None:
                    raise InvalidState(at.replace("/fields", "/collection"), "names no parent row")
                row[column] = parent


def _expect(value: Json, at: str, required: set[str], optional: set[str] | None = None) -> Json:
    if not isinstance(value, dict):
        raise InvalidState(at, "must be an object")
    if missing := sorted(required - value.keys()):
        raise InvalidState(f"{at}/{missing[0]}", "is missing")
    if value.keys() - (allowed := required | (optional or set())):
        raise InvalidState(at, f"may only have the members {', '.join(sorted(allowed))}")
    return value


def _listed(body: Json, member: str) -> list[tuple[str, Json]]:
    if not isinstance(items := body.get(member, []), list):
        raise InvalidState(f"/rea_state/{member}", "must be an array")
    return [(f"/rea_state/{member}/{place}", item) for place, item in enumerate(items)]


def _depth(value: Json) -> int:
    depth, level = 0, [value]
    while (level := [part for part in level if isinstance(part, dict | list)]) and depth <= MAX_DEPTH:
        depth, level = depth + 1, [c for part in level for c in (part.values() if isinstance(part, dict) else part)]
    return depth
