"""Find out what became of the creates whose rows are not known: they failed halfway, or their answers did not tell."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice

from reapipe.explore.calls import Call
from reapipe.explore.driver import Driver
from reapipe.explore.paging import may_go_on, pages_of
from reapipe.explore.reading_back import lists_under
from reapipe.explore.sending import Reply
from reapipe.model.values import scalars, text

_MOST_PAGES = 10


def accounted_for(driver: Driver, send: Callable[[Call], Reply | None]) -> list[Call]:
    """Those whose name a list shows, and those that failed where a whole list has no row that might be theirs."""
    ours, found = driver.ours, []
    by_list = defaultdict(list)
    for create in ours.lost_creates():
        for call in lists_under(driver, create.template.table, create.anchor)[:1]:
            by_list[call.template, call.anchor and call.anchor.id].append((call, create))
    for pairs in by_list.values():
        call, creates = pairs[0][0], [create for _, create in pairs]
        pages = list(islice(pages_of(call, driver.templates, send), _MOST_PAGES))
        names = {text(row[name]) for row in ours.rows() for name in row.columns} - {""}
        found += [create for create in creates if name_in(create, driver) in names]
        if _is_whole(driver, call, pages) and all(row in ours for page in pages for row in page.outcome.found):
            found += [create for create in creates if create in ours.unsure]
    return found


def name_in(create: Call, driver: Driver) -> str:
    sent = scalars(create.parts.get("body", create.parts))
    return next((text(one) for one in sent if driver.inventor.is_marked(one)), "")


def _is_whole(driver: Driver, call: Call, pages: Sequence[Reply]) -> bool:
    if not 0 < len(pages) < _MOST_PAGES or not pages[-1].accepted:
        return False
    shown = {row for page in pages for row in page.outcome.shown}
    known = driver.mirror.rows(call.template.table) if call.template.table else []
    return not may_go_on(call, pages[-1]) or all(row.id in shown for row in known)
