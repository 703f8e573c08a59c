"""Put a saved state together in this build's tables, and check that nothing of it was lost."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from reapipe.engine import marks
from reapipe.engine.deletes import delete
from reapipe.engine.environment import InvalidState
from reapipe.engine.generators import TOKEN_SERIES
from reapipe.engine.scope import Scope
from reapipe.engine.state import State, cells
from reapipe.jsontext import Json
from reapipe.migration.cells import value_at
from reapipe.migration.columns import Columns
from reapipe.migration.doubts import Doubts
from reapipe.migration.gaps import Gaps
from reapipe.migration.placing import Placed, parts_of, place
from reapipe.migration.recorded import Recorded, RowId
from reapipe.migration.references import References
from reapipe.migration.saved import MigrationError, SavedState, SavedTable, shown_rows
from reapipe.migration.spellings import respelt
from reapipe.migration.variants import with_own_variants
from reapipe.model.expressions import Next, walk
from reapipe.model.values import ABSENT, DOUBTED, GUESSED, IDENTITY, POSITION, Row, is_scalar, text


def migrate_state(recorded: Recorded, saved: SavedState) -> State:
    """The state of this build that holds what was saved. Raises MigrationError for the first thing that it cannot."""
    return _migrated(recorded, saved, {})


def migrate_states(recorded: Recorded, start: SavedState, later: SavedState) -> tuple[State, State]:
    """Two states of one episode. A row that both have gets one identity, so that they can be compared."""
    numbers: dict[tuple[str, str], int] = {}
    return _migrated(recorded, start, numbers), _migrated(recorded, later, numbers)


def _migrated(recorded: Recorded, saved: SavedState, numbers: dict[tuple[str, str], int]) -> State:
    """`numbers` has the order of each saved row that comes after the recorded ones, by table and id. It is added to."""
    environment, homes, placed = recorded.environment, dict[SavedTable, list[str]](), list[Placed]()
    gaps: dict[str, list[Gaps]] = defaultdict(list)
    for source in (respelt(recorded, table) for table in saved.tables):
        homes[source], found = place(recorded, source)
        names = dict.fromkeys([*homes[source], *(one.table for one in found)])
        own = {name: Gaps(recorded, source, name, [one for one in found if one.table == name]) for name in names}
        placed += (own[one.table].filled(one) for one in with_own_variants(recorded, found))
        for name, gap in own.items():
            gaps[name].append(gap)
    first = environment.initial.inserted
    positions = {one: first + numbers.setdefault((one.source.name, one.row.id), len(numbers)) for one in _last(placed)}
    identities = {one: _identity(recorded, one, positions) for one in placed}
    references = References(recorded, identities)

    groups: dict[tuple[SavedTable, str], list[Placed]] = defaultdict(list)
    for one in placed:
        groups[one.source, one.table].append(one)
    columns = {group: Columns(recorded, references, members) for group, members in groups.items()}
    written = [one for one in placed if one.row.cells is not None and not one.row.untouched]

    scope = environment.scope(environment.initial, {})
    _delete_unless_unread(recorded, scope, _deleted(recorded, saved, homes, placed), gaps)
    rekeyed = {(one.table, one.twin): identities[one] for one in written if one.twin and one.twin != identities[one]}
    _follow_keys(recorded, scope, rekeyed, references)
    rows = {one: columns[one.source, one.table].row(one, _twin(recorded, scope.state, one)) for one in written}
    for table, twin in rekeyed:
        marks.store(scope, table, {twin: None})
    for one, row in rows.items():
        _store(scope, one, row | {IDENTITY: identities[one]} | ({POSITION: positions[one]} if one in positions else {}))
    for table in (table for (_, table), own in columns.items() if own.has_guessed_parent):
        marks.put_twins(scope, table, {marks.ANY_ROW: marks.any_row()})
    for source, tables in homes.items():
        for table in tables:
            if source.twins or any(one.row.doubted for one in groups[source, table]):
                Doubts(recorded, references, source, table, groups[source, table]).carry(scope, identities)

    sequences = dict(_sequences(recorded, saved, homes, references))
    state = scope.state._replace(writes=saved.writes, inserted=first + len(numbers), sequences=sequences)
    shown = shown_rows(environment, state)
    for one in written:
        columns[one.source, one.table].check(one, shown, identities[one])
    return _checked(recorded, state)


def _last(placed: Sequence[Placed]) -> Iterator[Placed]:
    """The rows that go at the end: the new ones, and those that the file lists after one. The rest keep their order."""
    grown = set[SavedTable]()
    for one in (one for one in placed if one.row.cells is not None):
        if one.twin is None:
            grown.add(one.source)
        if one.source in grown and not one.row.untouched:
            yield one


def _identity(recorded: Recorded, placed: Placed, positions: Mapping[Placed, int]) -> str:
    table = recorded.tables[placed.table]
    if table.stable and is_scalar(key := value_at(placed.row.cells or {}, table.key[0])):
        is_rekeyed = placed.twin is None or key != recorded.rows[placed.table][placed.twin].get(table.key[0])
        return text(key) if is_rekeyed else placed.twin or ""
    if placed.twin is None and table.stable:
        problem = f"a new row of {placed.source.name} has no {table.key[0]}, which is its key in this build"
        raise MigrationError(problem, placed.row.pointer)
    return f"+{positions[placed]}" if placed.twin is None else placed.twin


def _deleted(
    recorded: Recorded, saved: SavedState, homes: Mapping[SavedTable, list[str]], placed: Sequence[Placed]
) -> list[RowId]:
    """The recorded rows that the file says are deleted, or that it leaves out of a table which it holds whole."""
    kept = {(one.table, one.twin) for one in placed if one.row.cells is not None}
    whole = [table for source, tables in homes.items() if source.whole for table in tables]
    whole += parts_of(recorded, whole) if saved.whole else []
    left_out = [(table, row) for table in whole if recorded.tables[table].key for row in recorded.rows[table]]
    gone = [(one.table, one.twin) for one in placed if one.row.cells is None and one.twin is not None]
    return [row for row in (*gone, *left_out) if row not in kept]


def _delete_unless_unread(
    recorded: Recorded, scope: Scope, rows: Sequence[RowId], gaps: Mapping[str, list[Gaps]]
) -> None:
    """A row that the saving build never knew stays. If the file leaves that open, the row's absence is doubted."""
    unread = [(name, row) for name, row in rows if gaps.get(name) and all(gap.lacks(row) for gap in gaps[name])]
    kept = {(name, row) for name, row in unread if all(gap.is_proved for gap in gaps[name])}
    _delete(recorded, scope, [row for row in rows if row not in kept])
    for table, identity in (row for row in unread if row not in kept):
        twin = recorded.environment.initial.tables[table].get(identity) or {}
        marks.put_twins(scope, table, {identity: twin | {DOUBTED: {IDENTITY: "unexplained"}}})


def _delete(recorded: Recorded, scope: Scope, rows: Sequence[RowId]) -> None:
    """The file vouches for these deletes. Only what follows from them in this build alone may be doubted."""
    for table, identity in rows:
        delete(scope, recorded.tables, table, list(filter(None, [scope.state.tables[table].get(identity)])))
    for table, identity in rows:
        if table in scope.state.doubted:
            marks.store(scope, table, {identity: None})


def _follow_keys(recorded: Recorded, scope: Scope, rekeyed: Mapping[RowId, str], references: References) -> None:
    """Where the saved build changed what is a key here, the recorded rows that refer to it take the new key."""

    def followed(table: str, value: Json) -> Json:
        if isinstance(value, list):
            return [followed(table, item) for item in value]
        return references.to(table, rekeyed[table, text(value)]) if (table, text(value)) in rekeyed else value

    for name, table in recorded.tables.items() if rekeyed else ():
        for row in scope.state.tables[name].where():
            links = {
                column: followed(to.table, row[column]) for column, to in table.references.items() if column in row
            }
            if row | links != row:
                marks.store(scope, name, {row[IDENTITY]: row | links})


def _twin(recorded: Recorded, state: State, placed: Placed) -> Row:
    """The recorded row after the deletes. One that they took along is put back, since the file has it."""
    states = (state, recorded.environment.initial) if placed.twin is not None else ()
    return next(filter(None, (cells(one.tables[placed.table].get(placed.twin or "")) for one in states)), {})


def _store(scope: Scope, placed: Placed, row: Row) -> None:
    held = scope.state.tables[placed.table].get(row[IDENTITY])
    if row[IDENTITY] != placed.twin and held:
        problem = f"two rows of {placed.source.name} would have the same key in this build"
        raise MigrationError(problem, placed.row.pointer)
    if row != held:
        marks.store(scope, placed.table, {row[IDENTITY]: row})


def _sequences(
    recorded: Recorded, saved: SavedState, homes: Mapping[SavedTable, list[str]], references: References
) -> Iterator[tuple[str, int]]:
    """The last numbers given out, under this build's names for them. A name is `table/column[/parent]`."""
    moved = {source.name: tables for source, tables in homes.items()}
    operations = tuple(recorded.environment.operations.values())
    counters = [node for node in walk(operations) if isinstance(node, Next)] if saved.sequences else []
    for name, last in sorted(saved.sequences.items(), key=lambda item: item[1]):
        if name == TOKEN_SERIES:
            yield name, last
        source, _, rest = name.partition("/")
        column, _, parent = rest.partition("/")
        for node in counters:
            if any((table, column) in node.columns for table in moved.get(source, [source])):
                links = recorded.tables[node.columns[0][0]].references
                link = links.get(node.per[0][0]) if len(node.per) == 1 else None
                if (owner := references.resolved(link, parent) if link else parent) is not ABSENT:
                    yield "/".join([*node.columns[0], *([text(owner)] if node.per else [])]), last


def _checked(recorded: Recorded, state: State) -> State:
    """Loading a state's own document proves its keys and references. A state with no change is the recorded one."""
    initial, documents = recorded.environment.initial, recorded.environment.documents
    pairs = (pair for name, rows in state.tables.items() for pair in rows.differences(initial.tables[name]))
    has_recorded_values = all(old and new and _unguessed(old) == _unguessed(new) for old, new in pairs)
    if has_recorded_values and not state.writes and not any(twins.count() for twins in state.doubted.values()):
        return initial
    try:
        documents.load(documents.dump(state))
    except InvalidState as error:
        raise MigrationError(f"this build cannot hold one of its rows: {error.problem}") from error
    return state


def _unguessed(row: Row) -> Row:
    return {column: value for column, value in row.items() if column != GUESSED}
