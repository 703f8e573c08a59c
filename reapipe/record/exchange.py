"""One request and its answer, as a recorder saw them on the wire."""

import re

from msgspec import Struct

from reapipe.model.exchange import Invention, Pairs

MAX_BODY_BYTES = 8 * 2**20
STATIC = re.compile(r"(image|font|audio|video)/.*|text/css|.*(javascript|ecmascript|wasm|font-woff2?)")
"""The media types of a front end's files."""


class Message(Struct, frozen=True):
    headers: Pairs
    body: bytes | None
    """None when there was a body that the recorder did not keep. Never a part of one, but a form may lack its files."""

    def header(self, name: str) -> str:
        return next((value for key, value in self.headers if key.lower() == name), "")

    @property
    def media_type(self) -> str:
        return self.header("content-type").partition(";")[0].strip().lower()

    @property
    def is_stream(self) -> bool:
        """Whether the body may never end, so that nobody should wait for it."""
        return self.media_type in ("text/event-stream", "multipart/x-mixed-replace")


class Exchange(Struct, frozen=True):
    method: str
    url: str
    request: Message
    status: int
    response: Message
    started: float
    """Seconds since the epoch."""
    seconds: float
    invented: Invention | None = None
