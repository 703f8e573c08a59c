"""The recorded calls, as the learner looks at them."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.model.clocks import read_clock
from reapipe.model.exchange import Record
from reapipe.model.inputs import inputs_of
from reapipe.model.routing import Match, graphql_tokens, path_values
from reapipe.model.tools import Tool
from reapipe.model.values import ABSENT, Pointer, is_blank, is_scalar, pick, text
from reapipe.model.words import normal

if TYPE_CHECKING:
    from reapipe.learn.rows.drafts import Binding, Entity, Sighting, Site


@dataclass(eq=False, repr=False)
class Endpoint:
    """A tool, its calls, and what has been worked out about it."""

    tool: Tool
    idle: bool = False
    """Whether it was seen to change nothing, whatever its name and method suggest."""
    calls: list[Call] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    """Where its answers show rows, other than inside a row."""
    bindings: list[Binding] = field(default_factory=list)

    @cached_property
    def successes(self) -> list[Call]:
        return [call for call in self.calls if not call.failed]

    @cached_property
    def literals(self) -> list[str]:
        """The words of its route, and of its operation if it has one."""
        literals = [part if isinstance(part, str) else part.suffix for part in self.tool.segments]
        return [literal for literal in literals if literal] + ([self.tool.operation] if self.tool.operation else [])

    @cached_property
    def route(self) -> tuple[str | None, ...]:
        """Its path, with None for each parameter."""
        return tuple(part if isinstance(part, str) else None for part in self.tool.segments if part)

    def prefix(self, pointer: Pointer) -> tuple[str | None, ...]:
        """Its route up to and including a path parameter."""
        names = [None if isinstance(part, str) else part.name for part in self.tool.segments if part]
        return self.route[: names.index(str(pointer[1])) + 1]

    @property
    def loose(self) -> list[Pointer]:
        """The path parameters that name no known row."""
        bound = {pointer for binding in self.bindings for pointer in binding.pointers}
        return [pointer for pointer in self.arguments if pointer[0] == "path" and pointer not in bound]

    @cached_property
    def nouns(self) -> list[str]:
        """What its name is about, the last word first."""
        nouns = [noun for noun in map(conventions.nouns, reversed(self.literals)) if noun]
        ending = [part for part in self.route if part is None or conventions.nouns(part)]
        while ending and ending[-1] is None:
            ending.pop()
        generic = nouns[1:] and nouns[0] in (*conventions.WRAPPERS, *conventions.NATURAL_KEYS, *conventions.KEY_NAMES)
        return nouns[1:] if generic and not self.tool.operation and None not in ending[-2:] else nouns

    @property
    def noun(self) -> str:
        return self.nouns[0] if self.nouns else ""

    @cached_property
    def reads(self) -> bool:
        if self.idle or self.tool.method in ("GET", "HEAD", "OPTIONS"):
            return True
        if isinstance(document := self.tool.envelope.get("query"), str):
            return "mutation" not in graphql_tokens(document)
        return self.tool.method == "POST" and self.says(conventions.READ_VERBS)

    def says(self, verbs: frozenset[str]) -> bool:
        """Whether the verb in its name is one of these."""
        return bool(self.literals) and conventions.verb_in(self.literals[-1]) in verbs

    @property
    def deletes(self) -> bool:
        return self.tool.method == "DELETE" or self.says(conventions.DELETE_VERBS)

    @cached_property
    def pointers(self) -> list[Pointer]:
        """Every part of a request that some call sent, the path first."""
        positional = self._positional_lists()
        found = (p for call in self.calls for place in _PLACES for p in _parts((place,), call.inputs, positional))
        ignored = {("body", name) for name in self.tool.envelope} | {(place,) for place in ("path", "query", "header")}
        return sorted((p for p in dict.fromkeys(found) if p not in ignored), key=lambda p: _PLACES.index(str(p[0])))

    @cached_property
    def arguments(self) -> list[Pointer]:
        """The parts that mean something to the application: all but a JSON-RPC call's own id."""
        return [p for p in self.pointers if not (p == ("body", "id") and "method" in self.tool.envelope)]

    def _positional_lists(self) -> set[Pointer]:
        """Lists that are no collection: JSON-RPC's parameters, and an envelope such as `{"posts": [{...}]}`."""
        bodies = [body for call in self.calls if isinstance(body := call.inputs.get("body"), dict) and body]
        sole = {name for body in bodies for name in body}
        wraps = all(type(v) is list and len(v) == 1 and type(v[0]) is dict for body in bodies for v in body.values())
        envelope = {("body", *sole)} if len(sole) == 1 and wraps else set()
        return envelope | ({("body", "params")} if self.tool.operation else set())


@dataclass(eq=False, repr=False)
class Call:
    time: int
    """Its place among the calls."""
    record: Record
    endpoint: Endpoint
    inputs: dict[str, Json]
    sightings: list[Sighting] = field(default_factory=list)
    named: dict[Binding, list[Entity]] = field(default_factory=dict)

    @property
    def answer(self) -> Json:
        body = self.record.response.body
        return ABSENT if body.kind in ("empty", "unknown") else body.value

    @property
    def status(self) -> int:
        return self.record.response.status

    @cached_property
    def failed(self) -> bool:
        if self.status >= 400 or not isinstance(self.answer, dict):
            return self.status >= 400
        if self.endpoint.tool.operation and "method" in self.endpoint.tool.envelope:
            return bool(self.answer.get("error")) or (self.answer.get("result") is False and not self.endpoint.reads)
        data = self.answer.get("data") if self.endpoint.tool.operation else None
        return any(map(_complains, [self.answer, *(data.values() if isinstance(data, dict) else ())]))

    @property
    def writes(self) -> bool:
        return not self.failed and not self.endpoint.reads

    @property
    def rows(self) -> list[Entity]:
        """The rows that it names."""
        return [row for rows in self.named.values() for row in rows]

    @property
    def shown(self) -> list[Entity]:
        """The rows that it answers with, short of those embedded in them."""
        return [sighting.entity for sighting in self.sightings if not sighting.holder]

    def sent(self, pointer: Pointer) -> Json:
        return pick(self.inputs, pointer)

    @cached_property
    def carried(self) -> frozenset[str]:
        """The text of every plain value that it sent."""
        sent = (self.sent(pointer) for pointer in self.endpoint.arguments)
        return frozenset(text(leaf) for value in sent if not isinstance(value, dict) for leaf in leaves(value))

    @cached_property
    def options(self) -> dict[Pointer, Json]:
        """What it asks for, beyond the rows that it names. Valid once the bindings are known."""
        bound = {pointer for binding in self.endpoint.bindings for pointer in binding.pointers}
        sent = ((p, self.sent(p)) for p in self.endpoint.arguments if p not in bound and p[0] in ("query", "body"))
        return {pointer: value for pointer, value in sent if not is_blank(value) and not isinstance(value, dict)}

    def stamped(self, value: Json, slack: float = 0.05) -> bool:
        """Whether a value is a clock that reads the time of this call."""
        if (started := self.record.started) is None or not (clock := read_clock(value)):
            return False
        return started - clock.resolution - slack <= clock.seconds <= started + self.record.seconds + slack


def _complains(answer: Json) -> bool:
    """Whether an object reports an error. One with a key is a row, and its `error` or `status` is just a column."""
    if not isinstance(answer, dict) or not answer.keys().isdisjoint(conventions.KEY_NAMES):
        return False
    lists_errors = any(value and normal(name) in ("error", "usererror") for name, value in answer.items())
    denies = any(answer.get(name) is False for name in ("ok", "success", "succeeded"))
    return denies or (lists_errors and len(answer) <= 4) or answer.get("status") in ("error", "fail")


def leaves(value: Json) -> Iterator[Json]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from leaves(part)
    elif is_scalar(value) or isinstance(value, bool):
        yield value


def name_of(pointer: Pointer) -> str:
    """The last member named in a pointer."""
    return next((step for step in reversed(pointer) if isinstance(step, str) and step != "*"), "")


def read_calls(
    records: Sequence[Record], tools: Sequence[Tool], reads: Container[str] = ()
) -> tuple[list[Endpoint], list[Call]]:
    """One endpoint per tool, and the usable calls in order."""
    endpoints = [Endpoint(tool, tool.name in reads) for tool in tools]
    by_ordinal = {ordinal: endpoint for endpoint in endpoints for ordinal in endpoint.tool.records}
    calls: list[Call] = []
    for record in records:
        if (endpoint := by_ordinal.get(record.ordinal)) and _is_usable(record):
            match = Match(endpoint.tool, path_values(endpoint.tool, record.request.path) or {})
            calls.append(Call(len(calls), record, endpoint, inputs_of(record.request, match)))
            endpoint.calls.append(calls[-1])
    return endpoints, calls


def is_lost(record: Record) -> bool:
    """Whether the recorder dropped a body that the call cannot be understood without."""
    lost_read = record.response.body.kind == "unknown" and record.request.method == "GET"
    return lost_read or record.request.body.kind == "unknown"


def _is_usable(record: Record) -> bool:
    passing = record.response.status in (401, 408, 429, 502, 503, 504)
    return not is_lost(record) and not passing


_PLACES = ("path", "query", "body", "header")
_DEEPEST, _WIDEST = 7, 200


def _parts(pointer: Pointer, inputs: Json, positional: set[Pointer]) -> Iterator[Pointer]:
    if (value := pick(inputs, pointer)) is ABSENT:
        return
    yield pointer
    steps: Sequence[Pointer] = ()
    if isinstance(value, dict):
        steps = [(name,) for name in value]
    elif isinstance(value, list) and pointer in positional:
        steps = [(place,) for place in range(len(value))]
    elif isinstance(value, list) and "*" not in pointer:
        steps = [("*", name) for name in dict.fromkeys(n for item in value if isinstance(item, dict) for n in item)]
    for step in steps[:_WIDEST] if len(pointer) < _DEEPEST else ():
        yield from _parts(pointer + step, inputs, positional)
