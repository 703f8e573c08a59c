"""A history row is written only when the value that it records changes."""

from collections.abc import Mapping, Sequence

from reapipe.jsontext import Json
from reapipe.learn.context import LearningContext
from reapipe.learn.rows.drafts import Call, Entity, TableDraft
from reapipe.learn.writes.plans import Plan, Touch
from reapipe.learn.writes.sent import if_sent, variables
from reapipe.model.expressions import NEW, ROW, Column, Expr, Var, apply, substitute, walk


def tie_history(learning: LearningContext, plan: Plan, born: Mapping[TableDraft, Sequence[Touch]]) -> None:
    for step in plan.steps:
        is_aside = step.assignments.inserts and not step.each and step.table.likeness(plan.endpoint.noun) < 1
        if is_aside and (cause := _cause(learning, plan, born[step.table])):
            step.when, step.main = cause, False


def _cause(learning: LearningContext, plan: Plan, born: Sequence[Touch]) -> Expr | None:
    """The change that these rows record. The update that makes it is then the main step."""
    for step in plan.steps:
        if not isinstance(row := step.rows, Var):
            continue
        for column, value in step.assignments.values.items():
            known_before = variables(value).isdisjoint([NEW.name, *plan.made])
            if known_before and _is_recorded(learning, plan, step.table, column, born):
                step.main = True
                old = Column(step.table.name, column)
                new = value if old in walk(value) else if_sent(value, old)
                return substitute(apply("ne", old, new), ROW, row)
    return None


def _is_recorded(learning: LearningContext, plan: Plan, table: TableDraft, column: str, born: Sequence[Touch]) -> bool:
    """Whether each change to a column, and nothing else, came with a row that holds the new value."""
    changes: dict[Call, Json] = {
        call: change.value
        for call in plan.scopes
        for change in learning.timeline.changes.get(call, [])
        if change.entity.table is table and change.column == column
    }
    if len(changes) != len(born) or table.is_clock(column):
        return False
    return all(call in changes and _holds(entity, changes[call]) for call, entity in born)


def _holds(entity: Entity, value: Json) -> bool:
    return any(value in entity.values(column) for column in entity.cells)
