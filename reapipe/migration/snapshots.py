"""Read the states in a snapshot that has no portable form: its rows are as the saving build's engine held them.

Such a file does not name its capture, and it knows a row with no plain key by a label, such as `note-3`, that only its
own build vouches for. Its log is the evidence for both.
"""

import copy
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from reapipe.engine.environment import Environment
from reapipe.engine.state import State
from reapipe.migration.cells import cells_of, is_hidden
from reapipe.migration.recorded import Recorded
from reapipe.migration.saved import MigrationError, SavedRow, SavedTable, marks_of
from reapipe.model.answer import Answer
from reapipe.model.exchange import Request
from reapipe.model.values import IDENTITY, POSITION, Row, text

Exchange = tuple[Request, Answer]


def saved_table(name: str, changes: Mapping[str, Row | None], base: Sequence[Row] | None) -> SavedTable:
    """A table from its changes, and the rows under them unless those are the recorded ones."""
    if any(row is not None and {IDENTITY, POSITION} - row.keys() for row in (*changes.values(), *(base or ()))):
        raise ValueError(f"its table {name!r} is damaged")
    rows = {row[IDENTITY]: row for row in base or ()} | dict(changes)
    kept = sorted(filter(None, rows.values()), key=lambda row: row[POSITION])
    deleted = [identity for identity, row in rows.items() if row is None and base is None]
    saved = [_saved_row(name, row[IDENTITY], row) for row in kept] + [_saved_row(name, one, None) for one in deleted]
    return SavedTable(name, saved, whole=base is not None)


def _saved_row(table: str, identity: str, row: Row | None) -> SavedRow:
    saved = SavedRow(identity, row and cells_of(row), doubted=marks_of(row or {}))
    label = re.fullmatch(r"(\w+)\w-\d+", identity)
    if re.fullmatch(r"\+\d+", identity):
        saved.origin = "created"
    elif label and table.startswith(label[1]) and identity not in (saved.cells or {}).values():
        saved.origin = "recorded"
    return saved


def is_of_capture(recorded: Recorded, log: Sequence[Exchange], start_reads: Sequence[Exchange]) -> bool:
    """Whether the records that the answers cite are such calls here, and the recorded state's reads show our data."""

    def is_cited_rightly(request: Request, answer: Answer) -> bool:
        """A build that kept the repeats in a capture gave its later records higher numbers."""
        cited = int(answer.record or 0)
        records = filter(None, map(recorded.exchanges.get, range(cited - recorded.repeats, cited + 1)))
        alike = [record for record in records if record.request.method == request.method]
        return any(not answer.exact or unquote(record.request.path) == unquote(request.path) for record in alike)

    shown = [answer.response.body.value for _, answer in start_reads if answer.response.status < 400]
    cited = (exchange for exchange in log if exchange[1].record is not None)
    return all(is_cited_rightly(*exchange) for exchange in cited) and recorded.shows_most_of(shown)


def check_labels(environment: Environment, build: str, log: Sequence[Exchange], start: State, state: State) -> None:
    """Make the logged calls again. If they go as they did, they must delete the same rows and fill the same parents."""
    environment, replayed = as_build(environment, build), start
    for request, answer in log:
        again, replayed = environment.answer(replayed, request)
        if again.response.status != answer.response.status:
            return
    if replayed.writes != state.writes:
        return
    for name, table in environment.compiler.tables.items():
        if not table.stable and _outline(environment, replayed, name) != _outline(environment, state, name):
            raise MigrationError(f"its log and its rows disagree on which rows of {name} it has")


def as_build(environment: Environment, build: str) -> Environment:
    """The environment as it mints ids in a build of 0.1.0, so that calls of that build can be made again."""
    other = copy.copy(environment)
    other.state_id = other.seed = build
    return other


def _outline(environment: Environment, state: State, name: str) -> Counter[tuple[str, ...]]:
    """The rows and their parents, with one name for all new rows."""
    table = environment.compiler.tables[name]
    parents = [column for column in table.stored if column in table.references and is_hidden(column)]
    rows = ([row[IDENTITY], *(text(row.get(column)) for column in parents)] for row in state.tables[name].where())
    return Counter(tuple("+" if one.startswith("+") else one for one in row) for row in rows)
