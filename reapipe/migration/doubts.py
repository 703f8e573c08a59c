"""Carry a saved state's doubt over: the marks on its rows, and the twins by which lookups meet them."""

from collections.abc import Iterator, Mapping, Sequence

from reapipe.engine import marks
from reapipe.engine.scope import Scope
from reapipe.migration.cells import overlap
from reapipe.migration.columns import Columns
from reapipe.migration.placing import Placed
from reapipe.migration.recorded import Recorded
from reapipe.migration.references import References
from reapipe.migration.saved import MigrationError, SavedRow, SavedTable
from reapipe.model.values import DOUBTED, GUESSED, IDENTITY, POSITION, Row, is_scalar, text


class Doubts:
    """Puts the doubt of one saved table into one of this build's tables, whose rows are already in place."""

    def __init__(
        self, recorded: Recorded, references: References, source: SavedTable, table: str, placed: Sequence[Placed]
    ) -> None:
        self._source, self._table, self._placed = source, recorded.tables[table], placed
        self._twins = {twin.id: Placed(source, twin, table, None) for twin in source.twins}
        self._columns = Columns(recorded, references, [*placed, *self._twins.values()])

    def carry(self, scope: Scope, identities: Mapping[Placed, str]) -> None:
        name = self._table.name
        for one in self._placed:
            row = scope.state.tables[name].get(identities[one])
            if row and (doubted := self._marks(one.row)):
                marks.store(scope, name, {row[IDENTITY]: row | {DOUBTED: row.get(DOUBTED, {}) | doubted}})
        if twins := {twin[IDENTITY]: twin for twin in self._saved_twins(scope, identities)}:
            marks.put_twins(scope, name, twins)

    def _marks(self, saved: SavedRow) -> dict[str, str]:
        """A row's marks, on every column of this build that holds some of a doubted cell."""
        sources = {column: column for column in (IDENTITY, *self._table.stored, *self._table.computed)}
        sources |= {column: source for column, source in self._columns.sources.items() if source}
        return {
            column: reason
            for path, reason in saved.doubted.items()
            for column, source in sources.items()
            if reason != "guessed" and overlap(path, source)
        }

    def _saved_twins(self, scope: Scope, identities: Mapping[Placed, str]) -> Iterator[Row]:
        rows = scope.state.tables[self._table.name]
        held = {one.row.id: identities[one] for one in self._placed if one.row.cells is not None}
        elsewhere = {row.id for row in self._source.rows if row.cells is not None} - held.keys()
        for number, (name, twin) in enumerate(self._twins.items()):
            if name in held and (row := rows.get(held[name])) and DOUBTED in row:
                cells = self._cells(twin)
                yield row | {c: cells[c] for c in row[DOUBTED] if c in cells} if cells else marks.any_row()
            elif name not in held and name not in elsewhere:
                cells = self._cells(twin)
                key = cells.get(self._table.key[0]) if self._table.stable else f"#{self._source.name}/{name}"
                if not (cells and is_scalar(key)):
                    yield marks.any_row()
                elif not rows.get(text(key)):
                    position = scope.state.inserted + number
                    yield cells | {IDENTITY: text(key), POSITION: position, DOUBTED: self._marks(twin.row)}

    def _cells(self, twin: Placed) -> Row:
        """A twin's stored columns, or none if this build cannot spell them all."""
        try:
            cells = self._columns.row(twin, {}) if twin.row.cells else {}
        except MigrationError:
            return {}
        unsourced = [column for column, source in self._columns.sources.items() if source is None]
        return {} if GUESSED in cells or any(column in self._table.references for column in unsourced) else cells
