"""Candidates that link to another page of the same list."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl

from reapipe.learn.search.goals import Fit, Goal
from reapipe.model.expressions import Absent, Const, Expr, If, Input, Items, Object, Template, apply

_LINK = re.compile(r'<([^>]*)>; ?rel="?(\w+)"?')


def link(goal: Goal) -> Iterator[Fit]:
    """The request's own URL, with some parameters changed."""
    links: dict[int, dict[str, str]] = {}
    base = ""
    for index, value in goal.wanted.items():
        path = goal.context.examples[index].call.record.request.path + "?"
        if isinstance(value, str) and path in value and " " not in value and not value.startswith("<"):
            base, _, query = value.partition(path)
            links[index] = dict(parse_qsl(query))
    if not links or not goal.nesting:
        return
    asked = {index: goal.context.examples[index].call.inputs["query"] for index in links}
    names = dict.fromkeys(name for index in links for name in (*links[index], *asked[index]))
    changed = [name for name in names if any(links[index].get(name) != asked[index].get(name) for index in links)]
    changes = [
        (
            name,
            goal.within({index: links[index].get(name) for index in links}, name=f"{goal.name}_{name}", nesting=2)
            .solve()
            .expr,
        )
        for name in changed
    ]
    for ordered in (False, True):
        query = apply("query_string", Input(("query",)), Object(tuple(changes)), Const(ordered))
        yield goal.judge(Template((Const(base), Input(("url",)), Const("?"), query)), 1.1 + 0.05 * ordered)


def link_header(goal: Goal) -> Iterator[Fit]:
    """Several such links, each with its relation."""
    found = {
        index: {rel: url for url, rel in _LINK.findall(v)} if isinstance(v, str) else {}
        for index, v in goal.wanted.items()
    }
    fullest = max(found, key=lambda index: len(found[index]))
    if not found[fullest]:
        return
    parts: list[Expr] = []
    for relation in dict.fromkeys(rel for index in (fullest, *found) for rel in found[index]):
        url = goal.within({index: links.get(relation) for index, links in found.items()}, name=relation).solve().expr
        parts.append(If(url, Template((Const("<"), url, Const(f'>; rel="{relation}"')))))
    separator = ", " if ", <" in goal.wanted[fullest] else ","
    yield goal.judge(apply("filled", apply("join", Items(tuple(parts)), Const(separator)), Absent()), 1.2)
