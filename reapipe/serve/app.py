"""The ASGI application: every request passes the Host, Origin and size checks here, whatever its route."""

import logging

from reapipe.limits import MAX_REQUEST_BYTES
from reapipe.serve.guard import Guard
from reapipe.serve.wire import INTERNAL_ERROR, Incoming, Message, Receive, Rejected, Reply, Routes, Send, rejection

_log = logging.getLogger(__name__)
_TOO_LARGE = rejection(413, f"The request body is larger than {MAX_REQUEST_BYTES} bytes.")


class App:
    def __init__(self, routes: Routes, guard: Guard | None = None) -> None:
        self._routes, self._guard = routes, guard or Guard()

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
        if int(headers.get(b"content-length", 0)) > MAX_REQUEST_BYTES:
            return _TOO_LARGE
        chunks, size = [], 0
        more = scope["method"] != "GET" or b"content-length" in headers or b"transfer-encoding" in headers
        while more:
            message = await receive()
            if message["type"] == "http.disconnect":
                return rejection(400, "The request ended early.")
            chunks.append(message.get("body", b""))
            size, more = size + len(chunks[-1]), message.get("more_body", False)
            if size > MAX_REQUEST_BYTES:
                return _TOO_LARGE
        path = scope["raw_path"].decode(errors="replace")
        try:
            return await self._routes(Incoming(scope, headers, b"".join(chunks), receive, path))
        except Rejected as rejected:
            return rejected.reply()
        except Exception:
            _log.exception("Failed to answer %s %s", scope["method"], path)
            return rejection(500, "reapipe failed to answer. Its log has the cause.", INTERNAL_ERROR)
