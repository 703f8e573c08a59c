"""Bring the mirror into step with what the application holds now, by reading its lists."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from reapipe.explore.calls import Call, Slot, Template
from reapipe.explore.driver import Driver
from reapipe.explore.mirror import Mirror
from reapipe.explore.paging import pages_of
from reapipe.explore.reading_back import item_of, showing_in_list
from reapipe.explore.safety.guard import Forbidden
from reapipe.explore.sending import Reply
from reapipe.explore.target import Stopped
from reapipe.model import lexicon
from reapipe.model.exchange import Record, Request
from reapipe.model.expressions import Query, walk
from reapipe.model.values import GUESSED, text
from reapipe.tasks.expectations import RowId


class Survey:
    """It goes wide before it goes deep, since it may make only so many calls."""

    def __init__(self, calls: int) -> None:
        self._calls = calls
        self.lists: list[list[Record]] = []
        """The exchanges for each list, page by page. A document or an item has one."""
        self.is_whole = True
        self._seen: set[RowId] = set()

    def read_lists(self, driver: Driver) -> None:
        reads = [one for one in driver.templates if driver.guard.only_reads(one)]
        tools = {one.tool.name: [other for other in reads if other.tool is one.tool] for one in reads}
        covered: set[str | None] = set()
        for templates in sorted(tools.values(), key=lambda found: (_depth(found[0]), len(found[0].slots))):
            first, before = templates[0], len(self._seen)
            if first.lists and (first.table not in covered or self._may_add(first, driver.mirror)):
                for call in _widest(driver, templates):
                    self._read(driver, call)
                covered.add(first.table if len(self._seen) > before else None)
            elif first.table and not (first.lists or first.anchor):
                self._read(driver, Call(first, first.parts))
        if (
            self.lists
            and driver.application.is_live
            and not any(pages[0].response.status < 300 for pages in self.lists)
        ):
            driver.application.discard()
            cause = f"The target answered none of the {len(self.lists)} recorded reads that it was sent."
            raise Stopped(cause, "Check that it is the recorded application, and that the credentials are its user's.")
        settle(driver.mirror, self.lists)
        driver.guard.existing |= self._seen

    def open_rows(self, driver: Driver) -> None:
        """Read each row that shows more by itself than in a list, those with guessed cells first."""
        rows = [row for table in driver.mirror.state.tables for row in driver.mirror.rows(table) if row.table.key]
        shows_more: dict[str, bool] = {}
        for row in sorted(rows, key=lambda row: GUESSED not in row.stored):
            if (table := row.table.name) not in shows_more:
                shows_more[table] = not _columns(driver, item_of(driver, row)) <= _columns(
                    driver, showing_in_list(driver, row)
                )
            for call in item_of(driver, row) if shows_more[table] else ():
                self._read(driver, call)
                driver.watch(call)

    def _read(self, driver: Driver, call: Call) -> None:
        if pages := [reply.exchange for reply in pages_of(call, driver.templates, partial(self._send, driver))]:
            self.lists.append(pages)

    def _send(self, driver: Driver, call: Call) -> Reply | None:
        self.is_whole &= self._calls > 0
        with suppress(Forbidden):
            if self.is_whole:
                reply = driver.send(call)
                self._calls -= 1
                self._seen.update(reply.outcome.seen)
                return reply
        return None

    def _may_add(self, template: Template, mirror: Mirror) -> bool:
        """Whether another list of a table would tell where some rows belong, or may hold other rows."""
        rows = mirror.rows(template.table) if template.table else []
        is_unplaced = any(name in row.table.references for row in rows for name in row.stored.get(GUESSED, ()))
        return is_unplaced or not template.anchor


def settle(mirror: Mirror, lists: Sequence[Sequence[Record]]) -> None:
    """Take in a survey. Rows that the copy would have listed and the application did not are forgotten."""
    answers = [[mirror.follow(page) for page in pages] for pages in lists]
    seen = {row for pages in answers for outcome in pages for row in outcome.seen}
    calls = [[call.request for call in mirror.served.wire.calls(pages)] for pages in lists]
    answered = [(own, pages) for own, pages in zip(calls, answers, strict=True) if all(page.accepted for page in pages)]
    while lost := {row for own, _ in answered for row in _shown(mirror, own)} - seen:
        mirror.forget(lost)
    for own, pages in answered:
        shown = [row for outcome in pages for row in outcome.shown]
        for order in ((), shown, shown[::-1]):
            (trial := mirror.fork()).reorder(order)
            if _shown(trial, own) == shown:
                mirror.state = trial.state
                break


def _shown(mirror: Mirror, calls: Sequence[Request]) -> list[RowId]:
    return [row for call in calls for row in mirror.preview(call).shown]


def _columns(driver: Driver, calls: Sequence[Call]) -> set[str]:
    return {name for call in calls for name in driver.mirror.preview(call.request).columns}


def _widest(driver: Driver, templates: Sequence[Template]) -> Iterator[Call]:
    """Under each parent, the call with no filter, and those that lift a filter which applies by default."""
    plainest = min(templates, key=lambda one: (len(one.slots_as("term")), len(one.slots)))
    lifters = _lifters(driver.mirror, plainest)
    plainest_last = sorted(templates, key=lambda one: -len(one.slots))
    lifting = {text(slot.value): (one, slot) for one in plainest_last for slot in one.slots if slot.name in lifters}
    everything = [lifting[word] for word in lexicon.EVERYTHING if word in lifting]
    widest: Sequence[tuple[Template, Slot | None]] = [(plainest, None), *lifting.values()]
    for template, kept in everything[:1] or widest:
        for parent in driver.mirror.rows(template.anchor) if template.anchor else [None]:
            call = driver.drafter.call(template, parent)
            for slot in reversed(template.slots_as("term")):
                call = call.with_value(slot.pointer, slot.value) if slot is kept else call.without(slot.pointer)
            yield call


def _lifters(mirror: Mirror, template: Template) -> set[str]:
    names, operations = template.tool.uses or [template.tool.name], mirror.environment.operations
    bindings = tuple(operations[name].bindings for name in names if name in operations)
    defaults = (default for node in walk(bindings) if isinstance(node, Query) for default in node.defaults)
    return {name for default in defaults for name in default.lifted_by}


def _depth(template: Template) -> int:
    return max((len(slot.path) for slot in template.slots_as("address")), default=0)
