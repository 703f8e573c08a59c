"""The state that each later capture began in, from which the judge plays it."""

import math
from collections.abc import Iterable, Iterator, Sequence

from reapipe.engine.generators import sequence_name
from reapipe.engine.indexes import serial
from reapipe.engine.state import State
from reapipe.learn.rows.drafts import Call, TableDraft
from reapipe.learn.rows.recorded import spans_of
from reapipe.learn.rows.timeline import Timeline
from reapipe.model.exchange import Record
from reapipe.model.expressions import Next, walk
from reapipe.model.program import Insert, LaterStart, Operation
from reapipe.model.values import IDENTITY, POSITION, Row, text

_UNDATED = 1_767_225_600
"""Where the clock starts when a capture has no times."""


def end_of(records: Iterable[Record]) -> int:
    ends = (record.started + record.seconds for record in records if record.started is not None)
    return math.ceil(max(ends, default=_UNDATED))


def later_starts(timeline: Timeline, operations: Sequence[Operation]) -> Iterator[LaterStart]:
    """A capture needs none while no call and no gap has changed anything."""
    first, has_moved = timeline.start, False
    for span in spans_of(timeline.calls)[1:]:
        calls = timeline.calls[span.start : span.stop]
        state = timeline.before(calls[0])
        changed = [table for table in timeline.tables if _cells(table, state) != _cells(table, first)]
        if has_moved := has_moved or bool(changed) or any(call.time < span.start for call in timeline.writes):
            rows = {table.name: stored_rows(table, state) for table in changed}
            sequences = dict(_sequences(timeline, calls, operations))
            yield LaterStart(calls[0].record.session, end_of(call.record for call in calls), rows, sequences)


def stored_rows(table: TableDraft, state: State) -> tuple[Row, ...]:
    kept = {IDENTITY, POSITION, *table.stored}
    return tuple({column: row[column] for column in row if column in kept} for row in state.tables[table.name].where())


def _cells(table: TableDraft, state: State) -> list[Row]:
    return [row | {POSITION: None} for row in stored_rows(table, state)]


def _sequences(timeline: Timeline, calls: Sequence[Call], operations: Sequence[Operation]) -> Iterator[tuple[str, int]]:
    """Each sequence stood just short of the first number that it was seen to give. That one comes last."""
    inserts = (node for operation in operations for node in walk(operation.cases) if isinstance(node, Insert))
    counters = {
        (insert.table, column): node
        for insert in inserts
        for column, value in insert.values
        for node in walk(value)
        if isinstance(node, Next)
    }
    for call in reversed(calls):
        for row in reversed(timeline.born.get(call, [])):
            for column in row.cells:
                if counter := counters.get((row.table.name, column)):
                    parent = tuple(text(row.near(reference, call.time)) for reference, _ in counter.per)
                    yield sequence_name(counter, parent), serial(row.near(column, call.time)) - counter.step
