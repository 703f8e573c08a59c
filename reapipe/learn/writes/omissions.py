"""What becomes of a column when a write is not sent its member."""

from collections.abc import Iterator, Sequence

from reapipe.jsontext import Json
from reapipe.learn.search.copies import literal
from reapipe.learn.search.goals import Goal
from reapipe.learn.workshop import Workshop
from reapipe.learn.writes.plans import Step
from reapipe.learn.writes.sent import contains, core, if_sent, sent_parts
from reapipe.model import lexicon
from reapipe.model.expressions import Absent, Const, Expr, Input, Mint, Next, Now
from reapipe.model.values import ABSENT, frozen, is_blank

_FEWEST_EMPTY = 4
"""How many unsent members must stay empty before that is the rule."""


def replaces(step: Step) -> bool:
    """Whether an update resets what it is not sent."""
    endpoint, values = step.assignments.endpoint, step.assignments.values
    if not step.main or not (endpoint.tool.method == "PUT" or endpoint.says(lexicon.REPLACING_VERBS)):
        return False
    return any(_resets(goal, values[column]) for column, goal in step.assignments.goals.items() if column in values)


def _resets(goal: Goal, expr: Expr) -> bool:
    omitted = _omitted(goal, expr)
    changed = [goal.wanted[index] for index in omitted if goal.old and goal.old.values[index] != goal.wanted[index]]
    return bool(changed) and (bool(sent_parts(expr)) or all(map(is_blank, changed)))


def _omitted(goal: Goal, expr: Expr) -> list[int]:
    """The examples that send nothing that an expression reads."""
    sent = [goal.context.evaluate(part) for part in sent_parts(expr)]
    return [index for index in goal.wanted if all(values[index] is ABSENT for values in sent)]


def drop_defaults(workshop: Workshop, steps: Sequence[Step]) -> None:
    """An application that left every unsent member empty has no defaults, however common a value is."""
    inserts = [step for step in steps if step.main and step.assignments.inserts]
    seen = [pair for step in inserts for pair in _seen_defaults(step)]
    if len(seen) < _FEWEST_EMPTY or any(default for _, default in seen):
        return
    empties = dict(seen)
    for step in inserts:
        for column in step.assignments.values.keys() - step.kind.links.keys():
            usual = workshop.timeline.usual[step.kind][column]
            if usual and type(usual) in empties and _varies(step, column):
                step.assignments.defaults[column] = empties[type(usual)]


def _seen_defaults(step: Step) -> Iterator[tuple[type, Json]]:
    """The type of each column that a client could have set and did not, and what it was given."""
    for column, goal in step.assignments.goals.items():
        expr = step.assignments.values[column]
        is_free = sent_parts(expr) or isinstance(expr, Const | Absent)
        if is_free and column not in step.kind.links and _varies(step, column):
            held = next(filter(None, step.kind.values(column)), None)
            yield from ((type(held), goal.wanted[index]) for index in _omitted(goal, expr)[:1])


def _varies(step: Step, column: str) -> bool:
    return len(set(map(frozen, step.kind.values(column)))) > 1


def unsent(workshop: Workshop, step: Step, column: str) -> Expr:
    if step.replaces:
        return literal(workshop.timeline.usual[step.kind][column])
    return step.assignments.fallback(workshop, column)


def allow_omissions(workshop: Workshop, step: Step) -> None:
    """A member that every recorded call sent may be left out, unless it names the row."""
    assignments = step.assignments
    required = [Input(b.pointer) for b in assignments.endpoint.bindings if not b.many and b.name == b.kind.noun]
    for column, expr in list(assignments.values.items()):
        if core(expr) is expr and any(part not in required for part in sent_parts(expr)):
            guarded = if_sent(expr, unsent(workshop, step, column))
            if not contains(guarded, Now, Mint, Next):
                assignments.adopt(column, guarded)
