"""A PUT that was only seen to create a row replaces one that is there.

PUT /policies/shop/cap {"priority": 1} -> 201
PUT /policies/shop/cap {"priority": 2} -> 204
"""

from msgspec.structs import replace

from reapipe.learn.errors import target_of
from reapipe.learn.outlines import DraftModel, Outline
from reapipe.learn.writes.sent import sent_parts, variables
from reapipe.model.expressions import NEW, Absent, Caveat, Column, Follow, Var, substitute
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
    if not target or not (insert := next((each for each in inserts if each.table == target.kind.name), None)):
        return None
    sent = ((column, value) for column, value in insert.values if sent_parts(value) and column not in target.kind.key)
    values = tuple((column, value) for column, value in sent if variables(value) <= {NEW.name, "one"})
    view = substitute(
        create.view, Var(insert.name), Follow(insert.table, Column(insert.table, IDENTITY, target.variable))
    )
    if view.status == 201:
        view = replace(view, status=status or (204 if view.body == Absent() else 200))
    return Case("replace", view, target.variable, (Update(insert.table, target.variable, values),), caveats=(_ASSUMED,))
