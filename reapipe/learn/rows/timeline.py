"""Lay out what every row held after every call, and which call each change belongs to."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from reapipe.engine.state import RowSet, State
from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.calls import Call, Endpoint, name_of
from reapipe.learn.rows.drafts import Entity, Kind
from reapipe.learn.rows.insertion import insertion_order
from reapipe.learn.rows.steps import Step, steps_between
from reapipe.learn.rows.trees import PARENT
from reapipe.model.clocks import read_clock
from reapipe.model.values import ABSENT, IDENTITY, POSITION, Row, is_blank
from reapipe.model.words import likeness


class Change(NamedTuple):
    entity: Entity
    column: str
    value: Json
    carried: bool
    """Whether the call sent the value, or stamped it."""


class Timeline:
    def __init__(self, kinds: Sequence[Kind], endpoints: Sequence[Endpoint], calls: Sequence[Call]) -> None:
        self.kinds, self.endpoints, self.calls = kinds, endpoints, calls
        self.born: dict[Call, list[Entity]] = defaultdict(list)
        self.died: dict[Call, list[Entity]] = defaultdict(list)
        self.changes: dict[Call, list[Change]] = defaultdict(list)
        self._owners: dict[tuple[Entity, str], dict[int, bool]] = defaultdict(dict)
        self._writes = [call for call in calls if call.writes]
        self._first: dict[tuple[Entity, str], Json] = {}
        self.usual = {kind: {column: kind.usual(column) for column in kind.columns} for kind in kinds}
        entities = [entity for kind in kinds for entity in kind.entities]
        for entity in entities:
            for call, fates in ((entity.born, self.born), (entity.died, self.died)):
                if call:
                    fates[call].append(entity)
        self._suspects = self._find_suspects(entities)
        gaps = [gap for entity in entities for gap in self._gaps(entity)]
        self._habits = Counter[tuple[Endpoint, Kind, str]]()
        for entity, column, _, _, suspects in gaps:
            if len(suspects) == 1:
                self._habits[suspects[0].endpoint, entity.kind, column] += 1
        for gap in gaps:
            self._attribute(*gap)
        self.states = self._sweep()

    def before(self, call: Call) -> State:
        return self.states[call.time]

    def after(self, call: Call) -> State:
        return self.states[call.time + 1]

    def writers(self, entity: Entity) -> set[Call]:
        """The writes that name a row."""
        return {call for call, closeness in self._suspects[entity].items() if closeness == 2 and call.writes}

    def known(self, entity: Entity, column: str, call: Call) -> bool:
        """Whether the capture shows what a cell held just after a call."""
        cells, time = entity.cells.get(column, []), call.time
        place = bisect_left(cells, time, key=itemgetter(0))
        if place == len(cells):
            return False
        owners, end = self._owners.get((entity, column), {}), cells[place][0]
        if (
            end == time
            or owners.get(time)
            or (place and entity.kind.equal(column, cells[place - 1][1], cells[place][1]))
        ):
            return True
        later = [other for other in self._suspects[entity] if time < other.time <= end and other.writes]
        if not place:
            return not any(
                self._affinity(other, entity, column, Step.whole(cells[0][1]))[1] for other in later
            ) and not (later and self._changes_often(entity.kind, column))
        explained = any(carried for when, carried in owners.items() if cells[place - 1][0] < when <= end)
        return not later or (
            explained and not read_clock(cells[place][1]) and all(o.endpoint is not call.endpoint for o in later)
        )

    def _changes_often(self, kind: Kind, column: str) -> bool:
        return any(habit[1:] == (kind, column) for habit in self._habits)

    def _find_suspects(self, entities: Sequence[Entity]) -> dict[Entity, dict[Call, int]]:
        """For each row, the calls that could have changed it: 2 if a call names it, 1 if it names a related row."""
        kin: dict[Entity, set[Entity]] = defaultdict(set)
        for entity in entities:
            for other in entity.referred():
                kin[entity].add(other)
                kin[other].add(entity)
        suspects: dict[Entity, dict[Call, int]] = defaultdict(dict)
        documents = [kind.entities[0] for kind in self.kinds if not kind.key]
        for call in (call for call in self.calls if not call.failed):
            bound = [(binding, row) for binding, rows in call.named.items() for row in rows]
            tops = [sighting.entity for sighting in call.sightings if not sighting.holder and not sighting.site.listed]
            outer = {binding.under[0] for binding, _ in bound if binding.under}
            named = [row for binding, row in bound if binding not in outer] + tops + self.born.get(call, [])
            if call.writes:
                for row in [*documents, *(row for _, row in bound), *(other for row in named for other in kin[row])]:
                    suspects[row][call] = 1
            for row in named:
                suspects[row][call] = 2
        return suspects

    def _gaps(self, entity: Entity) -> Iterator[tuple[Entity, str, tuple[int, Json], tuple[int, Json], list[Call]]]:
        """Each pair of sightings that differ, with the calls between them that are about this row."""
        kind = entity.kind
        for column, cells in entity.cells.items():
            start = entity.born.time if entity.born else -1
            self._first[entity, column] = self._at_first(entity, column)
            cells = [(start, self._first[entity, column]), *cells]
            for old, new in pairwise(cells):
                if not kind.equal(column, old[1], new[1]):
                    yield (
                        entity,
                        column,
                        old,
                        new,
                        [
                            c
                            for c in self._suspects[entity]
                            if old[0] < c.time <= new[0] and (c.writes or c.time < new[0])
                        ],
                    )

    def _at_first(self, entity: Entity, column: str) -> Json:
        """What a cell began as: what it was first seen to hold, less whatever a write had put there by then."""
        time, value = entity.cells[column][0]
        early = [
            call for call in self._suspects[entity] if call.time <= time and call.writes and call is not entity.born
        ]

        def was_written(step: Step) -> bool:
            step = step._replace(marks=step.marks - {entity.identity})
            given = entity.born and self._affinity(entity.born, entity, column, step)[1]
            return not given and any(self._affinity(call, entity, column, step)[1] for call in early)

        if column in (*entity.kind.key, entity.kind.tree_name, PARENT) or not early or is_blank(value):
            return value
        if isinstance(value, list):
            return [item for item in value if not was_written(Step.whole(item))]
        return self.usual[entity.kind][column] if was_written(Step.whole(value)) else value

    def _attribute(
        self, entity: Entity, column: str, old: tuple[int, Json], new: tuple[int, Json], suspects: list[Call]
    ) -> None:
        first, last = (bisect_right(self._writes, end[0], key=lambda call: call.time) for end in (old, new))
        candidates = sorted({*suspects, *self._writes[max(first, last - 50) : last]}, key=lambda call: call.time)
        owned: list[tuple[Call, Step, bool]] = []
        for step in steps_between(old[1], new[1]):
            merits = {call: self._merit(call, entity, column, step) for call in reversed(candidates)}
            call = (
                max(merits, key=merits.__getitem__)
                if merits and column not in entity.kind.volatile
                else self.calls[new[0]]
            )
            owned.append((call, step, self._affinity(call, entity, column, step)[1] or call.stamped(step.value)))
        owned.sort(key=lambda item: item[0].time)
        value = old[1]
        for call, step, carried in owned:
            value = new[1] if call is owned[-1][0] else step.applied(value)
            self.changes[call].append(Change(entity, column, value, carried))
            self._owners[entity, column][call.time] = carried

    def _merit(self, call: Call, entity: Entity, column: str, step: Step) -> float:
        closeness = self._suspects[entity].get(call, 0)
        habit = 1.5 * ((call.endpoint, entity.kind, column) in self._habits)
        if not call.writes:
            return 2.5 + habit
        link = entity.kind.links.get(column)
        removes = link is not None and any(
            row.kind is link.target and row.identity in step.marks for row in self.died.get(call, [])
        )
        return (
            2 * closeness
            + self._affinity(call, entity, column, step)[0]
            + 3 * call.stamped(step.value)
            + habit
            + 6 * removes
        )

    def _affinity(self, call: Call, entity: Entity, column: str, step: Step) -> tuple[float, bool]:
        """How much a call's own words suggest a change, and whether it carries the value."""
        sent = [p for p in call.endpoint.arguments if p[0] != "path" and call.sent(p) is not ABSENT]
        alike = max((likeness(name_of(pointer), column) for pointer in sent), default=0)
        if link := entity.kind.links.get(column):
            named = [row for rows in call.named.values() for row in rows] + self.born.get(call, [])
            carries = any(row.kind is link.target and row.identity in step.marks and row is not entity for row in named)
        else:
            marks = step.marks & call.carried
            carries = any(map(conventions.is_distinctive, marks)) or (bool(marks) and alike >= 0.5)
        verb = call.endpoint.literals[-1] if call.endpoint.literals else ""
        spoken = max(likeness(verb, column), likeness(verb, step.value) if isinstance(step.value, str) else 0)
        return 4 * carries + len(step.marks & call.carried) / 4 + 2 * alike + spoken, carries

    def _sweep(self) -> list[State]:
        """The state before each call, and after the last."""
        order = {kind: insertion_order(kind) for kind in self.kinds}
        initial = [entity for kind in self.kinds for entity in order[kind] if not entity.born]
        made = [entity for call in self.calls for entity in self.born.get(call, [])]
        rows = {entity: self._first_row(entity, position) for position, entity in enumerate(initial + made)}
        tables = {kind.name: RowSet.of(rows[e] for e in order[kind] if not e.born) for kind in self.kinds}
        states = [State(tables, inserted=len(initial))]
        for call in self.calls:
            touched: dict[Entity, Row | None] = {entity: rows[entity] for entity in self.born.get(call, [])}
            for entity, column, value, _ in self.changes.get(call, []):
                rows[entity] = {name: v for name, v in (rows[entity] | {column: value}).items() if v is not ABSENT}
                if not entity.died or entity.died.time > call.time:
                    touched[entity] = rows[entity]
            touched |= dict.fromkeys(self.died.get(call, []))
            state = states[-1]
            for entity, row in touched.items():
                name = entity.kind.name
                state = state._replace(tables=state.tables | {name: state.tables[name].changed({entity.identity: row})})
            states.append(state._replace(inserted=state.inserted + len(self.born.get(call, []))) if touched else state)
        return states

    def _first_row(self, entity: Entity, position: int) -> Row:
        usual = self.usual[entity.kind]
        cells = {column: self._first.get((entity, column), usual[column]) for column in entity.kind.columns}
        return {IDENTITY: entity.identity, POSITION: position} | {c: v for c, v in cells.items() if v is not ABSENT}
