"""Learn the links around a page from all lists at once, since an application writes them in one way."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from reapipe.jsontext import Json
from reapipe.learn.context import LearningContext
from reapipe.learn.conventions import name_within
from reapipe.learn.operands import fact_operands, request_operands
from reapipe.learn.reads.controls import around_rows
from reapipe.learn.reads.forms import of_each_form
from reapipe.learn.rows.drafts import Call
from reapipe.learn.search import search
from reapipe.learn.search.problems import Context, Example
from reapipe.model.expressions import Apply, Expr, walk
from reapipe.model.inputs import name_of
from reapipe.model.values import ABSENT, Pointer, pick

_MOST_EXAMPLES = 60
_LINK = re.compile(r"[^\s?]*\?[^\s=]+=")


class SharedLinks:
    def __init__(self, learning: LearningContext, pages: Sequence[Example]) -> None:
        self._learning, self._pages = learning, {page.call: page for page in pages}
        self._known: dict[Pointer, Expr | None] = {}

    def at(self, pointer: Pointer) -> Expr | None:
        """What best gives a part of the envelope in all the lists that have it, if it holds a link."""
        if pointer not in self._known:
            self._known[pointer] = self._learn(pointer)
        return self._known[pointer]

    def members_of(self, pointer: Pointer) -> Iterator[str]:
        """The members of an object under which some list has a link."""
        within = (place[len(pointer) :] for place in self._linking if place[: len(pointer)] == pointer)
        return (str(rest[0]) for rest in within if rest and (pointer or rest[0] != "header"))

    @cached_property
    def _linking(self) -> dict[Pointer, set[Call]]:
        """Each place that holds a link with a query, and the calls in which it does."""
        found: dict[Pointer, set[Call]] = {}
        for call in self._pages:
            for pointer, value in around_rows(call).items():
                if isinstance(value, str) and _LINK.match(value):
                    found.setdefault(pointer, set()).add(call)
        return found

    def _learn(self, pointer: Pointer) -> Expr | None:
        linking = {call for place, calls in self._linking.items() if place[: len(pointer)] == pointer for call in calls}
        endpoints = {call.endpoint for call in linking}
        if not endpoints or all(call.endpoint is next(iter(endpoints)) for call in self._pages):
            return None
        calls = of_each_form([call for call in self._pages if call.endpoint in endpoints], _MOST_EXAMPLES)
        wanted = {index: _part(call, pointer) for index, call in enumerate(calls)}
        expr = search(self._context(calls), wanted, name_in_envelope(pointer), splits=1).expr
        return expr if any(isinstance(node, Apply) and node.function == "query_string" for node in walk(expr)) else None

    def _context(self, calls: Sequence[Call]) -> Context:
        endpoints = dict.fromkeys(call.endpoint for call in calls)
        sent = {operand.expr: operand for endpoint in endpoints for operand in request_operands(endpoint)}
        return self._learning.context([self._pages[call] for call in calls], [*sent.values(), *fact_operands()])


def name_in_envelope(pointer: Pointer) -> str:
    return name_within(name_of(pointer[:-1]), name_of(pointer))


def _part(call: Call, pointer: Pointer) -> Json:
    return around_rows(call).get(pointer, ABSENT) if pointer[:1] == ("header",) else pick(call.answer, pointer)
