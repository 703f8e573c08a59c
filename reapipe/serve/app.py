"""The ASGI application: every request passes the Host, Origin and size checks here, whatever its route."""

import logging

from reapipe.limits import MAX_REQUEST_BYTES, MAX_STATE_BYTES, max_data_plane_bytes
from reapipe.serve.guard import Guard
from reapipe.serve.site import DATA_PATH
from reapipe.serve.wire import INTERNAL_ERROR, Incoming, Message, Receive, Rejected, Reply, Routes, Send, rejection

_log = logging.getLogger(__name__)


class App:
    def __init__(self, routes: Routes, guard: Guard | None = None, max_state_bytes: int = MAX_STATE_BYTES) -> None:
        self._routes, self._guard = routes, guard or Guard()
        self._max_data_bytes = max_data_plane_bytes(max_state_bytes)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        headers = dict(scope["headers"])
        reply = self._guard.check(headers) or await self._answer(scope, headers, receive)
        if reply.status in (204, 304):
            body, sent = b"", reply.headers
        else:
            body, sent = reply.body, (*reply.headers, (b"content-length", b"%d" % len(reply.body)))
        await send({"type": "http.response.start", "status": reply.status, "headers": sent})
        await send({"type": "http.response.body", "body": b"" if scope["method"] == "HEAD" else body})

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
        try:
            return await self._routes(Incoming(scope, headers, b"".join(chunks), receive, path))
        except Rejected as rejected:
            return rejected.reply()
        except Exception:
            _log.exception("Failed to answer %s %s", scope["method"], path)
            return rejection(500, "reapipe failed to answer. Its log has the cause.", INTERNAL_ERROR)


def _too_large(limit: int) -> Reply:
    return rejection(413, f"The request body is larger than {limit} bytes.")
