"""Remove the rows that a visit made, and say which are left."""

from contextlib import suppress

from msgspec import Struct

from reapipe.explore.calls import Call
from reapipe.explore.guard import Forbidden
from reapipe.explore.reading_back import item_of, lists_under, showing_in_list
from reapipe.explore.target import Stopped
from reapipe.explore.visit import Reply, Visit
from reapipe.model.values import scalars, text
from reapipe.tasks.expectations import RowId
from reapipe.tasks.generator.views import RowView

_PASSES = 2
"""A row may be in use by one that was made before it, and a list may show one that was missed."""


class Leftover(Struct, frozen=True):
    table: str
    key: str
    """Empty if no answer showed the row."""
    name: str
    reason: str


class Tidying:
    """Works after the run has been stopped too."""

    def __init__(self, visit: Visit) -> None:
        self._visit, self._ours = visit, visit.ours
        self._failures: dict[RowId, str] = {}
        self._parents: dict[RowId, RowId] = {}
        """For each row that has no address but under another of ours, that other."""

    def run(self) -> None:
        ours, visit = self._ours, self._visit
        for create in visit.untraced:
            self._look_for(create)
        for _ in range(_PASSES):
            self._parents |= {
                row.id: row.parent.id for row in ours.rows() if row.parent and visit.goes_with_parent(row)
            }
            rows = [
                row for row in self._left() if row.id not in self._parents or self._parents[row.id] in self._failures
            ]
            lists = [
                call for row in {row.table.name: row for row in rows}.values() for call in showing_in_list(visit, row)
            ]
            for row in reversed(rows):
                self._remove(row)
            listed = {row for call in lists if (reply := self._send(call)) for row in reply.news.shown}
            self._failures |= dict.fromkeys(listed & ours.removed, "it is still listed after its delete")
            ours.removed -= listed

    def leftovers(self) -> list[Leftover]:
        return [*map(self._leftover, self._left()), *map(self._untraced, self._visit.untraced)]

    def _left(self) -> list[RowView]:
        return [row for row in self._ours.rows() if not self._is_gone(row.id)]

    def _is_gone(self, row: RowId) -> bool:
        if row in self._ours.removed or row not in self._ours:
            return True
        return row in self._parents and self._is_gone(self._parents[row])

    def _look_for(self, create: Call) -> None:
        """A create that got no answer may have been carried out."""
        before = len(self._ours.rows())
        for call in lists_under(self._visit, create.template.table, create.anchor)[:1]:
            self._send(call)
        if len(self._ours.rows()) > before:
            self._visit.untraced = [call for call in self._visit.untraced if call is not create]

    def _remove(self, row: RowView) -> None:
        """A second try reads the row first, in case its version has moved on."""
        is_retry, cause = row.id in self._failures, f"no recorded call removes a row of {row.table.name}"
        for template in self._visit.of_kind("delete", row.table.name):
            for read in item_of(self._visit, row) if is_retry and template.having("echo") else ():
                self._send(read)
            cause = "the application did not answer"
            with suppress(Forbidden):
                if not self._is_gone(row.id) and (reply := self._send(self._visit.draft(template, row))):
                    self._ours.removed |= {row.id} if reply.accepted else set()
                    cause = f"the application answered its delete with {reply.exchange.response.status}"
        if not self._is_gone(row.id):
            self._failures[row.id] = cause

    def _send(self, call: Call) -> Reply | None:
        with suppress(Stopped, Forbidden):
            return self._visit.send(call, tidying=True)
        return None

    def _leftover(self, row: RowView) -> Leftover:
        key = "/".join(text(row[column]) for column in row.table.key)
        name = text(row[row.table.label]) if row.table.label else ""
        otherwise = "the row above it is left" if row.id in self._parents else "tidying was cut short"
        return Leftover(row.table.name, key, name, self._failures.get(row.id, otherwise))

    def _untraced(self, create: Call) -> Leftover:
        name = next((text(one) for one in scalars(create.parts) if self._ours.inventor.is_marked(one)), "")
        reason = f"{create.template.tool.name} may have made it, and no read showed it"
        return Leftover(create.template.table or "", "", name, reason)
