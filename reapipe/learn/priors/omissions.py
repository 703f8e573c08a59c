"""What becomes of a column when a write is not sent its member."""

from reapipe.learn.context import LearningContext
from reapipe.learn.outlines import DraftModel
from reapipe.learn.search.copies import literal
from reapipe.learn.writes.plans import Step
from reapipe.learn.writes.sent import contains, core, if_sent, sent_parts
from reapipe.model.expressions import Apply, Expr, Input, Mint, Next, Now
from reapipe.model.values import REST


def unsent(learning: LearningContext, step: Step, column: str) -> Expr:
    if step.replaces:
        return literal(learning.timeline.usual[step.table][column])
    return step.assignments.fallback(learning, column)


def optional_members(model: DraftModel) -> None:
    """A member that every recorded call sent may be left out, unless it names the row."""
    for step in model.steps:
        _allow_omissions(model.learning, step)


def _allow_omissions(learning: LearningContext, step: Step) -> None:
    assignments = step.assignments
    required = [Input(b.pointer) for b in assignments.endpoint.bindings if not b.many and b.name == b.table.noun]
    for column, expr in list(assignments.values.items()):
        is_guarded = core(expr) is not expr or (isinstance(expr, Apply) and expr.function == "else")
        if column != REST and not is_guarded and any(part not in required for part in sent_parts(expr)):
            guarded = if_sent(expr, unsent(learning, step, column))
            if not contains(guarded, Now, Mint, Next):
                assignments.adopt(column, guarded)
