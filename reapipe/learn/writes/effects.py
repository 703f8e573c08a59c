"""Learn which rows a write inserts, updates and deletes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from reapipe.engine.effects import delete
from reapipe.engine.scope import Scope, Unanswerable
from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.calls import Call, Endpoint, leaves, name_of
from reapipe.learn.offers import choices, narrowed, referrers, row_offers
from reapipe.learn.rows.drafts import Entity, Kind, belonging
from reapipe.learn.rows.sites import CHOSEN_KEY
from reapipe.learn.rows.tables import fresh_name
from reapipe.learn.search.branches import telling_apart
from reapipe.learn.search.goals import Offer
from reapipe.learn.workshop import Workshop
from reapipe.learn.writes.assignments import Assignments, Written, learn_assignments
from reapipe.learn.writes.sent import ITEM, if_sent
from reapipe.model.expressions import (
    NEW,
    ROW,
    TRUE,
    Column,
    Const,
    Expr,
    Get,
    Input,
    Query,
    Role,
    Rows,
    Var,
    apply,
    substitute,
    walk,
    where,
)
from reapipe.model.inputs import dotted
from reapipe.model.program import Delete, Effect, ForEach, Insert, Update
from reapipe.model.values import ABSENT, IDENTITY, Pointer, as_list, is_scalar, text


@dataclass(eq=False)
class Step:
    """An insert or an update whose values may still be widened by convention."""

    assignments: Assignments
    rows: Expr | None = None
    name: str = ""
    when: Expr = TRUE
    each: Pointer | None = None
    main: bool = False
    """Whether it writes the row that the call is about."""

    replaces: bool = False
    """Whether it resets the columns that it is not sent."""

    def effect(self) -> Effect:
        table, values = self.assignments.kind.name, tuple(self.assignments.values.items())
        return (
            Insert(table, values, self.name, self.when)
            if self.rows is None
            else Update(table, self.rows, values, self.when)
        )


@dataclass(eq=False)
class Plan:
    """What some calls of one write did."""

    endpoint: Endpoint
    scopes: dict[Call, Scope]
    steps: list[Step] = field(default_factory=list)
    deletes: list[Delete] = field(default_factory=list)
    made: dict[str, Kind] = field(default_factory=dict)
    touched: list[tuple[Call, Entity]] = field(default_factory=list)

    def effects(self) -> tuple[Effect, ...]:
        effects: list[Effect] = []
        for step in (step for step in self.steps if step.assignments.values):
            if step.each is None:
                effects.append(step.effect())
            elif effects and isinstance(last := effects[-1], ForEach) and last.items == Input(step.each):
                effects[-1] = ForEach(last.items, (step.effect(), *last.effects))
            else:
                effects.append(ForEach(Input(step.each), (step.effect(),)))
        return (*effects, *self.deletes)


def learn_plan(workshop: Workshop, endpoint: Endpoint, calls: Sequence[Call]) -> Plan:
    plan = Plan(endpoint, {call: workshop.scope(call, workshop.timeline.before(call)) for call in calls})
    born = _by_kind((call, entity) for call in calls for entity in workshop.timeline.born.get(call, []))
    _learn_deletes(workshop, plan)
    changed = _by_kind(_changed(workshop, plan))
    for kind in sorted(
        born,
        key=lambda kind: (
            sum(target in born and target is not kind for _, target in _targets(kind)),
            -kind.likeness(endpoint.noun),
        ),
    ):
        _learn_inserts(workshop, plan, kind, born[kind], changed)
    for binding in endpoint.bindings[::-1]:
        if (
            not born
            and not plan.deletes
            and not endpoint.reads
            and (binding.in_path or conventions.names_key(binding.member))
        ):
            changed.setdefault(binding.kind, [])
            break
    for kind, pairs in changed.items():
        _learn_updates(workshop, plan, kind, pairs)
    for step in plan.steps:
        if (
            step.assignments.inserts
            and not step.each
            and step.assignments.kind.likeness(endpoint.noun) < 1
            and (cause := _cause(workshop, plan, born[step.assignments.kind]))
        ):
            step.when, step.main = cause, False
    return plan


def _cause(workshop: Workshop, plan: Plan, born: Sequence[tuple[Call, Entity]]) -> Expr | None:
    """The change that a history row records: one whose new value it holds, and without which there is no such row."""
    for step in (step for step in plan.steps if isinstance(step.rows, Var)):
        kind, target = step.assignments.kind, step.rows
        for column, value in step.assignments.values.items() if target else ():
            changes = {
                call: c.value
                for call in plan.scopes
                for c in workshop.timeline.changes.get(call, [])
                if (c.entity.kind, c.column) == (kind, column)
            }
            holds = all(
                call in changes and any(changes[call] in row.values(c) for c in row.cells) for call, row in born
            )
            if (
                holds
                and target
                and len(changes) == len(born)
                and not kind.is_clock(column)
                and not {NEW, *map(Var, plan.made)} & {node for node in walk(value) if isinstance(node, Var)}
            ):
                step.main = True
                return apply(
                    "ne",
                    Column(kind.name, column, target),
                    substitute(if_sent(value, Column(kind.name, column)), ROW, target),
                )
    return None


def _targets(kind: Kind) -> Iterator[tuple[str, Kind]]:
    return ((column, link.target) for column, link in kind.links.items() if column not in kind.computed)


def _by_kind(pairs: Iterator[tuple[Call, Entity]]) -> dict[Kind, list[tuple[Call, Entity]]]:
    grouped = defaultdict(list)
    for call, entity in dict.fromkeys(pairs):
        grouped[entity.kind].append((call, entity))
    return grouped


def _learn_deletes(workshop: Workshop, plan: Plan) -> None:
    for binding in plan.endpoint.bindings:
        named = [(call, row) for call in plan.scopes for row in call.named[binding] if row.died in (call, None)]
        if named and all(row.died is call for call, row in named):
            plan.deletes.append(Delete(binding.kind.name, binding.variable))
            plan.touched += named
    dead = _by_kind((call, row) for call in plan.scopes for row in workshop.timeline.died.get(call, []))
    for kind, pairs in dead.items() if not plan.deletes else ():
        wanted = [{row.identity for other, row in pairs if other is call} for call in plan.scopes]
        for rows in _sweeps(plan, kind):
            if _identities(workshop, plan, rows) == wanted:
                plan.deletes.append(Delete(kind.name, rows))
                plan.touched += pairs
                return


def _sweeps(plan: Plan, kind: Kind) -> Iterator[Expr]:
    """The rows that a delete could remove without naming them: those that its parameters filter, or a fixed choice."""
    parents = [(b, route) for b in plan.endpoint.bindings[::-1] for route, target in kind.routes() if target is b.kind]
    bound: dict[str, Role] = {
        dotted(pointer): "other" for binding in plan.endpoint.bindings for pointer in binding.pointers
    }
    for rows in [belonging(kind, route, binding) for binding, route in parents[:1]] or [Rows(kind.name)]:
        yield Get(Query(kind.name, rows, bound, open=True), ("matched",))
        yield from (narrowed(rows, condition) for *_, condition in choices(kind))


def _identities(workshop: Workshop, plan: Plan, rows: Expr) -> list[set[str]] | None:
    try:
        return [{row[IDENTITY] for row in workshop.compile(rows)(scope)} for scope in plan.scopes.values()]
    except Unanswerable:
        return None


def _changed(workshop: Workshop, plan: Plan) -> Iterator[tuple[Call, Entity]]:
    """The rows with a change in a stored column that the references do not bring about by themselves."""
    for call, scope in plan.scopes.items():
        after = scope.having()
        for effect in plan.deletes:
            delete(after, workshop.compile.tables, effect.table, as_list(workshop.compile(effect.rows)(scope)))
        for entity, column, value, _ in workshop.timeline.changes.get(call, []):
            row = after.state.tables[entity.kind.name].get(entity.identity)
            drifts = column in entity.kind.volatile or (
                call.endpoint.reads and entity not in (r for rows in call.named.values() for r in rows)
            )
            automatic = plan.deletes and (row is None or entity.kind.equal(column, row.get(column, ABSENT), value))
            if column not in entity.kind.computed and not automatic and not drifts and entity.born is not call:
                yield call, entity


def _learn_inserts(
    workshop: Workshop,
    plan: Plan,
    kind: Kind,
    born: list[tuple[Call, Entity]],
    changed: dict[Kind, list[tuple[Call, Entity]]],
) -> None:
    name = fresh_name(f"new_{kind.noun}", set(plan.made))
    more = [offer for other, made in plan.made.items() for offer in _made_offers(made, Var(other))]
    counts = [sum(call is other for other, _ in born) for call in plan.scopes]
    if (listed := _listed(plan, born)) and (set(counts) != {1} or _is_bulk(plan, kind, listed)):
        pointer, items = listed
        offers = [*_item_offers(plan, pointer), *more]
        written = [Written(call, plan.scopes[call].having(item=items[call, row]), row) for call, row in born]
        step = Step(
            learn_assignments(workshop, plan.endpoint, written, True, offers),
            None,
            name,
            each=pointer,
            main=not plan.made or kind.likeness(plan.endpoint.noun) == 1,
        )
        plan.steps.append(step)
        _learn_upsert(workshop, plan, step, offers, changed)
    else:
        firsts = list({call: (call, entity) for call, entity in reversed(born)}.values())[::-1]
        when = _condition(workshop, plan, {call for call, _ in firsts})
        if when is None:
            workshop.unexplained[plan.endpoint].append(f"new rows of {kind.name}")
            return
        written = [Written(call, plan.scopes[call], entity) for call, entity in firsts]
        main = (
            any(sighting.entity is entity for call, entity in firsts for sighting in call.sightings)
            or not plan.endpoint.bindings
            or kind.likeness(plan.endpoint.noun) > 0
        )
        plan.steps.append(
            Step(learn_assignments(workshop, plan.endpoint, written, True, more), None, name, when, main=main)
        )
    plan.made[name] = kind
    plan.touched += born
    for call, scope in plan.scopes.items():
        rows = [
            row
            for other, entity in born
            if other is call and (row := workshop.timeline.after(call).tables[kind.name].get(entity.identity))
        ]
        scope.change(kind.name, {row[IDENTITY]: row for row in rows})
        scope.variables[name] = rows if plan.steps[-1].each else next(iter(rows), None)


def _made_offers(kind: Kind, row: Expr) -> Iterator[Offer]:
    yield Offer(kind.handle(row), kind.noun, 0.7, sent=True, plain=True, refers=kind)
    yield from row_offers(kind, row, 1.55, hops=0)


def _listed(plan: Plan, pairs: Sequence[tuple[Call, Entity]]) -> tuple[Pointer, dict[tuple[Call, Entity], Json]] | None:
    """The list in the request that has an item for each of these rows."""
    for pointer in (pointer for pointer in plan.endpoint.arguments if "*" not in pointer):
        items = {(call, entity): _item_for(call.sent(pointer), entity, call) for call, entity in pairs}
        if ABSENT not in items.values() and len({(call, id(item)) for (call, _), item in items.items()}) == len(items):
            return pointer, items
    return None


def _item_for(items: Json, entity: Entity, call: Call) -> Json:
    held = {text(leaf) for column in entity.cells for leaf in leaves(entity.near(column, call.time))}

    def share(item: Json) -> float:
        sent = [text(leaf) for leaf in leaves(item)]
        return sum(value in held for value in sent) / max(1, len(sent)) + len(sent) / 1000

    best = max(items, key=share, default=ABSENT) if isinstance(items, list) else ABSENT
    return best if best is not ABSENT and share(best) > 0.6 else ABSENT


def _is_bulk(plan: Plan, kind: Kind, listed: tuple[Pointer, dict[tuple[Call, Entity], Json]]) -> bool:
    """Whether a list that always made one row is a batch all the same, rather than a member of that row or an envelope."""
    pointer, items = listed
    is_member = any(name_of(pointer).lower() == column.rpartition(".")[2].lower() for column in kind.columns) or all(
        map(is_scalar, items.values())
    )
    return (*pointer, 0) not in plan.endpoint.arguments and (
        pointer == ("body",)
        or kind.likeness(name_of(pointer)) == 1
        and kind.likeness(plan.endpoint.noun) < 1
        or not is_member
        and bool(plan.made)
    )


def _item_offers(plan: Plan, pointer: Pointer) -> Iterator[Offer]:
    yield Offer(ITEM, name_of(pointer), 0.9, sent=True)
    for parent in (binding for binding in plan.endpoint.bindings if binding.in_path):
        for column in (column for column in parent.kind.stored if conventions.has(column, frozenset({"key"}))):
            chosen = apply("filled", Column(parent.kind.name, column, parent.variable), Const("id"))
            yield Offer(apply("entry", ITEM, chosen), CHOSEN_KEY, 0.8, sent=True)
    for inner in (p for p in plan.endpoint.arguments if p[: len(pointer) + 1] == (*pointer, "*")):
        value = Get(ITEM, inner[len(pointer) + 1 :])
        yield Offer(value, name_of(inner), 0.9, sent=True)
        for binding in (binding for binding in plan.endpoint.bindings if binding.pointer == inner):
            yield Offer(
                binding.kind.handle(binding.lookup(value)), name_of(inner), 0.7, True, plain=True, refers=binding.kind
            )


def _learn_upsert(
    workshop: Workshop,
    plan: Plan,
    insert: Step,
    offers: Sequence[Offer],
    changed: dict[Kind, list[tuple[Call, Entity]]],
) -> None:
    """Where some items name rows that exist, those are not inserted, and may be updated."""
    kind, pointer = insert.assignments.kind, insert.each
    assert pointer
    if (existing := _existing(plan, insert, pointer)) is None:
        return
    insert.when, insert.main = apply("not", existing), insert.main and kind.likeness(plan.endpoint.noun) > 0
    written = list(_written_by_item(workshop, plan, kind, pointer, existing))
    pairs = [(call, entity) for call, _, entity in written]
    if any(pair in changed.get(kind, []) for pair in pairs):
        assignments = learn_assignments(workshop, plan.endpoint, written, False, offers)
        plan.steps.append(Step(assignments, existing, each=pointer, main=insert.main))
        changed[kind] = [pair for pair in changed[kind] if pair not in pairs]


def _existing(plan: Plan, insert: Step, pointer: Pointer) -> Expr | None:
    """The row that an item stands for: the one with the key that it would be given, or the one that it names."""
    kind, values = insert.assignments.kind, insert.assignments.values
    if (
        set(kind.key) <= values.keys()
        and ITEM in walk(values[kind.key[-1]])
        and NEW not in walk(tuple(values[c] for c in kind.key))
    ):
        return apply("first", Rows(kind.name, tuple((column, values[column]) for column in kind.key)))
    naming = (b for b in plan.endpoint.bindings if b.kind is kind and b.pointer[: len(pointer)] == pointer)
    return next((binding.lookup(Get(ITEM, binding.pointer[len(pointer) + 1 :])) for binding in naming), None)


def _written_by_item(workshop: Workshop, plan: Plan, kind: Kind, pointer: Pointer, rows: Expr) -> Iterator[Written]:
    for call, scope in plan.scopes.items():
        for item in as_list(call.sent(pointer)):
            yield from _written(workshop, kind, call, scope.having(item=item), rows)


def _written(workshop: Workshop, kind: Kind, call: Call, scope: Scope, rows: Expr) -> Iterator[Written]:
    for row in as_list(workshop.compile(rows)(scope)):
        alive = [
            e
            for e in kind.entities
            if e.identity == row[IDENTITY] and e.born is not call and (not e.died or e.died.time > call.time)
        ]
        yield from (Written(call, scope, entity) for entity in alive[:1])


def _condition(workshop: Workshop, plan: Plan, calls: set[Call]) -> Expr | None:
    """When something happens that happened in these calls only."""
    if len(calls) == len(plan.scopes):
        return TRUE
    if len(calls) <= len(plan.scopes) / 2 and (
        when := telling_apart(workshop.request_context(plan.endpoint, plan.scopes), calls)
    ):
        return when
    return TRUE if len(calls) >= len(plan.scopes) / 3 or plan.endpoint.bindings else None


def _learn_updates(workshop: Workshop, plan: Plan, kind: Kind, pairs: Sequence[tuple[Call, Entity]]) -> None:
    left = set(pairs)
    more = [offer for name, made in plan.made.items() for offer in _made_offers(made, Var(name)) if offer.refers]
    for place, (rows, each, broad) in enumerate(_selections(workshop, plan, kind)):
        if each:
            written = list(_written_by_item(workshop, plan, kind, each, rows))
        else:
            written = [
                one for call, scope in plan.scopes.items() for one in _written(workshop, kind, call, scope, rows)
            ]
        covered = left & {(call, entity) for call, _, entity in written}
        if not written or not (covered or (not pairs and place == 0 and not broad)):
            continue
        offers = [*(_item_offers(plan, each) if each else ()), *more]
        assignments = learn_assignments(workshop, plan.endpoint, written, False, offers)
        if broad and (assignments.wrong or not assignments.values):
            continue
        main = not plan.made and not any(step.main for step in plan.steps) and not broad
        plan.steps.append(Step(assignments, rows, each=each, main=main))
        plan.touched += [(call, entity) for call, _, entity in written]
        if not (left := left - covered):
            return
    if left:
        workshop.unexplained[plan.endpoint].append(f"changes to {kind.name}")


def _selections(workshop: Workshop, plan: Plan, kind: Kind) -> Iterator[tuple[Expr, Pointer | None, bool]]:
    """The rows that a write could update, the list it does so for, and whether the choice reaches far."""
    bindings = plan.endpoint.bindings
    if not kind.key:
        yield Rows(kind.name), None, False
    for binding in sorted(
        (b for b in bindings[::-1] if b.kind is kind), key=lambda b: not (b.in_path or b.name == kind.noun)
    ):
        at = binding.pointer.index("*") if "*" in binding.pointer else None
        if at and sum(p[: at + 1] == binding.pointer[: at + 1] for p in plan.endpoint.arguments) > 1:
            yield binding.lookup(Get(ITEM, binding.pointer[at + 1 :])), binding.pointer[:at], False
        yield binding.variable, None, False
    if plan.endpoint.reads:
        return
    held = [(Var(name), made) for name, made in plan.made.items()] + [(b.variable, b.kind) for b in bindings[::-1]]
    for row, other in held:
        yield from ((other.along(route, row), None, True) for route, target in other.routes() if target is kind)
    for row, other in held:
        yield from ((rows, None, True) for found, rows in referrers(workshop.kinds, other, row) if found is kind)
    for pointer in (p for p in plan.endpoint.arguments if all(is_scalar(call.sent(p)) for call in plan.scopes)):
        sent = {text(call.sent(pointer)) for call in plan.scopes}
        for column in (
            c for c in kind.stored if any(text(one) in sent for value in kind.values(c) for one in as_list(value))
        ):
            yield Rows(kind.name, ((column, Input(pointer)),)), None, True
    for binding in (binding for binding in bindings if binding.kind is kind and not binding.many):
        others = apply("ne", Column(kind.name, IDENTITY), Column(kind.name, IDENTITY, binding.variable))
        for column in (column for column, link in kind.links.items() if not link.many and column not in kind.computed):
            if len(plan.scopes) > 1:
                yield (
                    where(Rows(kind.name, ((column, Column(kind.name, column, binding.variable)),)), others),
                    None,
                    True,
                )
    if not bindings:
        yield Rows(kind.name), None, True
