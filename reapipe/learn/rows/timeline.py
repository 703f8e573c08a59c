"""What every row held before and after every call."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from reapipe.engine.state import RowSet, State
from reapipe.learn.rows.attribution import Attribution
from reapipe.learn.rows.drafts import Call, Endpoint, Entity, TableDraft
from reapipe.learn.rows.gaps.bridging import Bridge
from reapipe.learn.rows.insertion import insertion_order
from reapipe.learn.rows.recorded import spans_of
from reapipe.learn.rows.usual import usual_values
from reapipe.model.values import ABSENT, IDENTITY, POSITION, Row


class Timeline:
    def __init__(
        self,
        tables: Sequence[TableDraft],
        endpoints: Sequence[Endpoint],
        calls: Sequence[Call],
        bridges: Sequence[Bridge],
    ) -> None:
        self.tables, self.endpoints, self.calls, self.bridges = tables, endpoints, calls, bridges
        self.usual = {table: usual_values(table) for table in tables}
        self._attribution = attribution = Attribution(tables, calls, self.usual)
        self.born, self.died, self.changes = attribution.born, attribution.died, attribution.changes
        self.known, self.writers = attribution.known, attribution.writers
        self._before: list[State] = []
        self._after: list[State] = []
        rows: dict[Entity, Row] = {}
        self.start, *_ = [self._sweep(span, rows) for span in spans_of(calls)]
        """The state that the first capture began in."""

    @cached_property
    def writes(self) -> list[Call]:
        return [call for call in self.calls if call.writes]

    @cached_property
    def sending(self) -> Mapping[str, list[Call]]:
        """The writes that sent each text."""
        found = defaultdict(list)
        for call in self.writes:
            for value in call.carried:
                found[value].append(call)
        return found

    def before(self, call: Call) -> State:
        return self._before[call.time]

    def after(self, call: Call) -> State:
        return self._after[call.time]

    def _sweep(self, span: range, rows: dict[Entity, Row]) -> State:
        """Go through one capture, and give the state that it began in. `rows` has each row as it was left."""
        calls = self.calls[span.start : span.stop]
        initial = {table: [row for row in insertion_order(table, span) if row.precedes(span)] for table in self.tables}
        order = [entity for entities in initial.values() for entity in entities]
        inserted = len(order)
        order += [entity for call in calls for entity in self.born.get(call, [])]
        for position, entity in enumerate(order):
            rows[entity] = (rows.get(entity) or self._first_row(entity)) | {POSITION: position}
        tables = {table.name: RowSet.of(map(rows.__getitem__, initial[table])) for table in initial}
        start = state = State(tables, inserted=inserted)
        for call in calls:
            self._before.append(state)
            if touched := self._touched(call, rows):
                tables = state.tables | {name: state.tables[name].changed(some) for name, some in touched.items()}
                state = state._replace(tables=tables, inserted=state.inserted + len(self.born.get(call, [])))
            self._after.append(state)
        return start

    def _touched(self, call: Call, rows: dict[Entity, Row]) -> dict[str, dict[str, Row | None]]:
        """Bring `rows` past a call, and give what that changes in each table."""
        changed = list(self.born.get(call, []))
        for entity, column, value, *_ in self.changes.get(call, []):
            rows[entity] = _without_absent((rows.get(entity) or self._first_row(entity)) | {column: value})
            exists = not entity.born or entity.born.time <= call.time
            changed += [entity] if exists and (not entity.died or entity.died.time > call.time) else []
        touched: dict[str, dict[str, Row | None]] = defaultdict(dict)
        for entity in changed:
            touched[entity.table.name][entity.identity] = rows[entity]
        for entity in self.died.get(call, []):
            touched[entity.table.name][entity.identity] = None
        return touched

    def _first_row(self, entity: Entity) -> Row:
        usual, first = self.usual[entity.table], self._attribution.first
        cells = {column: first.get((entity, column), usual[column]) for column in entity.table.columns}
        return _without_absent({IDENTITY: entity.identity, POSITION: 0} | cells)


def _without_absent(row: Row) -> Row:
    return {column: value for column, value in row.items() if value is not ABSENT}
