"""Learn which rows a write inserts, updates and deletes."""

from collections.abc import Container, Iterator, Sequence

from reapipe.engine.deletes import delete
from reapipe.engine.scope import Scope
from reapipe.engine.state import State
from reapipe.learn import conventions
from reapipe.learn.context import LearningContext
from reapipe.learn.rows.attribution import Change
from reapipe.learn.rows.drafts import Call, Endpoint, TableDraft
from reapipe.learn.writes.deletes import learn_deletes
from reapipe.learn.writes.history import tie_history
from reapipe.learn.writes.inserts import learn_inserts
from reapipe.learn.writes.plans import Plan, Touch, by_table
from reapipe.learn.writes.replacing import replaces
from reapipe.learn.writes.updates import learn_updates
from reapipe.model.values import ABSENT, as_list


def learn_plan(learning: LearningContext, endpoint: Endpoint, calls: Sequence[Call]) -> Plan:
    timeline = learning.timeline
    plan = Plan(endpoint, {call: learning.scope(call, timeline.before(call)) for call in calls})
    if learning.decider.fixed("reads", endpoint.tool.name):  # The user says that it changes nothing.
        return plan
    learn_deletes(learning, plan)
    born = by_table((call, entity) for call in calls for entity in timeline.born.get(call, []))
    changed = by_table(_changed(learning, plan))
    for table in sorted(born, key=lambda table: (_needs(table, born), -table.likeness(endpoint.noun))):
        for touches in _parents_first(born[table]):
            learn_inserts(learning, plan, table, touches, changed.get(table, []))
    if not (born or plan.deletes or endpoint.reads) and (addressed := _addressed(endpoint)):
        changed.setdefault(addressed, [])
    for table, touches in changed.items():
        learn_updates(learning, plan, table, touches)
    tie_history(learning, plan, born)
    for step in plan.steps:
        step.replaces = replaces(step)
    return plan


def _parents_first(born: Sequence[Touch]) -> list[Sequence[Touch]]:
    """Where a table holds both a new row and its new children, each sort by itself."""
    made = set(born)
    children = [
        (call, row)
        for call, row in born
        if any((call, row.reach((c,), call.time)) in made for c, _ in row.table.parents())
    ]
    parents = [touch for touch in born if touch not in children]
    return [parents, children] if parents and children else [born]


def _needs(table: TableDraft, born: Container[TableDraft]) -> int:
    """How many of a new row's references may lead to other new rows, which must then come first."""
    targets = (link.target for column, link in table.links.items() if column not in table.computed)
    return sum(target in born and target is not table for target in targets)


def _addressed(endpoint: Endpoint) -> TableDraft | None:
    """The table that a write is aimed at, even if no call was seen to change it."""
    aimed = (b for b in reversed(endpoint.bindings) if b.in_path or conventions.names_key(b.member))
    return next((binding.table for binding in aimed), None)


def _changed(learning: LearningContext, plan: Plan) -> Iterator[Touch]:
    """The rows with a change that the call itself made, and that its deletes do not bring about through references."""
    for call, scope in plan.scopes.items():
        left = _after_deletes(learning, plan, scope)
        for change in learning.timeline.changes.get(call, []):
            if _is_made_by(call, change) and not (plan.deletes and _has_happened(change, left)):
                yield call, change.entity


def _after_deletes(learning: LearningContext, plan: Plan, scope: Scope) -> State:
    after = scope.having()
    for effect in plan.deletes:
        delete(after, learning.compile.tables, effect.table, as_list(learning.compile(effect.rows)(scope)))
    return after.state


def _is_made_by(call: Call, change: Change) -> bool:
    entity, table = change.entity, change.entity.table
    if change.column in table.computed or change.column in table.volatile or entity.born is call:
        return False
    return not call.endpoint.reads or any(entity in rows for rows in call.named.values())


def _has_happened(change: Change, state: State) -> bool:
    table = change.entity.table
    row = state.tables[table.name].get(change.entity.identity)
    return row is None or table.equal(change.column, row.get(change.column, ABSENT), change.value)
