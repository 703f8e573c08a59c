"""What a recording itself says of a tool and of each call to it, before any row is found."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.calls import PLACES, reports_error, request_parts
from reapipe.learn.tidying import kept
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.exchange import Record
from reapipe.model.inputs import selects
from reapipe.model.tools import CALLER, Tool
from reapipe.model.values import (
    ABSENT,
    Pointer,
    pick,
    primitives,
    text,
)


@dataclass(eq=False, repr=False)
class RecordedTool:
    tool: Tool
    known_to_read: bool | None = None
    """Whether it changes nothing, where that was seen or declared, whatever its name and method suggest."""
    calls: Sequence[RecordedCall] = ()

    @cached_property
    def literals(self) -> list[str]:
        return self.tool.literals

    @cached_property
    def route(self) -> tuple[str | None, ...]:
        """Its path, with None for each parameter."""
        return tuple(part if isinstance(part, str) else None for part in self.tool.segments if part)

    def prefix(self, pointer: Pointer) -> tuple[str | None, ...]:
        """Its route up to and including a path parameter."""
        names = [None if isinstance(part, str) else part.name for part in self.tool.segments if part]
        return self.route[: names.index(str(pointer[1])) + 1]

    @cached_property
    def callers(self) -> list[Pointer]:
        """The path parameters that say who asks."""
        return [("path", parameter.name) for parameter in self.tool.parameters if parameter.rule == CALLER]

    @cached_property
    def nouns(self) -> list[str]:
        """What its name is about, the last word first."""
        nouns = [noun for noun in map(conventions.nouns, reversed(self.literals)) if noun]
        ending = [part for part in self.route if part is None or conventions.nouns(part)]
        while ending and ending[-1] is None:
            ending.pop()
        generic = nouns[1:] and nouns[0] in (*lexicon.WRAPPERS, *lexicon.NATURAL_KEYS, *lexicon.KEY_NAMES)
        return nouns[1:] if generic and not self.tool.operation and None not in ending[-2:] else nouns

    @property
    def noun(self) -> str:
        return self.nouns[0] if self.nouns else ""

    @cached_property
    def reads(self) -> bool:
        if self.known_to_read is not None:
            return self.known_to_read
        if self.tool.method in ("GET", "HEAD", "OPTIONS"):
            return True
        if self.declared_to_read is not None:
            return self.declared_to_read
        return self.tool.method == "POST" and self.says(lexicon.READ_VERBS)

    @property
    def declared_to_read(self) -> bool | None:
        return self.tool.procedure.reads if self.tool.procedure else None

    @cached_property
    def selects(self) -> bool:
        """Whether its callers choose the members of its answers."""
        return any(call.record.request.selection is not None for call in self.calls)

    def says(self, verbs: frozenset[str]) -> bool:
        """Whether the verb in its name is one of these."""
        return bool(self.literals) and conventions.verb_in(self.literals[-1]) in verbs

    @cached_property
    def checks(self) -> bool:
        """Whether it only says how a write would go."""
        return self.tool.method == "POST" and self.says(lexicon.CHECK_VERBS)

    @cached_property
    def deletes(self) -> bool:
        return self.tool.method == "DELETE" or self.says(lexicon.DELETE_VERBS)

    @cached_property
    def arguments(self) -> list[Pointer]:
        """Every part of a request that some call sent, the path first."""
        positional = self._positional_lists()
        found = (p for call in self.calls for place in PLACES for p in request_parts((place,), call.inputs, positional))
        ignored = {(place,) for place in ("path", "query", "header")}
        return sorted((p for p in dict.fromkeys(found) if p not in ignored), key=lambda p: PLACES.index(str(p[0])))

    def _positional_lists(self) -> set[Pointer]:
        """Lists that are no collection: a procedure's parameters, and an envelope such as `{"posts": [{...}]}`."""
        bodies = [body for call in self.calls if isinstance(body := call.inputs.get("body"), dict) and body]
        sole = {name for body in bodies for name in body}
        wraps = all(type(v) is list and len(v) == 1 and type(v[0]) is dict for body in bodies for v in body.values())
        envelope = {("body", *sole)} if len(sole) == 1 and wraps else set()
        return envelope | ({("body", "params")} if self.tool.operation else set())


@dataclass(eq=False, repr=False)
class RecordedCall:
    time: int
    """Its place among the calls."""
    record: Record
    endpoint: RecordedTool
    inputs: dict[str, Json]
    follows_gap: bool = False
    """Whether it is the first call of a later capture, before which anything may have changed."""

    @property
    def session(self) -> int:
        return self.record.session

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
        if not self.endpoint.tool.operation:
            return reports_error(self.answer)
        result = self.answer.get("result")
        denied = result is False and not self.endpoint.reads
        return denied or bool(self.answer.get("error")) or reports_error(self.answer) or reports_error(result)

    @cached_property
    def writes(self) -> bool:
        return not self.failed and not self.endpoint.reads

    def asks_for(self, pointer: Pointer) -> bool:
        """Whether its answer would show a part, if there were one."""
        return selects(self.record.request, pointer)

    def sent(self, pointer: Pointer) -> Json:
        return pick(self.inputs, pointer)

    @cached_property
    def carried(self) -> frozenset[str]:
        """The text of every plain value that it sent."""
        sent = (self.sent(pointer) for pointer in self.endpoint.arguments)
        return frozenset(text(leaf) for value in sent if not isinstance(value, dict) for leaf in primitives(value))

    def may_have_sent(self, stored: str) -> bool:
        """Whether it sent a text, or one that the application could have tidied into it."""
        return kept(stored) in self._carried_once_tidied

    @cached_property
    def _carried_once_tidied(self) -> frozenset[str]:
        return frozenset(map(kept, self.carried))

    def stamped(self, value: Json, slack: float = 0.05) -> bool:
        """Whether a value is a clock that reads the time of this call."""
        if (started := self.record.started) is None or not (clock := read_clock(value)):
            return False
        return started - clock.resolution - slack <= clock.seconds <= started + self.record.seconds + slack


def spans_of(calls: Sequence[RecordedCall]) -> list[range]:
    """The times of each capture's calls."""
    starts = [0, *(call.time for call in calls if call.follows_gap), len(calls)]
    return [range(start, stop) for start, stop in pairwise(starts)]
