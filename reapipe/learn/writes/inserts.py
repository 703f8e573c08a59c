"""Learn the rows that a write adds: one, one for each item, or one for each item that has none yet."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from reapipe.learn.context import LearningContext
from reapipe.learn.rows.drafts import Call, TableDraft
from reapipe.learn.rows.naming import fresh_name
from reapipe.learn.search.branches import telling_apart
from reapipe.learn.writes.assignments import Written, learn_assignments
from reapipe.learn.writes.batches import Batch, find_batch, item_operands
from reapipe.learn.writes.plans import Plan, Step, Touch, by_call
from reapipe.learn.writes.sent import ITEM, core
from reapipe.learn.writes.updates import Selection, rows_written
from reapipe.model.expressions import NEW, TRUE, Expr, Get, Rows, apply, walk
from reapipe.model.values import IDENTITY, Pointer, as_list

_MOST_DEFAULT_ROWS = 20
_RARE = 1 / 2
"""Up to this share of the calls, an insert may have a condition."""
_USUAL = 1 / 3
"""From this share on, an insert with no condition is taken to happen always."""


def learn_inserts(
    learning: LearningContext, plan: Plan, table: TableDraft, born: Sequence[Touch], changed: list[Touch]
) -> None:
    """Add the steps that make these rows. The changes that an upsert accounts for are taken out of `changed`."""
    name = fresh_name(f"new_{table.noun}", set(plan.made))
    if batch := find_batch(plan, table, born):
        insert = _insert_each(learning, plan, table, name, batch)
        plan.steps.append(insert)
        _learn_upsert(learning, plan, insert, batch.pointer, changed)
    elif when := _condition(learning, plan, {call for call, _ in born}):
        born, *others = _in_layers(born)
        insert = _insert_one(learning, plan, table, name, born)
        insert.when = when
        plan.steps.append(insert)
        for place, layer in enumerate(others, start=2):
            plan.steps.append(
                replace(_insert_one(learning, plan, table, f"{name}_{place}", layer), when=when, main=False)
            )
    else:
        learning.unexplained[plan.endpoint].append(f"new rows of {table.name}")
        return
    plan.made[name] = table
    plan.touched += born
    _show_to_later_steps(learning, plan, insert, born)


def _in_layers(born: Sequence[Touch]) -> list[Sequence[Touch]]:
    """Where all calls make equally many rows, as a new project gets default boards: each call's first, and so on."""
    made = by_call(born)
    counts = set(map(len, made.values()))
    if len(counts) > 1 or max(counts) > _MOST_DEFAULT_ROWS:
        return [born]
    return [[(call, rows[place]) for call, rows in made.items()] for place in range(max(counts))]


def _insert_one(learning: LearningContext, plan: Plan, table: TableDraft, name: str, born: Sequence[Touch]) -> Step:
    endpoint = plan.endpoint
    written = [Written(call, plan.scopes[call], entities[0]) for call, entities in by_call(born).items()]
    shown = any(observation.entity is entity for call, _, entity in written for observation in call.observations)
    main = shown or not endpoint.bindings or table.likeness(endpoint.noun) > 0
    assignments = learn_assignments(learning, endpoint, written, plan.made_operands(), inserts=True)
    return Step(assignments, name=name, main=main)


def _insert_each(learning: LearningContext, plan: Plan, table: TableDraft, name: str, batch: Batch) -> Step:
    endpoint = plan.endpoint
    written = [Written(call, plan.scopes[call].having(item=item), row) for (call, row), item in batch.items.items()]
    operands = [*item_operands(endpoint, batch.pointer), *plan.made_operands()]
    main = not plan.made or table.likeness(endpoint.noun) == 1
    assignments = learn_assignments(learning, endpoint, written, operands, inserts=True)
    return Step(assignments, name=name, each=batch.pointer, main=main)


def _condition(learning: LearningContext, plan: Plan, calls: Collection[Call]) -> Expr | None:
    """When something happens that happened in these calls only."""
    share = len(calls) / len(plan.scopes)
    if share <= _RARE and (when := telling_apart(learning.request_context(plan.endpoint, plan.scopes), calls)):
        return when
    return TRUE if share >= _USUAL or plan.endpoint.bindings else None


def _learn_upsert(learning: LearningContext, plan: Plan, insert: Step, pointer: Pointer, changed: list[Touch]) -> None:
    """Where some items name rows that exist, those are not inserted, and may be updated."""
    if (
        existing := _existing(plan, insert, pointer) or _by_natural_key(learning, plan, insert, pointer, changed)
    ) is None:
        return
    insert.when = apply("not", existing)
    insert.main &= insert.table.likeness(plan.endpoint.noun) > 0
    written = rows_written(learning, plan, insert.table, Selection(existing, pointer))
    found = {(call, entity) for call, _, entity in written}
    if not found.isdisjoint(changed):
        operands = [*item_operands(plan.endpoint, pointer), *plan.made_operands()]
        assignments = learn_assignments(learning, plan.endpoint, written, operands, inserts=False)
        plan.steps.append(Step(assignments, existing, each=pointer, main=insert.main))
        changed[:] = [touch for touch in changed if touch not in found]


def _existing(plan: Plan, insert: Step, pointer: Pointer) -> Expr | None:
    """The row that an item stands for: the one with the key that it would be given, or the one that it names."""
    table, values = insert.table, insert.assignments.values
    if table.key and set(table.key) <= values.keys():
        key = tuple((column, values[column]) for column in table.key)
        if ITEM in walk(key[-1]) and NEW not in walk(key):
            return apply("first", Rows(table.name, key))
    naming = (b for b in plan.endpoint.bindings if b.table is table and b.pointer[: len(pointer)] == pointer)
    return next((binding.lookup(Get(ITEM, binding.pointer[len(pointer) + 1 :])) for binding in naming), None)


def _by_natural_key(
    learning: LearningContext, plan: Plan, insert: Step, pointer: Pointer, changed: Sequence[Touch]
) -> Expr | None:
    """The row that has one member of an item, if that finds a changed row for just the items that made none."""
    table, members = insert.table, defaultdict(list)
    for column, value in insert.assignments.values.items():
        if isinstance(part := core(value), Get) and part.of == ITEM and column not in table.links:
            members[part.pointer[:1]].append((column, part))
    made = len(insert.assignments.problems[table.key[-1]].wanted) if table.key[-1] in insert.assignments.problems else 0
    unmade = sum(len(as_list(call.sent(pointer))) for call in plan.scopes) - made
    for equal in sorted(members.values(), key=lambda equal: -len(equal)) if changed else ():
        rows = Rows(table.name, tuple(equal))
        found = [(call, row) for call, _, row in rows_written(learning, plan, table, Selection(rows, pointer))]
        if len(found) == unmade and not set(found).isdisjoint(changed):
            return apply("first", rows)
    return None


def _show_to_later_steps(learning: LearningContext, plan: Plan, insert: Step, born: Sequence[Touch]) -> None:
    """Put the recorded new rows in each call's scope, as running the insert would."""
    table, made = insert.table.name, by_call(born)
    for call, scope in plan.scopes.items():
        after = learning.timeline.after(call).tables[table]
        rows = [row for entity in made[call] if (row := after.get(entity.identity))]
        scope.change(table, {row[IDENTITY]: row for row in rows})
        scope.variables[insert.name] = rows if insert.each else next(iter(rows), None)
