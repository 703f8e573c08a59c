"""Bring the mirror into step with what the application holds now, by reading its lists."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from reapipe.episodes.task import Step
from reapipe.explore.calls import Call, Template
from reapipe.explore.guard import Forbidden
from reapipe.explore.mirror import Mirror
from reapipe.explore.visit import Reply, Visit
from reapipe.model import lexicon
from reapipe.model.exchange import Request
from reapipe.model.expressions import Query, walk
from reapipe.model.values import GUESSED, number, text
from reapipe.model.words import stems
from reapipe.tasks.expectations import RowId
from reapipe.tasks.generator.paging import Pager, pagers_in

_SMALLEST_PAGE = 5


class Survey:
    """`calls` bounds it. Lists that need no parent come first, so it goes wide before it goes deep."""

    def __init__(self, visit: Visit, calls: int) -> None:
        self._visit, self._mirror, self._last = visit, visit.mirror, visit.application.left - calls
        self.lists: list[list[Request]] = []
        """The pages of each list that was read."""
        self.shown: list[list[RowId]] = []
        self.seen: set[RowId] = set()
        self.is_whole = True

    def run(self) -> None:
        reads = [one for one in self._visit.templates if self._visit.guard.only_reads(one)]
        tools = {one.tool.name: [other for other in reads if other.tool is one.tool] for one in reads}
        covered: set[str | None] = set()
        for templates in sorted(tools.values(), key=lambda found: (_depth(found[0]), len(found[0].slots))):
            first = templates[0]
            if first.lists and (first.table not in covered or self._lacks_parents(first)):
                before = len(self.seen)
                for call in self._widest(templates):
                    self._read_list(call, _pagers(templates, reads))
                covered.add(first.table if len(self.seen) > before else None)
            elif first.table and not (first.lists or first.anchor):
                self._send(Call(first, first.parts))
        self.settle(self._mirror)

    def settle(self, mirror: Mirror) -> None:
        """Forget the rows that the copy would have listed and the application did not, and put the rest in order."""
        pages = [request for requests in self.lists for request in requests]
        while lost := {row for request in pages for row in mirror.would_show(request)} - self.seen:
            mirror.forget(lost)
        for requests, shown in zip(self.lists, self.shown, strict=True):
            for order in ((), shown, shown[::-1]):
                trial = mirror.fork()
                trial.reorder(order)
                if [row for request in requests for row in trial.would_show(request)] == shown:
                    mirror.state = trial.state
                    break

    def _send(self, call: Call) -> Reply | None:
        self.is_whole &= self._visit.application.left > self._last
        with suppress(Forbidden):
            if self.is_whole:
                reply = self._visit.send(call)
                self.seen.update(reply.news.seen)
                return reply
        return None

    def _read_list(self, call: Call, pagers: Sequence[Pager]) -> None:
        if not ((reply := self._send(call)) and reply.accepted):
            return
        requests, shown = [call.request], list(reply.news.shown)
        size = len(shown)
        while len(reply.news.shown) == size >= _SMALLEST_PAGE and self._may_go_on(call, size):
            for following in _next_pages(call, reply, pagers):
                if (more := self._send(following)) and (new := [row for row in more.news.shown if row not in shown]):
                    call, reply, shown = following, more, shown + new
                    requests.append(call.request)
                    break
            else:
                break
        self.lists.append(requests)
        self.shown.append(shown)

    def _may_go_on(self, call: Call, size: int) -> bool:
        """Pages have round sizes, unless the call chose one."""
        return size % _SMALLEST_PAGE == 0 or any(number(slot.value) == size for slot in call.template.slots)

    def _widest(self, templates: Sequence[Template]) -> Iterator[Call]:
        """Under each parent, the call with no filter, and those that lift a filter which applies by default."""
        plainest = min(templates, key=lambda one: (len(one.having("term")), len(one.slots)))
        lifting = self._lifting(templates)
        widest = [one for one in lifting if any(text(slot.value) in lexicon.EVERYTHING for slot in one.slots)]
        parents = self._mirror.rows(plainest.anchor) if plainest.anchor else [None]
        for template in widest[:1] or [plainest, *lifting]:
            kept = [
                slot for slot in template.slots if template is not plainest and slot.name in self._lifters(template)
            ]
            for parent in parents:
                call = self._visit.drafter.call(template, parent)
                for slot in reversed(template.having("term")):
                    call = call.having(slot.pointer, slot.value) if slot in kept else call.without(slot.pointer)
                yield call

    def _lifting(self, templates: Sequence[Template]) -> list[Template]:
        found = {
            text(slot.value): template
            for template in sorted(templates, key=lambda one: -len(one.slots))
            for slot in template.slots
            if slot.name in self._lifters(template)
        }
        return list(found.values())

    def _lifters(self, template: Template) -> set[str]:
        operations = self._mirror.environment.operations
        used = tuple(
            operations[name].bindings for name in template.tool.uses or [template.tool.name] if name in operations
        )
        defaults = (default for node in walk(used) if isinstance(node, Query) for default in node.defaults)
        return {name for default in defaults for name in default.lifted_by}

    def _lacks_parents(self, template: Template) -> bool:
        """Whether a list under a parent would tell where some rows belong, or may hold rows that no other does."""
        rows = self._mirror.rows(template.table) if template.table else []
        is_unplaced = any(name in row.table.references for row in rows for name in row.stored.get(GUESSED, ()))
        return is_unplaced or (not template.anchor and any(row.id not in self.seen for row in rows))


def _depth(template: Template) -> int:
    return max((len(slot.path) for slot in template.having("address")), default=0)


def _pagers(own: Sequence[Template], others: Sequence[Template]) -> list[Pager]:
    """A list that was never paged is likely to page as its siblings do."""
    found = pagers_in(one.parts for one in own) or pagers_in({"query": one.parts["query"]} for one in others)
    return [pager for pager in found if pager.pointer[0] != "path"]


def _next_pages(call: Call, reply: Reply, pagers: Sequence[Pager]) -> Iterator[Call]:
    for pager in pagers[:1]:
        for step in pager.next_steps(Step("", call.parts), reply.body, len(reply.news.shown)):
            if all(lexicon.CURSORS.intersection(stems(str(take.at[-1]))) for take in step.takes):
                yield call._replace(parts=step.arguments)
