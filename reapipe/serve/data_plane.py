"""`/agentenv`: reset, replace or read an episode's state over JSON-RPC.

Calls run one at a time in order of arrival, and a batch runs as a whole. A cancelled call changes nothing.
"""

import asyncio

from reapipe import jsontext, limits
from reapipe.catalog.samples import quoted
from reapipe.engine.environment import InvalidState
from reapipe.episodes.session import Session
from reapipe.jsontext import Json
from reapipe.serve import wire
from reapipe.serve.intake import CallFailed, read_document
from reapipe.serve.wire import JSON_HEADERS, Incoming, Reply, rejection, rpc_error

OPERATIONS = ("data/reset", "data/add", "data/get")

_Causes = list[asyncio.Future[Json]]
"""What cancels a request's calls: its caller leaving, and the server stopping."""


class DataPlane:
    def __init__(self, session: Session, stopping: asyncio.Event) -> None:
        self._session, self._stopping = session, stopping
        self._turn = asyncio.Lock()

    async def __call__(self, incoming: Incoming) -> Reply:
        try:
            sent = jsontext.loads_exactly(incoming.body)
        except ValueError:
            return rejection(400, "The body is not JSON.", wire.PARSE_ERROR)
        is_batch = isinstance(sent, list)
        if is_batch and not 0 < len(sent) <= limits.MAX_BATCH_MESSAGES:
            return rejection(200, f"A batch holds 1 to {limits.MAX_BATCH_MESSAGES} messages.", wire.INVALID_REQUEST)
        causes: _Causes = [asyncio.ensure_future(incoming.receive()), asyncio.ensure_future(self._stopping.wait())]
        try:
            async with self._turn:
                replies = await self._run(sent if is_batch else [sent], causes)
        finally:
            for cause in causes:
                cause.cancel()
        if not replies:
            return Reply(202)
        return Reply(200, b"[%b]" % b",".join(replies) if is_batch else replies[0], JSON_HEADERS)

    async def _run(self, messages: list[Json], causes: _Causes) -> list[bytes]:
        """Reply to each message, keeping room in the response for the budget errors of those still to come."""
        budget = limits.max_data_plane_bytes(self._session.served.max_state_bytes)
        owed = [not _is_request(message) or "id" in message for message in messages]
        reserves = [
            owes * (len(_over_budget(message, 10**18, budget)) + 1)
            for message, owes in zip(messages, owed, strict=True)
        ]
        room = budget - sum(reserves) - 1
        replies = []
        for message, reserve in zip(messages, reserves, strict=True):
            reply = await self._reply(message, causes)
            if reserve:
                room += reserve - 1
                if len(reply) > max(room, reserve - 1):
                    reply = _over_budget(message, len(reply), budget)
                room -= len(reply)
                replies.append(reply)
        return replies

    async def _reply(self, message: Json, causes: _Causes) -> bytes:
        if not _is_request(message):
            return rpc_error(_id(message), wire.INVALID_REQUEST, "The message is not a JSON-RPC request.")
        try:
            result = await self._perform(message["method"], message.get("params"), causes)
        except CallFailed as failure:
            return rpc_error(_id(message), failure.code, failure.message, failure.data)
        return jsontext.dumps({"jsonrpc": "2.0", "id": _id(message), "result": result})

    async def _perform(self, method: str, params: Json, causes: _Causes) -> Json:
        if method not in OPERATIONS or self._session.served.environment.model is None:
            why = "" if self._session.served.environment.model else " This environment replays, so it has no state."
            raise CallFailed(wire.METHOD_NOT_FOUND, f"There is no method {quoted(method)}.{why}")
        self._check_not_cancelled(causes)
        if method == "data/get":
            document = self._session.dump()
            self._check_size(len(jsontext.dumps(document)))
            return {"parts": [{"kind": "data", "data": document}]}
        if method == "data/reset":
            self._session.reset()
            return {}
        reading = asyncio.ensure_future(read_document(params, self._session.served.max_state_bytes))
        try:
            await asyncio.wait([reading, *causes], return_when=asyncio.FIRST_COMPLETED)
            self._check_not_cancelled(causes)
            self._load(reading.result())
        except InvalidState as error:
            raise CallFailed(wire.INVALID_PARAMS, f"The state is invalid at {error}", path=error.pointer) from error
        except RecursionError as error:
            raise CallFailed(wire.INVALID_PARAMS, "The state is nested too deeply.", path="/rea_state") from error
        finally:
            if not reading.cancel():
                reading.exception()  # seen, so that asyncio does not log it
        return {}

    def _load(self, document: Json) -> None:
        engine = self._session.engine
        before = engine.state
        self._session.load(document)
        try:
            self._check_size(self._session.size())
        except BaseException:
            engine.state = before
            raise

    def _check_size(self, size: int) -> None:
        """One limit holds both ways, so whatever `data/get` gives, `data/add` takes."""
        if size > (limit := self._session.served.max_state_bytes):
            message = f"The state takes {size} bytes, and the limit is {limit}. --max-state-bytes raises it."
            raise CallFailed(wire.INVALID_PARAMS, message, path="/rea_state")

    def _check_not_cancelled(self, causes: _Causes) -> None:
        if self._stopping.is_set() or any(cause.done() for cause in causes):
            raise CallFailed(wire.SERVER_ERROR, "The call was cancelled, and changed nothing.", reason="cancelled")


def _is_request(message: Json) -> bool:
    return (
        isinstance(message, dict)
        and message.get("jsonrpc") == "2.0"
        and isinstance(message.get("method"), str)
        and isinstance(message.get("params", {}), dict | list)
        and message.get("id") is _id(message)
    )


def _id(message: Json) -> str | float | None:
    """A string or a number, which is echoed with every digit."""
    call_id = message.get("id") if isinstance(message, dict) else None
    return call_id if type(call_id) in (str, *jsontext.NUMBERS) else None


def _over_budget(message: Json, size: int, budget: int) -> bytes:
    data = {"max_response_bytes": budget, "reply_bytes": size}
    return rpc_error(_id(message), wire.SERVER_ERROR, "The call ran, but its reply does not fit this response.", data)
