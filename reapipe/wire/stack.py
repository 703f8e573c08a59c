"""The dialects of one application, stacked."""

import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import partial, reduce
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any, Protocol, Self

import msgspec
from msgspec.structs import replace

from reapipe.capture.headers import is_optional
from reapipe.jsontext import Json
from reapipe.model.answer import Answer, Doubt, refusal
from reapipe.model.exchange import Body, Record, Request, Response
from reapipe.refusal import Refusal
from reapipe.wire.dialect import Dialect, Send, Untranslatable
from reapipe.wire.registry import CONVENTIONS, DIALECTS, TRANSPORTS, dialect_class

_OF_ONE_CALL = ("accept", "if-none-match")
_READS = ("GET", "HEAD")


class Stateful(Protocol):
    """What holds the state that calls change: the engine's episode."""

    state: Any

    def doubt_changes(self, before: Any, alternatives: Iterable[Callable[[], object]] = ()) -> None: ...


class Stack:
    """Dialects that each decode what the one before gave."""

    def __init__(self, dialects: Iterable[Dialect] = ()) -> None:
        self.dialects = tuple(dialects)

    def read(self, records: Sequence[Record]) -> Sequence[Record]:
        """A recording's calls, in order and numbered."""
        if not self.dialects:
            return records
        calls = reduce(_read, self.dialects, records)
        return tuple(_numbered(calls, records))

    def answer(self, request: Request, send: Send, episode: Stateful) -> Answer:
        """Answer a request by the calls that `send` makes in this episode."""
        for dialect in reversed(self.dialects):
            send = partial(_answer, dialect, send, episode)
        return send(request)

    def calls(self, request: Request) -> list[Request]:
        """The calls that a request makes, as far as they can be told without the state."""
        return [call.request for call in self.read([Record(0, "", request, Response(200, body=Body("unknown")))])]

    def request(self, call: Request) -> Request:
        """One call as it would have travelled."""
        for dialect in reversed(self.dialects):
            call = dialect.request(call)
        return call

    def exchange(self, call: Request, result: Response) -> tuple[Request, Response]:
        """One call with its result, as they would have travelled."""
        for dialect in reversed(self.dialects):
            call = dialect.request(call)
            result = dialect.response(call, [result]) if dialect.speaks(call) else result
        return call, result


class Wire:
    """Exchanges pass the `transport` to become the calls of tools, and those the `conventions` to become plain."""

    def __init__(self, dialects: Mapping[str, Dialect]) -> None:
        self.dialects = dialects
        self.transport, self.conventions = (
            Stack(dialect for name, dialect in dialects.items() if name in layer) for layer in (TRANSPORTS, CONVENTIONS)
        )
        self.whole = Stack(dialects.values())
        self.headers = frozenset(name for dialect in dialects.values() for name in dialect.headers)
        """The optional request headers that matter to this application."""
        self.chosen_headers = frozenset(name for dialect in dialects.values() for name in dialect.chosen_headers)
        self.mounts = [mount for dialect in reversed(self.whole.dialects) for mount in dialect.mounts]
        """What dialects may put before a path, in the order in which they would stand."""
        self.templates = [template for dialect in self.whole.dialects for template in dialect.templates]

    @classmethod
    def spoken_in(cls, records: Sequence[Record], allowed: Container[str] = DIALECTS, **given: Dialect) -> Self:
        """Let each dialect bid on what the winners before it have decoded. Those that are `given` need not."""
        winners = {}
        for name in DIALECTS:
            if dialect := given.get(name) or (dialect_class(name).bid(records) if name in allowed else None):
                winners[name], records = dialect, _read(records, dialect)
        return cls(winners)

    @classmethod
    def load(cls, settings: Mapping[str, Json]) -> Self:
        if unknown := settings.keys() - DIALECTS.keys():
            cause = f"The manifest needs the dialect {min(unknown)!r}, which this reapipe does not have."
            raise Refusal("authenticate", "unsupported_target", cause, "Upgrade reapipe, or build again.")
        return cls(
            {name: msgspec.convert(settings[name], dialect_class(name)) for name in DIALECTS if name in settings}
        )

    def settings(self) -> dict[str, Json]:
        return {name: msgspec.to_builtins(dialect) for name, dialect in self.dialects.items()}

    def calls(self, records: Sequence[Record]) -> Sequence[Record]:
        """A recording as the calls of tools."""
        return self.transport.read([replace(record, request=self.heard(record.request)) for record in records])

    def plain(self, records: Sequence[Record]) -> Sequence[Record]:
        """A recording as the model sees it."""
        return self.conventions.read(self.calls(records))

    @property
    def users(self) -> Sequence[str]:
        """Those whom an episode may act as, if the recording has several."""
        return getattr(self.dialects.get("users"), "names", ())

    def heard(self, request: Request) -> Request:
        """A request without the optional headers that no dialect reads."""
        kept = tuple(pair for pair in request.headers if pair[0] in self.headers or not is_optional(pair))
        return request if kept == request.headers else replace(request, headers=kept)


def _read(records: Sequence[Record], dialect: Dialect) -> list[Record]:
    requests = {record.ordinal: record.request for record in records}
    calls = dialect.read(records)
    return [replace(call, request=_for_same_caller(call.request, requests[call.ordinal], dialect)) for call in calls]


def _for_same_caller(call: Request, request: Request, dialect: Dialect) -> Request:
    """Every call that a dialect makes says who asks as its request did, for the dialects beneath it."""
    if call.headers is request.headers:
        return call
    known = {*dialect.headers, *dict(call.headers), *_OF_ONE_CALL}
    lost = [pair for pair in request.headers if pair[0] not in known and is_optional(pair)]
    return replace(call, headers=(*call.headers, *lost)) if lost else call


def _answer(dialect: Dialect, send: Send, episode: Stateful, request: Request) -> Answer:
    """A dialect's answer. If the dialect doubts a write, what the write stored is marked."""
    if not dialect.speaks(request):
        return send(request)
    before, beneath = episode.state, set[tuple[str, str]]()

    def send_and_note_doubts(call: Request) -> Answer:
        answer = send(call)
        beneath.update((doubt.reason, doubt.note) for doubt in answer.doubts)
        return answer

    answer = _translated(dialect, send_and_note_doubts, request)
    own = (doubt for doubt in answer.doubts if (doubt.reason, doubt.note) not in beneath)
    is_write = episode.state is not before or (request.method not in _READS and answer.response.status < 400)
    if is_write and any(map(_concerns_effects, own)):
        alternatives = [partial(_translated, dialect, send, other) for other in dialect.alternatives(request)]
        episode.doubt_changes(before, alternatives)
    return answer


def _concerns_effects(doubt: Doubt) -> bool:
    """Whether it is about the whole call or about what was stored, rather than how a member is shown."""
    return not doubt.pointers or "" in doubt.pointers


def _translated(dialect: Dialect, send: Send, request: Request) -> Answer:
    """A request that cannot be decoded is refused, unless that very request was recorded."""
    try:
        return dialect.answer(request, lambda call: send(_for_same_caller(call, request, dialect)))
    except Untranslatable as error:
        answer = send(request)
        return answer if answer.exact else error.refusal()
    except RecursionError:
        return refusal(None, "too-deep", "The call is nested too deeply.")


def _numbered(calls: Sequence[Record], records: Sequence[Record]) -> Iterator[Record]:
    """Give the calls of one record the decimal numbers between its own and the next record's."""
    following = dict(pairwise(record.ordinal for record in records))
    for ordinal, group in groupby(calls, attrgetter("ordinal")):
        first, *others = group
        yield first
        room = min(following.get(ordinal, math.inf), int(ordinal) + 1) - ordinal
        digits = len(str(len(others))) - math.floor(round(math.log10(room), 6))
        for place, call in enumerate(others, 1):
            yield replace(call, ordinal=round(ordinal + place / 10**digits, digits))
