"""Whether a capture that never shows a row would have shown it, had it been there."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.deletes import keeps_every_row
from reapipe.learn.rows.drafts import Call, Endpoint, Entity, Observation, ResponseLocation, TableDraft
from reapipe.model import lexicon
from reapipe.model.inputs import name_of
from reapipe.model.values import ABSENT, frozen, is_blank, is_list, leaves, number

_PAGE_STEP = 5
"""A page size that the application chooses is taken to be a multiple of this."""


class Absences:
    """What some calls say of rows that were only seen at other times."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self._lists: dict[Hashable, list[Call]] = defaultdict(list)
        self._holders: dict[tuple[ResponseLocation, str], Call] = {}
        self._plain: dict[Endpoint, list[Call]] = defaultdict(list)
        self._listed, self._is_whole = cache(_listed), cache(_is_whole)
        self._main_list, self._traits_shown = cache(_main_list), cache(_traits_shown)
        self._deletes = [call for call in calls if call.writes and call.endpoint.deletes]
        for call in (call for call in calls if call.endpoint.reads and not call.failed):
            self._lists[_question(call)].append(call)
            if all(map(keeps_every_row, call.options)) and not call.endpoint.loose:
                self._plain[call.endpoint].append(call)
            for observation in call.observations:
                self._holders.setdefault((observation.location, observation.entity.identity), call)

    def lack(self, row: Entity, held: Mapping[str, Json]) -> bool:
        """Whether a list here would have shown a row with these cells, before any delete could have taken it."""
        end = next((call.time for call in self._deletes if _may_remove(call, row)), math.inf)
        traits = {column: _trait(row.table, column, value) for column, value in held.items()}
        return any(
            call.time < end for call in chain(self._read_again(row, traits), self._showing_its_like(row, traits))
        )

    def _read_again(self, row: Entity, traits: Mapping[str, Hashable]) -> Iterator[Call]:
        """The calls that repeat one which listed the row while it had these traits."""
        for seen in (seen for seen in row.observations if seen.location.listed and seen.call.endpoint.reads):
            if all(_trait_at(row, column, seen.call) == trait for column, trait in traits.items()):
                yield from (call for call in self._lacking(seen) if call.asks_for(seen.at))

    def _showing_its_like(self, row: Entity, traits: Mapping[str, Hashable]) -> Iterator[Call]:
        """The plain and whole reads of a table's main list, in which other rows have each of these traits."""
        if (location := self._main_list(row.table)) is None:
            return
        for call in self._plain[location.endpoint]:
            if all(_descends_from(row, parent) for parent in call.rows):
                shown = self._traits_shown(call, location)
                is_alike = all(
                    (column, trait) in shown
                    for column, trait in traits.items()
                    if column not in row.table.links and column in location.columns.values()
                )
                if is_alike and self._is_whole(call, location):
                    yield call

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


def was_not_found(row: Entity) -> bool:
    return any(call.status in (404, 410) and call.rows[-1] is row for call in row.named_by)


def _may_remove(delete: Call, row: Entity) -> bool:
    """Whether a delete names no row, or one that may be above this one."""
    if not delete.rows:
        return True
    unknown = {link.target for column, link in row.table.parents() if row.near(column, 0) is ABSENT}
    return delete.rows[-1].table in unknown or _descends_from(row, delete.rows[-1])


def _descends_from(row: Entity, other: Entity) -> bool:
    return any((each.table, each.identity) == (other.table, other.identity) for each in row.ancestors())


def _trait(table: TableDraft, column: str, value: Json) -> Hashable:
    """As much of a cell as a list may silently filter by: a flag, a state, a parent, or else whether it is blank."""
    is_parent = column in table.links and not table.links[column].many
    is_state = conventions.is_word(value) and column not in table.identifying
    return frozen(value) if is_parent or is_state or isinstance(value, bool) else is_blank(value)


def _trait_at(row: Entity, column: str, call: Call) -> Hashable:
    return _trait(row.table, column, row.near(column, call.time))


def _traits_shown(call: Call, location: ResponseLocation) -> set[tuple[str, Hashable]]:
    rows = [seen.entity for seen in call.observed_at(location)]
    return {(column, _trait_at(row, column, call)) for row in rows for column in location.table.columns}


def _main_list(table: TableDraft) -> ResponseLocation | None:
    """The list that shows most of a table's rows."""
    lists = (each for each in table.locations if each.listed and each.endpoint.reads and not each.parent)
    counts = {each: len({seen.entity.identity for seen in each.observations}) for each in lists}
    most = (each for each in counts if counts[each] > len(table.by_identity) / 2)
    return max(most, key=counts.__getitem__, default=None)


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
