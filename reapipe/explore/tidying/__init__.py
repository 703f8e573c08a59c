"""Remove the rows that a scene made, and say which are left."""

from contextlib import suppress

from msgspec import Struct

from reapipe.explore.calls import Call, Template
from reapipe.explore.driver import Driver
from reapipe.explore.reading_back import item_of, missing_from_list
from reapipe.explore.safety.guard import Forbidden
from reapipe.explore.sending import Reply
from reapipe.explore.target import Stopped
from reapipe.explore.tidying.lost_rows import accounted_for, name_in
from reapipe.explore.tidying.stray_names import remove_stray_names
from reapipe.model.values import text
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

    def __init__(self, driver: Driver) -> None:
        self._driver, self._ours = driver, driver.ours
        self._failures: dict[RowId, str] = {}
        self._accounted_for: list[Call] = []
        self._strays: dict[str, Template] = {}

    def run(self) -> None:
        ours, driver = self._ours, self._driver
        self._accounted_for = accounted_for(driver, self._send)
        for _ in range(_PASSES):
            rows, before = [row for row in ours.rows() if not self._is_left_to_parent(row)], driver.mirror.fork()
            for row in reversed(rows):
                self._remove(row)
            accepted = {row.id for row in rows}.difference(row.id for row in ours.rows())
            last_of_table = {row.table.name: row for row in rows}.values()
            for call in [call for row in last_of_table for call in missing_from_list(driver, row, before)]:
                listed = accepted.intersection(reply.outcome.shown if (reply := self._send(call)) else ())
                self._failures |= dict.fromkeys(listed, "it is still listed after its delete")
                ours.keep_removing(listed)
        if ours.has_written and not ours.rows():
            self._strays = remove_stray_names(driver, self._send)

    def finish(self) -> list[Leftover]:
        """What is left. No more rows are made in its tables."""
        lost = [call for call in self._ours.lost_creates() if call not in self._accounted_for]
        strays = [
            Leftover(read.table or "", "", name, f"{read.tool.name} still shows it")
            for name, read in self._strays.items()
        ]
        rows = [*map(self._leftover, self._ours.rows()), *map(self._lost, lost)]
        for row in rows:
            self._driver.guard.bar_creates(row.table)
        self._ours.clear()
        return [*rows, *strays]

    def _is_left_to_parent(self, row: RowView) -> bool:
        return row.parent is not None and self._driver.goes_with_parent(row) and not self._has_failed(row.parent)

    def _has_failed(self, row: RowView) -> bool:
        return any(one.id in self._failures for one in row.lineage())

    def _remove(self, row: RowView) -> None:
        """A second try reads the row first, in case its version has moved on."""
        is_retry, cause = row.id in self._failures, f"no recorded call removes a row of {row.table.name}"
        for template in self._driver.of_kind("delete", row.table.name):
            for read in item_of(self._driver, row) if is_retry and template.slots_as("echo") else ():
                self._send(read)
            try:
                if any(one.id == row.id for one in self._ours.rows()):
                    reply = self._driver.send(self._driver.draft(template, row, tidying=True), tidying=True)
                    cause = f"the application answered its delete with {reply.exchange.response.status}"
            except (Stopped, Forbidden) as error:
                cause = f"its delete was not made: {error.args[0].rstrip('.')}"
        self._failures[row.id] = cause

    def _send(self, call: Call) -> Reply | None:
        with suppress(Stopped, Forbidden):
            return self._driver.send(call, tidying=True)
        return None

    def _leftover(self, row: RowView) -> Leftover:
        key = "/".join(text(row[column]) for column in row.table.key)
        name = text(row[row.table.label]) if row.table.label else ""
        otherwise = "the row above it is left" if self._driver.goes_with_parent(row) else "tidying was cut short"
        is_trace = not self._driver.of_kind("create", row.table.name)
        return Leftover(row.table.name, key, name, self._failures.get(row.id, otherwise), is_trace)

    def _lost(self, create: Call) -> Leftover:
        reason = f"{create.template.tool.name} may have made it, and no read showed it"
        return Leftover(create.template.table or "", "", name_in(create, self._driver), reason)
