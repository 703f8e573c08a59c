"""Learn which rows a write removes. What follows from that is up to the references."""

from collections.abc import Iterator

from reapipe.engine.scope import Unanswerable
from reapipe.learn.offers import choices, narrowed
from reapipe.learn.rows.drafts import Kind, belonging
from reapipe.learn.workshop import Workshop
from reapipe.learn.writes.plans import Plan, by_call, by_kind
from reapipe.model.expressions import Column, Expr, Get, Input, Query, Role, Rows, apply, where
from reapipe.model.inputs import dotted
from reapipe.model.program import Delete
from reapipe.model.values import IDENTITY


def learn_deletes(workshop: Workshop, plan: Plan) -> None:
    for binding in plan.endpoint.bindings:
        named = [(call, row) for call in plan.scopes for row in call.named[binding] if row.died in (call, None)]
        if named and all(row.died is call for call, row in named):
            plan.deletes.append(Delete(binding.kind.name, binding.variable))
            plan.touched += named
    if not plan.deletes:
        _learn_sweep(workshop, plan)


def _learn_sweep(workshop: Workshop, plan: Plan) -> None:
    dead = by_kind((call, row) for call in plan.scopes for row in workshop.timeline.died.get(call, []))
    for kind, touches in dead.items():
        removed = by_call(touches)
        wanted = [{row.identity for row in removed[call]} for call in plan.scopes]
        for rows in _sweeps(plan, kind):
            if _identities(workshop, plan, rows) == wanted:
                plan.deletes.append(Delete(kind.name, rows))
                plan.touched += touches
                return


def _sweeps(plan: Plan, kind: Kind) -> Iterator[Expr]:
    """The rows that a delete could remove without naming them: those that its parameters filter, or a fixed choice."""
    bindings = plan.endpoint.bindings
    children = (
        belonging(kind, route, b) for b in bindings[::-1] for route, to in kind.routes() if to is b.kind and not b.many
    )
    rows = next(children, Rows(kind.name))
    bound: dict[str, Role] = {dotted(pointer): "other" for binding in bindings for pointer in binding.pointers}
    yield Get(Query(kind.name, rows, bound, open=True), ("matched",))
    for items in (binding for binding in bindings if binding.kind is kind and "*" in binding.pointer):
        is_sent = apply("in", Column(kind.name, items.column), Input(items.pointer))
        yield where(
            rows, apply("and", apply("sent", Input(items.pointer[: items.pointer.index("*")])), apply("not", is_sent))
        )
    yield from (narrowed(rows, condition) for *_, condition in choices(kind))


def _identities(workshop: Workshop, plan: Plan, rows: Expr) -> list[set[str]] | None:
    evaluate = workshop.compile(rows)
    try:
        return [{row[IDENTITY] for row in evaluate(scope)} for scope in plan.scopes.values()]
    except Unanswerable:
        return None
