"""Members that do not simply show their column."""

from reapipe.learn import conventions
from reapipe.learn.offers import choices, request_offers, row_offers
from reapipe.learn.rows.drafts import Sighting, Site
from reapipe.learn.search import costs, search
from reapipe.learn.search.goals import Example, Offer
from reapipe.learn.workshop import Workshop
from reapipe.model.expressions import ROW, Before, Column, Const, Expr, Follow, If, Input, apply, walk
from reapipe.model.values import IDENTITY, Pointer, pick


def own_value(workshop: Workshop, site: Site, pointer: Pointer) -> Expr:
    """A member that some calls answer with as no plain read does: behind the times, respelt, or about the call."""
    kind, column, endpoint = site.kind, site.columns[pointer], site.endpoint
    cell = Column(kind.name, column)
    earlier = Before(Column(kind.name, column, Follow(kind.name, Column(kind.name, IDENTITY))))
    offers = [Offer(cell, column, costs.CELL, sent=True), Offer(earlier, column, costs.EARLIER_CELL, sent=True)]
    offers += request_offers(endpoint)
    offers += row_offers(kind, ROW, hops=0) if endpoint.reads else ()
    context = workshop.context([_example(workshop, sighting) for sighting in site.sightings], offers)
    context.enumerated |= {value for call in endpoint.successes for _, value in call.record.request.query}
    values = [pick(sighting.value, pointer) for sighting in site.sightings]
    if pointer in site.branches:
        values = [None if isinstance(value, list) else value for value in values]
    fit = search(context, dict(enumerate(values)), column, generates=True, splits=2 if endpoint.reads else 0)
    return cell if fit.wrong and column in kind.columns and not endpoint.reads else fit.expr


def marker(workshop: Workshop, site: Site, pointer: Pointer) -> Expr | None:
    """A member that only says whether the request asked for the others, as one that marks a pointer does."""
    words = [pick(sighting.value, pointer) for sighting in site.sightings]
    if not all(map(conventions.is_word, words)) or len(set(words)) != 2 or not site.conditions:
        return None
    context = workshop.context([_example(workshop, sighting) for sighting in site.sightings], ())
    for condition in site.conditions.values():
        pairs = set(zip(map(bool, context.evaluate(condition)), words, strict=True))
        if len(pairs) == len(spellings := dict(pairs)) == 2:
            return If(condition, Const(spellings[True]), Const(spellings[False]))
    return None


def lists_rows_when(workshop: Workshop, site: Site, pointer: Pointer, plain: Expr) -> Expr:
    """When a member lists rows, as a folder's content does. A request that blanks its plain value blanks the list."""
    examples = [_example(workshop, sighting) for sighting in site.sightings]
    offers = [Offer(choice.condition, choice.word, costs.REQUEST) for choice in choices(site.kind)]
    lists = [isinstance(pick(sighting.value, pointer), list) for sighting in site.sightings]
    condition = search(workshop.context(examples, offers), dict(enumerate(lists)), "").expr
    for node in walk(plain):
        if isinstance(node, If) and node.then == Const(None) and Input in map(type, walk(node.condition)):
            condition = apply("and", condition, apply("not", node.condition))
    return condition


def _example(workshop: Workshop, sighting: Sighting) -> Example:
    """A sighting's call, with its row as the call left it."""
    scope, table, identity = workshop.scope(sighting.call), sighting.site.kind.name, sighting.entity.identity
    old = scope.state.tables[table].get(identity)
    scope.state = workshop.timeline.after(sighting.call)
    return Example(scope.having(row=scope.state.tables[table].get(identity) or old), sighting.call)
