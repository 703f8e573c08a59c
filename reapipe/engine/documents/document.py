"""The document around the entities: its version, types, citations and counters."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from reapipe.engine.compiler import Compiler
from reapipe.engine.documents.checks import InvalidState, expect, listed
from reapipe.engine.documents.layouts import Layout
from reapipe.engine.documents.reading import Reader
from reapipe.engine.documents.views import with_views
from reapipe.engine.documents.writing import Excerpt, Writer
from reapipe.engine.scope import Scope
from reapipe.engine.state import State
from reapipe.engine.view_fields import hide_cells
from reapipe.jsontext import Json, dumps, to_builtins
from reapipe.model.coverage import Coverage
from reapipe.model.exchange import Ordinal
from reapipe.model.program import Table
from reapipe.model.values import DOUBTED, GUESSED, IDENTITY, Row, as_list, frozen, same

VERSION = 1

_ROOT = "/rea_state"
MOST_WRITES = 10**9
"""Each moves the clock a second."""


class _Recorded(NamedTuple):
    entity: dict[str, Json]
    records: list[int]
    row: Row

    def shows(self, row: Row, fields: Json) -> bool:
        """Even an untouched row is spelt anew when the key of a row that it refers to changes."""
        recorded = self.entity["fields"]
        return bool(fields == recorded) and (row is self.row or frozen(fields) == frozen(recorded))

    def guesses_in(self, fields: Json) -> list[str]:
        """The guessed columns that still have their recorded values."""
        return [name for name in self.row.get(GUESSED, ()) if self.entity["fields"].get(name) == fields.get(name)]


_UNRECORDED = _Recorded({"fields": None}, [], {})


class Documents:
    """The document form of one model's states."""

    def __init__(self, compile: Compiler, start: State, state_id: str, coverage: Iterable[Coverage] = ()) -> None:
        self._compile, self._start = compile, start
        self.layouts = {name: Layout(compile, table) for name, table in compile.tables.items()}
        self._by_type = {layout.type: layout for layout in self.layouts.values() if layout.table.key}
        types = [
            {"collection_template": name, "table": layout.table.name, "key": list(layout.table.key)}
            for name, layout in self._by_type.items()
        ]
        self._head = {"version": VERSION, "state_evidence_id": state_id, "types": types}
        self._viewed = {entry.tool: entry.table for entry in coverage if entry.kind in ("item", "list")}

    @cached_property
    def _recorded(self) -> dict[tuple[str, str], _Recorded]:
        return {
            (table.name, entity["id"]): _Recorded(entity, _whole(table.records.get(row[IDENTITY], ())), row)
            for table, row, entity in Writer(self._compile, self.layouts, self._start).entities()
        }

    def dump(self, state: State, *, doubt: bool = True) -> Json:
        """The document shares nothing with the state, so the caller may edit it. Without `doubt`, it has no marks."""
        writer, entities, documents = Writer(self._compile, self.layouts, state), [], []
        for table, row, entity in writer.entities():
            recorded = self._recorded.get((table.name, entity["id"]), _UNRECORDED)
            cited = recorded.records if recorded.shows(row, entity["fields"]) else []
            is_marked = doubt and (DOUBTED in row or GUESSED in row)
            marks = writer.doubt(table, row, recorded.guesses_in(entity["fields"])) if is_marked else []
            marked = {"doubt": marks} if marks else {}
            if table.key:
                entities.append(entity | {"record_ordinals": cited} | marked)
            else:
                more = {name: entity.get(name) for name in ("absent", "dangling")}
                more["record_ordinal"] = next(iter(cited), None)
                entry = {"tool": table.name, "path": table.route, "value": entity["fields"]}
                documents.append(entry | {name: value for name, value in more.items() if value is not None} | marked)
        counters = {"counters": {"writes": state.writes, "sequences": dict(state.sequences)}} if state.writes else {}
        body = self._head | {"entities": entities, "documents": documents} | counters
        if doubt and (deletes := list(writer.doubted_deletes())):
            body["doubted_deletes"] = deletes
        return to_builtins({"rea_state": body})

    def differing(
        self, start: State, final: State, named: Iterable[tuple[str, str]] = ()
    ) -> tuple[dict[str, Excerpt], dict[str, Excerpt]]:
        """What `dump` gives for two states, by table, less most of what is the same in both.

        Of a table that is given, the rows that are `named` by table and id are kept.
        """
        tables = self._compile.tables
        changed = [name for name in tables if final.tables[name] is not start.tables[name]]
        if not all(tables[name].stable or not tables[name].key for name in changed):
            changed = list(tables)  # A key may have changed, and with it the ids of other rows.
        chosen: dict[str, set[str] | None] = dict.fromkeys(changed)
        for name in filter(self._is_spelt_alone, changed):
            pairs = final.tables[name].replaced(start.tables[name])
            chosen[name] = {row[IDENTITY] for pair in pairs for row in pair if row}
        for name, row in named:
            if (identities := chosen.get(name)) is not None:
                identities.add(row)
        before, after = (Writer(self._compile, self.layouts, state) for state in (start, final))
        return (
            {name: before.excerpt(name, rows) for name, rows in chosen.items()},
            {name: after.excerpt(name, rows) for name, rows in chosen.items()},
        )

    def _is_spelt_alone(self, name: str) -> bool:
        """Whether a row's id is its identity, and its fields depend on no other row."""
        tables = self._compile.tables
        return tables[name].stable and all(tables[link.table].stable for link in tables[name].references.values())

    def ids(self, state: State, tables: Iterable[str]) -> dict[str, dict[str, str]]:
        """The id that `dump` gives each row of some tables, by table and identity."""
        writer = Writer(self._compile, self.layouts, state)
        return {name: writer.ids(self.layouts[name].table) for name in tables}

    def fields(self, state: State, table: str) -> list[dict[str, Json]]:
        """The `fields` that `dump` gives each row of a table."""
        return list(Writer(self._compile, self.layouts, state).excerpt(table, None).fields.values())

    def places(self, state: State, table: str, identities: Sequence[str]) -> list[dict[str, str]]:
        """The type, collection and id of each of these rows that the state holds."""
        layout, held = self.layouts[table], state.tables[table]
        if layout.table.stable and len(identities) == 1 and (row := held.get(identities[0])):
            return [layout.place(Scope(state, {}, 0), row, identities[0])]
        writer = Writer(self._compile, self.layouts, state)
        return [writer.place(layout, row) for row in map(held.get, identities) if row]

    def load(self, document: Json) -> State:
        expect(document, "", {"rea_state"})
        optional = {*self._head, "documents", "counters", "doubted_deletes"}
        body = expect(document["rea_state"], _ROOT, {"version", "entities"}, optional)
        for member, wanted in self._head.items():
            if not same(body.get(member, wanted), wanted):
                raise InvalidState(f"{_ROOT}/{member}", "does not match the state that is served")
        reader = Reader(self._compile, self.layouts)
        for at, entity in listed(body, _ROOT, "entities"):
            expect(
                entity,
                at,
                {"type", "collection", "id", "fields"},
                {"absent", "dangling", "record_ordinals", "doubt", "view_fields"},
            )
            layout = self._layout_of(entity, at)
            entity, views = with_views(entity, at, layout, self._viewed)
            row = self._add(reader, layout, entity, at, entity.get("record_ordinals", []))
            for tool, fields in views.items():
                hide_cells(row, tool, fields)
        for at, entry in listed(body, _ROOT, "documents"):
            expect(entry, at, {"tool", "value"}, {"path", "absent", "dangling", "record_ordinal", "doubt"})
            entity = entry | {"id": "", "fields": entry["value"]}
            self._add(reader, self._document_of(entry, at), entity, at, as_list(entry.get("record_ordinal")))
        for name, layout in self.layouts.items():
            if not layout.table.key and not reader.rows[name]:
                self._add(reader, layout, self._unlinked(layout.table), f"{_ROOT}/documents", [])
        for at, entry in listed(body, _ROOT, "doubted_deletes"):
            reader.add_doubted_delete(entry, at)
        try:
            state = reader.state()._replace(**_counters(body.get("counters", {})))
        except RecursionError:
            raise InvalidState(f"{_ROOT}/entities", "has references that run in a circle, or too deep") from None
        unchanged = state.inserted == self._start.inserted and dumps(self.dump(state)) == dumps(self.dump(self._start))
        return self._start if unchanged else state

    def _add(self, reader: Reader, layout: Layout, entity: Json, at: str, cited: Json) -> Row:
        table, row = layout.table, reader.add(layout, entity, at)
        recorded = self._recorded.get((table.name, entity["id"]), _UNRECORDED)
        if cited not in ([], recorded.records if table.key else recorded.records[:1]):
            raise InvalidState(f"{at}/record_ordinal{'s' * bool(table.key)}", "cites records that do not show it")
        if GUESSED in recorded.row:
            row[GUESSED] = list(dict.fromkeys([*recorded.guesses_in(entity["fields"]), *row.get(GUESSED, ())]))
        return row

    def _layout_of(self, entity: Json, at: str) -> Layout:
        for member in ("type", "collection", "id"):
            if not isinstance(entity[member], str):
                raise InvalidState(f"{at}/{member}", "must be a string")
        if (layout := self._by_type.get(entity["type"])) is None:
            raise InvalidState(f"{at}/type", "is not one of the state's types")
        if not layout.fits(entity["collection"]):
            raise InvalidState(f"{at}/collection", "does not fit the template of its type")
        return layout

    def _document_of(self, entry: Json, at: str) -> Layout:
        layout = self.layouts.get(entry["tool"]) if isinstance(entry["tool"], str) else None
        if layout is None or layout.table.key:
            raise InvalidState(f"{at}/tool", "names no document")
        if entry.get("path", layout.table.route) != layout.table.route:
            raise InvalidState(f"{at}/path", "is not this document's path")
        return layout

    def _unlinked(self, table: Table) -> Json:
        """A document that was left out is as recorded, but refers to nothing, since the rows may be others."""
        entity = self._recorded.get((table.name, ""), _UNRECORDED).entity
        links: dict[str, Json] = {
            name: [] if link.many else link.blank for name, link in table.references.items() if name in table.stored
        }
        return entity | {"id": "", "fields": (entity["fields"] or {}) | links}


def _counters(counters: Json) -> dict[str, Json]:
    at = f"{_ROOT}/counters"
    expect(counters, at, set(), {"writes", "sequences"})
    if type(writes := counters.get("writes", 0)) is not int or not 0 <= writes <= MOST_WRITES:
        raise InvalidState(f"{at}/writes", f"must be an integer from 0 to {MOST_WRITES}")
    if not isinstance(sequences := counters.get("sequences", {}), dict) or set(map(type, sequences.values())) - {int}:
        raise InvalidState(f"{at}/sequences", "must be an object of integers")
    return {"writes": writes, "sequences": dict(sequences)}


def _whole(ordinals: Iterable[Ordinal]) -> list[int]:
    """The records of the capture that hold these calls."""
    return list(dict.fromkeys(map(int, ordinals)))
