"""Reads that show no rows, but count, sum or group the rows that a filter lets through."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reapipe.engine.scope import Unanswerable
from reapipe.learn import conventions
from reapipe.learn.offers import request_offers
from reapipe.learn.pages import PAGE
from reapipe.learn.reads.controls import fixed_roles, term_of
from reapipe.learn.reads.envelopes import summary_offers
from reapipe.learn.reads.queries import Draft
from reapipe.learn.rows.drafts import Call, Endpoint, Kind, belonging
from reapipe.learn.sampling import spread
from reapipe.learn.search import search
from reapipe.learn.search.goals import Example
from reapipe.learn.workshop import Workshop
from reapipe.model import lexicon
from reapipe.model.expressions import Expr, Paging, Query, Role, Rows, Sorting, walk
from reapipe.model.fields import conventional_rule
from reapipe.model.inputs import dotted, parameters
from reapipe.model.values import number, primitives

_MOST_EXAMPLES, _MOST_TABLES = 20, 3
_TOLERATED = 0.25
"""The share of its answers that a summary may get wrong."""
_LARGEST_ANSWER = 200
"""An answer with more values than this is no summary."""


def learn_summary(
    workshop: Workshop, endpoint: Endpoint, calls: Sequence[Call], lists: Sequence[Draft]
) -> Draft | None:
    """The query whose rows account for the answers of a read, if there is one."""
    calls = spread(calls, _MOST_EXAMPLES)
    if any(site.kind.key and site.key for site in endpoint.sites) or not _may_sum_up(endpoint, calls):
        return None
    for kind in _likely_tables(workshop, endpoint, calls, lists):
        for query in _queries(endpoint, kind, calls, [draft for draft in lists if draft.kind is kind]):
            if _accounts_for(workshop, endpoint, kind, query, calls):
                return Draft(endpoint, kind, query)
    return None


def _says_it_counts(endpoint: Endpoint) -> bool:
    return any(conventions.has(word, lexicon.COUNTS) for word in endpoint.literals[-1:])


def _may_sum_up(endpoint: Endpoint, calls: Sequence[Call]) -> bool:
    values = [primitives(call.answer) for call in calls]
    numeric = any(number(value) for found in values for value in found)
    asks = _says_it_counts(endpoint) or any(call.options for call in calls)
    return numeric and asks and max(map(len, values)) <= _LARGEST_ANSWER


def _likely_tables(workshop: Workshop, endpoint: Endpoint, calls: Sequence[Call], lists: Sequence[Draft]) -> list[Kind]:
    """Those that the route names, or whose lists take the same parameters, or that have fields of those names."""
    sent = {pointer for call in calls for pointer in call.options}

    def merit(kind: Kind) -> float:
        named = max(map(kind.likeness, endpoint.nouns), default=0)
        listed = any(draft.explains(pointer) for draft in lists if draft.kind is kind for pointer in sent)
        fielded = any(conventional_rule(workshop.fields[kind], term_of(dotted(pointer))) for pointer in sent)
        return (1 + named) * (listed + fielded) + named * _says_it_counts(endpoint)

    return sorted(filter(merit, (kind for kind in workshop.kinds if kind.key)), key=merit, reverse=True)[:_MOST_TABLES]


def _queries(endpoint: Endpoint, kind: Kind, calls: Sequence[Call], lists: Sequence[Draft]) -> Iterator[Query]:
    """Filters as on each of the table's lists, with and without its defaults, and then by convention alone."""
    fixed = fixed_roles(endpoint)
    sent: dict[str, Role] = {dotted(p): "term" for call in calls for p, _ in parameters(call.inputs, fixed)}
    source = _source(endpoint, kind)
    for draft in lists:
        lent = {name: role for name, role in draft.query.parameters.items() if role != "other" or name in sent}
        roles = sent | {name: role for name, role in lent.items() if not name.startswith("path.")} | fixed
        query = replace(draft.query, of=source, parameters=roles, sorting=Sorting(), paging=Paging())
        yield query
        if query.defaults:
            yield replace(query, defaults=())
    yield Query(kind.name, source, sent | fixed)


def _source(endpoint: Endpoint, kind: Kind) -> Expr:
    for binding in reversed(endpoint.bindings):
        for route, target in kind.routes():
            if target is binding.kind and not binding.many:
                return belonging(kind, route, binding)
    return Rows(kind.name)


def _accounts_for(workshop: Workshop, endpoint: Endpoint, kind: Kind, query: Query, calls: Sequence[Call]) -> bool:
    run, examples = workshop.compile(query), [Example(workshop.scope(call), call) for call in calls]
    try:
        for scope, _ in examples:
            scope.variables[PAGE.name] = run(scope)
    except Unanswerable:
        return False
    context = workshop.context(examples, [*request_offers(endpoint), *summary_offers(kind)])
    answers = dict(enumerate(call.answer for call in calls))
    fit = search(context, answers, endpoint.noun, generates=True, splits=0)
    return fit.wrong <= _TOLERATED * len(calls) and PAGE in walk(fit.expr)
