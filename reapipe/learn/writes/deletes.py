"""Learn which rows a write removes. What follows from that is up to the references."""

from collections.abc import Iterator

from reapipe.engine.scope import Unanswerable
from reapipe.learn.context import LearningContext
from reapipe.learn.operands import choices, narrowed
from reapipe.learn.rows.drafts import TableDraft, belonging
from reapipe.learn.writes.plans import Plan, by_call, by_table
from reapipe.model.expressions import Column, Expr, Get, Input, Query, Role, Rows, apply, where
from reapipe.model.inputs import dotted
from reapipe.model.program import Delete
from reapipe.model.values import IDENTITY


def learn_deletes(learning: LearningContext, plan: Plan) -> None:
    for binding in plan.endpoint.bindings:
        named = [(call, row) for call in plan.scopes for row in call.named[binding] if row.died in (call, None)]
        if named and all(row.died is call for call, row in named):
            plan.deletes.append(Delete(binding.table.name, binding.variable))
            plan.touched += named
    if not plan.deletes:
        _learn_sweep(learning, plan)


def _learn_sweep(learning: LearningContext, plan: Plan) -> None:
    dead = by_table((call, row) for call in plan.scopes for row in learning.timeline.died.get(call, []))
    for table, touches in dead.items():
        removed = by_call(touches)
        wanted = [{row.identity for row in removed[call]} for call in plan.scopes]
        for rows in _sweeps(plan, table):
            if _identities(learning, plan, rows) == wanted:
                plan.deletes.append(Delete(table.name, rows))
                plan.touched += touches
                return


def _sweeps(plan: Plan, table: TableDraft) -> Iterator[Expr]:
    """The rows that a delete could remove without naming them: those that its parameters filter, or a fixed choice."""
    bindings = plan.endpoint.bindings
    children = (
        belonging(table, route, b)
        for b in bindings[::-1]
        for route, to in table.routes()
        if to is b.table and not b.many
    )
    rows = next(children, Rows(table.name))
    bound: dict[str, Role] = {dotted(pointer): "other" for binding in bindings for pointer in binding.pointers}
    yield Get(Query(table.name, rows, bound, open=True), ("matched",))
    for items in (binding for binding in bindings if binding.table is table and "*" in binding.pointer):
        is_sent = apply("in", Column(table.name, items.column), Input(items.pointer))
        yield where(
            rows, apply("and", apply("sent", Input(items.pointer[: items.pointer.index("*")])), apply("not", is_sent))
        )
    yield from (narrowed(rows, condition) for *_, condition in choices(table))


def _identities(learning: LearningContext, plan: Plan, rows: Expr) -> list[set[str]] | None:
    evaluate = learning.compile(rows)
    try:
        return [{row[IDENTITY] for row in evaluate(scope)} for scope in plan.scopes.values()]
    except Unanswerable:
        return None
