"""What becomes of a column when a write is not sent its member."""

from reapipe.learn.search.copies import literal
from reapipe.learn.search.goals import Goal
from reapipe.learn.workshop import Workshop
from reapipe.learn.writes.plans import Step
from reapipe.learn.writes.sent import contains, core, if_sent, sent_parts
from reapipe.model.expressions import Expr, Input, Mint, Next, Now
from reapipe.model.values import ABSENT, is_blank

_REPLACING_VERBS = frozenset({"put", "save", "write"})


def replaces(step: Step) -> bool:
    """Whether an update resets what it is not sent."""
    endpoint, values = step.assignments.endpoint, step.assignments.values
    if not step.main or not (endpoint.tool.method == "PUT" or endpoint.says(_REPLACING_VERBS)):
        return False
    return any(_resets(goal, values[column]) for column, goal in step.assignments.goals.items() if column in values)


def _resets(goal: Goal, expr: Expr) -> bool:
    sent = [goal.context.evaluate(part) for part in sent_parts(expr)]
    omitted = [index for index in goal.wanted if all(values[index] is ABSENT for values in sent)]
    changed = [goal.wanted[index] for index in omitted if goal.old and goal.old.values[index] != goal.wanted[index]]
    return bool(changed) and (bool(sent) or all(map(is_blank, changed)))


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
