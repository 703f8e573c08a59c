"""What a read of a list asks for and whether it got all of that, by convention, since no query is learned yet."""

from collections import defaultdict
from collections.abc import Hashable

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.deletes import keeps_every_row
from reapipe.learn.rows.drafts import Call, ResponseLocation, TableDraft
from reapipe.model import lexicon
from reapipe.model.inputs import name_of
from reapipe.model.values import Pointer, frozen, is_list, leaves, number

Filters = frozenset[tuple[Pointer, Hashable]]

_PAGE_STEP = 5
"""A page size that the application chooses is taken to be a multiple of this."""


def filters_of(call: Call) -> Filters:
    options = {pointer: sent for pointer, sent in call.options.items() if not keeps_every_row(pointer)}
    loose = {pointer: call.sent(pointer) for pointer in call.endpoint.loose}
    return frozenset((pointer, frozen(sent)) for pointer, sent in (options | loose).items())


def question_of(call: Call) -> Hashable:
    """What a read asks for, in whatever order and pages, and by whatever names its rows go."""
    named = tuple(
        tuple(row.identity for row in rows) or frozen(call.sent(by.pointer)) for by, rows in call.named.items()
    )
    return call.endpoint, named, filters_of(call)


def main_lists(table: TableDraft) -> set[tuple[ResponseLocation, Filters]]:
    """The lists that show most of a table's rows, each with filters under which it does."""
    shown = defaultdict(set)
    for location in (each for each in table.locations if each.listed and each.endpoint.reads and not each.parent):
        filters = {call: filters_of(call) for call in location.endpoint.calls}
        for seen in location.observations:
            shown[location, filters[seen.call]].add(seen.entity.identity)
    return {main for main, identities in shown.items() if len(identities) > len(table.by_identity) / 2}


def is_first_page(call: Call) -> bool:
    return all(
        number(sent) in (0, 1) for sent in _sent(call, lexicon.PAGING) if sent not in _sent(call, lexicon.LIMITS)
    )


def is_whole(call: Call, location: ResponseLocation) -> bool:
    """Whether no page came before, and none can follow."""
    length = len(call.observed_at(location))
    if not is_first_page(call):
        return False
    if limits := [limit for sent in _sent(call, lexicon.LIMITS) if (limit := number(sent)) and limit > 0]:
        return length < min(limits)
    is_asked_for = any(number(sent) == length for sent in call.options.values())
    return length == 0 or not (is_asked_for or (length % _PAGE_STEP == 0 and _has_pages(call)))


def _has_pages(call: Call) -> bool:
    beside = [name_of(pointer) for pointer, _ in leaves(call.answer, keep_whole=is_list) if pointer]
    names = (*beside, *map(name_of, call.endpoint.arguments))
    return any(conventions.has(name, lexicon.PAGING | lexicon.CURSORS | lexicon.PAGE_FACTS) for name in names)


def _sent(call: Call, names: frozenset[str]) -> list[Json]:
    return [sent for pointer, sent in call.options.items() if conventions.has(name_of(pointer), names)]
