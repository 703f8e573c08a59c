"""What a question works with: drafting calls, making the rows that they need, and reading back what they did."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from random import Random

from msgspec.structs import replace

from reapipe.explore.applications import Application, Rehearsal
from reapipe.explore.calls import Call, Kind, Template
from reapipe.explore.drafting import Drafter
from reapipe.explore.reading_back import Depth, item_of, reads_showing, showing_in_list
from reapipe.explore.safety.guard import Forbidden, Guard
from reapipe.explore.safety.ownership import Ownership
from reapipe.explore.sending import Reply, Sender
from reapipe.explore.values import Values
from reapipe.model.answer import Answer
from reapipe.tasks.generator.views import RowView, fits_under

_MOST_FAILURES = 2
"""A create that fails so often for no known reason is given up."""


class Driver(Sender):
    def __init__(
        self, application: Application, guard: Guard, templates: Sequence[Template], ours: Ownership, random: Random
    ) -> None:
        super().__init__(application, guard, templates, ours)
        self.random, self.inventor, self.all_templates = random, ours.inventor, templates
        self.values = Values(self.mirror, self.inventor, random, templates, cautious=not guard.is_disposable)
        self.drafter = Drafter(ours, self.values, random, self.make, disposable=guard.is_disposable)
        self.predictions: list[Answer] = []
        """What the copy expected of each call that was asked, as opposed to those that prepare or follow it."""
        self.accepted_mistakes = 0
        self.question = ""
        """The digest of the one that is being asked."""
        self._making: list[str] = []
        self._failures = Counter[Template]()

    def rehearsal(self) -> "Driver":
        """One that goes on from here with the copy in the application's place."""
        other = Driver(Rehearsal(self.application), self.guard, self.templates, self.ours.fork(), Random(0))
        other._failures = self._failures.copy()
        return other

    def of_kind(self, kind: Kind, table: str | None) -> list[Template]:
        return [template for template in self.templates if (template.kind, template.table) == (kind, table)]

    @property
    def creatable(self) -> list[str]:
        """The tables for which the capture shows a create."""
        return list(dict.fromkeys(one.table for one in self.templates if one.kind == "create" and one.table))

    def draft(self, template: Template, anchor: RowView | None = None, *, tidying: bool = False) -> Call:
        """A sound call. Raises Forbidden if there can be none."""
        if template.kind == "create":
            if self._failures[template] >= _MOST_FAILURES:
                raise Forbidden("the application refused its new rows")
            anchor = anchor or (self.drafter.own_row(template.anchor) if template.anchor else None)
            self.guard.check_removal(template, anchor, self.of_kind("delete", template.table), self.ours)
        call = self.drafter.call(template, anchor and (self.mirror.row(anchor.id) or anchor))
        for slot in (slot for slot in template.slots_as("echo") if not slot.path):
            call = call.with_value(slot.pointer, self._entity_tag(call.anchor, tidying) or slot.value)
        return call

    def ask(self, call: Call, depth: Depth = "row", *, faulty: bool = False) -> Reply:
        """Make a call, and if a write is accepted, look at what it did. A `faulty` one's row is not used again."""
        self.check(call)
        self.predictions.append(self.mirror.predict(call.request))
        mark = replace(call.mark, odd=call.mark.odd or faulty, question=self.question)
        return self.do(call._replace(mark=mark), depth, faulty=faulty)

    def do(self, call: Call, depth: Depth = "row", *, faulty: bool = False) -> Reply:
        """As `ask`, for a call that only prepares a question."""
        before, reply = self.mirror.fork(), self.send(call)
        if not reply.accepted or self.guard.only_reads(call.template):
            self.watch(call)
            return reply
        is_create, made = call.template.kind == "create", reply.outcome.created
        rows = [row for one in made if (row := self.mirror.row(one))]
        if call.anchor and call.is_addressed_to_anchor and not is_create:
            rows.append(call.anchor)
        for read in reads_showing(self, call, rows, before, depth, reply.outcome):
            with suppress(Forbidden):
                found = tuple(row for row in self.send(read).outcome.found if row in self.ours)
                if is_create and found and not made:
                    self.ours.trace(call, made := found)
        if faulty:
            self.accepted_mistakes += 1
            self.ours.note_faulty([*made, *(row.id for row in rows)])
        return reply._replace(outcome=reply.outcome._replace(created=made))

    def watch(self, read: Call) -> None:
        """Now and then, see whether opening a row has changed it."""
        template, row = read.template, read.anchor
        is_opening = self.guard.only_reads(template) and template.anchor == template.table and not template.lists
        if row and is_opening and read.is_addressed_to_anchor and self.application.is_live:
            for call in showing_in_list(self, row) if self.guard.watch.is_due(template.tool.name) else ():
                with suppress(Forbidden):
                    self.send(call)

    def make(self, table: str, above: Sequence[RowView] = (), depth: Depth = "row") -> RowView | None:
        """A new row of ours, if the capture shows how to make one and how to be rid of it."""
        if table in self._making:
            return None
        self._making.append(table)
        try:
            with self.preparing():
                made = (self._make(template, above, depth) for template in self.of_kind("create", table))
                return next(filter(None, made), None)
        finally:
            self._making.pop()

    def _make(self, template: Template, above: Sequence[RowView], depth: Depth) -> RowView | None:
        parent = next((row for row in above if row.table.name == template.anchor), None)
        with suppress(Forbidden):
            if template.anchor and not parent and above:
                parent = self.drafter.own_row(template.anchor, above)
            created = self.do(self.draft(template, parent), depth).outcome.created
            if made := [row for row in created if row[0] == template.table]:
                row = self.mirror.row(made[0])
                return row if row and fits_under(row, above) else None
            self._failures[template] += 1
        return None

    def _entity_tag(self, row: RowView | None, tidying: bool) -> str | None:
        """One that is in no column has to be read each time."""
        replies = (self.send(read, tidying=tidying) for read in (item_of(self, row) if row else ()))
        return next((dict(reply.exchange.response.headers).get("etag") for reply in replies), None)
