"""Whether an update resets the columns that it is not sent."""

from reapipe.learn.search.problems import SynthesisProblem
from reapipe.learn.writes.plans import Step
from reapipe.learn.writes.sent import sent_parts
from reapipe.model import lexicon
from reapipe.model.expressions import Expr
from reapipe.model.values import ABSENT, is_blank


def replaces(step: Step) -> bool:
    endpoint, values = step.assignments.endpoint, step.assignments.values
    also_creates = any(row.born is call for call in endpoint.successes for row in call.rows if row.table is step.table)
    if not step.main or not (endpoint.tool.method == "PUT" or endpoint.says(lexicon.REPLACING_VERBS) or also_creates):
        return False
    return any(
        _resets(problem, values[column]) for column, problem in step.assignments.problems.items() if column in values
    )


def _resets(problem: SynthesisProblem, expr: Expr) -> bool:
    unsent = _omitted(problem, expr)
    changed = [
        problem.wanted[index] for index in unsent if problem.old and problem.old.values[index] != problem.wanted[index]
    ]
    return bool(changed) and (bool(sent_parts(expr)) or all(map(is_blank, changed)))


def _omitted(problem: SynthesisProblem, expr: Expr) -> list[int]:
    """The examples that send nothing that an expression reads."""
    sent = [problem.context.evaluate(part) for part in sent_parts(expr)]
    return [index for index in problem.wanted if all(values[index] is ABSENT for values in sent)]
