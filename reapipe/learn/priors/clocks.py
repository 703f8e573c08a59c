"""Clocks that a write moves by convention: the time of the last change, and the time at which a state began."""

from collections.abc import Callable, Iterator

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.operands import choices
from reapipe.learn.outlines import DraftModel
from reapipe.learn.rows.drafts import Entity, TableDraft
from reapipe.learn.search.copies import literal
from reapipe.learn.search.generated import clock
from reapipe.learn.writes.plans import Step
from reapipe.learn.writes.sent import core, sent_parts
from reapipe.model import lexicon
from reapipe.model.clocks import CLOCK_TOLERANCE, read_clock
from reapipe.model.expressions import NEW, ROW, Apply, Column, Const, Expr, If, Now, substitute

_A_YEAR = 365 * 86400
_EARLIEST = 1e8
"""A clock before this many seconds since the epoch stands for "never"."""


def modified_clocks(model: DraftModel) -> None:
    """An update that sends something moves a clock named for it, unless an example shows that it does not."""
    for step in model.steps:
        _touch(step)


def _touch(step: Step) -> None:
    assignments, table = step.assignments, step.table
    if not step.main or assignments.inserts or not assignments.values:
        return
    for column in filter(table.is_clock, table.stored):
        if column not in assignments.values and conventions.has(column, lexicon.MODIFIED):
            problem = assignments.problems.get(column)
            stamps = [fit.expr for fit in clock(problem) if not fit.wrong] if problem else [_now(table, column)]
            if stamps:
                assignments.values[column] = stamps[0]


def state_clocks(model: DraftModel) -> None:
    """A clock that is set exactly while a row is in some state, as a closing time is, follows that state."""
    for step in model.steps:
        _follow_states(step)


def _follow_states(step: Step) -> None:
    values, table = step.assignments.values, step.table
    for column in filter(table.is_clock, table.stored):
        unset = [value for value in table.values(column) if not _is_set(value)]
        is_sent = column in values and core(values[column]) in sent_parts(values[column])
        latest = max(held.seconds for value in table.values(column) if (held := read_clock(value)))
        lies_ahead = any(latest > (call.record.started or latest) + _A_YEAR for call in step.assignments.endpoint.calls)
        if not unset or is_sent or lies_ahead or not (found := _state_behind(table, column)):
            continue
        cause, condition = found
        if cause in values and values[cause] != literal(None):
            now = _now(table, column)
            stamp = now if step.assignments.inserts else If(condition, Column(table.name, column), now)
            values.pop(column, None)  # It must be worked out after its cause.
            values[column] = If(substitute(condition, ROW, NEW), stamp, literal(unset[0]))


def _now(table: TableDraft, column: str) -> Now:
    """The time, in the longest spelling that a column has."""
    spellings = ((len(str(value)), found.format) for value in table.values(column) if (found := read_clock(value)))
    return Now(max(spellings)[1])


def _is_set(value: Json) -> bool:
    return (found := read_clock(value)) is not None and found.seconds > _EARLIEST


def _state_behind(table: TableDraft, column: str) -> tuple[str, Expr] | None:
    """The column that decides whether a clock is set, and the condition on `row`. It may look through a reference."""
    if any(_was_chosen(entity, column) for entity in table.entities):
        return None
    cells = [
        (entity, time, _is_set(value)) for entity in table.entities for time, value in entity.cells.get(column, [])
    ]
    for route, holder in [((), table), *table.routes(depth=1)]:
        reached = [(entity.reach(route, time), time, is_set) for entity, time, is_set in cells]
        for state, condition, test in _states(holder):
            if all(row and test(row.near(state, time)) == is_set for row, time, is_set in reached):
                return (*route, state)[0], substitute(condition, ROW, table.along(route, ROW))
    return None


def _states(table: TableDraft) -> Iterator[tuple[str, Expr, Callable[[Json], bool]]]:
    """Each state that a row can be in: its column, as a condition on `row`, and as a test of a value."""
    for column, _, condition in choices(table):
        is_plain = column in table.stored and column not in table.links and not table.is_clock(column)
        if is_plain and (test := _tester(condition)):
            yield column, condition, test


def _was_chosen(entity: Entity, column: str) -> bool:
    """Whether a client sent the time, as it does a due date."""
    calls = {
        call
        for call in (entity.born, *(observation.call for observation in entity.observations))
        if call and call.writes
    }
    times = filter(_is_set, entity.values(column))
    return any(
        str(time) in call.carried and not call.stamped(time, CLOCK_TOLERANCE) for time in times for call in calls
    )


def _tester(condition: Expr) -> Callable[[Json], bool] | None:
    match condition:
        case Column():
            return bool
        case Apply("not", (Column(),)):
            return lambda value: not value
        case Apply("eq" | "ne" as test, (Column(), Const(word))):
            return lambda value: (value == word) == (test == "eq")
    return None
