"""Find the table that each saved row belongs in, and the recorded row that it is, if any.

Rows are placed one by one, by their values. So a table may have been renamed, merged with another, or split.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reapipe.migration.cells import flattened, is_hidden, value_at
from reapipe.migration.recorded import Recorded, RowId
from reapipe.migration.saved import MigrationError, SavedRow, SavedTable
from reapipe.model.values import ABSENT, REST, Row, is_blank, is_scalar, same, text

_LEAST_AGREEMENT = 0.75
"""Two builds may guess some cells of one recorded row differently."""


class Placed(NamedTuple):
    source: SavedTable
    row: SavedRow
    table: str
    twin: str | None
    """The identity of the recorded row that it is, or None for a new row."""


def homes_of(recorded: Recorded, source: SavedTable, twins: Sequence[RowId] = ()) -> list[str]:
    """The tables that took a saved table's place, the best first: those of its rows' twins, its route or its name.

    Failing those, they are the tables that have most of its columns.
    """
    tables = recorded.tables
    listed = [name for name, table in tables.items() if source.route and table.route == source.route]
    named = [source.name] if source.name in tables else []
    found = [*(table for table, _ in twins), *listed, *named]
    columns = {column for row in source.rows for column in row.likeness}
    fits = {name: _likeness(columns, {*table.stored, *table.computed}) for name, table in tables.items()}
    if not found:
        found = [name for name, fit in fits.items() if fit == max(fits.values()) >= 0.5]
    return list(dict.fromkeys(found))


def parts_of(recorded: Recorded, homes: Sequence[str]) -> list[str]:
    """The other tables that may have been split off these: they have much the same columns, and none of their keys."""

    def is_part(name: str, home: str) -> bool:
        one, other = recorded.tables[name], recorded.tables[home]
        is_alike = one.stable and one.key == other.key and _likeness({*one.stored}, {*other.stored}) >= _LEAST_AGREEMENT
        return is_alike and recorded.rows[name].keys().isdisjoint(recorded.rows[home])

    return [name for name in recorded.tables if name not in homes and any(is_part(name, home) for home in homes)]


def place(recorded: Recorded, source: SavedTable) -> tuple[list[str], list[Placed]]:
    """A saved table's homes, and the place of each row that matters."""
    twins: dict[SavedRow, RowId] = {}
    for origin, find in (("recorded", _most_alike), ("unknown", _named)):
        homes, taken = homes_of(recorded, source, list(twins.values())), set(twins.values())
        sought = [*homes, *parts_of(recorded, homes)]
        for row in (row for row in source.rows if row.origin == origin):
            if twin := next((twin for twin in find(recorded, row, sought) if twin not in taken), None):
                twins[row] = twin
                taken.add(twin)

    placed = []
    for row in source.rows:
        if row in twins:
            placed.append(Placed(source, row, *twins[row]))
        elif row.cells is not None and homes and not row.untouched:
            placed.append(Placed(source, row, _home_for(recorded, row.cells, homes), None))
        elif not _is_dispensable(recorded, row, homes):
            what = "deleted" if row.cells is None else "changed"
            raise MigrationError(f"this build has no place for a {what} row of {source.name}", row.pointer)
    return homes, placed


def _most_alike(recorded: Recorded, row: SavedRow, homes: Sequence[str]) -> Iterator[RowId]:
    """A row that is known to be a recorded one is sought in every table. An edited row is still found by its key."""
    key, named = _key_of(row), list(_named(recorded, row, homes))
    yield from named if key else ()
    scores = recorded.resembling(row.likeness)
    for table, identity in sorted(scores, key=lambda twin: (-scores[twin], twin not in named, twin[0] not in homes)):
        cells = recorded.rows[table][identity]
        if _has_key(row, key, cells) and agreement(row.likeness, cells) >= _LEAST_AGREEMENT:
            yield table, identity
    yield from named


def _named(recorded: Recorded, row: SavedRow, homes: Sequence[str]) -> Iterator[RowId]:
    """The recorded rows that have this row's id. A document has no id, and is the one row of its table."""
    for table in homes:
        if not recorded.tables[table].key and not row.id:
            yield from ((table, identity) for identity in recorded.rows[table])
        elif (found := recorded.named(table, row.id)) and _has_key(row, _key_of(row), recorded.rows[table][found]):
            yield table, found


def _key_of(row: SavedRow) -> str | None:
    """The column that holds the row's id, if one does."""
    columns = [column for column, value in row.likeness.items() if is_scalar(value) and text(value) == row.id]
    return min(columns, key=lambda column: column.lower() != "id", default=None)


def _has_key(row: SavedRow, key: str | None, cells: Row) -> bool:
    return key is None or text(cells.get(key, row.id)) == row.id


def _home_for(recorded: Recorded, cells: Row, homes: Sequence[str]) -> str:
    """Where a table was split, a new row joins the recorded rows that it is most like."""

    def fit(table: str) -> float:
        return max((agreement(cells, other) for other in recorded.rows[table].values()), default=0)

    return homes[0] if len(homes) == 1 else max(homes, key=fit)


def _is_dispensable(recorded: Recorded, row: SavedRow, homes: Sequence[str]) -> bool:
    """Whether a row with no place holds no change. This build may show such a row only inside others."""
    if row.cells is None or row.before is not None:
        return row.cells is None and (row.origin == "created" or (row.origin == "unknown" and bool(homes)))
    shown = (value for path, value in flattened(row.cells) if isinstance(value, str) and value and not is_hidden(path))
    return (
        row.untouched
        or all(map(is_blank, row.cells.values()))
        or (row.origin == "recorded" and recorded.texts.issuperset(shown))
    )


def agreement(cells: Row, other: Row) -> float:
    """The share of the cells that both have in which they are equal, or 0 if they have too few in common."""
    own = list(flattened(cells))
    shared = [same(value, theirs) for path, value in own if (theirs := value_at(other, path)) is not ABSENT]
    return sum(shared) / len(shared) if shared and 2 * len(shared) >= min(len(own), len(other)) else 0


def _likeness(columns: set[str], others: set[str]) -> float:
    """The share of the outermost members that both sets of columns have."""
    one, other = ({column.split(".")[0] for column in each if column != REST} for each in (columns, others))
    return len(one & other) / len(one | other) if one else 0
