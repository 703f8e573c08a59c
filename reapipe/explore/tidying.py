"""Remove the rows that a scene made, and say which are left."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from msgspec import Struct

from reapipe.explore.calls import Call, Template
from reapipe.explore.driver import Driver
from reapipe.explore.paging import may_go_on, pages_of
from reapipe.explore.reading_back import documents, item_of, lists_under, missing_from_list
from reapipe.explore.safety.guard import Forbidden
from reapipe.explore.sending import Reply
from reapipe.explore.target import Stopped
from reapipe.model.values import as_list, scalars, text
from reapipe.tasks.expectations import RowId
from reapipe.tasks.generator.views import RowView

_MOST_PAGES = 10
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
        self._accounted_for: set[int] = set()
        self._strays: dict[str, Template] = {}
        """Names of ours that outlived their rows, as a tag may, each with the read that shows it."""

    def run(self) -> None:
        ours, driver = self._ours, self._driver
        self._look_for_lost_rows()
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
            self._remove_strays()

    def finish(self) -> list[Leftover]:
        """What is left. No more rows are made in its tables."""
        lost = [call for call in (*self._ours.untraced, *self._ours.unsure) if id(call) not in self._accounted_for]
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

    def _remove_strays(self) -> None:
        """A DELETE that takes nothing but a name is tried on each."""
        by_name = [one for one in self._driver.templates if one.tool.method == "DELETE" and len(one.slots) == 1]
        by_name = [one for one in by_name if one.kind == "update" and self._driver.values.is_name(one.slots[0])]
        for read in documents(self._driver):
            for name in (names := self._marked_in(read)):
                for template in by_name:
                    self._send(Call(template, template.parts).with_value(template.slots[0].pointer, name))
            self._strays |= dict.fromkeys(self._marked_in(read) if names and by_name else names, read)

    def _marked_in(self, read: Template) -> list[str]:
        """Only a read that lists bare names can hold one that is in no row."""
        if not any(
            isinstance(one, str) for one in as_list(self._driver.mirror.predict(read.recorded).response.body.value)
        ):
            return []
        names = as_list(reply.exchange.response.body.value) if (reply := self._send(Call(read, read.parts))) else []
        return [name for name in names if isinstance(name, str) and self._ours.inventor.is_marked(name)]

    def _look_for_lost_rows(self) -> None:
        """A create is accounted for if a list shows its name, or ends with no row that might be its."""
        lists = defaultdict(list)
        for create in (*self._ours.untraced, *self._ours.unsure):
            for call in lists_under(self._driver, create.template.table, create.anchor)[:1]:
                lists[call.template, call.anchor and call.anchor.id].append((call, create))
        for pairs in lists.values():
            call = pairs[0][0]
            pages = list(islice(pages_of(call, self._driver.templates, self._send), _MOST_PAGES))
            is_whole = (
                bool(pages) and pages[-1].accepted and not (len(pages) == _MOST_PAGES or self._is_cut(call, pages))
            )
            has_strangers = any(row not in self._ours for page in pages for row in page.outcome.found)
            names = {text(row[name]) for row in self._ours.rows() for name in row.columns}
            for _, create in pairs:
                is_absent = is_whole and not has_strangers and any(create is one for one in self._ours.unsure)
                if is_absent or self._name_in(create) in names - {""}:
                    self._accounted_for.add(id(create))

    def _is_cut(self, call: Call, pages: Sequence[Reply]) -> bool:
        """Whether the copy knows of rows that these pages should have gone on to."""
        shown = {row for page in pages for row in page.outcome.shown}
        siblings = self._driver.mirror.rows(call.template.table) if call.template.table else []
        return may_go_on(call, pages[-1]) and any(row.id not in shown for row in siblings)

    def _name_in(self, create: Call) -> str:
        return next(
            (
                text(one)
                for one in scalars(create.parts.get("body", create.parts))
                if self._ours.inventor.is_marked(one)
            ),
            "",
        )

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
        return Leftover(create.template.table or "", "", self._name_in(create), reason)
