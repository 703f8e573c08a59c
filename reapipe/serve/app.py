"""The ASGI application: every request passes the Host, Origin and size checks here, whatever its route."""

import logging

from reapipe.limits import MAX_REQUEST_BYTES, MAX_STATE_BYTES, max_data_plane_bytes
from reapipe.serve.guard import Guard
from reapipe.serve.quiet import stay_quiet
from reapipe.serve.site import DATA_PATH
from reapipe.serve.wire import (
    INTERNAL_ERROR,
    Incoming,
    Message,
    Quiet,
    Receive,
    Rejected,
    Reply,
    Routes,
    Send,
    rejection,
)

_log = logging.getLogger(__name__)
_SMALL_BYTES = 64 * 1024


class App:
    def __init__(self, routes: Routes, guard: Guard | None = None, max_state_bytes: int = MAX_STATE_BYTES) -> None:
        self._routes, self._guard = routes, guard or Guard()
        self._max_data_bytes = max_data_plane_bytes(max_state_bytes)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] not in ("http", "websocket"):
            return
        headers = dict(scope["headers"])
        scope.setdefault("method", "GET")
        reply = self._guard.check(headers) or await self._answer(scope, headers, receive)
        if isinstance(reply, Quiet):
            await stay_quiet(reply, scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            sent, body = reply.framed(scope["method"])
            await send({"type": "http.response.start", "status": reply.status, "headers": sent})
            await send({"type": "http.response.body", "body": body})

    def takes_at_once(self, headers: dict[bytes, bytes]) -> bool:
        """Whether these headers pass every check, and announce a small body or none."""
        is_small = b"transfer-encoding" not in headers and int(headers.get(b"content-length", 0)) <= _SMALL_BYTES
        return is_small and not self._guard.check(headers)

    def at_once(self, incoming: Incoming) -> Reply | None:
        """The reply to such a request. None if its route waits, and then nothing has run."""
        try:
            reply = self._routes(incoming)
        except Exception as error:
            return _failure(incoming, error)
        if isinstance(reply, Reply):
            return reply
        reply.close()
        return None

    async def _answer(self, scope: Message, headers: dict[bytes, bytes], receive: Receive) -> Reply:
        path = scope["raw_path"].decode(errors="replace")
        limit = self._max_data_bytes if path.endswith(DATA_PATH) else MAX_REQUEST_BYTES
        if int(headers.get(b"content-length", 0)) > limit:
            return _too_large(limit)
        chunks, size = [], 0
        more = scope["method"] != "GET" or b"content-length" in headers or b"transfer-encoding" in headers
        while more:
            message = await receive()
            if message["type"] == "http.disconnect":
                return rejection(400, "The request ended early.")
            chunks.append(message.get("body", b""))
            size, more = size + len(chunks[-1]), message.get("more_body", False)
            if size > limit:
                return _too_large(limit)
        incoming = Incoming(scope, headers, b"".join(chunks), path, receive)
        try:
            reply = self._routes(incoming)
            return reply if isinstance(reply, Reply) else await reply
        except Exception as error:
            return _failure(incoming, error)


def _failure(incoming: Incoming, error: Exception) -> Reply:
    if isinstance(error, Rejected):
        return error.reply()
    _log.error("Failed to answer %s %s", incoming.scope["method"], incoming.prefix + incoming.path, exc_info=error)
    return rejection(500, "reapipe failed to answer. Its log has the cause.", INTERNAL_ERROR)


def _too_large(limit: int) -> Reply:
    return rejection(413, f"The request body is larger than {limit} bytes.")
