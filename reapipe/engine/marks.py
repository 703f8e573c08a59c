"""Doubt in the state: mark the cells that a doubted write stores, and notice when a marked cell is used.

A row carries its marks under DOUBTED. A lookup may also be wrong by what it does not find, so `State.doubted` keeps a
twin of each marked row, in which a doubted cell holds every value that it might have. A doubted delete leaves its
twin behind, and the twin ANY_ROW answers to every lookup.
"""

from collections.abc import Mapping, Sequence
from functools import reduce

from reapipe.engine.doubts import Cause, Cell, Placed
from reapipe.engine.indexes import Changes, Columns, Values
from reapipe.engine.scope import Scope
from reapipe.engine.sharing import shared
from reapipe.engine.state import NO_ROWS, RowSet, State
from reapipe.model.expressions import Column
from reapipe.model.values import ABSENT, DOUBTED, GUESSED, IDENTITY, POSITION, Row, as_list, frozen

ANY_ROW = "#any"


def note_cell(scope: Scope, table: str, row: Row, column: str) -> None:
    scope.doubts += filter(None, (_doubted_cell(table, row, name) for name in dict.fromkeys((IDENTITY, column))))


def note_members(scope: Scope, row: Row, members: Mapping[str, Column]) -> None:
    """Note the doubted cells that an object shows. Doubt of the whole row concerns the object itself."""
    note_cell(scope, next(iter(members.values())).table, row, IDENTITY)
    marked = {*row.get(DOUBTED, ()), *row.get(GUESSED, ())}
    for name, shown in members.items():
        if shown.name in marked and (cell := _doubted_cell(shown.table, row, shown.name)):
            scope.doubts.append(Placed(name, [cell]))


def note_lookup(scope: Scope, table: str, columns: Columns, values: Values) -> None:
    """Note the rows that the application may find by these values where we do not, or the other way round."""
    twins = scope.state.doubted[table]
    for twin in filter(None, [twins.get(ANY_ROW), *twins.where(columns, values)]):
        marks = twin[DOUBTED]
        scope.doubts += (Cell(table, twin[IDENTITY], c, marks[c]) for c in (IDENTITY, *columns) if c in marks)


def forget_rows(scope: Scope, start: int, table: str, rows: Sequence[Row]) -> None:
    """Drop the latest doubts of whether some rows are there, since they were left out of the answer either way."""
    gone = {(table, row[IDENTITY], IDENTITY) for row in rows}
    scope.doubts[start:] = [one for one in scope.doubts[start:] if not (isinstance(one, Cell) and one[:3] in gone)]


def _doubted_cell(table: str, row: Row, column: str) -> Cell | None:
    if reason := row.get(DOUBTED, {}).get(column):
        return Cell(table, row.get(IDENTITY, ""), column, reason)
    return Cell(table, row[IDENTITY], column, "guessed") if column in row.get(GUESSED, ()) else None


def mark(row: Row, column: str, causes: Sequence[Cause]) -> None:
    """Doubt a cell of a row that is being written, or with no cause, stop doubting it."""
    marks = {name: reason for name, reason in row.pop(DOUBTED, {}).items() if name != column}
    if causes:
        marks[column] = "unexplained" if all(cause.reason == "unexplained" for cause in causes) else "inherited"
    if marks:
        row[DOUBTED] = marks


def mark_cells(scope: Scope, table: str, row: Row, doubted: Mapping[str, Sequence[Cause]]) -> None:
    """Mark some cells, and keep their causes for the answer of the write."""
    for column, causes in doubted.items():
        mark(row, column, causes)
        scope.write.stored[table, row[IDENTITY], column] = causes


def store(scope: Scope, table: str, rows: Changes) -> None:
    """Put rows in the state, or remove them for certain, and keep their twins in step."""
    state = scope.state
    rows_after, twins = shared(_stored, state.tables[table], state.doubted.get(table), rows)
    doubted = state.doubted if twins is None or twins is state.doubted.get(table) else {**state.doubted, table: twins}
    scope.state = state._replace(tables=state.tables | {table: rows_after}, doubted=doubted)


def _stored(before: RowSet, twins: RowSet | None, rows: Changes) -> tuple[RowSet, RowSet | None]:
    changes: dict[str, Row | None] = {}
    for identity, row in rows.items():
        twin = twins.get(identity) if twins else None
        if row and DOUBTED in row:
            changes[identity] = _twin(row, twin or before.get(identity) or {})
        elif twin:
            changes[identity] = None
    return before.changed(rows), (twins or NO_ROWS).changed(changes) if changes else twins


def doubt_absence(scope: Scope, table: str, rows: Sequence[Row], causes: Sequence[Cause]) -> None:
    """Say that the application may have these rows, which the state does not."""
    known = scope.before.doubted.get(table)
    twins = {row[IDENTITY]: dict((known and known.get(row[IDENTITY])) or row) for row in rows}
    for twin in twins.values():
        mark_cells(scope, table, twin, {IDENTITY: causes})
    put_twins(scope, table, twins)


def doubt_differences(state: State, other: State) -> State:
    """Mark each row and cell in which a state differs from another, which the application may be in instead."""
    for table, rows in state.tables.items():
        if rows is other.tables[table]:
            continue
        marked: dict[str, Row] = {}
        twins: dict[str, Row] = {}
        for theirs, ours in rows.differences(other.tables[table]):
            row = dict(ours or theirs or {})
            identity = row[IDENTITY]
            columns = _differing(ours, theirs) if ours and theirs else [IDENTITY]
            row[DOUBTED] = row.get(DOUBTED, {}) | dict.fromkeys(columns, "inherited")
            known = (one.doubted[table].get(identity) for one in (state, other) if table in one.doubted)
            twins[identity] = reduce(_twin, filter(None, (*known, theirs)), row)
            if ours:
                marked[identity] = row
        if twins:
            state = with_twins(state._replace(tables=state.tables | {table: rows.changed(marked)}), table, twins)
    return state


def without_marks(state: State) -> State:
    """The same rows, with no doubt of what was written."""
    tables = dict(state.tables)
    for table, twins in state.doubted.items():
        marked = filter(None, (tables[table].get(twin[IDENTITY]) for twin in twins.where()))
        tables[table] = tables[table].changed(
            {row[IDENTITY]: {c: row[c] for c in row if c != DOUBTED} for row in marked}
        )
    return state._replace(tables=tables, doubted={}) if state.doubted else state


def _differing(one: Row, other: Row) -> list[str]:
    columns = (column for column in one | other if column not in (DOUBTED, GUESSED, POSITION))
    return [column for column in columns if one.get(column, ABSENT) != other.get(column, ABSENT)]


def put_twins(scope: Scope, table: str, twins: Mapping[str, Row | None]) -> None:
    scope.change(table, {})  # What was rendered from this table no longer holds.
    scope.state = with_twins(scope.state, table, twins)


def any_row() -> Row:
    return {IDENTITY: ANY_ROW, POSITION: -1, DOUBTED: {IDENTITY: "inherited"}}


def with_twins(state: State, table: str, twins: Mapping[str, Row | None]) -> State:
    known = state.doubted.get(table, NO_ROWS)
    return state._replace(doubted={**state.doubted, table: known.changed(twins)})


def _twin(row: Row, earlier: Row) -> Row:
    """A row whose doubted cells also hold their earlier values. An index finds a row by each item of a list."""
    changed = (c for c in row[DOUBTED] if c != IDENTITY and c in earlier and earlier[c] != row.get(c))
    both = {c: {frozen(one): one for one in (*as_list(earlier[c]), *as_list(row.get(c)))} for c in changed}
    return row | {column: list(values.values()) for column, values in both.items()} if both else row
