"""What a dialect is: a translation between the exchanges of one protocol and plainer calls, in both directions."""

from collections.abc import Callable, Iterator, Sequence
from typing import Self, TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.answer import Answer, refusal
from reapipe.model.exchange import Body, Record, Request, Response
from reapipe.wire.provenance import combined

Send: TypeAlias = Callable[[Request], Answer]
"""Makes a call of whatever lies beneath a dialect."""

_Message = TypeVar("_Message", Request, Response)


class Untranslatable(ValueError):
    """A request or a result that the dialect cannot translate. The message tells the caller why."""

    def refusal(self) -> Answer:
        return refusal(None, "untranslatable", str(self))


class Dialect(Struct, frozen=True, omit_defaults=True):
    """Its fields are what it learned when it bid. The manifest stores them, so they must be plain data.

    A dialect overrides only what it changes, and only sees the requests that it `speaks`:

        recording:  request ─ calls ─► calls      response ─ results ─► results
        serving:    request ─ calls ─► calls ─ send ─► results ─ response ─► response

    One that must remember earlier records overrides `read`, and one that must ask the state overrides `answer`.
    """

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        """The dialect as these records speak it, or None if they do not."""
        return None

    @property
    def headers(self) -> tuple[str, ...]:
        """The request headers that it reads, beyond those that are always kept."""
        return ()

    @property
    def chosen_headers(self) -> tuple[str, ...]:
        """Those of them that only the caller can choose, such as a tenant. A tool never fills them in."""
        return ()

    @property
    def mounts(self) -> tuple[str, ...]:
        """The templates that it may put before a path, such as `/~tenants/{tenant}`."""
        return ()

    @property
    def templates(self) -> tuple[str, ...]:
        """The routes that it knows its calls to take, such as `/Beds/{house}/{place}`, so that none is guessed."""
        return ()

    def speaks(self, request: Request) -> bool:
        return True

    def calls(self, request: Request) -> list[Request]:
        """Decode a request."""
        return [request]

    def results(self, request: Request, response: Response) -> list[Response]:
        """Decode a response: one result for each of the request's calls."""
        return [response]

    def request(self, call: Request) -> Request:
        """Encode a request that makes just this call. Only a transport needs to, for writing tool calls as a HAR."""
        return call

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        """Encode the results of a request's calls."""
        return results[0]

    def alternatives(self, request: Request) -> list[Request]:
        """The other requests that this one may mean, where `calls` had to guess. What they would write is doubted."""
        return []

    def read(self, records: Sequence[Record]) -> Iterator[Record]:
        """A recording's calls, each with the ordinal of its record. What it cannot decode is left as it is."""
        for record in records:
            yield from self.decoded(record)

    def decoded(self, record: Record) -> list[Record]:
        request, response = record.request, record.response
        if not self.speaks(request):
            return [record]
        try:
            calls = self.calls(request)
            results = [response] * len(calls) if response.body.kind == "unknown" else self.results(request, response)
        except Untranslatable:
            return [record]
        return [replace(record, request=call, response=result) for call, result in zip(calls, results, strict=True)]

    def answer(self, request: Request, send: Send) -> Answer:
        """Make a request's calls in order. If one is refused, so is the request."""
        answers = []
        for call in self.calls(request):
            if (answer := send(call)).source == "refused":
                return answer
            answers.append(answer)
        try:
            return combined(self.response(request, [answer.response for answer in answers]), answers)
        except Untranslatable as error:
            return error.refusal()


def json_body(value: Json) -> Body:
    return Body("json", value, "application/json")


def holding(message: _Message, value: Json) -> _Message:
    """A request or a response with another JSON value as its body."""
    body = message.body
    return replace(message, body=replace(body, value=value) if body.kind == "json" else json_body(value))


def members_of(message: Request | Response) -> dict[str, Json]:
    """The members of a body that is an object or a form, and otherwise none."""
    return value if isinstance(value := message.body.value, dict) else {}


def without(members: dict[str, Json], *names: str) -> dict[str, Json]:
    return {name: value for name, value in members.items() if name not in names}
