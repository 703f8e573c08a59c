"""Answer a small, ordinary request as soon as it has been parsed, and in one write.

ASGI takes a task, an event and two writes for each request, which together cost more than most answers do. Whatever is
unusual, or has to wait, goes that way all the same. A differential test holds the two together.
"""

import asyncio
from functools import lru_cache
from typing import cast

import httptools
from uvicorn.protocols.http.httptools_impl import HEADER_RE, HEADER_VALUE_RE, STATUS_LINE, HttpToolsProtocol

from reapipe.serve.app import App
from reapipe.serve.idle_timer import IdleTimer
from reapipe.serve.wire import Incoming, Message, Reply


class Shortcut(HttpToolsProtocol):
    _held: Incoming | None = None
    """The request that is being read, unless uvicorn has it."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._app: App = cast(App, self.config.app)
        self._idle = IdleTimer(self.loop, self.timeout_keep_alive, self.timeout_keep_alive_handler)

    def connection_lost(self, exc: Exception | None) -> None:
        self._idle.close()
        super().connection_lost(exc)

    def on_headers_complete(self) -> None:
        headers = dict(self.headers)
        if self._is_free() and self._is_ordinary() and self._app.takes_at_once(headers):
            url, scope = httptools.parse_url(self.url), cast(Message, self.scope)
            scope["method"], scope["query_string"] = self.parser.get_method().decode(), url.query or b""
            self._held = Incoming(scope, headers, b"", url.path.decode("ascii"))
        else:
            self._hand_over()

    def on_body(self, body: bytes) -> None:
        if self._held:
            self._held.body += body
        else:
            super().on_body(body)

    def on_message_complete(self) -> None:
        if (held := self._held) and (reply := self._app.at_once(held)):
            self._held = None
            self._write(reply, held.scope["method"])
            return
        if held:
            self._hand_over()
        super().on_message_complete()

    def shutdown(self) -> None:
        """uvicorn lets a request finish only if it knows of it."""
        if self._held:
            self._hand_over()
        super().shutdown()

    def _is_free(self) -> bool:
        """Whether a reply would be the next in turn, and the client is taking what it is sent.

        Of pipelined requests only the first is, so that other connections get their turns between the rest.
        """
        is_busy = self.cycle and not self.cycle.response_complete
        has_just_replied = self.timeout_keep_alive_task  # Each reply starts this timer, and each read stops it.
        return not (is_busy or has_just_replied or self.flow.write_paused or self.transport.is_closing())

    def _is_ordinary(self) -> bool:
        parser = self.parser
        return (
            parser.get_http_version() == "1.1"
            and parser.should_keep_alive()
            and not (parser.should_upgrade() or self.expect_100_continue)
        )

    def _hand_over(self) -> None:
        """Give uvicorn the request, as far as it has been read."""
        held, self._held = self._held, None
        self._unset_keepalive_if_required()
        super().on_headers_complete()
        if held:
            super().on_body(held.body)

    def _write(self, reply: Reply, method: str) -> None:
        headers, body = reply.framed(method)
        try:
            lines = [STATUS_LINE[reply.status], *map(_line, (*self.server_state.default_headers, *headers))]
        except (KeyError, ValueError):
            self.logger.exception("The reply cannot be sent.")
            self.transport.close()
        else:
            self.transport.write(b"".join((*lines, b"\r\n", body)))
            self._idle.start()
            self.timeout_keep_alive_task = self._idle  # type: ignore[assignment]  # uvicorn only cancels it.


@lru_cache(256)
def _line(header: tuple[bytes, bytes]) -> bytes:
    name, value = header
    if HEADER_RE.search(name) or HEADER_VALUE_RE.search(value):
        raise ValueError(f"Invalid HTTP header {name!r}.")
    return b"%b: %b\r\n" % (name.lower(), value)
