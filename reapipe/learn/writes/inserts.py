"""Learn the rows that a write adds: one, one for each item, or one for each item that has none yet."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from reapipe.learn.rows.drafts import Call, Kind
from reapipe.learn.rows.tables import fresh_name
from reapipe.learn.search.branches import telling_apart
from reapipe.learn.workshop import Workshop
from reapipe.learn.writes.assignments import Written, learn_assignments
from reapipe.learn.writes.batches import Batch, find_batch, item_offers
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


def learn_inserts(workshop: Workshop, plan: Plan, kind: Kind, born: Sequence[Touch], changed: list[Touch]) -> None:
    """Add the steps that make these rows. The changes that an upsert accounts for are taken out of `changed`."""
    name = fresh_name(f"new_{kind.noun}", set(plan.made))
    if batch := find_batch(plan, kind, born):
        insert = _insert_each(workshop, plan, kind, name, batch)
        plan.steps.append(insert)
        _learn_upsert(workshop, plan, insert, batch.pointer, changed)
    elif when := _condition(workshop, plan, {call for call, _ in born}):
        born, *others = _in_layers(born)
        insert = _insert_one(workshop, plan, kind, name, born)
        insert.when = when
        plan.steps.append(insert)
        for place, layer in enumerate(others, start=2):
            plan.steps.append(
                replace(_insert_one(workshop, plan, kind, f"{name}_{place}", layer), when=when, main=False)
            )
    else:
        workshop.unexplained[plan.endpoint].append(f"new rows of {kind.name}")
        return
    plan.made[name] = kind
    plan.touched += born
    _show_to_later_steps(workshop, plan, insert, born)


def _in_layers(born: Sequence[Touch]) -> list[Sequence[Touch]]:
    """Where all calls make equally many rows, as a new project gets default boards: each call's first, and so on."""
    made = by_call(born)
    counts = set(map(len, made.values()))
    if len(counts) > 1 or max(counts) > _MOST_DEFAULT_ROWS:
        return [born]
    return [[(call, rows[place]) for call, rows in made.items()] for place in range(max(counts))]


def _insert_one(workshop: Workshop, plan: Plan, kind: Kind, name: str, born: Sequence[Touch]) -> Step:
    endpoint = plan.endpoint
    written = [Written(call, plan.scopes[call], entities[0]) for call, entities in by_call(born).items()]
    shown = any(sighting.entity is entity for call, _, entity in written for sighting in call.sightings)
    main = shown or not endpoint.bindings or kind.likeness(endpoint.noun) > 0
    assignments = learn_assignments(workshop, endpoint, written, plan.made_offers(), inserts=True)
    return Step(assignments, name=name, main=main)


def _insert_each(workshop: Workshop, plan: Plan, kind: Kind, name: str, batch: Batch) -> Step:
    endpoint = plan.endpoint
    written = [Written(call, plan.scopes[call].having(item=item), row) for (call, row), item in batch.items.items()]
    offers = [*item_offers(endpoint, batch.pointer), *plan.made_offers()]
    main = not plan.made or kind.likeness(endpoint.noun) == 1
    assignments = learn_assignments(workshop, endpoint, written, offers, inserts=True)
    return Step(assignments, name=name, each=batch.pointer, main=main)


def _condition(workshop: Workshop, plan: Plan, calls: Collection[Call]) -> Expr | None:
    """When something happens that happened in these calls only."""
    share = len(calls) / len(plan.scopes)
    if share <= _RARE and (when := telling_apart(workshop.request_context(plan.endpoint, plan.scopes), calls)):
        return when
    return TRUE if share >= _USUAL or plan.endpoint.bindings else None


def _learn_upsert(workshop: Workshop, plan: Plan, insert: Step, pointer: Pointer, changed: list[Touch]) -> None:
    """Where some items name rows that exist, those are not inserted, and may be updated."""
    if (
        existing := _existing(plan, insert, pointer) or _by_natural_key(workshop, plan, insert, pointer, changed)
    ) is None:
        return
    insert.when = apply("not", existing)
    insert.main &= insert.kind.likeness(plan.endpoint.noun) > 0
    written = rows_written(workshop, plan, insert.kind, Selection(existing, pointer))
    found = {(call, entity) for call, _, entity in written}
    if not found.isdisjoint(changed):
        offers = [*item_offers(plan.endpoint, pointer), *plan.made_offers()]
        assignments = learn_assignments(workshop, plan.endpoint, written, offers, inserts=False)
        plan.steps.append(Step(assignments, existing, each=pointer, main=insert.main))
        changed[:] = [touch for touch in changed if touch not in found]


def _existing(plan: Plan, insert: Step, pointer: Pointer) -> Expr | None:
    """The row that an item stands for: the one with the key that it would be given, or the one that it names."""
    kind, values = insert.kind, insert.assignments.values
    if kind.key and set(kind.key) <= values.keys():
        key = tuple((column, values[column]) for column in kind.key)
        if ITEM in walk(key[-1]) and NEW not in walk(key):
            return apply("first", Rows(kind.name, key))
    naming = (b for b in plan.endpoint.bindings if b.kind is kind and b.pointer[: len(pointer)] == pointer)
    return next((binding.lookup(Get(ITEM, binding.pointer[len(pointer) + 1 :])) for binding in naming), None)


def _by_natural_key(
    workshop: Workshop, plan: Plan, insert: Step, pointer: Pointer, changed: Sequence[Touch]
) -> Expr | None:
    """The row that has one member of an item, if that finds a changed row for just the items that made none."""
    kind, members = insert.kind, defaultdict(list)
    for column, value in insert.assignments.values.items():
        if isinstance(part := core(value), Get) and part.of == ITEM and column not in kind.links:
            members[part.pointer[:1]].append((column, part))
    made = len(insert.assignments.goals[kind.key[-1]].wanted) if kind.key[-1] in insert.assignments.goals else 0
    unmade = sum(len(as_list(call.sent(pointer))) for call in plan.scopes) - made
    for equal in sorted(members.values(), key=lambda equal: -len(equal)) if changed else ():
        rows = Rows(kind.name, tuple(equal))
        found = [(call, row) for call, _, row in rows_written(workshop, plan, kind, Selection(rows, pointer))]
        if len(found) == unmade and not set(found).isdisjoint(changed):
            return apply("first", rows)
    return None


def _show_to_later_steps(workshop: Workshop, plan: Plan, insert: Step, born: Sequence[Touch]) -> None:
    """Put the recorded new rows in each call's scope, as running the insert would."""
    table, made = insert.kind.name, by_call(born)
    for call, scope in plan.scopes.items():
        after = workshop.timeline.after(call).tables[table]
        rows = [row for entity in made[call] if (row := after.get(entity.identity))]
        scope.change(table, {row[IDENTITY]: row for row in rows})
        scope.variables[insert.name] = rows if insert.each else next(iter(rows), None)
