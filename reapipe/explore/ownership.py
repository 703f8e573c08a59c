"""Which of the application's rows are ours: those that this run made."""

import copy
from typing import Self

from reapipe.explore.inventing import Inventor
from reapipe.explore.mirror import Mirror, News
from reapipe.tasks.expectations import RowId
from reapipe.tasks.generator.views import RowView


class Ownership:
    def __init__(self, mirror: Mirror, inventor: Inventor) -> None:
        self.mirror, self.inventor = mirror, inventor
        self._living: dict[RowId, RowView] = {}
        """Each as it was last seen, the oldest first."""
        self._gone: dict[RowId, RowView] = {}
        self.spoilt: frozenset[RowId] = frozenset()
        """Those that a faulty call made or changed."""
        self.removed: frozenset[RowId] = frozenset()
        """Those whose delete was accepted. The application may keep such a row, out of its lists."""

    def __contains__(self, row: RowId) -> bool:
        return row in self._living

    @property
    def has_written(self) -> bool:
        return bool(self._living or self._gone)

    def has_or_had(self, row: RowView) -> bool:
        """The id of a row that is gone may have been given to somebody else's."""
        return row.id in self._living or (row.id in self._gone and self.mirror.row(row.id) is None)

    def rows(self, table: str | None = None) -> list[RowView]:
        """Those that have not been removed, by themselves or with a row above them."""
        rows = (row for row in self._living.values() if table in (None, row.table.name))
        return [row for row in rows if self.removed.isdisjoint(one.id for one in row.lineage())]

    def sound_rows(self, table: str) -> list[RowView]:
        """Those on which further calls can rely, as they are now."""
        rows = filter(None, (self.mirror.row(row.id) for row in self.rows(table)))
        return [row for row in rows if self.spoilt.isdisjoint(one.id for one in row.lineage())]

    def note(self, news: News, *, lists: bool) -> None:
        """Besides what a create answers with, a row that turns up is ours if it bears our mark or is under ours."""
        found = (row for one in news.found if (row := self.mirror.row(one)) and self._is_recognised(row))
        returned = (row for row in news.shown if lists and row in self._gone)
        self.spoilt, self.removed = (
            self.spoilt.difference(news.created),
            self.removed.difference(news.created, returned),
        )
        before = self._living
        now = (self.mirror.row(one) for one in (*before, *news.created, *(row.id for row in found)))
        self._living = {row.id: row for row in now if row}
        gone = self._gone | {one: row for one, row in before.items() if one not in self._living}
        self._gone = {one: row for one, row in gone.items() if one not in news.created}

    def fork(self) -> Self:
        other = copy.copy(self)
        other.mirror, other.inventor = self.mirror.fork(), copy.copy(self.inventor)
        return other

    def give_up(self) -> None:
        """Have no more to do with the rows so far."""
        self._living, self._gone = {}, {}

    def disown(self, row: RowId) -> None:
        self._living = {one: held for one, held in self._living.items() if one != row}

    def is_marked(self, row: RowView) -> bool:
        stored = (name for name in row.columns if name in row.table.stored and name not in row.table.references)
        return self.inventor.is_marked([row[name] for name in stored])

    def _is_recognised(self, row: RowView) -> bool:
        if self.is_marked(row):
            return True
        references = [name for name in row.columns if name in row.table.stored and name in row.table.references]
        if (former := self._gone.get(row.id)) and references and all(row[name] == former[name] for name in references):
            return True
        return any(parent.id in self._living for parent in row.lineage()[1:2])
