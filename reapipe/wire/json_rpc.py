"""JSON-RPC 1.0 and 2.0, and its relatives that send `arguments`: the body names the method."""

from collections.abc import Sequence
from typing import Self

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.exchange import Body, Procedure, Record, Request, Response
from reapipe.model.values import as_list, frozen
from reapipe.wire.dialect import Dialect, Untranslatable, holding, members_of, without

_MEMBERS = {"method", "params", "arguments", "id", "tag", "version"}
_ENVELOPE = ("jsonrpc", "method")
_ANY_ID = 1
"""Every call gets this id, so that two calls are equal when their methods and parameters are."""


class JsonRpcFraming(Dialect, frozen=True):
    """Splits batches, and gives each reply the id of its call."""

    paths: tuple[str, ...]
    """Where a body needs nothing but a `method` to be a call."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        paths = {record.request.path for record in records if cls(()).speaks(record.request) and not _echoes(record)}
        return cls(tuple(sorted(paths))) if paths else None

    def speaks(self, request: Request) -> bool:
        messages, test = as_list(request.body.value), _has_method if request.path in self.paths else _is_call
        return request.procedure is None and bool(messages) and all(map(test, messages))

    def calls(self, request: Request) -> list[Request]:
        return [
            replace(holding(request, _with_id(message, _ANY_ID)), procedure=_procedure(message))
            for message in as_list(request.body.value)
        ]

    def results(self, request: Request, response: Response) -> list[Response]:
        sent, replies = request.body.value, response.body.value
        if not isinstance(sent, list):
            return [holding(response, _with_id(replies, _ANY_ID)) if isinstance(replies, dict) else response]
        by_id = {frozen(reply.get("id")): reply for reply in as_list(replies) if isinstance(reply, dict)}
        if any("id" in message and frozen(message["id"]) not in by_id for message in sent):
            raise Untranslatable("The batch was not answered call by call.")
        return [
            holding(response, _with_id(by_id[frozen(message["id"])], _ANY_ID))
            if "id" in message
            else replace(response, body=Body("unknown"))
            for message in sent
        ]

    def request(self, call: Request) -> Request:
        return replace(call, procedure=None) if _has_method(call.body.value) else call

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        """A notification, which is a call of version 2.0 with no id, gets no reply."""
        replies = [
            _with_id(result.body.value, message.get("id"))
            for message, result in zip(as_list(request.body.value), results, strict=True)
            if result.body.kind == "json" and ("id" in message or "jsonrpc" not in message)
        ]
        if isinstance(request.body.value, list):
            return holding(Response(200, results[0].headers), replies) if replies else Response(204)
        if results[0].body.kind != "json":
            return results[0]
        return holding(results[0], replies[0]) if replies else Response(204)


class JsonRpc(Dialect, frozen=True):
    """Leaves `params`, and `result` or `error`."""

    frame: dict[str, Json] = {}
    """The other members of every reply."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        replies = [members_of(record.response) for record in records if cls().speaks(record.request)]
        frame: dict[str, Json] = {
            name: reply[name] for reply in reversed(replies) for name in ("jsonrpc", "id") if name in reply
        }
        return cls(frame) if replies else None

    def speaks(self, request: Request) -> bool:
        return request.procedure is not None and "method" in request.procedure.envelope

    def calls(self, request: Request) -> list[Request]:
        assert request.procedure
        plain = holding(request, without(members_of(request), *_ENVELOPE, "id"))
        return [replace(plain, procedure=replace(request.procedure, envelope=()))]

    def results(self, request: Request, response: Response) -> list[Response]:
        return [holding(response, without(members_of(response), *self.frame)) if members_of(response) else response]

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        return holding(results[0], self.frame | members_of(results[0])) if members_of(results[0]) else results[0]


def _procedure(message: dict[str, Json]) -> Procedure:
    return Procedure(message["method"] or "call", ("rpc", message["method"]), envelope=_ENVELOPE)


def _has_method(message: Json) -> bool:
    return isinstance(message, dict) and isinstance(message.get("method"), str)


def _is_call(message: Json) -> bool:
    """Whether this is beyond doubt RPC, and not a payment with a `method`."""
    if not _has_method(message):
        return False
    return "jsonrpc" in message or (message.keys() <= _MEMBERS and ("params" in message or "arguments" in message))


def _echoes(record: Record) -> bool:
    """Whether the answer is a row that has a `method`, as a stored job does."""
    return _has_method(record.response.body.value) and "jsonrpc" not in members_of(record.response)


def _with_id(message: Json, id: Json) -> Json:
    return message | {"id": id} if isinstance(message, dict) and "id" in message else message
