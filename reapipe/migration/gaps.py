"""Tell what the saving build never knew from what somebody deleted or emptied.

A build that cannot read some answers, such as a list in JSON Lines, lacks the rows and the values that only those show.
Its files leave them out just as they leave out a deleted row.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from reapipe.migration.placing import Placed
from reapipe.migration.recorded import Recorded
from reapipe.migration.saved import SavedTable
from reapipe.model.exchange import Ordinal
from reapipe.model.values import GUESSED, Row, frozen, is_blank, scalars


class Gaps:
    """The recorded rows and values of one table that one saved table lacks for want of reading them."""

    def __init__(self, recorded: Recorded, source: SavedTable, table: str, placed: Sequence[Placed]) -> None:
        """`placed` are the saved rows that go to this table."""
        self._recorded, self._table = recorded, recorded.tables[table]
        twins = {one.twin: one.row.records for one in placed if one.twin is not None}
        cited = {twin: records for twin, records in twins.items() if records}
        is_numbered_alike = not recorded.repeats or all(
            set(records) <= set(map(int, self._records(twin))) for twin, records in cited.items()
        )
        self.is_proved = bool(cited) and is_numbered_alike
        """Whether the file's citations show what its build read. Otherwise the gaps are only possible."""
        if self.is_proved:
            read = {operation for one in cited.values() for record in one for operation in recorded.operations(record)}
            self._unread = {operation for twin in cited for operation in self._operations(twin)} - read
        else:
            self._unread = self._decoded_lists() if source.whole and source.route != self._route() else set()
            if any(map(self.lacks, twins)):
                self._unread = set()

    def lacks(self, identity: str) -> bool:
        """Whether a recorded row is shown only by answers that the saving build did not read."""
        return bool(operations := self._operations(identity)) and operations <= self._unread

    def filled(self, placed: Placed) -> Placed:
        """A saved row, with the recorded value in each empty cell that its build had no value for."""
        saved = placed.row
        if placed.twin is None or not saved.cells:
            return placed
        twin = self._recorded.rows[self._table.name][placed.twin]
        guessed = (self._recorded.environment.initial.tables[self._table.name].get(placed.twin) or {}).get(GUESSED, ())
        known: Row = {
            column: twin[column]
            for column in self._table.stored
            if saved.cells.get(column) is None and not is_blank(twin.get(column)) and column not in guessed
            if saved.doubted.get(column) == "guessed" or (column in saved.cells and self._is_unread(placed, column))
        }
        doubted = {column: reason for column, reason in saved.doubted.items() if column not in known}
        return placed._replace(row=replace(saved, cells=saved.cells | known, doubted=doubted)) if known else placed

    def _is_unread(self, placed: Placed, column: str) -> bool:
        identity, records = placed.twin or "", self._recorded.environment.recordings.by_ordinal
        if not self._unread or self._unread.isdisjoint(self._operations(identity)):
            return False
        read = (one for one in self._records(identity) if self._unread.isdisjoint(self._recorded.operations(one)))
        shown = set(map(frozen, scalars([records[one].response.body.value for one in read if one in records])))
        return not set(map(frozen, scalars(self._recorded.rows[self._table.name][identity][column]))) <= shown

    def _decoded_lists(self) -> set[str]:
        """The operations that list this table, in answers that take a dialect to read."""
        environment = self._recorded.environment
        return {
            name
            for name, entry in environment.coverage.items()
            if (entry.kind, entry.table) == ("list", self._table.name)
            if any(map(self._recorded.was_decoded, environment.recordings.of[name]))
        }

    def _route(self) -> str:
        return self._table.route or f"/_tables/{self._table.name}"

    def _records(self, identity: str) -> Sequence[Ordinal]:
        return self._table.records.get(identity, ())

    def _operations(self, identity: str) -> set[str]:
        return {operation for record in self._records(identity) for operation in self._recorded.operations(record)}
