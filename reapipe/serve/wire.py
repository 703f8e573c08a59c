"""One HTTP request in and one reply out, between ASGI and the routes."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, MutableMapping, Sequence
from typing import Any

from msgspec import Struct, field

from reapipe import jsontext
from reapipe.jsontext import Json

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Headers = Sequence[tuple[bytes, bytes]]

JSON_HEADERS = ((b"content-type", b"application/json"),)

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
SERVER_ERROR = -32000


async def _never() -> Message:
    raise AssertionError("Only a route that waits may listen for its caller.")


class Incoming(Struct):
    """A request that has passed the guard, with all of its body."""

    scope: Message
    headers: dict[bytes, bytes]
    body: bytes
    path: str
    """Below `prefix`, still percent-encoded."""
    receive: Receive = _never
    """Returns when the caller leaves."""
    prefix: str = ""
    """The path under which these routes are mounted."""

    @property
    def base(self) -> str:
        """The server's URL, as this caller reaches it."""
        return f"{self.scope['scheme']}://{self.headers[b'host'].decode('latin-1')}"


class Reply(Struct):
    status: int
    body: bytes = b""
    headers: Headers = ()

    def framed(self, method: str) -> tuple[Headers, bytes]:
        """The headers and the body that go to a request with this method."""
        if self.status in (204, 304):
            return self.headers, b""
        return (*self.headers, (b"content-length", b"%d" % len(self.body))), b"" if method == "HEAD" else self.body


class Quiet(Reply):
    """An event stream or a WebSocket that opens and says nothing more, until the caller leaves or the server stops."""

    stopping: asyncio.Event = field(default_factory=asyncio.Event)


Routed = Reply | Coroutine[None, None, Reply]
"""A route that has to wait gives a coroutine, and leaves to it whatever may not be done twice."""
Routes = Callable[[Incoming], Routed]


class Rejected(Exception):
    """Turn a request away from any depth, with a `reason` that a client can act on."""

    def __init__(self, status: int, reason: str, message: str, headers: Headers = ()) -> None:
        super().__init__(message)
        self.status, self.reason, self.message, self.headers = status, reason, message, headers

    def document(self) -> Json:
        return {"code": SERVER_ERROR, "message": self.message, "data": {"reason": self.reason}}

    def reply(self) -> Reply:
        body = jsontext.dumps({"jsonrpc": "2.0", "id": None, "error": self.document()})
        return Reply(self.status, body, (*JSON_HEADERS, *self.headers))


def rpc_error(call_id: Json, code: int, message: str, data: Json = None) -> bytes:
    error = {"code": code, "message": message} | ({"data": data} if data else {})
    return jsontext.dumps({"jsonrpc": "2.0", "id": call_id, "error": error})


def rejection(status: int, message: str, code: int = SERVER_ERROR, headers: Headers = ()) -> Reply:
    """Turn a request away, in a form that MCP and data-plane clients can show."""
    return Reply(status, rpc_error(None, code, message), (*JSON_HEADERS, *headers))


def only(methods: str) -> Reply:
    return rejection(405, f"This route takes {methods}.", headers=[(b"allow", methods.encode())])
