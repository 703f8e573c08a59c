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
"""A row may be in use by one that was made before it."""
_MOST_STOPS = 3


class Leftover(Struct, frozen=True):
    table: str
    key: str
    """Empty if the row was never found."""
    name: str
    reason: str


def tidy(visit: Visit) -> list[Leftover]:
    """Works after the run has been stopped too."""
    return _Tidying(visit).run()


class _Tidying:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._ours = visit, visit.ours
        self._reasons: dict[RowId, str] = {}
        self._stops: list[Stopped] = []

    def run(self) -> list[Leftover]:
        ours, visit = self._ours, self._visit
        for call in visit.untraced:
            self._look_for(call)
        rows, removed = ours.rows(), set(ours.removed)
        lists = {row.table.name: row for row in rows if not visit.goes_with_parent(row)}
        checks = [call for row in lists.values() for call in showing_in_list(visit, row)]
        nested = {row.id: row.parent.id for row in rows if row.parent and visit.goes_with_parent(row)}
        for _ in range(_PASSES):
            for row in reversed(ours.rows()):
                is_left_to_parent = row.id in nested and nested[row.id] not in self._reasons
                if row.id in ours and row.id not in removed and not is_left_to_parent and self._remove(row):
                    removed.add(row.id)
        listed = {row for call in checks if (reply := self._send(call)) for row in reply.news.shown}
        self._reasons |= dict.fromkeys(listed & removed, "it is still listed after its delete")
        left = [row for row in ours.rows() if row.id in listed or not self._is_gone(row.id, removed, nested)]
        ours.give_up()
        return [*map(self._leftover, left), *map(self._untraced, visit.untraced)]

    def _is_gone(self, row: RowId, removed: set[RowId], nested: dict[RowId, RowId]) -> bool:
        is_gone = row in removed or row not in self._ours
        return is_gone or (row in nested and self._is_gone(nested[row], removed, nested))

    def _look_for(self, create: Call) -> None:
        """A create that got no answer may have been carried out."""
        before = len(self._ours.rows())
        for call in lists_under(self._visit, create.template.table, create.anchor)[:1]:
            self._send(call)
        if len(self._ours.rows()) > before:
            self._visit.untraced = [call for call in self._visit.untraced if call is not create]

    def _remove(self, row: RowView) -> bool:
        """A second try reads the row first, in case its version has moved on."""
        is_retry = row.id in self._reasons
        self._reasons[row.id] = f"no recorded call removes a row of {row.table.name}"
        for template in self._visit.of_kind("delete", row.table.name):
            with suppress(Forbidden):
                if template.having("echo") and is_retry:
                    for read in item_of(self._visit, row):
                        self._send(read)
                reply = self._send(self._visit.draft(template, row))
                if (reply and reply.accepted) or row.id not in self._ours:
                    del self._reasons[row.id]
                    return True
                self._reasons[row.id] = (
                    "the application refused to delete it" if reply else "the application did not answer"
                )
        return False

    def _send(self, call: Call) -> Reply | None:
        try:
            return self._visit.send(call, tidying=True) if len(self._stops) < _MOST_STOPS else None
        except Stopped as stop:
            self._stops.append(stop)
        except Forbidden:
            pass
        return None

    def _leftover(self, row: RowView) -> Leftover:
        key = "/".join(text(row[column]) for column in row.table.key)
        name = text(row[row.table.label]) if row.table.label else ""
        return Leftover(row.table.name, key, name, self._reasons.get(row.id, "the row above it is left"))

    def _untraced(self, create: Call) -> Leftover:
        name = next((text(one) for one in scalars(create.parts) if self._ours.inventor.is_marked(one)), "")
        return Leftover(
            create.template.table or "",
            "",
            name,
            f"{create.template.tool.name} may have made it, and no read showed it",
        )
