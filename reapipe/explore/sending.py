"""The one way to the application: each call is put to the guard, counted, sent and followed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from reapipe.explore.applications import Application
from reapipe.explore.calls import Call, Template
from reapipe.explore.mirror import Outcome
from reapipe.explore.safety.guard import Forbidden, Guard
from reapipe.explore.safety.ownership import Ownership
from reapipe.explore.target import Spent, Unanswered
from reapipe.model.exchange import Record
from reapipe.tasks.generator.views import RowView

_AROUND_A_CREATE = 2
"""The calls that a new row adds to tidying: its delete, and a list."""


class Reply(NamedTuple):
    exchange: Record
    outcome: Outcome

    @property
    def accepted(self) -> bool:
        return self.outcome.accepted


class Sender:
    def __init__(self, application: Application, guard: Guard, templates: Sequence[Template], ours: Ownership) -> None:
        self.application, self.guard, self.ours, self.mirror = application, guard, ours, ours.mirror
        self.templates = [template for template in templates if not guard.objection(template)]
        self.stretches: dict[int, bool] = {}
        """Where each stretch of calls begins, and whether it is judged. The copy begins each with the real rows."""
        self.asked = 0
        """How many calls were made, short of those that only prepared a question."""

    def begin_stretch(self, *, judged: bool) -> None:
        self.stretches[len(self.application.exchanges)] = judged

    @contextmanager
    def preparing(self) -> Iterator[None]:
        """A row that is only made to be asked about counts as one that was there already."""
        was_judged, asked = next(reversed(self.stretches.values()), False), self.asked
        self.begin_stretch(judged=False)
        try:
            yield
        finally:
            self.begin_stretch(judged=was_judged)
            self.asked = asked

    def check(self, call: Call) -> None:
        """Raises Forbidden."""
        self.guard.check(call, self.ours)
        if not self.application.reaches(call.request, self.mirror):
            raise Forbidden("it does not go to the target")

    def send(self, call: Call, *, tidying: bool = False) -> Reply:
        """Enough of the budget is kept back to remove our rows."""
        self.check(call)
        creates = (call,) if call.template.kind == "create" else ()
        if not tidying and self.application.left <= self.reserve + _AROUND_A_CREATE * len(creates):
            raise Spent("The budget of calls is used up.")
        try:
            exchange = self.application.call(call, self.mirror, tidying=tidying)
        except (Unanswered, KeyboardInterrupt):
            self.ours.unsure += creates
            raise
        self.asked += 1
        if exchange.response.status >= 500:
            self.ours.unsure += creates
        outcome = self.mirror.follow(exchange, deletes=call.template.kind == "delete")
        if self.application.is_live:
            self.guard.review(call, outcome, self.ours)
        self.ours.note(call, outcome)
        return Reply(exchange, outcome)

    @property
    def reserve(self) -> int:
        """About how many calls it takes to tidy up."""
        rows = self.ours.rows()
        tables = {row.table.name for row in rows} | {call.template.table for call in self.ours.unsure}
        return sum(not self.goes_with_parent(row) for row in rows) + len(tables)

    def goes_with_parent(self, row: RowView) -> bool:
        """Whether it has no address but one under another row of ours."""
        addressing = [one for one in self.templates if one.anchor == one.table == row.table.name]
        is_nested = all(any(len(slot.path) > 1 for slot in one.slots_as("address")) for one in addressing)
        return is_nested and row.parent is not None and row.parent.id in self.ours
