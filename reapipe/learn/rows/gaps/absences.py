"""Whether a capture that never shows a row would have shown it, had it been there."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cache

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.deletes import keeps_every_row
from reapipe.learn.rows.drafts import Call, Entity, Observation, ResponseLocation
from reapipe.model import lexicon
from reapipe.model.inputs import name_of
from reapipe.model.values import ABSENT, frozen, is_list, leaves, number

_PAGE_STEP = 5
"""A page size that the application chooses is taken to be a multiple of this."""


class Absences:
    """What some calls say of rows that were only seen at other times."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self._lists: dict[Hashable, list[Call]] = defaultdict(list)
        self._holders: dict[tuple[ResponseLocation, str], Call] = {}
        self._listed, self._is_whole = cache(_listed), cache(_is_whole)
        self._deletes = [call for call in calls if call.writes and call.endpoint.deletes]
        for call in (call for call in calls if call.endpoint.reads and not call.failed):
            self._lists[_question(call)].append(call)
            for observation in call.observations:
                self._holders.setdefault((observation.location, observation.entity.identity), call)

    def lack(self, row: Entity, sightings: Iterable[Observation]) -> bool:
        """Whether a list that held the row in one of these sightings is read here too."""
        owners = {(owner.table, owner.identity) for owner in row.ancestors()}
        unknown = {link.target for column, link in row.table.parents() if row.near(column, 0) is ABSENT}
        sweeps = (
            call
            for call in self._deletes
            if not call.rows
            or call.rows[-1].table in unknown
            or (call.rows[-1].table, call.rows[-1].identity) in owners
        )
        end = next((call.time for call in sweeps), None)
        listed = (seen for seen in sightings if seen.location.listed and seen.call.endpoint.reads)
        lacking = (call for seen in listed for call in self._lacking(seen) if call.asks_for(seen.at))
        return any(end is None or call.time < end for call in lacking)

    def _lacking(self, seen: Observation) -> list[Call]:
        if seen.holder:
            again = self._holders.get((seen.holder.location, seen.holder.entity.identity))
            return [again] if again and _question(again) == _question(seen.call) else []
        alike = self._lists.get(_question(seen.call), ())
        return [call for call in alike if self._is_whole(call, seen.location) or self._passes_over(call, seen)]

    def _passes_over(self, call: Call, seen: Observation) -> bool:
        """Whether a first page goes on to a row that came after this one, or has nothing in common with its page."""
        if call.options != seen.call.options or not _is_first_page(call):
            return False
        ours, theirs = self._listed(call, seen.location), self._listed(seen.call, seen.location)
        return max((theirs[row] for row in ours if row in theirs), default=len(theirs)) > theirs[seen.entity.identity]


def _question(call: Call) -> Hashable:
    """What a read asks for, in whatever order and pages."""
    filters = frozenset(
        (pointer, frozen(sent)) for pointer, sent in call.options.items() if not keeps_every_row(pointer)
    )
    named = tuple(row.identity for row in call.rows)
    return call.endpoint, call.record.request.path, named, filters


def _listed(call: Call, location: ResponseLocation) -> dict[str, int]:
    return {seen.entity.identity: place for place, seen in enumerate(call.observed_at(location))}


def _sent(call: Call, names: frozenset[str]) -> list[Json]:
    return [sent for pointer, sent in call.options.items() if conventions.has(name_of(pointer), names)]


def _is_first_page(call: Call) -> bool:
    starts = (sent for sent in _sent(call, lexicon.PAGING) if sent not in _sent(call, lexicon.LIMITS))
    return all(number(sent) in (0, 1) for sent in starts)


def _is_whole(call: Call, location: ResponseLocation) -> bool:
    """Whether no further page can follow, and none came before."""
    length = len(call.observed_at(location))
    if not _is_first_page(call):
        return False
    if limits := [limit for sent in _sent(call, lexicon.LIMITS) if (limit := number(sent)) and limit > 0]:
        return length < min(limits)
    pages = any(
        conventions.has(name_of(pointer), lexicon.PAGING | lexicon.CURSORS) for pointer in call.endpoint.arguments
    )
    beside = (pointer for pointer, _ in leaves(call.answer, keep_whole=is_list) if pointer)
    pages = pages or any(conventions.has(name_of(pointer), lexicon.PAGE_FACTS) for pointer in beside)
    return not pages or length == 0 or length % _PAGE_STEP > 0
