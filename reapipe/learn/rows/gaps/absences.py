"""Whether a capture that never shows a row would have shown it, had it been there."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain

from reapipe.jsontext import Json
from reapipe.learn.rows.drafts import Call, Endpoint, Entity, Observation, ResponseLocation
from reapipe.learn.rows.gaps import lists
from reapipe.learn.rows.gaps.traits import Traits, fit_in, traits_at, traits_of
from reapipe.model.values import ABSENT


class Absences:
    """What some calls say of rows that were only seen at other times."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self._question, self._main_lists = cache(lists.question_of), cache(lists.main_lists)
        self._is_whole, self._places, self._traits_shown = cache(lists.is_whole), cache(_places), cache(_traits_shown)
        self._deletes = [call for call in calls if call.writes and call.endpoint.deletes]
        self._by_question: dict[Hashable, list[Call]] = defaultdict(list)
        self._by_filters: dict[tuple[Endpoint, lists.Filters], list[Call]] = defaultdict(list)
        self._first_showing: dict[tuple[ResponseLocation, str], Call] = {}
        for call in (call for call in calls if call.endpoint.reads and not call.failed):
            self._by_question[self._question(call)].append(call)
            self._by_filters[call.endpoint, lists.filters_of(call)].append(call)
            for seen in call.observations:
                self._first_showing.setdefault((seen.location, seen.entity.identity), call)

    def lack(self, row: Entity, cells: Mapping[str, Json]) -> bool:
        """Whether a list would have shown a row with these cells, before any delete could have taken it."""
        traits, above = traits_of(row.table, cells), {(each.table, each.identity) for each in row.ancestors()}
        unknown = {link.target for column, link in row.table.parents() if row.near(column, 0) is ABSENT}

        def is_above(other: Entity) -> bool:
            return (other.table, other.identity) in above

        removals = (c for c in self._deletes if not c.rows or c.rows[-1].table in unknown or is_above(c.rows[-1]))
        end = next((call.time for call in removals), math.inf)
        alike = (c for c in self._showing_its_like(row, traits) if all(c.named.values()) and all(map(is_above, c.rows)))
        return any(call.time < end for call in chain(self._read_again(row, traits), alike))

    def _read_again(self, row: Entity, traits: Traits) -> Iterator[Call]:
        """The calls that repeat one which listed the row while it had these traits."""
        for seen in (seen for seen in row.observations if seen.location.listed and seen.call.endpoint.reads):
            if (again := self._repeats(seen)) and traits <= traits_at(row, seen.call.time):
                yield from (call for call in again if call.asks_for(seen.at))

    def _repeats(self, seen: Observation) -> list[Call]:
        if seen.holder:
            again = self._first_showing.get((seen.holder.location, seen.holder.entity.identity))
            return [again] if again and self._question(again) == self._question(seen.call) else []
        alike = self._by_question.get(self._question(seen.call), ())
        return [call for call in alike if self._is_whole(call, seen.location) or self._passes_over(call, seen)]

    def _passes_over(self, call: Call, seen: Observation) -> bool:
        """Whether a first page goes on to a row that came after this one, or has nothing in common with its page."""
        if call.options != seen.call.options or not lists.is_first_page(call):
            return False
        ours, theirs = self._places(call, seen.location), self._places(seen.call, seen.location)
        return max((theirs[row] for row in ours if row in theirs), default=len(theirs)) > theirs[seen.entity.identity]

    def _showing_its_like(self, row: Entity, traits: Traits) -> Iterator[Call]:
        """The whole reads of a main list that have no reason to leave out these traits, references aside."""
        for location, filters in self._main_lists(row.table):
            columns = set(location.columns.values()) - row.table.links.keys()
            plain = {(column, trait) for column, trait in traits if column in columns}
            for call in self._by_filters.get((location.endpoint, filters), ()):
                if self._is_whole(call, location) and fit_in(plain, self._traits_shown(call, location)):
                    yield call


def was_not_found(row: Entity) -> bool:
    return any(call.status in (404, 410) and call.rows[-1] is row for call in row.named_by)


def _places(call: Call, location: ResponseLocation) -> dict[str, int]:
    return {seen.entity.identity: place for place, seen in enumerate(call.observed_at(location))}


def _traits_shown(call: Call, location: ResponseLocation) -> Traits:
    return {trait for seen in call.observed_at(location) for trait in traits_at(seen.entity, call.time)}
