"""Hold the rows that a capture begins with against data that it may have begun from."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.attribution import Attribution
from reapipe.learn.rows.drafts import Call, Entity, TableDraft
from reapipe.learn.rows.gaps.absences import Absences, was_not_found
from reapipe.model.clocks import CLOCK_TOLERANCE, read_clock
from reapipe.model.values import ABSENT, primitives

Name = tuple[TableDraft, str]
"""A table and an identity, which the rows of several captures may share."""

_ENOUGH_ROWS = 3
"""With fewer rows to go by, a table is taken to have fared as the others did."""


class Gap(NamedTuple):
    """The time before a later capture, with what is known on each side of it."""

    calls: Sequence[Call]
    span: range
    """The times of the later capture's calls."""
    rows: Mapping[Name, Entity]
    """The first row that the later capture has under each name."""
    attribution: Attribution
    absences: Absences
    """Of the later capture."""

    def is_dated_since(self, value: Json) -> bool:
        """Whether a value holds a clock that was set after the earlier calls began, and before the later ones ended."""
        began, ended = self.calls[0].record.started, self.calls[self.span[-1]].record.started
        if began is None or ended is None:
            return False
        clocks = filter(None, map(read_clock, primitives(value)))
        return any(began <= clock.seconds <= ended + CLOCK_TOLERANCE for clock in clocks)


class Difference(NamedTuple):
    """A cell that the later capture first shows with another value."""

    column: str
    old: Json
    new: Json
    carried: bool = False
    """Whether a write in between sent the new value, or stamped it."""
    suspected: bool = False
    """Whether a write in between could have made it."""


class Comparison:
    """With the data as the earlier captures left it or, if it `was_reset`, as they found it."""

    def __init__(self, gap: Gap, tables: Sequence[TableDraft], *, was_reset: bool) -> None:
        self.gap, self.was_reset = gap, was_reset
        self.old = {(table, row.identity): row for table in tables for row in table.entities if self._was_there(row)}
        self.pairs = {old: new for name, old in self.old.items() if (new := gap.rows.get(name)) and new.was_found}
        """Each earlier row with the later one of its name."""
        self.missing = {old: None for old in self.old.values() if old not in self.pairs and self._is_missing(old)}
        found = {old: list(self._differences(old, new)) for old, new in self.pairs.items()}
        self._disturbed = {(old.table, each.column) for old in found for each in found[old] if not each.suspected}
        self._thinned = {old.table for old in self.missing if not old.is_orphan}
        self.changes = {old: [each for each in found[old] if not self._is_written(old, each)] for old in found}
        """The differences that no write accounts for."""

    @property
    def misfit(self) -> int:
        """How many rows and cells somebody would have had to change."""
        kept = set(self.pairs.values())
        arrived = sum(row.was_found and row not in kept for row in self.gap.rows.values())
        return arrived + sum(not row.is_orphan for row in self.missing) + sum(map(len, self.changes.values()))

    def held(self, old: Entity) -> dict[str, Json]:
        """The cells of an earlier row."""
        if self.was_reset:
            return {column: self.gap.attribution.first[old, column] for column in (*old.inherited, *old.cells)}
        return old.inherited | {column: cells[-1][1] for column, cells in old.cells.items()}

    def is_same_row(self, old: Entity) -> bool:
        """Whether the later row of its name is a version of this one, and not another instance's."""
        return self.is_same_data(old.table) or self._is_recognisable(old)

    def is_same_data(self, table: TableDraft) -> bool:
        """Whether most of the rows that can be checked are still there."""
        kept, lost = self._fates
        if kept[table] + lost[table] >= _ENOUGH_ROWS:
            return kept[table] >= lost[table]
        return kept.total() >= lost.total()

    def is_unsure(self, old: Entity, column: str) -> bool:
        """Whether a write may have set a first row's cell before it was seen."""
        if not self.was_reset or column in old.inherited or column in old.table.key:
            return False
        return bool(self.gap.attribution.suspects(old, -1, old.cells[column][0][0]))

    @cached_property
    def _fates(self) -> tuple[Counter[TableDraft], Counter[TableDraft]]:
        kept = Counter(old.table for old in self.pairs if self._is_recognisable(old))
        return kept, Counter(old.table for old in (*self.pairs, *self.missing)) - kept

    def _is_recognisable(self, old: Entity) -> bool:
        """Whether the later row keeps as many telling values as it has lost. A clock that moved tells nothing."""
        new, changed = self.pairs[old], {each.column for each in self.changes[old]}
        held = self.held(old)
        telling = {column for column in held if column in new.cells and conventions.is_distinctive(held[column])}
        return sum(not read_clock(held[column]) for column in telling & changed) <= len(telling - changed)

    def _was_there(self, row: Entity) -> bool:
        if not row.is_known:
            return False
        if self.was_reset:
            return row.is_first
        return row.during.stop == self.gap.span.start and not (row.died or row.has_heir)

    def _is_missing(self, old: Entity) -> bool:
        new = self.gap.rows.get((old.table, old.identity))
        return bool(new and (new.born or was_not_found(new))) or self.gap.absences.lack(old, self.held(old))

    def _differences(self, old: Entity, new: Entity) -> Iterator[Difference]:
        held, start, attribution = self.held(old), self.gap.span.start - 1, self.gap.attribution
        for column, ((time, value), *_) in new.cells.items():
            if column in held and (old.table.equal(column, held[column], value) or self.is_unsure(old, column)):
                continue
            if column not in held and not self.gap.is_dated_since(value):
                continue
            before = held.get(column, ABSENT)
            last_seen = old.cells[column][-1][0] if column in old.cells else old.during.start - 1
            sides = [(new, start, time), *[(old, last_seen, start)] * (not self.was_reset)]
            writes = [call for side in sides for call in attribution.possible_writers(*side)]
            yield Difference(column, before, value, attribution.carry(writes, new, column, before, value), bool(writes))

    def _is_written(self, old: Entity, difference: Difference) -> bool:
        """A write that did not send a value gets the benefit of the doubt only where nothing else was disturbed."""
        is_calm = (old.table, difference.column) not in self._disturbed and old.table not in self._thinned
        return difference.carried or (is_calm and not conventions.is_prose(difference.new))
