"""Read a state document as start data."""

from collections.abc import Iterator
from pathlib import Path

from reapipe.capture.document import Notice
from reapipe.engine.documents import InvalidState
from reapipe.engine.environment import Environment
from reapipe.engine.state import RowSet, State
from reapipe.episodes.loading import Served
from reapipe.episodes.session import Session
from reapipe.jsontext import Json
from reapipe.mistakes import Mistake, Place, located, refusal_at, unknown
from reapipe.model.values import DOUBTED, GUESSED, IDENTITY, Row, pick, steps_of, text
from reapipe.start_data.checking import checked
from reapipe.start_data.files import STAGE, Entry, json_of
from reapipe.start_data.profiles import Profile, profiles_of


def document_in(file: Path) -> Json:
    document = None if file.suffix.lower() == ".csv" else json_of(file)
    if not (isinstance(document, dict) and "rea_state" in document):
        cause = "It is not a state document. For the rows of one table, name the folder that holds it."
        raise refusal_at(STAGE, file, None, cause)
    return document


def state_of_document(served: Served, document: Json, file: Path | None) -> tuple[State, list[Notice]]:
    """Whoever starts from a document vouches for it, so no mark of doubt is kept. With no file, raises InvalidState."""
    session, environment = Session(served), served.environment
    try:
        session.load(document)
    except InvalidState as error:
        if file is None:
            raise
        with located(STAGE, file):
            raise _mistake(served, document, error) from error
    tables = {name: RowSet.of(map(_sure, rows.where())) for name, rows in session.engine.state.tables.items()}
    state = session.engine.state._replace(tables=tables, doubted={})
    profiles = profiles_of(environment, environment.initial)
    entries = dict(_entries(environment, state, document["rea_state"], file))
    for name, own in entries.items():
        _check_parents(profiles[name], state, own)
    return state, checked(environment, profiles, state, entries)


def _entries(
    environment: Environment, state: State, body: Json, file: Path | None
) -> Iterator[tuple[str, list[Entry]]]:
    """Each table's rows with their places. One that was migrated from another build may have none."""
    found: dict[tuple[str, str], tuple[Place, Json]] = {}
    for part, kind, member in (("entities", "type", "fields"), ("documents", "tool", "value")):
        for at, item in enumerate(body.get(part, ())):
            found[item[kind], item.get("id", "")] = ("rea_state", part, at, member), item[member]
    for name, ids in environment.documents.ids(state, state.tables).items():
        layout, entries = environment.documents.layouts[name], []
        for row in state.tables[name].where():
            place, fields = found.get((layout.type if layout.table.key else name, ids[row[IDENTITY]]), ((), row))
            entries.append(Entry(file, place, row, fields))
        yield name, entries


def _check_parents(profile: Profile, state: State, entries: list[Entry]) -> None:
    """A row whose collection has no parent would be in no list."""
    for column in filter(profile.is_needed, profile.layout.parents):
        table, target = profile.table.name, profile.references[column].table
        for entry in entries:
            if profile.is_blank(column, cell := entry.row.get(column)) and not state.tables[target].get(text(cell)):
                entry.refuse(f"A row of {table} needs its {column}, which is a row of {target}.", column)


def _sure(row: Row) -> Row:
    return {column: value for column, value in row.items() if column not in (DOUBTED, GUESSED)}


def _mistake(served: Served, document: Json, error: InvalidState) -> Mistake:
    """A server's error never repeats a name of the caller's. Here it may, and can name the nearest valid one."""
    place = steps_of(error.pointer)
    layouts, entry = served.environment.documents.layouts.values(), pick(document, place[:3])
    names = {layout.type if layout.table.key else layout.table.name: layout for layout in layouts}
    kind = "type" if place[1:2] == ("entities",) else "tool"
    if isinstance(name := pick(entry, (kind,)), str) and name not in names:
        return Mistake((*place[:3], kind), unknown(kind, name, names))
    if isinstance(name, str) and isinstance(fields := pick(document, place), dict) and place[3:]:
        layout = names[name]
        for member in (member for member in fields if member not in layout.members and "no column" in error.problem):
            return Mistake((*place, member), unknown("column", member, layout.members))
        for column in (column for column in layout.table.references if f"column {column} refers" in error.problem):
            table = layout.table.references[column].table
            kinds = [name for name, other in names.items() if other.table.name == table]
            ids = [entity["id"] for entity in document["rea_state"]["entities"] if entity["type"] in kinds]
            cells = fields.get(column)
            wrong = next((one for one in (cells if isinstance(cells, list) else [cells]) if str(one) not in ids), cells)
            return Mistake((*place, column), f"{column}: {unknown(f'row of {table}', str(wrong), ids)}")
    return Mistake(place, f"{error}.")
