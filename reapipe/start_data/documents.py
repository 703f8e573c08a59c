"""Read a state document as start data."""

from pathlib import Path

from reapipe.engine.documents import InvalidState
from reapipe.engine.state import RowSet, State
from reapipe.episodes.loading import Served
from reapipe.episodes.session import Session
from reapipe.jsontext import Json
from reapipe.mistakes import Mistake, located, unknown
from reapipe.model.values import DOUBTED, GUESSED, Row, pick, read_pointer
from reapipe.start_data.files import STAGE, json_of


def state_of_file(served: Served, file: Path) -> tuple[State, Json]:
    """The state, and the document that the file holds."""
    document = None if file.suffix.lower() == ".csv" else json_of(file)
    with located(STAGE, file):
        if not (isinstance(document, dict) and "rea_state" in document):
            raise Mistake((), "It is not a state document. For the rows of one table, name the folder that holds it.")
        try:
            return state_of_document(served, document), document
        except InvalidState as error:
            raise _mistake(served, document, error) from error


def state_of_document(served: Served, document: Json) -> State:
    """Whoever starts from a document vouches for it, so no mark of doubt is kept. Raises InvalidState."""
    session = Session(served)
    session.load(document)
    state = session.engine.state
    tables = {name: RowSet.of(map(_sure, rows.where())) for name, rows in state.tables.items()}
    return state._replace(tables=tables, doubted={})


def _sure(row: Row) -> Row:
    return {column: value for column, value in row.items() if column not in (DOUBTED, GUESSED)}


def _mistake(served: Served, document: Json, error: InvalidState) -> Mistake:
    """A server's error never repeats a name of the caller's. Here it may, and can name the nearest valid one."""
    place = tuple(int(step) if step.isdecimal() else step for step in read_pointer(error.pointer))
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
