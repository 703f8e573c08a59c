"""What becomes of a column when a write is not sent its member."""

from collections.abc import Iterator

from reapipe.jsontext import Json
from reapipe.learn.context import LearningContext
from reapipe.learn.outlines import DraftModel
from reapipe.learn.search.copies import literal
from reapipe.learn.writes.plans import Step
from reapipe.learn.writes.replacing import omitted
from reapipe.learn.writes.sent import contains, core, if_sent, sent_parts
from reapipe.model.expressions import Absent, Apply, Const, Expr, Input, Mint, Next, Now
from reapipe.model.values import REST, frozen

_FEWEST_EMPTY = 4
"""How many unsent members must stay empty before that is the rule."""


def empty_defaults(model: DraftModel) -> None:
    """An application that left every unsent member empty has no defaults, however common a value is."""
    inserts = [step for step in model.steps if step.main and step.assignments.inserts]
    seen = [pair for step in inserts for pair in _seen_defaults(step)]
    if len(seen) < _FEWEST_EMPTY or any(default for _, default in seen):
        return
    empties = dict(seen)
    for step in inserts:
        for column in step.assignments.values.keys() - step.table.links.keys():
            usual = model.learning.timeline.usual[step.table][column]
            if usual and type(usual) in empties and _varies(step, column):
                step.assignments.defaults[column] = empties[type(usual)]


def _seen_defaults(step: Step) -> Iterator[tuple[type, Json]]:
    """The type of each column that a client could have set and did not, and what it was given."""
    for column, problem in step.assignments.problems.items():
        expr = step.assignments.values[column]
        is_free = sent_parts(expr) or isinstance(expr, Const | Absent)
        if is_free and column not in step.table.links and _varies(step, column):
            held = next(filter(None, step.table.values(column)), None)
            yield from ((type(held), problem.wanted[index]) for index in omitted(problem, expr)[:1])


def _varies(step: Step, column: str) -> bool:
    return len(set(map(frozen, step.table.values(column)))) > 1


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
