"""Remove the rows that a visit made, and say which are left."""

from contextlib import suppress

from msgspec import Struct

from reapipe.explore.calls import Call, Template
from reapipe.explore.guard import Forbidden
from reapipe.explore.reading_back import documents, item_of, lists_under, missing_from_list
from reapipe.explore.target import Stopped
from reapipe.explore.visit import Reply, Visit
from reapipe.model.values import as_list, scalars, text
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
    is_trace: bool = False
    """Whether the application made it by itself, as it does an entry in a log."""


class Tidying:
    """Works after the run has been stopped too."""

    def __init__(self, visit: Visit) -> None:
        self._visit, self._ours = visit, visit.ours
        self._failures: dict[RowId, str] = {}
        self._strays: dict[str, Template] = {}
        """Names of ours that outlived their rows, as a tag may, each with the read that shows it."""

    def run(self) -> None:
        ours, visit = self._ours, self._visit
        for create in visit.untraced:
            self._look_for(create)
        for _ in range(_PASSES):
            rows = [row for row in ours.rows() if not self._is_left_to_parent(row)]
            before = visit.mirror.fork()
            for row in reversed(rows):
                self._remove(row)
            last_of_table = {row.table.name: row for row in rows}.values()
            lists = [call for row in last_of_table for call in missing_from_list(visit, row, before)]
            listed = {row for call in lists if (reply := self._send(call)) for row in reply.news.shown}
            self._failures |= dict.fromkeys(listed & ours.removed, "it is still listed after its delete")
            ours.removed -= listed
        if ours.has_written and not ours.rows():
            self._remove_strays()

    def leftovers(self) -> list[Leftover]:
        strays = (
            Leftover(read.table or "", "", name, f"{read.tool.name} still shows it")
            for name, read in self._strays.items()
        )
        return [*map(self._leftover, self._ours.rows()), *map(self._untraced, self._visit.untraced), *strays]

    def _is_left_to_parent(self, row: RowView) -> bool:
        return row.parent is not None and self._visit.goes_with_parent(row) and not self._has_failed(row.parent)

    def _has_failed(self, row: RowView) -> bool:
        return any(one.id in self._failures for one in row.lineage())

    def _remove_strays(self) -> None:
        """A DELETE that takes nothing but a name is tried on each."""
        by_name = [one for one in self._visit.templates if one.tool.method == "DELETE" and len(one.slots) == 1]
        by_name = [one for one in by_name if one.kind == "update" and self._visit.values.is_name(one.slots[0])]
        for read in documents(self._visit):
            for name in (names := self._marked_in(read)):
                for template in by_name:
                    self._send(Call(template, template.parts).having(template.slots[0].pointer, name))
            self._strays |= dict.fromkeys(self._marked_in(read) if names and by_name else names, read)

    def _marked_in(self, read: Template) -> list[str]:
        """Only a read that lists bare names can hold one that is in no row."""
        if not any(
            isinstance(one, str) for one in as_list(self._visit.mirror.predict(read.recorded).response.body.value)
        ):
            return []
        names = as_list(reply.exchange.response.body.value) if (reply := self._send(Call(read, read.parts))) else []
        return [name for name in names if isinstance(name, str) and self._ours.inventor.is_marked(name)]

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
            try:
                if row.id in self._ours and row.id not in self._ours.removed:
                    reply = self._visit.send(self._visit.draft(template, row, tidying=True), tidying=True)
                    cause = f"the application answered its delete with {reply.exchange.response.status}"
            except (Stopped, Forbidden) as error:
                cause = f"its delete was not made: {error.args[0].rstrip('.')}"
        self._failures[row.id] = cause

    def _send(self, call: Call) -> Reply | None:
        with suppress(Stopped, Forbidden):
            return self._visit.send(call, tidying=True)
        return None

    def _leftover(self, row: RowView) -> Leftover:
        key = "/".join(text(row[column]) for column in row.table.key)
        name = text(row[row.table.label]) if row.table.label else ""
        otherwise = "the row above it is left" if self._visit.goes_with_parent(row) else "tidying was cut short"
        is_trace = not self._visit.of_kind("create", row.table.name)
        return Leftover(row.table.name, key, name, self._failures.get(row.id, otherwise), is_trace)

    def _untraced(self, create: Call) -> Leftover:
        name = next((text(one) for one in scalars(create.parts) if self._ours.inventor.is_marked(one)), "")
        reason = f"{create.template.tool.name} may have made it, and no read showed it"
        return Leftover(create.template.table or "", "", name, reason)
