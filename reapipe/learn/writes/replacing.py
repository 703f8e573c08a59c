"""Whether an update resets the columns that it is not sent."""

from reapipe.learn.search.goals import Goal
from reapipe.learn.writes.plans import Step
from reapipe.learn.writes.sent import sent_parts
from reapipe.model import lexicon
from reapipe.model.expressions import Expr
from reapipe.model.values import ABSENT, is_blank


def replaces(step: Step) -> bool:
    endpoint, values = step.assignments.endpoint, step.assignments.values
    also_creates = any(row.born is call for call in endpoint.successes for row in call.rows if row.kind is step.kind)
    if not step.main or not (endpoint.tool.method == "PUT" or endpoint.says(lexicon.REPLACING_VERBS) or also_creates):
        return False
    return any(_resets(goal, values[column]) for column, goal in step.assignments.goals.items() if column in values)


def _resets(goal: Goal, expr: Expr) -> bool:
    unsent = omitted(goal, expr)
    changed = [goal.wanted[index] for index in unsent if goal.old and goal.old.values[index] != goal.wanted[index]]
    return bool(changed) and (bool(sent_parts(expr)) or all(map(is_blank, changed)))


def omitted(goal: Goal, expr: Expr) -> list[int]:
    """The examples that send nothing that an expression reads."""
    sent = [goal.context.evaluate(part) for part in sent_parts(expr)]
    return [index for index in goal.wanted if all(values[index] is ABSENT for values in sent)]
