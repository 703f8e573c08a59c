"""A write that was only seen to create a row with a key of the caller's choice replaces one that is there.

PUT /policies/shop/cap {"priority": 1} -> 201
PUT /policies/shop/cap {"priority": 2} -> 204
"""

from msgspec.structs import replace

from reapipe.learn.errors import target_of
from reapipe.learn.outlines import DraftModel, Outline
from reapipe.learn.writes import Step
from reapipe.learn.writes.assignments import Assignments
from reapipe.learn.writes.sent import contains, sent_parts, variables
from reapipe.model.expressions import (
    NEW,
    TRUE,
    Absent,
    Caveat,
    Column,
    Const,
    Expr,
    Follow,
    Mint,
    Next,
    Now,
    Rows,
    Var,
    apply,
    substitute,
    walk,
)
from reapipe.model.program import Case, Insert, Update
from reapipe.model.values import IDENTITY

_ASSUMED = Caveat("assumed", "no recorded call put a row that was already there")


def put_replaces(model: DraftModel) -> None:
    puts = [outline for outline in model.outlines if outline.endpoint.tool.method == "PUT"]
    replacing = [
        case for outline in puts if "create" in outline.plans for case in outline.cases if case.name == "success"
    ]
    for outline in (outline for outline in puts if list(outline.plans) == ["create"]):
        if case := _replacing(outline, replacing[0].view.status if replacing else None):
            outline.cases += (case,)


def _replacing(outline: Outline, status: int | None) -> Case | None:
    target, create = target_of(outline.endpoint), outline.cases[-1]
    inserts = (effect for effect in create.effects if isinstance(effect, Insert))
    if not target or not (insert := next((each for each in inserts if each.table == target.table.name), None)):
        return None
    sent = ((column, value) for column, value in insert.values if sent_parts(value) and column not in target.table.key)
    values = tuple((column, value) for column, value in sent if variables(value) <= {NEW.name, "one"})
    view = substitute(
        create.view, Var(insert.name), Follow(insert.table, Column(insert.table, IDENTITY, target.variable))
    )
    if view.status == 201:
        view = replace(view, status=status or (204 if view.body == Absent() else 200))
    return Case("replace", view, target.variable, (Update(insert.table, target.variable, values),), caveats=(_ASSUMED,))


def links_once(model: DraftModel) -> None:
    """A write that links two rows, and answers with neither, changes their link if they have one."""
    plans = [plan for each in model.outlines if not each.endpoint.locations and (plan := each.plans.get("success"))]
    for plan, step in [(each, step) for each in plans for step in each.steps]:
        table, values = step.table, step.assignments.values
        is_link = len(table.key) > 1 and step.assignments.inserts and not step.each and step.when == TRUE
        key = tuple((column, values.get(column, Absent())) for column in table.key)
        is_chosen = not any(contains(value, Absent, Mint, Next, Now) or NEW in walk(value) for _, value in key)
        if is_link and is_chosen:
            existing = apply("first", Rows(table.name, key))
            changes = {c: value for c, value in values.items() if c not in table.key and _is_given(value)}
            plan.steps.insert(plan.steps.index(step), Step(Assignments(table, plan.endpoint, False, changes), existing))
            step.when = apply("not", existing)


def _is_given(value: Expr) -> bool:
    return (isinstance(value, Const) or bool(sent_parts(value))) and NEW not in walk(value)
