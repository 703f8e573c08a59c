"""Written values that a few calls left constant, and that more calls would show to vary."""

from collections.abc import Sequence

from reapipe.learn.outlines import DraftModel
from reapipe.learn.rows.trees import PARENT, parent_named_by
from reapipe.learn.writes.plans import Step
from reapipe.learn.writes.sent import core, if_sent, outcomes, sent_parts, variables
from reapipe.model.expressions import Absent, Apply, Column, Const, Expr, Input, walk


def sibling_values(model: DraftModel) -> None:
    """Where an insert's few examples left a value constant, take what a sibling shows it to depend on."""
    for step in model.steps:
        _take_from_siblings(step, model.steps_by_table[step.table])


def _take_from_siblings(step: Step, kin: Sequence[Step]) -> None:
    assignments = step.assignments
    if not assignments.inserts:
        return
    constant = [column for column, value in assignments.values.items() if isinstance(value, Const) and value.value]
    for column in (column for column in constant if column in assignments.problems):
        for expr in (other.assignments.values.get(column, Absent()) for other in kin if other.assignments.inserts):
            inputs = {node.pointer for node in walk(expr) if isinstance(node, Input)}
            if inputs and inputs <= set(assignments.endpoint.arguments) and not variables(expr):
                assignments.adopt(column, expr)


def sibling_spellings(model: DraftModel) -> None:
    """What one write tidies, as by dropping the `#` of a colour, is tidied by those that only seemed to copy it."""
    for step in model.steps:
        for column, value in step.assignments.values.items():
            if isinstance(sent := _when_sent(value), Input):
                others = (other.assignments.values.get(column) for other in model.steps_by_table[step.table])
                if tidied := next((found for other in others if other and (found := _tidying(other, sent))), None):
                    step.assignments.adopt(column, tidied if value == sent else if_sent(tidied, outcomes(value)[-1]))


def _when_sent(value: Expr) -> Expr:
    return value.arguments[0] if isinstance(value, Apply) and value.function == "else" else core(value)


def _tidying(value: Expr, sent: Input) -> Expr | None:
    match core(value):
        case Apply("strip" | "lower" | "upper", (part, *rest)) as tidied if part == sent:
            return tidied if all(isinstance(each, Const) for each in rest) else None
    return None


def moves_by_path(model: DraftModel) -> None:
    """A path that renames a row also says which parent it has from then on."""
    for step in model.steps:
        _move_with_name(step)


def _move_with_name(step: Step) -> None:
    assignments, table = step.assignments, step.table
    match core(assignments.values.get(table.tree_name, Absent())):
        case Apply("tail", (path, _)) if not assignments.inserts and sent_parts(path):
            parent = table.handle(parent_named_by(table, path))
            assignments.adopt(PARENT, if_sent(parent, Column(table.name, PARENT)))
