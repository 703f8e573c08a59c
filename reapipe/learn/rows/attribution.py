"""Give each change between two observations of a cell to the call that most likely made it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import CELL_TIME, Call, Endpoint, Entity, TableDraft
from reapipe.learn.rows.steps import Step, steps_between
from reapipe.learn.rows.trees import PARENT
from reapipe.model.clocks import read_clock
from reapipe.model.inputs import name_of
from reapipe.model.values import ABSENT, is_blank
from reapipe.model.words import likeness

_CLOSENESS, _CARRIES, _NAMES_COLUMN, _STAMPS, _HABIT, _REMOVES_TARGET, _READS_IT, _SWITCHES = 2, 4, 2, 3, 1.5, 6, 2.5, 1
"""What each sign that a call made a change counts for."""
_MOST_SUSPECTS = 50
_TIME = attrgetter("time")


class Closeness(IntEnum):
    NONE = 0
    RELATED = 1
    NAMED = 2


class Change(NamedTuple):
    entity: Entity
    column: str
    value: Json
    carried: bool
    """Whether the call sent the value, or stamped it."""
    near: bool
    """Whether the call is about the row, or a related one."""


class _Shift(NamedTuple):
    """Two observations of a cell that differ, and the calls after the first, up to the second."""

    entity: Entity
    column: str
    old: Json
    new: Json
    start: int
    end: int


class Attribution:
    def __init__(
        self, tables: Sequence[TableDraft], calls: Sequence[Call], usual: Mapping[TableDraft, Mapping[str, Json]]
    ) -> None:
        self._calls, self._usual = calls, usual
        self._writes = [call for call in calls if call.writes]
        self.suspects = lru_cache(maxsize=64)(self._find_suspects)  # A row's cells are mostly seen together.
        documents = (location.endpoint for table in tables if not table.key for location in table.locations)
        self._documents = {endpoint.route for endpoint in documents if not endpoint.tool.operation}
        entities = [entity for table in tables for entity in table.entities]
        self.born = _by_call((entity.born, entity) for entity in entities)
        self.died = _by_call((entity.died, entity) for entity in entities)
        self._referred = {entity: entity.referred() for entity in entities}
        self._subjects = {call: self._subjects_of(call) for call in calls if not call.failed}
        self._naming: dict[Entity, list[Call]] = defaultdict(list)
        for call, rows in self._subjects.items():
            for row in dict.fromkeys(rows):
                self._naming[row].append(call)

        self.first = {(row, column): self._at_first(row, column) for row in entities for column in row.cells}
        self.first |= {(row, column): value for row in entities for column, value in row.inherited.items()}
        self.changes: dict[Call, list[Change]] = defaultdict(list)
        self._owners: dict[tuple[Entity, str], dict[int, bool]] = defaultdict(dict)
        shifts = [shift for entity in entities for shift in self._shifts(entity)]
        self._habits = set(self._find_habits(shifts))
        self._changing = {(table, column) for _, table, column in self._habits}
        for shift in shifts:
            self._attribute(shift)

    def writers(self, entity: Entity) -> set[Call]:
        """The writes that name a row."""
        return {call for call in self._naming[entity] if call.writes}

    def possible_writers(self, entity: Entity, start: int, end: int) -> list[Call]:
        """The writes after one moment and up to another that are about a row, a related one or none."""
        return self.suspects(entity, start, end) + self._aimless_between(start, end)

    def carry(self, calls: Sequence[Call], entity: Entity, column: str, old: Json, new: Json) -> bool:
        """Whether some calls between them sent or stamped all that differs in a cell."""
        return all(
            any(self._carries(call, entity, column, step) or call.stamped(step.value) for call in calls)
            for step in steps_between(old, new)
        )

    def known(self, entity: Entity, column: str, call: Call) -> bool:
        """Whether the capture shows what a cell held just after a call."""
        cells = entity.cells.get(column, [])
        place = bisect_left(cells, call.time, key=CELL_TIME)
        if place == len(cells):
            return False
        owners, (end, value) = self._owners.get((entity, column), {}), cells[place]
        steady = place > 0 and entity.table.equal(column, cells[place - 1][1], value)
        if end == call.time or owners.get(call.time):
            return True
        if isinstance(value, bool) and self._may_be_flipped(entity, column, call, end):
            return False
        if steady and column in entity.table.links and any(_dies_by(row, call, end) for row in call.rows):
            return False
        if steady:
            return not any(_may_undo(other, call) for other in self._naming_between(entity, call.time, end))
        if not (later := self.suspects(entity, call.time, end)):
            return True
        if place == 0:
            sent_later = any(self._carries(other, entity, column, Step.whole(value)) for other in later)
            return not sent_later and (entity.table, column) not in self._changing
        explained = any(carried for time, carried in owners.items() if cells[place - 1][0] < time <= end)
        return explained and not read_clock(value) and all(other.endpoint is not call.endpoint for other in later)

    def _may_be_flipped(self, entity: Entity, column: str, call: Call, end: int) -> bool:
        """Whether a flag was next seen only after a read that marks rows, or after a write over a read's mark."""
        later = self._naming_between(entity, call.time, end)
        if any(not other.writes and (other.endpoint, entity.table, column) in self._habits for other in later):
            return True
        return not call.writes and any(other.writes and _names_column(other, column) == 1 for other in later)

    def _subjects_of(self, call: Call) -> list[Entity]:
        """The rows that a call is about: the innermost that it names, the one that it shows, and those it makes."""
        outer = {binding.under[0] for binding, rows in call.named.items() if binding.under and rows}
        named = [row for binding, rows in call.named.items() if binding not in outer for row in rows]
        lone = [
            observation.entity
            for observation in call.observations
            if not observation.holder and not observation.location.listed
        ]
        return named + lone + self.born.get(call, [])

    def _closeness(self, call: Call, entity: Entity) -> Closeness:
        subjects = self._subjects[call]
        if entity in subjects:
            return Closeness.NAMED
        related = any(row in self._referred[entity] or entity in self._referred[row] for row in subjects)
        return Closeness.RELATED if related or entity in call.rows or not entity.table.key else Closeness.NONE

    def _writes_between(self, start: int, end: int) -> list[Call]:
        first, last = (bisect_right(self._writes, time, key=_TIME) for time in (start, end))
        return self._writes[max(first, last - _MOST_SUSPECTS) : last]

    def _aimless_between(self, start: int, end: int) -> list[Call]:
        """The writes that name no row."""
        return [call for call in self._writes_between(start, end) if not self._has_subject(call)]

    def _naming_between(self, entity: Entity, start: int, end: int) -> list[Call]:
        first, last = (bisect_right(self._naming[entity], time, key=_TIME) for time in (start, end))
        return self._naming[entity][max(first, last - _MOST_SUSPECTS) : last]

    def _find_suspects(self, entity: Entity, start: int, end: int) -> list[Call]:
        """The writes about a row or a related one, after one moment and up to another."""
        start = max(start, entity.during.start - 1)
        if not (writes := self._writes_between(start, end)):
            return []
        naming = [call for call in self._naming_between(entity, start, end) if call.writes]
        return list(dict.fromkeys(naming + [call for call in writes if self._closeness(call, entity)]))

    def _looks(self, shift: _Shift) -> list[Call]:
        """The reads of just this row in a shift, one of which may have marked it. The last may show its own mark."""
        end = shift.end - (not isinstance(shift.new, bool))
        return [call for call in self._naming_between(shift.entity, shift.start, end) if not call.writes]

    def _at_first(self, entity: Entity, column: str) -> Json:
        """What a cell began as: what it was first seen to hold, less whatever a write had put there by then."""
        table, (time, value) = entity.table, entity.cells[column][0]
        if column in (*table.key, table.tree_name, PARENT) or is_blank(value):
            return value
        early = [call for call in self.suspects(entity, -1, time) if call is not entity.born]
        if not (early := [call for call in early if not self._only_shares_parent(call, entity, column)]):
            return value

        def was_written(part: Json) -> bool:
            step = Step.whole(part)
            step = step._replace(marks=step.marks - {entity.identity})
            given = entity.born and self._carries(entity.born, entity, column, step)
            return not given and any(self._carries(call, entity, column, step) for call in early)

        if isinstance(value, list):
            return [item for item in value if not was_written(item)]
        is_stamp = not entity.born and any(call.stamped(value) for call in early) and None in table.values(column)
        return self._usual[table][column] if is_stamp or was_written(value) else value

    def _only_shares_parent(self, call: Call, entity: Entity, column: str) -> bool:
        """Whether a write names the row that a reference leads to only to edit that row, or to give it a new child."""
        link, made = entity.table.links.get(column), self.born.get(call)
        is_for_another = any(row.table is entity.table for row in made) if made else bool(call.options)
        return (
            link is not None and not link.many and bool(entity.table.key) and is_for_another and entity not in call.rows
        )

    def _shifts(self, entity: Entity) -> Iterator[_Shift]:
        for column, cells in entity.cells.items():
            outset = entity.born.time if entity.born else entity.during.start - 1, self.first[entity, column]
            for (start, old), (end, new) in pairwise([outset, *cells]):
                if old is not new and not entity.table.equal(column, old, new):
                    yield _Shift(entity, column, old, new, start, end)

    def _find_habits(self, shifts: Sequence[_Shift]) -> Iterator[tuple[Endpoint, TableDraft, str]]:
        """Which tools change which columns, judging by the shifts that have one suspect."""
        for shift in shifts:
            match self.suspects(shift.entity, shift.start, shift.end) + self._looks(shift):
                case [only] if not self._is_sent_by_another(shift, only):
                    yield only.endpoint, shift.entity.table, shift.column

    def _is_sent_by_another(self, shift: _Shift, suspect: Call) -> bool:
        """Whether a write that names no row sent the change, and the suspect did not."""
        aimless = self._aimless_between(shift.start, shift.end)
        return bool(aimless) and self.carry(aimless, *shift[:4]) and not self.carry([suspect], *shift[:4])

    def _attribute(self, shift: _Shift) -> None:
        entity, column = shift.entity, shift.column
        about = self.suspects(entity, shift.start, shift.end) + self._looks(shift)
        latest_first = sorted({*about, *self._writes_between(shift.start, shift.end)}, key=_TIME, reverse=True)
        is_target = any(entity in (self._subjects[call] if call.writes else call.marked) for call in about)
        if entity.table.key and is_target:
            latest_first = [call for call in latest_first if call in about or not self._has_subject(call)]
        if not latest_first or column in entity.table.volatile:
            latest_first = [self._calls[shift.end]]
        steps = [(self._likeliest(latest_first, shift, step), step) for step in steps_between(shift.old, shift.new)]
        steps.sort(key=lambda pair: pair[0].time)
        value = shift.old
        for call, step in steps:
            value = shift.new if call is steps[-1][0] else step.applied(value)
            carried = self._carries(call, entity, column, step) or call.stamped(step.value)
            self.changes[call].append(Change(entity, column, value, carried, call in about))
            self._owners[entity, column][call.time] = carried

    def _has_subject(self, call: Call) -> bool:
        return bool(self._subjects[call]) or call.endpoint.route in self._documents

    def _likeliest(self, calls: Sequence[Call], shift: _Shift, step: Step) -> Call:
        return (
            max(calls, key=lambda call: self._merit(call, shift.entity, shift.column, step)) if calls[1:] else calls[0]
        )

    def _merit(self, call: Call, entity: Entity, column: str, step: Step) -> float:
        habit = _HABIT * ((call.endpoint, entity.table, column) in self._habits)
        if not call.writes:
            return _READS_IT + habit
        verb = call.endpoint.literals[-1] if call.endpoint.literals else ""
        spoken = max(likeness(verb, column), likeness(verb, step.value) if isinstance(step.value, str) else 0)
        is_for_another = entity not in self._subjects[call] and any(
            row.table is entity.table for row in self.born.get(call, ())
        )
        return (
            _CLOSENESS * self._closeness(call, entity)
            + _CARRIES * (self._carries(call, entity, column, step) and not is_for_another)
            + _NAMES_COLUMN * _names_column(call, column)
            + _STAMPS * call.stamped(step.value)
            + _REMOVES_TARGET * _is_about(self.died.get(call, []), entity, column, step)
            + sum(map(call.may_have_sent, step.marks)) / 4
            + spoken
            + _SWITCHES * (isinstance(step.value, bool) and entity in call.rows and _is_bare_action(call))
            + habit
        )

    def _carries(self, call: Call, entity: Entity, column: str, step: Step) -> bool:
        """Whether a call sent the value of a step, or named the row that it refers to."""
        if column in entity.table.links:
            return _is_about(call.rows + self.born.get(call, []), entity, column, step)
        marks = list(filter(call.may_have_sent, step.marks))
        return any(map(conventions.is_distinctive, marks)) or (bool(marks) and _names_column(call, column) >= 0.5)


def _dies_by(row: Entity, call: Call, end: int) -> bool:
    """Whether a row is deleted after a call and up to some moment, and takes the references to it along."""
    return row.died is not None and call.time < row.died.time <= end


def _may_undo(later: Call, call: Call) -> bool:
    """Whether a write could be the inverse of another, as `DELETE /star` is of `POST /star`."""
    ours, theirs = call.endpoint, later.endpoint
    return later.writes and ours.route == theirs.route and ours.deletes != theirs.deletes and not ours.tool.operation


def _is_bare_action(call: Call) -> bool:
    """Whether a write sends nothing but a verb or a noun after its row, as `PUT /notes/7/star` does."""
    return call.endpoint.route[-1:] != (None,) and not any(each.options for each in call.endpoint.successes)


def _by_call(events: Iterable[tuple[Call | None, Entity]]) -> dict[Call, list[Entity]]:
    found: dict[Call, list[Entity]] = {}
    for call, entity in events:
        if call:
            found.setdefault(call, []).append(entity)
    return found


def _names_column(call: Call, column: str) -> float:
    sent = (pointer for pointer in call.endpoint.arguments if pointer[0] != "path" and call.sent(pointer) is not ABSENT)
    return max((likeness(name_of(pointer), column) for pointer in sent), default=0)


def _is_about(rows: Sequence[Entity], entity: Entity, column: str, step: Step) -> bool:
    """Whether a step adds or removes a reference to one of some rows."""
    link = entity.table.links.get(column)
    return any(link and row.table is link.target and row.identity in step.marks and row is not entity for row in rows)
