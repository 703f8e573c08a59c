"""Where a written value may come from."""

from collections.abc import Iterator

from reapipe.learn import conventions
from reapipe.learn.offers import binding_offers, request_offers, row_offers
from reapipe.learn.rows.drafts import Binding, Endpoint, Kind
from reapipe.learn.rows.trees import parent_named_by
from reapipe.learn.search.goals import Offer
from reapipe.learn.workshop import Workshop
from reapipe.learn.writes import costs
from reapipe.model import lexicon
from reapipe.model.expressions import NEW, ROW, Column, Const, Expr, Rows, apply
from reapipe.model.values import PLACE, text


def write_offers(workshop: Workshop, endpoint: Endpoint, kind: Kind, inserts: bool) -> Iterator[Offer]:
    yield from (_named_row(endpoint, binding) for binding in endpoint.bindings)
    yield from request_offers(endpoint)
    if kind.tree_name:
        yield from _path_parts(endpoint, kind)
    yield from _own_columns(kind, NEW, costs.NEW_COLUMN)
    if not inserts:
        yield from _own_columns(kind, ROW, costs.HELD_COLUMN)
        yield from _flipped(kind)
    yield from binding_offers(endpoint.bindings)
    if inserts:
        yield from _sibling_counts(kind)
    yield from _end_positions(kind)
    for document in (other for other in workshop.kinds if not other.key and other is not kind):
        yield from row_offers(document, apply("first", Rows(document.name)), costs.SETTING, hops=0)


def sharers(workshop: Workshop, kind: Kind) -> list[Kind]:
    """The other tables whose serial keys never collide with this one's, and so could come from one sequence."""
    serial = (other for other in workshop.kinds if is_serial(other) and other is not kind)
    return [other for other in serial if kind.by_identity.keys().isdisjoint(other.by_identity)]


def is_serial(kind: Kind) -> bool:
    return kind.stable and all(map(str.isdigit, kind.by_identity))


def _named_row(endpoint: Endpoint, binding: Binding) -> Offer:
    rows, name = (binding.variable, binding.kind.noun) if binding.in_path else (binding.lookup(), binding.member)
    cost = costs.FIXED_ANCESTOR if _is_fixed_ancestor(endpoint, binding) else costs.NAMED_ROW
    return Offer(binding.kind.handle(rows), name, cost, sent=True, plain=True, refers=binding.kind)


def _is_fixed_ancestor(endpoint: Endpoint, binding: Binding) -> bool:
    has_child = any(other.under and other.under[0] is binding for other in endpoint.bindings)
    if binding.under or not has_child or len(endpoint.bindings) <= 2:
        return False
    return len({text(call.sent(binding.pointer)) for call in endpoint.successes}) <= 1


def _path_parts(endpoint: Endpoint, kind: Kind) -> Iterator[Offer]:
    """The parent and the name that a sent path implies. The path's own cost only breaks ties."""
    for path in request_offers(endpoint):
        parent = kind.handle(parent_named_by(kind, path.expr))
        yield Offer(parent, "parent", costs.DERIVED_KEY, sent=True, plain=True, refers=kind)
        yield Offer(apply("tail", path.expr, Const("/")), kind.tree_name, costs.SENT_PART + path.cost / 10, sent=True)


def _own_columns(kind: Kind, row: Expr, cost: float) -> Iterator[Offer]:
    stored = set(kind.stored)
    offers = row_offers(kind, row, cost, hops=0)
    return (offer for offer in offers if isinstance(offer.expr, Column) and offer.expr.name in stored)


def _flipped(kind: Kind) -> Iterator[Offer]:
    for column in kind.stored:
        if any(isinstance(value, bool) for value in kind.values(column)):
            yield Offer(apply("not", Column(kind.name, column)), column, costs.FLIPPED, plain=True)


def _sibling_counts(kind: Kind) -> Iterator[Offer]:
    for column, link in kind.links.items():
        if not link.many and column in kind.stored:
            siblings = Rows(kind.name, ((column, Column(kind.name, column, NEW)),))
            yield Offer(apply("count", siblings), "position", costs.SIBLING_COUNT, plain=True)


def _end_positions(kind: Kind) -> Iterator[Offer]:
    """The place before the first row, and the one after the last."""
    for column in kind.stored:
        if column == PLACE or conventions.has(column, lexicon.POSITIONS):
            places = Column(kind.name, column, Rows(kind.name))
            for step, end in (("subtract", "min"), ("add", "max")):
                beyond = apply(step, apply(end, places), Const(1))
                yield Offer(beyond, column, costs.END_POSITION, plain=True, naming=True)
