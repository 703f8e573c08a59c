"""Which of the application's rows are ours: those that this run made."""

import copy
from collections.abc import Iterable, Sequence
from typing import Self

from reapipe.explore.calls import Call
from reapipe.explore.inventing import Inventor
from reapipe.explore.mirror import Mirror, Outcome
from reapipe.tasks.expectations import RowId
from reapipe.tasks.generator.views import RowView


class Ownership:
    """An id proves nothing, since it may be given out again. A row stays ours only while it looks as we left it."""

    def __init__(self, mirror: Mirror, inventor: Inventor) -> None:
        self.mirror, self.inventor = mirror, inventor
        self.untraced: tuple[Call, ...] = ()
        """The creates that were accepted, and whose rows are not known."""
        self.unsure: tuple[Call, ...] = ()
        """The creates that got no answer or a server error, and may have been carried out."""
        self._living: dict[RowId, RowView] = {}
        """Each as it was last seen, the oldest first."""
        self._gone: dict[RowId, RowView] = {}
        self._creates: dict[RowId, Call] = {}
        self._marked = self._removed = self._faulty = frozenset[RowId]()
        self._read_since = frozenset[RowId]()
        """The removed rows whose address a read has since found empty, or still ours."""

    def __contains__(self, row: RowId) -> bool:
        return row in self._living

    @property
    def has_written(self) -> bool:
        return bool(self._living or self._gone)

    def may_address(self, row: RowView) -> bool:
        """Once a row is removed, its counted id is safe only after a read has found no other row there."""
        if row.id in self._living and row.id not in self._removed:
            return True
        is_ours_or_nobodys = row.id in self._living or (row.id in self._gone and self.mirror.row(row.id) is None)
        return is_ours_or_nobodys and (row.id in self._read_since or not row.id[1].isdecimal())

    def rows(self, table: str | None = None) -> list[RowView]:
        """Those that have not been removed, by themselves or with a row above them."""
        rows = (row for row in self._living.values() if table in (None, row.table.name))
        return [row for row in rows if not self._is_removed(row)]

    def lost_creates(self) -> list[Call]:
        """Those that may have made a row which is not known, unless it has gone with the row above it."""
        creates = (*self.untraced, *self.unsure)
        return [
            one for one in creates if not (one.anchor and one.is_addressed_to_anchor and self._is_removed(one.anchor))
        ]

    def sound_rows(self, table: str) -> list[RowView]:
        """Those on which further calls can rely."""
        return [row for row in self.rows(table) if self._faulty.isdisjoint(one.id for one in row.lineage())]

    def is_marked(self, row: RowView) -> bool:
        stored = (name for name in row.columns if name in row.table.stored and name not in row.table.references)
        return self.inventor.is_marked([row[name] for name in stored])

    def note(self, call: Call, outcome: Outcome) -> None:
        """Follow a call that the mirror has just followed."""
        template, subject = call.template, {call.anchor.id} if call.anchor and call.is_addressed_to_anchor else set()
        if not template.writes:
            self._disown(row for row in outcome.seen if row in self._marked and not self._bears_mark(row))
            self._read_since |= {row for row in subject if outcome.is_missing or row in self._marked}
        elif template.kind == "delete" and outcome.accepted:
            self._removed, self._read_since = self._removed | subject, self._read_since - subject
        else:
            self._marked -= {row for row in subject if not self._bears_mark(row)}
        if template.kind == "create" and template.table in outcome.untraced:
            self.untraced += (call,)
        found = [row for row in outcome.found if self._is_recognised(row)]
        self._adopt(outcome.created, call)
        self._refresh([*outcome.created, *found])
        self._marked = self._marked.union(filter(self._bears_mark, (*outcome.created, *found)))
        if template.lists:
            self.keep_removing(row for row in outcome.shown if row in self._gone)

    def trace(self, create: Call, rows: Sequence[RowId]) -> None:
        """Take these rows for those that a create made."""
        self.untraced = tuple(call for call in self.untraced if call is not create)
        self._adopt(rows, create)
        self._marked = self._marked.union(filter(self._bears_mark, rows))

    def note_faulty(self, rows: Iterable[RowId]) -> None:
        """A faulty call was accepted, so these may be in any state."""
        self._faulty = self._faulty.union(rows)

    def keep_removing(self, rows: Iterable[RowId]) -> None:
        """Their deletes were accepted, and did nothing."""
        self._removed = self._removed.difference(rows)

    def fork(self) -> Self:
        other = copy.copy(self)
        other.mirror, other.inventor = self.mirror.fork(), copy.copy(self.inventor)
        return other

    def clear(self) -> None:
        """Have no more to do with the rows so far."""
        self._living, self._gone, self._creates, self.untraced, self.unsure = {}, {}, {}, (), ()
        self._marked = self._removed = self._faulty = self._read_since = frozenset()

    def _adopt(self, rows: Iterable[RowId], create: Call) -> None:
        made = dict.fromkeys(rows, create)
        self._creates, self._marked = self._creates | made, self._marked.difference(made)
        self._removed, self._faulty = self._removed.difference(made), self._faulty.difference(made)
        self._gone = {row: view for row, view in self._gone.items() if row not in made}

    def _refresh(self, more: Iterable[RowId]) -> None:
        before, now = self._living, map(self.mirror.row, (*self._living, *more))
        self._living = {row.id: row for row in now if row}
        self._gone = self._gone | {row: view for row, view in before.items() if row not in self._living}

    def _is_removed(self, row: RowView) -> bool:
        return any(one.id in self._removed for one in row.lineage())

    def _bears_mark(self, identity: RowId) -> bool:
        return (row := self.mirror.row(identity)) is not None and self.is_marked(row)

    def _disown(self, rows: Iterable[RowId]) -> None:
        """The id is another's by now, or never was that of the row which we made."""
        lost = set(rows)
        self.untraced += tuple(
            self._creates[row] for row in lost - self._removed if row in self._creates and row in self
        )
        self._living = {row: view for row, view in self._living.items() if row not in lost}
        self._marked -= lost

    def _is_recognised(self, identity: RowId) -> bool:
        """A row that turns up is ours if it bears our mark, is under ours, or is one of ours that had none."""
        if (row := self.mirror.row(identity)) is None:
            return False
        if self.is_marked(row) or (row.parent is not None and row.parent.id in self._living):
            return True
        former, references = self._gone.get(identity), [name for name in row.columns if name in row.table.references]
        if former is None or self.is_marked(former):
            return False
        return bool(references) and all(row[name] == former[name] for name in references)
