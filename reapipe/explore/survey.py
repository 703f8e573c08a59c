"""Bring the mirror into step with what the application holds now, by reading its lists."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from reapipe.episodes.task import Step
from reapipe.explore.calls import Call, Slot, Template
from reapipe.explore.guard import Forbidden
from reapipe.explore.mirror import Mirror
from reapipe.explore.reading_back import item_of, showing_in_list
from reapipe.explore.target import Stopped
from reapipe.explore.visit import Reply, Visit
from reapipe.model import lexicon
from reapipe.model.exchange import Record, Request
from reapipe.model.expressions import Query, walk
from reapipe.model.values import GUESSED, number, text
from reapipe.model.words import stems
from reapipe.tasks.expectations import RowId
from reapipe.tasks.generator.paging import Pager, pagers_in

_SMALLEST_PAGE = 5


class Survey:
    """It goes wide before it goes deep, since it may make only so many calls."""

    def __init__(self, calls: int) -> None:
        self._calls = calls
        self.lists: list[list[Record]] = []
        """The exchanges for each list, page by page. A document or an item has one."""
        self.is_whole = True
        self._seen: set[RowId] = set()

    @property
    def size(self) -> int:
        return sum(map(len, self.lists))

    def read_lists(self, visit: Visit) -> None:
        reads = [one for one in visit.templates if visit.guard.only_reads(one)]
        tools = {one.tool.name: [other for other in reads if other.tool is one.tool] for one in reads}
        covered: set[str | None] = set()
        for templates in sorted(tools.values(), key=lambda found: (_depth(found[0]), len(found[0].slots))):
            first, before = templates[0], len(self._seen)
            if first.lists and (first.table not in covered or self._may_add(first, visit.mirror)):
                for call in _widest(visit, templates):
                    self._read_pages(visit, call, _pagers(templates, reads))
                covered.add(first.table if len(self._seen) > before else None)
            elif first.table and not (first.lists or first.anchor):
                self._read_pages(visit, Call(first, first.parts), ())
        if self.lists and not visit.is_rehearsal and not any(pages[0].response.status < 300 for pages in self.lists):
            cause = f"The target answered none of the {len(self.lists)} recorded reads that it was sent."
            raise Stopped(cause, "Check that it is the recorded application, and that the credentials are its user's.")
        settle(visit.mirror, self.lists)

    def open_rows(self, visit: Visit) -> None:
        """Read each row that shows more by itself than in a list, those with guessed cells first."""
        rows = [row for table in visit.mirror.state.tables for row in visit.mirror.rows(table) if row.table.key]
        shows_more: dict[str, bool] = {}
        for row in sorted(rows, key=lambda row: GUESSED not in row.stored):
            if (table := row.table.name) not in shows_more:
                shows_more[table] = not _columns(visit, item_of(visit, row)) <= _columns(
                    visit, showing_in_list(visit, row)
                )
            for call in item_of(visit, row) if shows_more[table] else ():
                self._read_pages(visit, call, ())
                visit.watch(call)

    def _read_pages(self, visit: Visit, call: Call, pagers: Sequence[Pager]) -> None:
        if not (reply := self._send(visit, call)):
            return
        self.lists.append(pages := [reply.exchange])
        shown, size = set(reply.news.shown), len(reply.news.shown)
        while len(reply.news.shown) == size and _is_page_size(size, call):
            for following in _next_pages(call, reply, pagers):
                if (more := self._send(visit, following)) and not shown.issuperset(more.news.shown):
                    call, reply = following, more
                    pages.append(reply.exchange)
                    shown.update(reply.news.shown)
                    break
            else:
                break

    def _send(self, visit: Visit, call: Call) -> Reply | None:
        self.is_whole &= self._calls > 0
        with suppress(Forbidden):
            if self.is_whole:
                reply = visit.send(call)
                self._calls -= 1
                self._seen.update(reply.news.seen)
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
    seen = {row for pages in answers for news in pages for row in news.seen}
    calls = [[call.request for call in mirror.served.wire.calls(pages)] for pages in lists]
    answered = [(own, pages) for own, pages in zip(calls, answers, strict=True) if pages[0].accepted]
    while lost := {row for own, _ in answered for row in _shown(mirror, own)} - seen:
        mirror.forget(lost)
    for own, pages in answered:
        shown = [row for news in pages for row in news.shown]
        for order in ((), shown, shown[::-1]):
            (trial := mirror.fork()).reorder(order)
            if _shown(trial, own) == shown:
                mirror.state = trial.state
                break


def _shown(mirror: Mirror, calls: Sequence[Request]) -> list[RowId]:
    return [row for call in calls for row in mirror.preview(call).shown]


def _columns(visit: Visit, calls: Sequence[Call]) -> set[str]:
    return {name for call in calls for name in visit.mirror.preview(call.request).columns}


def _is_page_size(size: int, call: Call) -> bool:
    """Pages have round sizes, unless the call chose one."""
    return size > 0 and (size % _SMALLEST_PAGE == 0 or any(number(slot.value) == size for slot in call.template.slots))


def _widest(visit: Visit, templates: Sequence[Template]) -> Iterator[Call]:
    """Under each parent, the call with no filter, and those that lift a filter which applies by default."""
    plainest = min(templates, key=lambda one: (len(one.having("term")), len(one.slots)))
    lifters = _lifters(visit.mirror, plainest)
    plainest_last = sorted(templates, key=lambda one: -len(one.slots))
    lifting = {text(slot.value): (one, slot) for one in plainest_last for slot in one.slots if slot.name in lifters}
    everything = [lifting[word] for word in lexicon.EVERYTHING if word in lifting]
    widest: Sequence[tuple[Template, Slot | None]] = [(plainest, None), *lifting.values()]
    for template, kept in everything[:1] or widest:
        for parent in visit.mirror.rows(template.anchor) if template.anchor else [None]:
            call = visit.drafter.call(template, parent)
            for slot in reversed(template.having("term")):
                call = call.having(slot.pointer, slot.value) if slot is kept else call.without(slot.pointer)
            yield call


def _lifters(mirror: Mirror, template: Template) -> set[str]:
    names, operations = template.tool.uses or [template.tool.name], mirror.environment.operations
    bindings = tuple(operations[name].bindings for name in names if name in operations)
    defaults = (default for node in walk(bindings) if isinstance(node, Query) for default in node.defaults)
    return {name for default in defaults for name in default.lifted_by}


def _depth(template: Template) -> int:
    return max((len(slot.path) for slot in template.having("address")), default=0)


def _pagers(own: Sequence[Template], others: Sequence[Template]) -> list[Pager]:
    """A list that was never paged is likely to page as its siblings do."""
    found = pagers_in(one.parts for one in own) or pagers_in({"query": one.parts["query"]} for one in others)
    return [pager for pager in found if pager.pointer[0] != "path"]


def _next_pages(call: Call, reply: Reply, pagers: Sequence[Pager]) -> Iterator[Call]:
    for pager in pagers[:1]:
        for step in pager.next_steps(Step("", call.parts), reply.exchange.response.body.value, len(reply.news.shown)):
            if all(lexicon.CURSORS.intersection(stems(str(take.at[-1]))) for take in step.takes):
                yield call._replace(parts=step.arguments)
