"""Candidates that lead to another page of the same list."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from urllib.parse import parse_qs

from reapipe.jsontext import Json
from reapipe.learn.pages import GATES, PAGE
from reapipe.learn.search.copies import literal
from reapipe.learn.search.problems import Fit, SynthesisProblem
from reapipe.model.expressions import Absent, Const, Expr, If, Input, Items, Object, Template, apply
from reapipe.model.values import frozen, is_blank, number

_RELATION = re.compile(r'<([^>]*)>; ?rel="?(\w+)"?')
_A_GATE, _A_LINK, _A_HEADER, _LATER = 0.05, 1.1, 1.2, 0.01
_LEFT_PLAIN = ("", ",", "[]", ":,/", "[]$:,/")
"""The characters that applications leave unescaped in a query."""


def gated(problem: SynthesisProblem) -> Iterator[Fit]:
    """A value that only some pages show, as all but the last show a cursor."""
    blanks = {index: value for index, value in problem.wanted.items() if is_blank(value) or value in (0, -1)}
    shown = {index: value for index, value in problem.wanted.items() if index not in blanks}
    if not shown or len(set(map(frozen, blanks.values()))) != 1 or not _is_paged(problem):
        return
    for gate in GATES:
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
    sent: Expr = Input(("query",))
    if any(name in queries[i] for i in queries for name in problem.call(i).endpoint.tool.ignored):
        sent = apply("else", Input(("whole_query",)), sent)
    changes = Object(tuple((name, _changed(problem, name, queries)) for name in _changing(problem, sent, queries)))
    start, _ = next(iter(links.values()))
    for place, (plain, ordered) in enumerate(product(_LEFT_PLAIN, (True, False))):
        query = apply("query_string", sent, changes, Const(ordered), Const(plain))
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
    if not isinstance(value, str) or " " in value or value.startswith("<"):
        return None
    before, mark, query = value.partition("?")
    path = problem.context.examples[index].call.record.request.path
    if before.endswith(path) and (mark or _is_paged(problem)):
        return (Const(before.removesuffix(path)), Input(("url",))), query
    return ((Const(before),), query) if "=" in query and _is_paged(problem) else None


def _parameters(query: str) -> dict[str, Json]:
    return {name: values if values[1:] else values[0] for name, values in parse_qs(query, True).items()}


def _changing(problem: SynthesisProblem, sent: Expr, queries: Mapping[int, Mapping[str, Json]]) -> list[str]:
    """The parameters that some link does not simply repeat."""
    asked_in = problem.context.evaluate(sent, queries)
    pairs = [(query, asked_in[index] or {}) for index, query in queries.items()]
    names = dict.fromkeys(name for linked, asked in pairs for name in (*linked, *asked))
    return [name for name in names if any(linked.get(name) != asked.get(name) for linked, asked in pairs)]


def _changed(problem: SynthesisProblem, name: str, queries: Mapping[int, Mapping[str, Json]]) -> Expr:
    """A parameter's value in a link, with counts read as numbers."""
    spelt = {index: query.get(name) for index, query in queries.items()}
    values = {index: count if (count := number(value)) is not None else value for index, value in spelt.items()}
    return problem.within(values, name=f"{problem.name}_{name}", nesting=3).solve().expr
