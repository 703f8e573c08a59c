"""Learn which rows a write changes, trying the nearest first."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reapipe.engine.scope import Scope
from reapipe.learn.context import LearningContext
from reapipe.learn.operands import referrers
from reapipe.learn.rows.drafts import Binding, Call, Entity, TableDraft
from reapipe.learn.writes.assignments import Assignments, Written, learn_assignments
from reapipe.learn.writes.batches import item_operands
from reapipe.learn.writes.plans import Plan, Step, Touch
from reapipe.learn.writes.sent import ITEM, contains
from reapipe.model.expressions import (
    Column,
    Const,
    Expr,
    Get,
    If,
    Input,
    Node,
    Rows,
    Var,
    apply,
    walk,
    where,
)
from reapipe.model.values import IDENTITY, Pointer, as_list, is_scalar, text

_SELDOM = 1 / 4


class Selection(NamedTuple):
    """Rows that a write could update."""

    rows: Expr
    each: Pointer | None = None
    """The list for each of whose items it does so."""
    far: bool = False
    """Whether the request does not name them, so that only a perfect fit will do."""


def learn_updates(learning: LearningContext, plan: Plan, table: TableDraft, changed: Sequence[Touch]) -> None:
    """Add steps until all these changes are made. If there are none, the row that is named is still the target."""
    left, made = set(changed), [operand for operand in plan.made_operands() if operand.refers]
    for place, selection in enumerate(_selections(learning, plan, table)):
        written = rows_written(learning, plan, table, selection)
        touches = [(call, entity) for call, _, entity in written]
        is_target = bool(written) and not changed and place == 0 and not selection.far
        if left.isdisjoint(touches) and not is_target:
            continue
        operands = [*item_operands(plan.endpoint, selection.each), *made] if selection.each else made
        assignments = learn_assignments(
            learning, plan.endpoint, written, operands, inserts=False, exactly=selection.far
        )
        if selection.far and not (_is_convincing(assignments) and _is_witnessed(assignments, selection, written)):
            continue
        if _is_edited(plan, table, selection):
            for step in plan.steps:
                step.main &= step.table is table
        main = not (selection.far or any(step.main for step in plan.steps)) and (
            not plan.made or _is_edited(plan, table, selection)
        )
        plan.steps.append(
            Step(assignments, _without_new_rows(plan, table, selection.rows), each=selection.each, main=main)
        )
        plan.touched += touches
        left.difference_update(touches)
        if not left:
            return
    if left:
        learning.unexplained[plan.endpoint].append(f"changes to {table.name}")


def _without_new_rows(plan: Plan, table: TableDraft, rows: Expr) -> Expr:
    """A search for rows would find those that the call has just inserted, whose values are final."""
    for name in (name for name, made in plan.made.items() if made is table) if isinstance(rows, Rows) else ():
        new = apply("list", Column(table.name, IDENTITY, Var(name)))
        rows = where(rows, apply("not", apply("in", Column(table.name, IDENTITY), new)))
    return rows


def _is_edited(plan: Plan, table: TableDraft, selection: Selection) -> bool:
    """Whether a PUT or a PATCH ends by naming these rows. Whatever else it makes, such as an audit entry, is aside."""
    endpoint, named = plan.endpoint, plan.endpoint.addressed[-1:]
    is_edit = endpoint.tool.method in ("PUT", "PATCH") and endpoint.route[-1:] == (None,)
    return is_edit and [binding.variable for binding in named if binding.table is table] == [selection.rows]


def _is_convincing(assignments: Assignments) -> bool:
    """Whether values are sound, with no fixed measurement and, but for counts, no branch on another column."""

    def is_contrived(node: Node) -> bool:
        if isinstance(node, Const):
            return isinstance(node.value, float) and not node.value.is_integer()
        return isinstance(node, If) and contains(node.condition, Column)

    table = assignments.table
    counts = {column for column in assignments.values if all(type(value) is int for value in table.values(column))}
    others = tuple(value for column, value in assignments.values.items() if column not in counts)
    return bool(assignments.values) and not assignments.unsound and not any(map(is_contrived, walk(others)))


def _is_witnessed(assignments: Assignments, selection: Selection, written: Sequence[Written]) -> bool:
    """One row that was seen afterwards cannot show that a write reaches a whole table."""
    seen = (len(assignments.problems[column].wanted) for column in assignments.values)
    return selection.rows != Rows(assignments.table.name) or min(seen) >= min(2, len(written))


def rows_written(learning: LearningContext, plan: Plan, table: TableDraft, selection: Selection) -> list[Written]:
    """The rows that a selection picks in each call, less those that the call makes or removes."""
    evaluate = learning.compile(selection.rows)
    return [
        Written(call, scope, entity)
        for call, scope in _runs(plan, selection.each)
        for row in as_list(evaluate(scope))
        if (entity := table.row_at(row[IDENTITY], call.time)) and _outlasts(entity, call)
    ]


def _runs(plan: Plan, each: Pointer | None) -> Iterator[tuple[Call, Scope]]:
    for call, scope in plan.scopes.items():
        if each:
            yield from ((call, scope.having(item=item)) for item in as_list(call.sent(each)))
        else:
            yield call, scope


def _outlasts(entity: Entity, call: Call) -> bool:
    return entity.born is not call and (entity.died is None or entity.died.time > call.time)


def _selections(learning: LearningContext, plan: Plan, table: TableDraft) -> Iterator[Selection]:
    if not table.key:
        yield Selection(Rows(table.name))
    yield from _named(plan, table)
    if not plan.endpoint.reads:
        for source in (_related(learning, plan, table), _matching(plan, table), _siblings(plan, table)):
            yield from (Selection(rows, far=True) for rows in source)
        if not (plan.endpoint.bindings or _is_only_insert_seen(learning, plan, table)):
            yield Selection(Rows(table.name), far=True)


def _is_only_insert_seen(learning: LearningContext, plan: Plan, table: TableDraft) -> bool:
    """Whether a write adds to a table, and most of its calls change none of the other rows."""
    changes = (learning.timeline.changes.get(call, []) for call in plan.scopes)
    changing = sum(any(change.entity.table is table for change in found) for found in changes)
    return table in plan.made.values() and changing < _SELDOM * len(plan.scopes)


def _named(plan: Plan, table: TableDraft) -> Iterator[Selection]:
    ours = [binding for binding in reversed(plan.endpoint.bindings) if binding.table is table]
    for binding in sorted(ours, key=lambda binding: not (binding.in_path or binding.name == table.noun)):
        if "*" in binding.pointer:
            yield from _named_by_item(plan, binding)
        yield Selection(binding.variable)


def _named_by_item(plan: Plan, binding: Binding) -> Iterator[Selection]:
    """The row that each item names, if the items say anything else."""
    depth = binding.pointer.index("*") + 1
    within, member = binding.pointer[:depth], binding.pointer[depth:]
    if sum(pointer[:depth] == within for pointer in plan.endpoint.arguments) > 1:
        yield Selection(binding.lookup(Get(ITEM, member)), each=within[:-1])


def _related(learning: LearningContext, plan: Plan, table: TableDraft) -> Iterator[Expr]:
    """The rows that a new or a named row refers to, and then those that refer to one."""
    held = [(Var(name), made) for name, made in plan.made.items()]
    held += [(binding.variable, binding.table) for binding in reversed(plan.endpoint.bindings)]
    for row, other in held:
        yield from (other.along(route, row) for route, target in other.routes() if target is table)
    for row, other in held:
        yield from (rows for found, rows in referrers(learning.tables, other, row) if found is table)


def _matching(plan: Plan, table: TableDraft) -> Iterator[Expr]:
    """The rows that hold a value that was sent, as those do whose tag is being renamed."""
    held = {column: {text(one) for value in table.values(column) for one in as_list(value)} for column in table.stored}
    for pointer in plan.endpoint.arguments:
        sent = [call.sent(pointer) for call in plan.scopes]
        if all(map(is_scalar, sent)):
            columns = (column for column, values in held.items() if not values.isdisjoint(map(text, sent)))
            yield from (Rows(table.name, ((column, Input(pointer)),)) for column in columns)


def _siblings(plan: Plan, table: TableDraft) -> Iterator[Expr]:
    """The other rows of a named row's parent. One call cannot show that a write reaches them."""
    named = [b.variable for b in plan.endpoint.bindings if b.table is table and not b.many]
    parents = [column for column, link in table.links.items() if not link.many and column not in table.computed]
    for row in named if len(plan.scopes) > 1 else ():
        is_other = apply("ne", Column(table.name, IDENTITY), Column(table.name, IDENTITY, row))
        for column in parents:
            yield where(Rows(table.name, ((column, Column(table.name, column, row)),)), is_other)
