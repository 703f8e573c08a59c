"""Answer a small, ordinary request as soon as it has been parsed, and in one write.

ASGI takes a task, an event and two writes for each request, which together cost more than most answers do. Whatever is
unusual, or has to wait, goes that way all the same. A differential test holds the two together.
"""

from functools import lru_cache
from typing import cast

import httptools
from uvicorn.protocols.http.httptools_impl import HEADER_RE, HEADER_VALUE_RE, STATUS_LINE, HttpToolsProtocol

from reapipe.serve.app import App
from reapipe.serve.wire import Incoming, Message, Reply

_MOST_BODY_BYTES = 64 * 1024


class Shortcut(HttpToolsProtocol):
    _held: Incoming | None = None
    """The request that is being read, unless uvicorn has it."""

    def on_headers_complete(self) -> None:
        headers = dict(self.headers)
        if self._is_free() and self._is_ordinary(headers):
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
        held, self._held = self._held, None
        if held:
            if reply := cast(App, self.config.app).at_once(held):
                self._write(reply, held.scope["method"])
                return
            self._hand_over()
            super().on_body(held.body)
        super().on_message_complete()

    def _is_free(self) -> bool:
        """Whether a reply would be the next in turn, and the client is taking what it is sent."""
        is_busy = self.cycle and not self.cycle.response_complete
        return not (is_busy or self.flow.write_paused or self.transport.is_closing())

    def _is_ordinary(self, headers: dict[bytes, bytes]) -> bool:
        parser = self.parser
        return (
            parser.get_http_version() == "1.1"
            and parser.should_keep_alive()
            and not (parser.should_upgrade() or self.expect_100_continue or b"transfer-encoding" in headers)
            and int(headers.get(b"content-length", 0)) <= _MOST_BODY_BYTES
        )

    def _hand_over(self) -> None:
        self._unset_keepalive_if_required()  # The reply to a pipelined request may just have set it.
        super().on_headers_complete()

    def _write(self, reply: Reply, method: str) -> None:
        headers, body = reply.framed(method)
        try:
            lines = [STATUS_LINE[reply.status], *map(_line, (*self.server_state.default_headers, *headers))]
        except (KeyError, ValueError):
            self.logger.exception("The reply cannot be sent.")
            self.transport.close()
        else:
            self.transport.write(b"".join((*lines, b"\r\n", body)))
            self.on_response_complete()


@lru_cache(256)
def _line(header: tuple[bytes, bytes]) -> bytes:
    name, value = header
    if HEADER_RE.search(name) or HEADER_VALUE_RE.search(value):
        raise ValueError(f"Invalid HTTP header {name!r}.")
    return b"%b: %b\r\n" % (name.lower(), value)
