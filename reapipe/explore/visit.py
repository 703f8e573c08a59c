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
from reapipe.explore.reading_back import Depth, reads_showing
from reapipe.explore.target import Spent
from reapipe.explore.values import Values
from reapipe.jsontext import Json
from reapipe.model.answer import Answer
from reapipe.tasks.generator.views import RowView, fits_under

_MOST_FAILURES = 2
"""A create that fails so often for no known reason is given up."""


class Reply(NamedTuple):
    news: News
    body: Json

    @property
    def accepted(self) -> bool:
        return self.news.accepted


class Visit:
    def __init__(
        self, application: Application, guard: Guard, templates: Sequence[Template], ours: Ownership, random: Random
    ) -> None:
        self.application, self.guard, self.random = application, guard, random
        self.templates = [template for template in templates if not guard.objection(template)]
        self.ours, self.mirror, self.inventor = ours, ours.mirror, ours.inventor
        addressed = {(slot.table, slot.path) for one in templates for slot in one.having("address")}
        self.values = Values(self.mirror, self.inventor, random, addressed)
        self._disposable = guard.permissions.level == "disposable"
        self.drafter = Drafter(ours, self.values, random, self.make, disposable=self._disposable)
        self.predictions: list[Answer] = []
        """What the copy expected of each call that was asked, as opposed to those that prepare or follow it."""
        self.untraced: list[Call] = []
        """The creates that were accepted, or may have been, and whose rows were not found."""
        self._making: list[str] = []
        self._failures: list[Template] = []

    def rehearsal(self) -> "Visit":
        """A visit that goes on from here with the copy in the application's place."""
        other = Visit(Rehearsal(), self.guard, self.templates, self.ours.fork(), Random(0))
        other._failures = [*self._failures]
        return other

    def of_kind(self, kind: Kind, table: str | None) -> list[Template]:
        return [template for template in self.templates if (template.kind, template.table) == (kind, table)]

    def draft(self, template: Template, anchor: RowView | None = None) -> Call:
        if template.kind == "create" and (cause := self._why_not_create(template, anchor)):
            raise Forbidden(cause)
        return self.drafter.call(template, anchor and (self.mirror.row(anchor.id) or anchor))

    def ask(self, call: Call, depth: Depth = "row", *, faulty: bool = False) -> Reply:
        """Make a call, and if a write is accepted, look at what it did. A `faulty` one spoils the row."""
        self.guard.check(call, self.ours)
        self.predictions.append(self.mirror.predict(call.request))
        return self.do(call, depth, faulty=faulty)

    def do(self, call: Call, depth: Depth = "row", *, faulty: bool = False) -> Reply:
        """As `ask`, for a call that only prepares a question."""
        before, reply = self.mirror.fork(), self.send(call)
        if not reply.accepted or self.guard.only_reads(call.template):
            return reply
        is_create = call.template.kind == "create"
        rows = [row for one in reply.news.created if (row := self.mirror.row(one))]
        rows += [call.anchor] if call.anchor and not is_create else []
        self.ours.spoilt |= {row.id for row in rows if faulty}
        self.ours.removed |= {row.id for row in rows if call.template.kind == "delete"}
        for read in reads_showing(self, call, rows, before, depth if rows else "all", reply.news):
            with suppress(Forbidden):
                found = self.send(read).news.found
                if is_create and not reply.news.created and (made := [one for one in found if one in self.ours]):
                    reply = reply._replace(news=reply.news._replace(created=tuple(made)))
        if is_create and reply.news.created:
            self.untraced = [one for one in self.untraced if one is not call]
        return reply

    def send(self, call: Call, *, tidying: bool = False) -> Reply:
        """The one way to the application. It keeps back enough of the budget to remove our rows."""
        self.guard.check(call, self.ours)
        is_create = call.template.kind == "create"
        if not tidying and self.application.left <= self.reserve + is_create:
            raise Spent("The budget of calls is used up.")
        self.untraced += [call] * is_create
        plain = self.application.call(call.request, self.mirror, tidying=tidying)
        news = self.mirror.note(plain)
        self.ours.note(news)
        if not isinstance(self.application, Rehearsal):
            template = call.template
            self.guard.watch.note(template.tool.name, news, writes=template.writes, lists=template.lists)
        if is_create and (news.created or not news.accepted):
            self.untraced.pop()
        return Reply(news, plain[0].response.body.value if plain else None)

    @property
    def reserve(self) -> int:
        """About how many calls it takes to tidy up."""
        rows = self.ours.rows()
        return sum(not self.goes_with_parent(row) for row in rows) + len({row.table.name for row in rows})

    def goes_with_parent(self, row: RowView) -> bool:
        """Whether it has no address but one under another row of ours."""
        above = row.parent
        paths = [t for t in self.templates if t.anchor == row.table.name and t.table == row.table.name]
        is_nested = all(any(len(slot.path) > 1 for slot in one.having("address")) for one in paths)
        return above is not None and above.id in self.ours and is_nested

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
            if made := self.do(self.draft(template, parent), depth).news.created:
                row = self.mirror.row(made[0])
                return row if row and fits_under(row, above) else None
            self._failures.append(template)
        return None

    def _why_not_create(self, template: Template, parent: RowView | None) -> str | None:
        if self._failures.count(template) >= _MOST_FAILURES:
            return "the application refused its new rows"
        if self._disposable:
            return None
        if any(call.template.tool is template.tool for call in self.untraced):
            return "its new rows cannot be found again"
        parent = parent or (self.drafter.own_row(template.anchor) if template.anchor else None)
        if not self.of_kind("delete", template.table) and not (parent and parent.id in self.ours):
            return f"no recorded call removes a row of {template.table}"
        return None
