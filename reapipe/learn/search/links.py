"""Candidates that lead to another page of the same list."""

import re
from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import product
from urllib.parse import parse_qs

from reapipe.jsontext import Json
from reapipe.learn.pages import PAGE, gates
from reapipe.learn.search import costs
from reapipe.learn.search.copies import literal
from reapipe.learn.search.problems import Fit, SynthesisProblem
from reapipe.model.expressions import Absent, Const, Expr, If, Input, Items, Object, Template, apply
from reapipe.model.values import ABSENT, frozen, is_blank, number

_RELATION = re.compile(r'<([^>]*)>; ?rel="?(\w+)"?')
_A_GATE, _A_LINK, _A_HEADER, _LATER = 0.05, 1.1, 1.2, 0.004
_LEFT_PLAIN = ("", ",", "[]", ":,/", "[]$:,/", None)
"""The characters that applications leave unescaped in a query. Some escape nothing."""
_LAST_SEGMENT = apply("tail", Input(("url",)), Const("/"))


def gated(problem: SynthesisProblem) -> Iterator[Fit]:
    """A value that only some pages show, as all but the last show a cursor."""
    blanks = {index: value for index, value in problem.wanted.items() if is_blank(value) or value in (0, -1)}
    shown = {index: value for index, value in problem.wanted.items() if index not in blanks}
    if not shown or len(set(map(frozen, blanks.values()))) != 1 or not _is_paged(problem):
        return
    for gate in gates(problem.name):
        opens = problem.context.evaluate(gate, problem.wanted)
        if all(bool(opens[index]) == (index in shown) for index in problem.wanted):
            inner = problem.within(shown).solve()
            yield problem.judge(If(gate, inner.expr, literal(next(iter(blanks.values())))), inner.cost + _A_GATE)
            return


def link(problem: SynthesisProblem) -> Iterator[Fit]:
    """The request's own URL, with some parameters changed."""
    links = {index: found for index, value in problem.wanted.items() if (found := _split(problem, index, value))}
    if not links or not problem.nesting:
        return
    queries = {index: _parameters(query) for index, (_, query) in links.items()}
    start, _ = next(iter(links.values()))
    if start == (_LAST_SEGMENT,) and not any(queries.values()):
        return
    sent: Expr = Input(("query",))
    if any(name in queries[i] for i in queries for name in problem.call(i).endpoint.tool.ignored):
        sent = apply("else", Input(("whole_query",)), sent)
    changes = Object(tuple((name, _changed(problem, name, queries)) for name in _changing(problem, sent, queries)))
    for place, (plain, order) in enumerate(product(_LEFT_PLAIN, (True, False, _fixed_order(queries.values())))):
        query = apply("query_string", sent, changes, Const(order), Const(plain))
        yield (fit := problem.judge(Template((*start, query)), _A_LINK + _LATER * place))
        if len(fit.hits) == len(links):
            return


def link_header(problem: SynthesisProblem) -> Iterator[Fit]:
    """Several such links, each with its relation."""
    texts = {index: value if isinstance(value, str) else "" for index, value in problem.wanted.items()}
    found = {index: {rel: url for url, rel in _RELATION.findall(value)} for index, value in texts.items()}
    fullest = max(found, key=lambda index: len(found[index]))
    if not found[fullest]:
        return
    parts: list[Expr] = []
    for relation in dict.fromkeys(relation for index in (fullest, *found) for relation in found[index]):
        url = problem.within({index: links.get(relation) for index, links in found.items()}, name=relation).solve().expr
        parts.append(If(url, Template((Const("<"), url, Const(f'>; rel="{relation}"')))))
    separator = ", " if ", <" in texts[fullest] else ","
    yield problem.judge(apply("filled", apply("join", Items(tuple(parts)), Const(separator)), Absent()), _A_HEADER)


def _is_paged(problem: SynthesisProblem) -> bool:
    return PAGE.name in problem.context.examples[0].scope.variables


def _split(problem: SynthesisProblem, index: int, value: Json) -> tuple[tuple[Expr, ...], str] | None:
    """What stands before the query in a link to the request's own path, and that query."""
    if not isinstance(value, str) or value.startswith("<"):
        return None
    before, mark, query = value.partition("?")
    if " " in before:
        return None
    path = problem.context.examples[index].call.record.request.path
    if before.endswith(path) and (mark or _is_paged(problem)):
        return (Const(before.removesuffix(path)), Input(("url",))), query
    if before and path.endswith(f"/{before}") and "/" not in before and _is_paged(problem):
        return (_LAST_SEGMENT,), query
    return ((Const(before),), query) if "=" in query and _is_paged(problem) else None


def _parameters(query: str) -> dict[str, Json]:
    return {name: values if values[1:] else values[0] for name, values in parse_qs(query, True).items()}


def _fixed_order(queries: Iterable[Mapping[str, Json]]) -> list[str]:
    """An order of the names that every link keeps to, if there is one."""
    sorter = TopologicalSorter[str]()
    for names in map(list, queries):
        for place, name in enumerate(names):
            sorter.add(name, *names[:place])
    try:
        return list(sorter.static_order())
    except CycleError:
        return []


def _changing(problem: SynthesisProblem, sent: Expr, queries: Mapping[int, Mapping[str, Json]]) -> list[str]:
    """The parameters that some link does not simply repeat."""
    asked_in = problem.context.evaluate(sent, queries)
    pairs = [(query, asked_in[index] or {}) for index, query in queries.items()]
    names = dict.fromkeys(name for linked, asked in pairs for name in (*linked, *asked))
    return [name for name in names if any(linked.get(name) != asked.get(name) for linked, asked in pairs)]


def _changed(problem: SynthesisProblem, name: str, queries: Mapping[int, Mapping[str, Json]]) -> Expr:
    """A parameter's value in a link, with counts read as numbers. Some are linked only where they were sent."""
    spelt = {index: query.get(name) for index, query in queries.items()}
    values = {index: count if (count := number(value)) is not None else value for index, value in spelt.items()}
    whole = problem.within(values, name=f"{problem.name}_{name}", nesting=3)
    fit, unsent = whole.solve(), [index for index in values if problem.call(index).sent(("query", name)) is ABSENT]
    is_echo = 0 < len(unsent) < len(values) and all(values[index] is None for index in unsent)
    if is_echo and fit.score > costs.CONSTANT and (echo := whole.without(unsent).solve()).score < fit.score:
        return If(apply("sent", Input(("query", name))), echo.expr, Const(None))
    return fit.expr
