"""Load a `rea-state/v1` document that another build of the capture wrote."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from reapipe import evidence, jsontext
from reapipe.engine.documents import MAX_DEPTH, depth, read_delete, read_marks
from reapipe.engine.environment import Environment, InvalidState
from reapipe.engine.state import State
from reapipe.jsontext import Json
from reapipe.migration.placing import homes_of
from reapipe.migration.recorded import Recorded
from reapipe.migration.saved import MigrationError, SavedRow, SavedState, SavedTable
from reapipe.migration.states import migrate_state
from reapipe.model.values import ABSENT, Row, pick

_ROOT = "/rea_state"


class _Type(Struct):
    collection_template: str
    table: str


class _Entity(Struct):
    type: str
    id: str
    fields: Row
    record_ordinals: list[int] = []
    doubt: Json = []


class _Document(Struct):
    tool: str
    value: Row
    path: str | None = None
    record_ordinal: int | None = None
    doubt: Json = []


class _Body(Struct):
    entities: list[_Entity]
    types: list[_Type] = []
    documents: list[_Document] = []
    counters: dict[str, Json] = {}
    doubted_deletes: list[Json] = []


def is_of_another_build(environment: Environment, document: Json) -> bool:
    build = pick(document, ("rea_state", "state_evidence_id"))
    return isinstance(build, str) and build != environment.state_id and bool(evidence.ID.fullmatch(build))


def migrate_document(recorded: Recorded, document: Json) -> State:
    """The state that the document describes. Raises InvalidState, as loading any document does."""
    body = _read(recorded.environment, document)
    tables = _tables(body)
    cited = [entity.fields for entity in body.entities if entity.record_ordinals]
    is_known = not tables or any(homes_of(recorded, table) for table in tables)
    if not (is_known and recorded.shows_most_of(cited)):
        raise InvalidState(f"{_ROOT}/state_evidence_id", "names a state of another capture")
    try:
        return migrate_state(recorded, SavedState(tables, whole=True, **body.counters))
    except MigrationError as error:
        raise InvalidState(error.pointer or _ROOT, f"another build of the capture wrote it, and {error}") from error


def _read(environment: Environment, document: Json) -> _Body:
    """The parts that depend on no model are checked as in any document, by loading them without the rest."""
    body = document["rea_state"]
    of_model = ("state_evidence_id", "types", "documents", "doubted_deletes")
    plain = {name: part for name, part in body.items() if name not in of_model}
    environment.documents.load(document | {"rea_state": plain | ({"entities": []} if "entities" in body else {})})
    try:
        return msgspec.convert(body, _Body)
    except msgspec.ValidationError as error:
        raise InvalidState(_ROOT, f"is not a state: {error}") from error


def _tables(body: _Body) -> list[SavedTable]:
    names = {kind.collection_template: kind.table for kind in body.types}
    types = dict.fromkeys([*names, *(entity.type for entity in body.entities)])
    tables = {name: SavedTable(names.get(name, name.rpartition("/")[2]), [], name, whole=True) for name in types}
    seen = set()
    for number, entity in enumerate(body.entities):
        at = f"{_ROOT}/entities/{number}"
        if (entity.type, entity.id) in seen:
            raise InvalidState(f"{at}/id", "occurs twice")
        seen.add((entity.type, entity.id))
        row = _row(entity.id, entity.fields, bool(entity.record_ordinals), f"{at}/fields")
        row.records = tuple(entity.record_ordinals)
        _add(tables[entity.type], row, entity.doubt, at)
    documents = []
    for number, one in enumerate(body.documents):
        at = f"{_ROOT}/documents/{number}"
        documents.append(SavedTable(one.tool, [], one.path, whole=True))
        _add(documents[-1], _row("", one.value, one.record_ordinal is not None, f"{at}/value"), one.doubt, at)
    found = [*tables.values(), *documents]
    for number, entry in enumerate(body.doubted_deletes):
        _add_doubted_delete(found, entry, f"{_ROOT}/doubted_deletes/{number}")
    return found


def _add(table: SavedTable, row: SavedRow, doubt: Json, at: str) -> None:
    """Add a row with the marks that still hold, and its twin if it may have other values."""
    marks = [mark for _, mark in read_marks({"doubt": doubt}, at) if mark.holds_for(row.likeness)]
    row.doubted = {mark.column: mark.reason for mark in marks}
    table.rows.append(row)
    if maybe := {mark.column: jsontext.to_builtins(mark.maybe) for mark in marks if mark.maybe is not ABSENT}:
        table.twins.append(SavedRow(row.id, row.likeness | maybe, "created"))


def _add_doubted_delete(tables: Sequence[SavedTable], entry: Json, at: str) -> None:
    fields = jsontext.to_builtins(read_delete(entry, at))
    if (table := next((table for table in tables if table.name == entry["table"]), None)) is None:
        raise InvalidState(f"{at}/table", "names no table")
    doubted = {mark.column: mark.reason for _, mark in read_marks(entry, at)}
    table.twins.append(SavedRow(at, fields, "created", doubted=doubted))


def _row(name: str, fields: Row, is_cited: bool, pointer: str) -> SavedRow:
    """A row that cites records is a recorded one, but somebody may have edited it since."""
    if depth(fields) > MAX_DEPTH:
        raise InvalidState(pointer, f"must be an object nested at most {MAX_DEPTH} deep")
    return SavedRow(name, jsontext.to_builtins(fields), "recorded" if is_cited else "unknown", pointer=pointer)
