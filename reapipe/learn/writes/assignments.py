"""Learn the value that a write gives each column of a row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from reapipe.engine.scope import Scope
from reapipe.learn import conventions
from reapipe.learn.calls import Call, Endpoint, leaves
from reapipe.learn.offers import binding_offers, request_offers, row_offers
from reapipe.learn.rows.drafts import Entity, Kind
from reapipe.learn.rows.insertion import PLACE
from reapipe.learn.rows.trees import parent_named_by
from reapipe.learn.search import solve
from reapipe.learn.search.copies import literal
from reapipe.learn.search.goals import Example, Fit, Goal, Offer, Source
from reapipe.learn.workshop import Workshop, spread
from reapipe.model.expressions import NEW, ROW, Column, Const, Expr, Rows, apply, walk
from reapipe.model.values import ABSENT, is_blank, text

_MOST_EXAMPLES = 30


class Written(NamedTuple):
    """One row that one call wrote."""

    call: Call
    scope: Scope
    entity: Entity


@dataclass(eq=False)
class Assignments:
    """The values of one insert or update, with the examples that they must go on fitting."""

    kind: Kind
    endpoint: Endpoint
    inserts: bool
    values: dict[str, Expr] = field(default_factory=dict)
    goals: dict[str, Goal] = field(default_factory=dict)
    wrong: list[str] = field(default_factory=list)

    def fallback(self, workshop: Workshop, column: str) -> Expr:
        """What a column holds when the call does not speak of it."""
        return literal(workshop.timeline.usual[self.kind][column]) if self.inserts else Column(self.kind.name, column)

    def adopt(self, column: str, expr: Expr) -> bool:
        """Take an expression, unless it gets an example wrong that the present one gets right."""
        goal, present = self.goals.get(column), self.values.get(column, Column(self.kind.name, column))
        if goal and not goal.judge(present, 0).hits <= goal.judge(expr, 0).hits:
            return False
        self.values[column] = expr
        return True


def learn_assignments(
    workshop: Workshop, endpoint: Endpoint, written: Sequence[Written], inserts: bool, more: Iterable[Offer] = ()
) -> Assignments:
    written, kind = spread(written, _MOST_EXAMPLES), written[0].entity.kind
    timeline = workshop.timeline
    rows = [timeline.after(call).tables[kind.name].get(entity.identity) or {} for call, _, entity in written]
    olds = [None if inserts else scope.before.tables[kind.name].get(entity.identity) for _, scope, entity in written]
    examples = [
        Example(scope.having(row=old, new=new), call)
        for (call, scope, _), old, new in zip(written, olds, rows, strict=True)
    ]
    context = workshop.context(examples, [*more, *_offers(workshop, endpoint, kind, inserts)])
    context.sharers = _sharers(workshop, kind)
    result = Assignments(kind, endpoint, inserts)
    changed = {
        change.column
        for call, _, entity in written
        for change in timeline.changes.get(call, [])
        if change.entity is entity
    }
    pending = set(kind.stored if inserts else changed)
    uses = {
        id(offer): {n.name for n in walk(offer.expr) if isinstance(n, Column) and n.of == NEW}
        for offer in context.offers
    }
    for column in _in_order(kind, written, rows):
        wanted = {
            i: rows[i].get(column, ABSENT)
            for i, (call, _, entity) in enumerate(written)
            if timeline.known(entity, column, call)
        }
        barred = frozenset(pending | {column})
        pending.discard(column)
        if not wanted and inserts:
            wanted = {i: row.get(column, ABSENT) for i, row in enumerate(rows) if column in written[i].entity.cells}
        if not wanted:
            if inserts:
                result.values[column] = result.fallback(workshop, column)
            continue
        old = (
            None
            if inserts
            else Source(Offer(Column(kind.name, column), column, 0), [(row or {}).get(column, ABSENT) for row in olds])
        )
        unordered = any(isinstance(value, list) for value in wanted.values())

        def allows(offer: Offer, barred: frozenset[str] = barred) -> bool:
            return barred.isdisjoint(uses.get(id(offer), ()))

        goal = result.goals[column] = Goal(context, wanted, column, solve, True, kind, old, allows, unordered)
        goal.splits *= column not in kind.key or not kind.stable or not all(map(str.isdigit, kind.by_identity))
        if inserts or column in changed:
            _take(result, column, goal.solve())
    return result


def _take(result: Assignments, column: str, fit: Fit) -> None:
    if fit.wrong:
        result.wrong.append(column)
    if result.inserts or fit.expr != Column(result.kind.name, column):
        result.values[column] = fit.expr


def _offers(workshop: Workshop, endpoint: Endpoint, kind: Kind, inserts: bool) -> Iterable[Offer]:
    for binding in endpoint.bindings:
        rows, name = (binding.variable, binding.kind.noun) if binding.in_path else (binding.lookup(), binding.member)
        outer = any(other.under and other.under[0] is binding for other in endpoint.bindings)
        varies = len({text(call.sent(binding.pointer)) for call in endpoint.successes}) > 1
        cost = 3.1 if outer and not varies and binding.under is None and len(endpoint.bindings) > 2 else 0.7
        yield Offer(binding.kind.handle(rows), name, cost, sent=True, plain=True, refers=binding.kind)
    yield from request_offers(endpoint)
    for offer in request_offers(endpoint) if kind.tree_name else ():
        yield Offer(kind.handle(parent_named_by(kind, offer.expr)), "parent", 0.8, True, plain=True, refers=kind)
        yield Offer(apply("tail", offer.expr, Const("/")), kind.tree_name, 0.9 + offer.cost / 10, sent=True)
    stored = set(kind.stored)
    for row, cost in ((NEW, 1.45), (ROW, 1.55))[: 1 if inserts else 2]:
        yield from (offer for offer in row_offers(kind, row, cost, hops=0) if getattr(offer.expr, "name", "") in stored)
    yield from binding_offers(endpoint.bindings)
    for column, link in kind.links.items() if inserts else ():
        if not link.many and column in stored:
            siblings = Rows(kind.name, ((column, Column(kind.name, column, NEW)),))
            yield Offer(apply("count", siblings), "position", 2.2, plain=True)
    for column in (
        column for column in kind.stored if column == PLACE or conventions.has(column, conventions.POSITIONS)
    ):
        everywhere = Column(kind.name, column, Rows(kind.name))
        yield Offer(apply("subtract", apply("min", everywhere), Const(1)), column, 2.1, plain=True, naming=True)
        yield Offer(apply("add", apply("max", everywhere), Const(1)), column, 2.1, plain=True, naming=True)
    for document in (other for other in workshop.kinds if not other.key and other is not kind):
        yield from row_offers(document, apply("first", Rows(document.name)), 1.7, hops=0)


def _in_order(kind: Kind, written: Sequence[Written], rows: Sequence[dict[str, object]]) -> list[str]:
    """References and sent values first, then the key, then whatever may be built from them."""

    def rank(column: str) -> tuple[int, int]:
        values = [row.get(column) for row in rows]
        sent = any(
            not is_blank(v) and all(text(leaf) in call.carried for leaf in leaves(v))
            for v, (call, *_) in zip(values, written, strict=True)
        )
        return 0 if column in kind.links else 1 if sent else 2 if column in kind.key else 3, max(
            len(text(value)) for value in values
        )

    return sorted(kind.stored, key=rank)


def _sharers(workshop: Workshop, kind: Kind) -> list[Kind]:
    """The other tables whose serial keys never collide with this one's, and so could come from one sequence."""
    ours = set(kind.by_identity)
    serial = [
        other for other in workshop.kinds if other.stable and all(identity.isdigit() for identity in other.by_identity)
    ]
    return [other for other in serial if other is not kind and ours.isdisjoint(other.by_identity)]
