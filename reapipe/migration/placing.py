"""Find the table that each saved row belongs in, and the recorded row that it is, if any.

Rows are placed one by one, by their values. So a table may have been renamed, merged with another, or split.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reapipe.migration.cells import flattened, value_at
from reapipe.migration.recorded import Recorded, RowId
from reapipe.migration.saved import MigrationError, SavedRow, SavedTable
from reapipe.model.values import ABSENT, REST, Row, is_scalar, same, text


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


def place(recorded: Recorded, source: SavedTable) -> tuple[list[str], list[Placed]]:
    """A saved table's homes, and the place of each row that matters."""
    twins: dict[SavedRow, RowId] = {}
    for origin, find in (("recorded", _most_alike), ("unknown", _named)):
        homes, taken = homes_of(recorded, source, list(twins.values())), set(twins.values())
        for row in (row for row in source.rows if row.origin == origin):
            if twin := next((twin for twin in find(recorded, row, homes) if twin not in taken), None):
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
    scores, named = recorded.resembling(row.likeness), list(_named(recorded, row, homes))
    ranked = sorted(scores, key=lambda twin: (-scores[twin], twin not in named, twin[0] not in homes))
    alike = (twin for twin in ranked if _agreement(row.likeness, recorded.rows[twin[0]][twin[1]]) >= 0.75)
    keyed = [twin for twin in named if _is_key(row, recorded.rows[twin[0]][twin[1]])]
    yield from keyed
    yield from alike
    yield from named


def _named(recorded: Recorded, row: SavedRow, homes: Sequence[str]) -> Iterator[RowId]:
    """The recorded rows that have this row's id."""
    for table in homes:
        if not recorded.tables[table].key and not row.id:
            yield from ((table, identity) for identity in recorded.rows[table])
        elif (identity := recorded.named(table, row.id)) is not None:
            has_key = any(is_scalar(value) and text(value) == row.id for value in row.likeness.values())
            if not has_key or _is_key(row, recorded.rows[table][identity]):
                yield table, identity


def _is_key(row: SavedRow, twin: Row) -> bool:
    """Whether both rows have the saved row's id in the same column."""
    return any(
        is_scalar(value) and text(value) == row.id and same(value, twin.get(c)) for c, value in row.likeness.items()
    )


def _home_for(recorded: Recorded, cells: Row, homes: Sequence[str]) -> str:
    """Where a table was split, a new row joins the recorded rows that it is most like."""

    def fit(table: str) -> float:
        return max((_agreement(cells, other) for other in recorded.rows[table].values()), default=0)

    return homes[0] if len(homes) == 1 else max(homes, key=fit)


def _is_dispensable(recorded: Recorded, row: SavedRow, homes: Sequence[str]) -> bool:
    """Whether a row with no place holds no change. This build may show such a row only inside others."""
    if row.cells is None or row.before is not None:
        return row.cells is None and (row.origin == "created" or (row.origin == "unknown" and bool(homes)))
    shown = (value for path, value in flattened(row.cells) if isinstance(value, str) and value and path[:1] != "@")
    return row.untouched or not row.cells or (row.origin == "recorded" and recorded.texts.issuperset(shown))


def _agreement(cells: Row, other: Row) -> float:
    """The share of the cells that both have in which they are equal, or 0 if they have too few in common."""
    own = list(flattened(cells))
    shared = [same(value, theirs) for path, value in own if (theirs := value_at(other, path)) is not ABSENT]
    return sum(shared) / len(shared) if shared and 2 * len(shared) >= min(len(own), len(other)) else 0


def _likeness(columns: set[str], others: set[str]) -> float:
    """The share of the outermost members that both sets of columns have."""
    one, other = ({column.split(".")[0] for column in each if column != REST} for each in (columns, others))
    return len(one & other) / len(one | other) if one else 0
