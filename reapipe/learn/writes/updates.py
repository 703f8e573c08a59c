"""Learn which rows a write changes, trying the nearest first."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reapipe.engine.scope import Scope
from reapipe.learn.offers import referrers
from reapipe.learn.rows.drafts import Binding, Call, Entity, Kind
from reapipe.learn.workshop import Workshop
from reapipe.learn.writes.assignments import Assignments, Written, learn_assignments
from reapipe.learn.writes.batches import item_offers
from reapipe.learn.writes.plans import Plan, Step, Touch
from reapipe.learn.writes.sent import ITEM, contains
from reapipe.model.expressions import Column, Const, Expr, Get, If, Input, Node, Rows, Var, apply, walk, where
from reapipe.model.values import IDENTITY, Pointer, as_list, is_scalar, text


class Selection(NamedTuple):
    """Rows that a write could update."""

    rows: Expr
    each: Pointer | None = None
    """The list for each of whose items it does so."""
    far: bool = False
    """Whether the request does not name them, so that only a perfect fit will do."""


def learn_updates(workshop: Workshop, plan: Plan, kind: Kind, changed: Sequence[Touch]) -> None:
    """Add steps until all these changes are made. If there are none, the row that is named is still the target."""
    left, made = set(changed), [offer for offer in plan.made_offers() if offer.refers]
    for place, selection in enumerate(_selections(workshop, plan, kind)):
        written = rows_written(workshop, plan, kind, selection)
        touches = [(call, entity) for call, _, entity in written]
        is_target = bool(written) and not changed and place == 0 and not selection.far
        if left.isdisjoint(touches) and not is_target:
            continue
        offers = [*item_offers(plan.endpoint, selection.each), *made] if selection.each else made
        assignments = learn_assignments(workshop, plan.endpoint, written, offers, inserts=False, exactly=selection.far)
        if selection.far and not _is_convincing(assignments):
            continue
        if _is_edited(plan, kind, selection):
            for step in plan.steps:
                step.main &= step.kind is kind
        main = not (selection.far or any(step.main for step in plan.steps)) and (
            not plan.made or _is_edited(plan, kind, selection)
        )
        plan.steps.append(Step(assignments, selection.rows, each=selection.each, main=main))
        plan.touched += touches
        left.difference_update(touches)
        if not left:
            return
    if left:
        workshop.unexplained[plan.endpoint].append(f"changes to {kind.name}")


def _is_edited(plan: Plan, kind: Kind, selection: Selection) -> bool:
    """Whether a PUT or a PATCH ends by naming these rows. Whatever else it makes, such as an audit entry, is aside."""
    endpoint, named = plan.endpoint, plan.endpoint.addressed[-1:]
    is_edit = endpoint.tool.method in ("PUT", "PATCH") and endpoint.route[-1:] == (None,)
    return is_edit and [binding.variable for binding in named if binding.kind is kind] == [selection.rows]


def _is_convincing(assignments: Assignments) -> bool:
    """Whether values fit with no miss, no fixed measurement and, but for counts, no branch on another column."""

    def is_contrived(node: Node) -> bool:
        if isinstance(node, Const):
            return isinstance(node.value, float) and not node.value.is_integer()
        return isinstance(node, If) and contains(node.condition, Column)

    kind = assignments.kind
    counts = {column for column in assignments.values if all(type(value) is int for value in kind.values(column))}
    others = tuple(value for column, value in assignments.values.items() if column not in counts)
    return bool(assignments.values) and not assignments.wrong and not any(map(is_contrived, walk(others)))


def rows_written(workshop: Workshop, plan: Plan, kind: Kind, selection: Selection) -> list[Written]:
    """The rows that a selection picks in each call, less those that the call makes or removes."""
    evaluate = workshop.compile(selection.rows)
    return [
        Written(call, scope, entity)
        for call, scope in _runs(plan, selection.each)
        for row in as_list(evaluate(scope))
        if _outlasts(entity := kind.by_identity[row[IDENTITY]], call)
    ]


def _runs(plan: Plan, each: Pointer | None) -> Iterator[tuple[Call, Scope]]:
    for call, scope in plan.scopes.items():
        if each:
            yield from ((call, scope.having(item=item)) for item in as_list(call.sent(each)))
        else:
            yield call, scope


def _outlasts(entity: Entity, call: Call) -> bool:
    return entity.born is not call and (entity.died is None or entity.died.time > call.time)


def _selections(workshop: Workshop, plan: Plan, kind: Kind) -> Iterator[Selection]:
    if not kind.key:
        yield Selection(Rows(kind.name))
    yield from _named(plan, kind)
    if not plan.endpoint.reads:
        for source in (_related(workshop, plan, kind), _matching(plan, kind), _siblings(plan, kind)):
            yield from (Selection(rows, far=True) for rows in source)
        if not plan.endpoint.bindings:
            yield Selection(Rows(kind.name), far=True)


def _named(plan: Plan, kind: Kind) -> Iterator[Selection]:
    ours = [binding for binding in reversed(plan.endpoint.bindings) if binding.kind is kind]
    for binding in sorted(ours, key=lambda binding: not (binding.in_path or binding.name == kind.noun)):
        if "*" in binding.pointer:
            yield from _named_by_item(plan, binding)
        yield Selection(binding.variable)


def _named_by_item(plan: Plan, binding: Binding) -> Iterator[Selection]:
    """The row that each item names, if the items say anything else."""
    depth = binding.pointer.index("*") + 1
    within, member = binding.pointer[:depth], binding.pointer[depth:]
    if sum(pointer[:depth] == within for pointer in plan.endpoint.arguments) > 1:
        yield Selection(binding.lookup(Get(ITEM, member)), each=within[:-1])


def _related(workshop: Workshop, plan: Plan, kind: Kind) -> Iterator[Expr]:
    """The rows that a new or a named row refers to, and then those that refer to one."""
    held = [(Var(name), made) for name, made in plan.made.items()]
    held += [(binding.variable, binding.kind) for binding in reversed(plan.endpoint.bindings)]
    for row, other in held:
        yield from (other.along(route, row) for route, target in other.routes() if target is kind)
    for row, other in held:
        yield from (rows for found, rows in referrers(workshop.kinds, other, row) if found is kind)


def _matching(plan: Plan, kind: Kind) -> Iterator[Expr]:
    """The rows that hold a value that was sent, as those do whose tag is being renamed."""
    held = {column: {text(one) for value in kind.values(column) for one in as_list(value)} for column in kind.stored}
    for pointer in plan.endpoint.arguments:
        sent = [call.sent(pointer) for call in plan.scopes]
        if all(map(is_scalar, sent)):
            columns = (column for column, values in held.items() if not values.isdisjoint(map(text, sent)))
            yield from (Rows(kind.name, ((column, Input(pointer)),)) for column in columns)


def _siblings(plan: Plan, kind: Kind) -> Iterator[Expr]:
    """The other rows of a named row's parent. One call cannot show that a write reaches them."""
    named = [b.variable for b in plan.endpoint.bindings if b.kind is kind and not b.many]
    parents = [column for column, link in kind.links.items() if not link.many and column not in kind.computed]
    for row in named if len(plan.scopes) > 1 else ():
        is_other = apply("ne", Column(kind.name, IDENTITY), Column(kind.name, IDENTITY, row))
        for column in parents:
            yield where(Rows(kind.name, ((column, Column(kind.name, column, row)),)), is_other)
