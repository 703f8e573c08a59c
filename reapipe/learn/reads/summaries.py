"""Reads that show no rows, but count, sum or group the rows that a filter lets through."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reapipe.engine.scope import Unanswerable
from reapipe.learn import conventions
from reapipe.learn.context import LearningContext
from reapipe.learn.operands import request_operands
from reapipe.learn.pages import PAGE
from reapipe.learn.reads.controls import fixed_roles, term_of
from reapipe.learn.reads.envelopes import summary_operands
from reapipe.learn.reads.queries import Draft
from reapipe.learn.rows.drafts import Call, Endpoint, TableDraft, belonging
from reapipe.learn.sampling import spread
from reapipe.learn.search import search
from reapipe.learn.search.problems import Example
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
    learning: LearningContext, endpoint: Endpoint, calls: Sequence[Call], lists: Sequence[Draft]
) -> Draft | None:
    """The query whose rows account for the answers of a read, if there is one."""
    calls = spread(calls, _MOST_EXAMPLES)
    if any(location.table.key and location.key for location in endpoint.locations) or not _may_sum_up(endpoint, calls):
        return None
    for table in _likely_tables(learning, endpoint, calls, lists):
        for query in _queries(endpoint, table, calls, [draft for draft in lists if draft.table is table]):
            if _accounts_for(learning, endpoint, table, query, calls):
                return Draft(endpoint, table, query)
    return None


def _says_it_counts(endpoint: Endpoint) -> bool:
    return any(conventions.has(word, lexicon.COUNTS) for word in endpoint.literals[-1:])


def _may_sum_up(endpoint: Endpoint, calls: Sequence[Call]) -> bool:
    values = [primitives(call.answer) for call in calls]
    numeric = any(number(value) for found in values for value in found)
    asks = _says_it_counts(endpoint) or any(call.options for call in calls)
    return numeric and asks and max(map(len, values)) <= _LARGEST_ANSWER


def _likely_tables(
    learning: LearningContext, endpoint: Endpoint, calls: Sequence[Call], lists: Sequence[Draft]
) -> list[TableDraft]:
    """Those that the route names, or whose lists take the same parameters, or that have fields of those names."""
    sent = {pointer for call in calls for pointer in call.options}

    def merit(table: TableDraft) -> float:
        named = max(map(table.likeness, endpoint.nouns), default=0)
        listed = any(draft.explains(pointer) for draft in lists if draft.table is table for pointer in sent)
        fielded = any(conventional_rule(learning.fields[table], term_of(dotted(pointer))) for pointer in sent)
        return (1 + named) * (listed + fielded) + named * _says_it_counts(endpoint)

    return sorted(filter(merit, (table for table in learning.tables if table.key)), key=merit, reverse=True)[
        :_MOST_TABLES
    ]


def _queries(endpoint: Endpoint, table: TableDraft, calls: Sequence[Call], lists: Sequence[Draft]) -> Iterator[Query]:
    """Filters as on each of the table's lists, with and without its defaults, and then by convention alone."""
    fixed = fixed_roles(endpoint)
    sent: dict[str, Role] = {dotted(p): "term" for call in calls for p, _ in parameters(call.inputs, fixed)}
    source = _source(endpoint, table)
    for draft in lists:
        lent = {name: role for name, role in draft.query.parameters.items() if role != "other" or name in sent}
        roles = sent | {name: role for name, role in lent.items() if not name.startswith("path.")} | fixed
        query = replace(draft.query, of=source, parameters=roles, sorting=Sorting(), paging=Paging())
        yield query
        if query.defaults:
            yield replace(query, defaults=())
    yield Query(table.name, source, sent | fixed)


def _source(endpoint: Endpoint, table: TableDraft) -> Expr:
    for binding in reversed(endpoint.bindings):
        for route, target in table.routes():
            if target is binding.table and not binding.many:
                return belonging(table, route, binding)
    return Rows(table.name)


def _accounts_for(
    learning: LearningContext, endpoint: Endpoint, table: TableDraft, query: Query, calls: Sequence[Call]
) -> bool:
    run, examples = learning.compile(query), [Example(learning.scope(call), call) for call in calls]
    try:
        for scope, _ in examples:
            scope.variables[PAGE.name] = run(scope)
    except Unanswerable:
        return False
    context = learning.context(examples, [*request_operands(endpoint), *summary_operands(table, calls)])
    answers = dict(enumerate(call.answer for call in calls))
    fit = search(context, answers, endpoint.noun, generates=True, splits=0)
    return fit.wrong <= _TOLERATED * len(calls) and PAGE in walk(fit.expr)
