"""Which call made each row. A row that no call made was there from the start."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Entity, Observation, TableDraft
from reapipe.model import lexicon
from reapipe.model.clocks import CLOCK_TOLERANCE, read_clock
from reapipe.model.values import HIDDEN, primitives, text

_LOOKS_BACK = 60
"""How many writes before a row's first observation may have made it."""

_ANSWERED, _STRONG, _WEAK, _OLDER = 2.0, 1.5, 1.0, -3.0
"""What it counts that a call answers with the row, each strong and weak sign, and a creation clock from before it."""
_CONVINCING, _CONVINCING_IF_ONCE_ABSENT = 3.5, 2.5


def find_inserts(tables: Sequence[TableDraft], calls: Sequence[Call]) -> None:
    """Parents first, since the children of a new row are new too."""
    writes = [call for call in calls if call.writes]
    for table in sorted(
        (table for table in tables if table.key), key=lambda table: len({to for _, to in table.routes(3)})
    ):
        shared = Counter(text(cells[0][1]) for entity in table.entities[:30] for cells in entity.cells.values())
        common = {value for value, count in shared.items() if count > 2}
        for entity in (entity for entity in table.entities if entity.cells and not entity.born):
            if _outlasted_earlier_capture(entity, writes):
                continue
            if _is_first_put(entity):
                entity.born = entity.named_by[0]
                continue
            end = bisect_right(writes, _first_mention(entity), key=lambda call: call.time)
            if suspects := [call for call in writes[max(0, end - _LOOKS_BACK) : end] if call.time in entity.during]:
                began = calls[entity.during.start].record.started or 0
                entity.born = _Newcomer(entity, common, began).maker(suspects)


def _outlasted_earlier_capture(entity: Entity, writes: Sequence[Call]) -> bool:
    """Whether an earlier capture left this very row, and its own never missed it."""
    earlier = entity.table.row_at(entity.identity, entity.during.start - 1)
    if not earlier or earlier.during.stop > entity.during.start or not earlier.is_known or earlier.died:
        return False
    shared = [column for column in entity.table.identifying if column in entity.cells and column in earlier.cells]
    names = [entity.near(column, 0) for column in shared]
    is_alike = all(name in earlier.values(column) for column, name in zip(shared, names, strict=True))
    if not earlier.born:
        return is_alike and _last_absence(entity) is None
    dates = (column for column in entity.cells if conventions.has(column, lexicon.CREATED))
    given = {text(name) for name in names if conventions.is_distinctive(name)} & earlier.born.carried
    is_sent_again = any(given <= call.carried for call in writes if call.time in entity.during)
    has_its_clock = any(read_clock(made := entity.near(c, 0)) and made == earlier.near(c, 0) for c in dates)
    return has_its_clock or (is_alike and bool(given) and not is_sent_again)


def _is_first_put(entity: Entity) -> bool:
    """Whether a row of a table that no list shows was put before anything else spoke of it."""
    first = next(iter(entity.named_by), None)
    if not (first and first.writes and first.endpoint.tool.method == "PUT" and first.endpoint.route[-1:] == (None,)):
        return False
    is_unlisted = entity.table.key[-1].startswith(HIDDEN) or any(
        location.endpoint.listings for location in entity.table.locations
    )
    return is_unlisted and entity in first.named[first.endpoint.addressed[-1]] and _first_mention(entity) == first.time


def _first_mention(entity: Entity) -> int:
    seen = [cells[0][0] for cells in entity.cells.values()]
    return min(seen + [call.time for call in entity.named_by if not call.failed])


class _Newcomer:
    """A row as it was first seen."""

    def __init__(self, entity: Entity, common: set[str], start: float) -> None:
        table, self._entity = entity.table, entity
        self._first = {column: cells[0][1] for column, cells in entity.cells.items()}
        plain = [
            leaf for column, value in self._first.items() if column not in table.links for leaf in primitives(value)
        ]
        self._telling = {text(value) for value in plain if conventions.is_distinctive(value)} - common
        self._stamps = [value for value in plain if read_clock(value)]
        self._related = entity.referred()
        self._parents = [row for column, _ in table.parents() if (row := entity.reach((column,), 0))]
        self._absent_at = _last_absence(entity)
        ends = {c: clock.seconds + clock.resolution for c, value in self._first.items() if (clock := read_clock(value))}
        self._made = {column: end for column, end in ends.items() if conventions.has(column, lexicon.CREATED)}
        lasting = [end for column, end in ends.items() if not conventions.has(column, lexicon.MODIFIED)]
        self._young = bool(lasting) and min(lasting) >= start

    def maker(self, writes: Sequence[Call]) -> Call | None:
        merits = {call: self._merit(call) for call in reversed(writes) if self._could_have_made(call)}
        needed = _CONVINCING if self._absent_at is None else _CONVINCING_IF_ONCE_ABSENT
        return max((call for call in merits if merits[call] >= needed), key=merits.__getitem__, default=None)

    def _could_have_made(self, call: Call) -> bool:
        if self._absent_at is not None:
            return call.time > self._absent_at
        return self._entity not in call.rows or call.status == 201 or self._is_numbered_by(call)

    def _is_numbered_by(self, call: Call) -> bool:
        """Whether a call that names the row by something else answers with a serial key above all that came before."""
        entity = self._entity
        if type(entity.handle) is not int or entity not in call.shown or entity not in call.rows:
            return False
        if any(binding.column in entity.table.key for binding, rows in call.named.items() if entity in rows):
            return False
        earlier = [
            row.handle
            for row in entity.table.entities
            if call.time in row.during and row.observations and row.observations[0].call.time < call.time
        ]
        return bool(earlier) and all(type(handle) is int and handle < entity.handle for handle in earlier)

    def _merit(self, call: Call) -> float:
        entity, endpoint = self._entity, call.endpoint
        answered = entity in shown if (shown := call.shown) else self._is_named_in_answer(call)
        stamped = any(map(call.stamped, self._stamps))
        strong = min(2, len(self._telling & call.carried)) + stamped + self._is_new_by(call, stamped=stamped)
        if not answered and not strong:
            return 0  # Weak signs alone convince of nothing.
        creates = call.status == 201 or endpoint.says(lexicon.CREATE_VERBS)
        kin = not self._related.isdisjoint(shown + call.rows) or any(row.born is call for row in self._parents)
        fitting = entity.table.likeness(endpoint.noun) >= 0.5 and (creates or endpoint.tool.method == "POST")
        weak = kin + fitting + (creates and answered)
        return _ANSWERED * answered + _STRONG * strong + _WEAK * weak + _OLDER * self._is_older_than(call)

    def _is_named_in_answer(self, call: Call) -> bool:
        """A small number could be that of any table's row, so the row must also hold something that was sent."""
        key = text(self._first.get(self._entity.table.key[-1]))
        if self._entity.table.key[-1] in self._entity.table.links:
            return False
        is_foreign = self._telling and self._telling.isdisjoint(call.carried) and not conventions.is_distinctive(key)
        is_own = self._entity.table.likeness(call.endpoint.noun) == 1 or not is_foreign
        return is_own and key in map(text, primitives(call.answer))

    def _is_new_by(self, call: Call, *, stamped: bool) -> bool:
        """Whether the row is known not to have been there from the start."""
        new_parent = any(row.born and self._entity.during.start <= row.born.time <= call.time for row in self._parents)
        return self._absent_at is not None or (stamped and self._young) or new_parent or self._is_numbered_by(call)

    def _is_older_than(self, call: Call) -> bool:
        unsent = (end for column, end in self._made.items() if text(self._first[column]) not in call.carried)
        return any(end < (call.record.started or 0) - CLOCK_TOLERANCE for end in unsent)


def _last_absence(entity: Entity) -> int | None:
    """When a call last showed that the row did not exist yet."""
    first = entity.observations[0].call.time if entity.observations else _first_mention(entity)
    absences = [call for call in entity.named_by if call.status == 404]
    for observation in (observation for observation in entity.observations[:6] if observation.location.listed):
        absences += _same_lists(observation, first)
    return max((call.time for call in absences if entity.during.start <= call.time < first), default=None)


def _same_lists(observation: Observation, before: int) -> list[Call]:
    """The calls that would have shown a row where this one does, had it been there."""
    call, holder, entity = observation.call, observation.holder, observation.entity
    if holder:
        owned = len({seen.holder.entity for seen in entity.observations if seen.holder}) == 1
        has_routes = any(location.parent is None for location in entity.table.locations)
        return [
            seen.call
            for seen in holder.entity.observations
            if seen.location is holder.location and owned and has_routes
        ]
    successes = call.endpoint.successes if call.endpoint.reads else []
    end = bisect_right(successes, before, key=lambda other: other.time)
    alike = (other for other in successes[max(0, end - _LOOKS_BACK) : end] if other.named == call.named)
    return [
        other for other in alike if other.inputs["path"] == call.inputs["path"] and other.options in (call.options, {})
    ]
