"""Learn which rows a write inserts, updates and deletes."""

from collections.abc import Container, Iterator, Sequence

from reapipe.engine.deletes import delete
from reapipe.engine.scope import Scope
from reapipe.engine.state import State
from reapipe.learn import conventions
from reapipe.learn.rows.attribution import Change
from reapipe.learn.rows.drafts import Call, Endpoint, Kind
from reapipe.learn.workshop import Workshop
from reapipe.learn.writes.deletes import learn_deletes
from reapipe.learn.writes.history import tie_history
from reapipe.learn.writes.inserts import learn_inserts
from reapipe.learn.writes.plans import Plan, Touch, by_kind
from reapipe.learn.writes.replacing import replaces
from reapipe.learn.writes.updates import learn_updates
from reapipe.model.values import ABSENT, as_list


def learn_plan(workshop: Workshop, endpoint: Endpoint, calls: Sequence[Call]) -> Plan:
    timeline = workshop.timeline
    plan = Plan(endpoint, {call: workshop.scope(call, timeline.before(call)) for call in calls})
    learn_deletes(workshop, plan)
    born = by_kind((call, entity) for call in calls for entity in timeline.born.get(call, []))
    changed = by_kind(_changed(workshop, plan))
    for kind in sorted(born, key=lambda kind: (_needs(kind, born), -kind.likeness(endpoint.noun))):
        for touches in _parents_first(born[kind]):
            learn_inserts(workshop, plan, kind, touches, changed.get(kind, []))
    if not (born or plan.deletes or endpoint.reads) and (addressed := _addressed(endpoint)):
        changed.setdefault(addressed, [])
    for kind, touches in changed.items():
        learn_updates(workshop, plan, kind, touches)
    tie_history(workshop, plan, born)
    for step in plan.steps:
        step.replaces = replaces(step)
    return plan


def _parents_first(born: Sequence[Touch]) -> list[Sequence[Touch]]:
    """Where a table holds both a new row and its new children, each sort by itself."""
    made = set(born)
    children = [
        (call, row)
        for call, row in born
        if any((call, row.reach((c,), call.time)) in made for c, _ in row.kind.parents())
    ]
    parents = [touch for touch in born if touch not in children]
    return [parents, children] if parents and children else [born]


def _needs(kind: Kind, born: Container[Kind]) -> int:
    """How many of a new row's references may lead to other new rows, which must then come first."""
    targets = (link.target for column, link in kind.links.items() if column not in kind.computed)
    return sum(target in born and target is not kind for target in targets)


def _addressed(endpoint: Endpoint) -> Kind | None:
    """The table that a write is aimed at, even if no call was seen to change it."""
    aimed = (b for b in reversed(endpoint.bindings) if b.in_path or conventions.names_key(b.member))
    return next((binding.kind for binding in aimed), None)


def _changed(workshop: Workshop, plan: Plan) -> Iterator[Touch]:
    """The rows with a change that the call itself made, and that its deletes do not bring about through references."""
    for call, scope in plan.scopes.items():
        left = _after_deletes(workshop, plan, scope)
        for change in workshop.timeline.changes.get(call, []):
            if _is_made_by(call, change) and not (plan.deletes and _has_happened(change, left)):
                yield call, change.entity


def _after_deletes(workshop: Workshop, plan: Plan, scope: Scope) -> State:
    after = scope.having()
    for effect in plan.deletes:
        delete(after, workshop.compile.tables, effect.table, as_list(workshop.compile(effect.rows)(scope)))
    return after.state


def _is_made_by(call: Call, change: Change) -> bool:
    entity, kind = change.entity, change.entity.kind
    if change.column in kind.computed or change.column in kind.volatile or entity.born is call:
        return False
    return not call.endpoint.reads or any(entity in rows for rows in call.named.values())


def _has_happened(change: Change, state: State) -> bool:
    kind = change.entity.kind
    row = state.tables[kind.name].get(change.entity.identity)
    return row is None or kind.equal(change.column, row.get(change.column, ABSENT), change.value)
