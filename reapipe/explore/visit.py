"""A line of calls to the application, with what they have shown of its rows and which of those are ours."""

from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import NamedTuple

from reapipe.explore.applications import Application, Rehearsal
from reapipe.explore.calls import Call, Kind, Template
from reapipe.explore.drafting import Drafter
from reapipe.explore.guard import Forbidden, Guard
from reapipe.explore.mirror import News
from reapipe.explore.ownership import Ownership
from reapipe.explore.reading_back import Depth, item_of, reads_showing, showing_in_list
from reapipe.explore.target import Spent, Unanswered
from reapipe.explore.values import Values
from reapipe.model.answer import Answer
from reapipe.model.exchange import Record
from reapipe.tasks.generator.views import RowView, fits_under

_FATE_UNKNOWN = (502, 504)
_MOST_FAILURES = 2
"""A create that fails so often for no known reason is given up."""


class Reply(NamedTuple):
    exchange: Record
    news: News

    @property
    def accepted(self) -> bool:
        return self.news.accepted


class Visit:
    def __init__(
        self, application: Application, guard: Guard, templates: Sequence[Template], ours: Ownership, random: Random
    ) -> None:
        self.application, self.guard, self.random = application, guard, random
        self.ours, self.mirror, self.inventor = ours, ours.mirror, ours.inventor
        self.templates = [template for template in templates if not guard.objection(template)]
        self.barred = {one.tool.name: cause for one in templates if (cause := guard.objection(one))}
        self.values = Values(self.mirror, self.inventor, random, templates)
        self._disposable = guard.permissions.level == "disposable"
        self.drafter = Drafter(ours, self.values, random, self.make, disposable=self._disposable)
        self.predictions: list[Answer] = []
        """What the copy expected of each call that was asked, as opposed to those that prepare or follow it."""
        self.creates: list[Call] = []
        self.untraced: list[Call] = []
        """The creates that were accepted, or may have been, and whose rows were not found."""
        self._making: list[str] = []
        self._failures: list[Template] = []

    def rehearsal(self) -> "Visit":
        """A visit that goes on from here with the copy in the application's place."""
        other = Visit(Rehearsal(self.application), self.guard, self.templates, self.ours.fork(), Random(0))
        other._failures = [*self._failures]
        return other

    @property
    def is_rehearsal(self) -> bool:
        return isinstance(self.application, Rehearsal)

    def start_afresh(self) -> None:
        """After tidying. What could not be removed is left alone from now on."""
        self.guard.lasting.update(row.table.name for row in self.ours.rows())
        self.ours.give_up()
        self._failures += [call.template for call in self.untraced] * _MOST_FAILURES
        self.untraced = []

    def of_kind(self, kind: Kind, table: str | None) -> list[Template]:
        return [template for template in self.templates if (template.kind, template.table) == (kind, table)]

    def draft(self, template: Template, anchor: RowView | None = None, *, tidying: bool = False) -> Call:
        if template.kind == "create" and (cause := self._why_not_create(template, anchor)):
            raise Forbidden(cause)
        call = self.drafter.call(template, anchor and (self.mirror.row(anchor.id) or anchor))
        for slot in (slot for slot in template.having("echo") if not slot.path):
            call = call.having(slot.pointer, self._entity_tag(call.anchor, tidying) or slot.value)
        return call

    def _entity_tag(self, row: RowView | None, tidying: bool) -> str | None:
        """One that is in no column has to be read each time."""
        replies = (self.send(read, tidying=tidying) for read in (item_of(self, row) if row else ()))
        return next((dict(reply.exchange.response.headers).get("etag") for reply in replies), None)

    def ask(self, call: Call, depth: Depth = "row", *, faulty: bool = False) -> Reply:
        """Make a call, and if a write is accepted, look at what it did. A `faulty` one spoils the row."""
        self._check(call)
        self.predictions.append(self.mirror.predict(call.request))
        return self.do(call, depth, faulty=faulty)

    def do(self, call: Call, depth: Depth = "row", *, faulty: bool = False) -> Reply:
        """As `ask`, for a call that only prepares a question."""
        before, reply = self.mirror.fork(), self.send(call)
        if not reply.accepted:
            return reply
        if self.guard.only_reads(call.template):
            self.watch(call)
            return reply
        is_create = call.template.kind == "create"
        rows = [row for one in reply.news.created if (row := self.mirror.row(one))]
        rows += [call.anchor] if call.anchor and not is_create and call.is_addressed_to_anchor else []
        self.ours.spoilt |= {row.id for row in rows if faulty}
        for read in reads_showing(self, call, rows, before, depth, reply.news):
            with suppress(Forbidden):
                found = self.send(read).news.found
                if is_create and not reply.news.created and (made := [one for one in found if one in self.ours]):
                    reply = reply._replace(news=reply.news._replace(created=tuple(made)))
        if is_create and reply.news.created:
            self.untraced = [one for one in self.untraced if one is not call]
        return reply

    def send(self, call: Call, *, tidying: bool = False) -> Reply:
        """The one way to the application. It keeps back enough of the budget to remove our rows."""
        self._check(call)
        template, is_create = call.template, call.template.kind == "create"
        if not tidying and self.application.left <= self.reserve + 2 * is_create:
            raise Spent("The budget of calls is used up.")
        self.creates += [call] * is_create
        try:
            exchange = self.application.call(call.request, self.mirror, tidying=tidying)
        except (Unanswered, KeyboardInterrupt):
            self.untraced += [call] * is_create
            raise
        self.untraced += [call] * (is_create and exchange.response.status in _FATE_UNKNOWN)
        is_removal = template.kind == "delete" and call.is_addressed_to_anchor
        news = self.mirror.follow(exchange, deletes=template.kind == "delete")
        if is_removal and news.accepted and call.anchor:
            self.ours.removed |= {call.anchor.id}
        self.ours.note(news, lists=template.lists)
        self.untraced += [call] * (is_create and template.table in news.unseen)
        if not self.is_rehearsal:
            self.guard.watch.note(template.tool.name, news, writes=template.writes, lists=template.lists)
        return Reply(exchange, news)

    def _check(self, call: Call) -> None:
        self.guard.check(call, self.ours)
        if not self.application.reaches(call.request, self.mirror):
            raise Forbidden("it does not go to the target")

    def watch(self, read: Call) -> None:
        """Now and then, see whether opening a row has changed it."""
        is_opening = read.anchor and read.anchor.table.name == read.template.table and not read.template.lists
        if is_opening and not self.is_rehearsal and self.guard.watch.is_due(read.template.tool.name):
            for call in showing_in_list(self, read.anchor) if read.anchor else ():
                with suppress(Forbidden):
                    self.send(call)

    @property
    def reserve(self) -> int:
        """About how many calls it takes to tidy up."""
        rows = self.ours.rows()
        return sum(not self.goes_with_parent(row) for row in rows) + len({row.table.name for row in rows})

    def goes_with_parent(self, row: RowView) -> bool:
        """Whether it has no address but one under another row of ours."""
        addressing = [one for one in self.templates if one.anchor == one.table == row.table.name]
        is_nested = all(any(len(slot.path) > 1 for slot in one.having("address")) for one in addressing)
        return is_nested and row.parent is not None and row.parent.id in self.ours

    def make(self, table: str, above: Sequence[RowView] = (), depth: Depth = "row") -> RowView | None:
        """A new row of ours, if the capture shows how to make one and how to be rid of it."""
        if table in self._making:
            return None
        self._making.append(table)
        try:
            made = (self._make(template, above, depth) for template in self.of_kind("create", table))
            return next(filter(None, made), None)
        finally:
            self._making.pop()

    def _make(self, template: Template, above: Sequence[RowView], depth: Depth) -> RowView | None:
        parent = next((row for row in above if row.table.name == template.anchor), None)
        with suppress(Forbidden):
            if template.anchor and not parent and above:
                parent = self.drafter.own_row(template.anchor, above)
            created = self.do(self.draft(template, parent), depth).news.created
            if made := [row for row in created if row[0] == template.table]:
                row = self.mirror.row(made[0])
                return row if row and fits_under(row, above) else None
            self._failures.append(template)
        return None

    def _why_not_create(self, template: Template, parent: RowView | None) -> str | None:
        if self._failures.count(template) >= _MOST_FAILURES:
            return "its new rows were refused, or could not be found again"
        if self._disposable:
            return None
        if cause := self.guard.objection(template):
            return cause
        if any(call.template.tool is template.tool for call in self.untraced):
            return "its new rows cannot be found again"
        parent = parent or (self.drafter.own_row(template.anchor) if template.anchor else None)
        if not self.of_kind("delete", template.table) and not (parent and parent.id in self.ours):
            return f"no recorded call removes a row of {template.table}"
        return None
