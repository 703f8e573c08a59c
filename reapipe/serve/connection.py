"""uvicorn's HTTP connection, with the limit on a request's line and headers that httptools lacks."""

from reapipe.limits import MAX_HEADER_BYTES
from reapipe.serve.shortcut import Shortcut
from reapipe.serve.wire import rejection

_BODY = rejection(431, f"The request's line and headers are larger than {MAX_HEADER_BYTES} bytes.").body
_TOO_LARGE = b"content-type: application/json\r\ncontent-length: %d\r\nconnection: close\r\n\r\n%b" % (
    len(_BODY),
    _BODY,
)
_LINGER_SECONDS = 2
"""Closing on a client that is still sending would reset the connection before it has read the reply."""


class Connection(Shortcut):
    _room = MAX_HEADER_BYTES
    """What the parser may still take before it ends the headers or passes on some body. That bounds trailers too."""

    def data_received(self, data: bytes) -> None:
        while data and self._room and not self.transport.is_closing():
            part, data = data[: self._room], data[self._room :]
            self._room -= len(part)
            super().data_received(part)
            if not self._room:
                self._refuse()

    def on_headers_complete(self) -> None:
        self._room = MAX_HEADER_BYTES
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._room = MAX_HEADER_BYTES
        super().on_body(body)

    def _refuse(self) -> None:
        if self.transport.is_closing() or (self.cycle and not self.cycle.response_complete):
            self.transport.close()  # A reply now would be taken for that of the request which is under way.
            return
        usual = b"".join(b"%b: %b\r\n" % header for header in self.server_state.default_headers)
        self.transport.write(b"HTTP/1.1 431 Request Header Fields Too Large\r\n" + usual + _TOO_LARGE)
        self.loop.call_later(_LINGER_SECONDS, self.transport.close)
