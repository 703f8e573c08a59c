"""A job that moves on each time it is read: `queued` when it is made, `running` for two polls, and then `done`."""

from collections.abc import Iterator, Sequence

from reapipe.jsontext import Json
from reapipe.learn.context import LearningContext
from reapipe.learn.rows.drafts import Binding, Endpoint, Entity
from reapipe.learn.search.copies import literal
from reapipe.learn.writes.assignments import Assignments
from reapipe.learn.writes.plans import Plan, Step
from reapipe.model.expressions import Column, Const, Expr, apply
from reapipe.model.values import HIDDEN, pick, same

POLLS_LEFT = HIDDEN + "polls_left"


def learn_polling(learning: LearningContext, plans: Sequence[Plan]) -> None:
    """Where new rows all go through the same values from poll to poll, count their polls in a hidden column."""
    for plan in (plan for plan in plans if plan.endpoint.reads and plan.endpoint.bindings):
        job = plan.endpoint.bindings[-1]
        courses = {c: course for c in job.table.stored if not job.many and (course := _course(plan.endpoint, job, c))}
        updates = [step.assignments for step in plan.steps if step.table is job.table]
        explained = {column for each in updates for column in each.values if column not in each.wrong}
        if courses.keys() - explained and POLLS_LEFT not in job.table.columns:
            _count_polls(learning, plans, plan, job, courses)


def _course(poll: Endpoint, job: Binding, column: str) -> list[Json]:
    """The values that a column takes from a row's birth to its last change, if two rows went the whole way.

    One change at the first poll may only be a create's answer that was not up to date, unless that said 202.
    """
    seen = [list(_values(poll, row, column)) for row in job.table.entities if row.born]
    course = max(seen, key=len, default=[])[:]
    if not all(same(values, course[: len(values)]) for values in seen):
        return []
    polled = len(course)
    while course[1:] and same(course[-1], course[-2]):
        course.pop()
    old = [row.near(column, 0) for row in job.table.entities if not row.born]
    is_accepted = any(row.born.status == 202 for row in job.table.entities if row.born)
    has_ended = len(course) > (1 if is_accepted else 2) and (len(course) < polled or course[-1] in old)
    return course if has_ended and sum(len(values) >= len(course) for values in seen) > 1 else []


def _values(poll: Endpoint, row: Entity, column: str) -> Iterator[Json]:
    """As the answers to its create and its polls showed it, until another write names the row."""
    end = min((call.time for call in row.named_by if call.writes and call is not row.born), default=None)
    shown = [s for s in row.observations if s.call is row.born or s.call.endpoint is poll]
    if not shown or shown[0].call is not row.born:
        yield row.near(column, 0)
    for observation in (observation for observation in shown if end is None or observation.call.time < end):
        at = next((pointer for pointer, name in observation.location.columns.items() if name == column), None)
        yield row.near(column, observation.call.time) if at is None else pick(observation.value, at)


def _count_polls(
    learning: LearningContext, plans: Sequence[Plan], poll: Plan, job: Binding, courses: dict[str, list[Json]]
) -> None:
    table, polls = job.table, max(map(len, courses.values())) - 1
    learning.timeline.usual[table][POLLS_LEFT] = 0
    for row in table.entities:
        row.observe(POLLS_LEFT, 0, 0)
    for step in (step for plan in plans for step in plan.steps if step.table is table):
        if step.assignments.inserts or step in poll.steps:
            _forget(step.assignments, list(courses))
        if step.assignments.inserts:
            step.assignments.values |= {c: literal(course[0]) for c, course in courses.items()}
            step.assignments.values[POLLS_LEFT] = Const(polls)

    def after(course: list[Json], more: int, left: Expr) -> Expr:
        values = {str(polls - done): course[min(done + more, len(course) - 1)] for done in range(polls)}
        return apply("lookup", left, Const(values), Const(course[-1]))

    left, held = Column(table.name, POLLS_LEFT), Column(table.name, POLLS_LEFT, job.variable)
    values = {column: after(course, 1, left) for column, course in courses.items()}
    on_course = [
        apply("same", Column(table.name, c, job.variable), after(each, 0, held)) for c, each in courses.items()
    ]
    moves = Assignments(table, poll.endpoint, False, values | {POLLS_LEFT: apply("subtract", left, Const(1))})
    poll.steps.append(Step(moves, job.variable, when=apply("and", held, *on_course)))
    poll.unfinished = apply("and", held, apply("subtract", held, Const(1)))


def _forget(assignments: Assignments, columns: Sequence[str]) -> None:
    for column in columns:
        assignments.values.pop(column, None)
        assignments.problems.pop(column, None)
    assignments.wrong = [column for column in assignments.wrong if column not in columns]
