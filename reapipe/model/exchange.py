"""Requests and responses, free of any recorder's quirks."""

from typing import Literal

from msgspec import Struct

from reapipe.jsontext import Json

Pairs = tuple[tuple[str, str], ...]


class Body(Struct, frozen=True, omit_defaults=True):
    """A decoded body.

    `value` is parsed JSON for `json`, an object of fields for `form` and `multipart` (a repeated field is a list),
    a string for `text` and base64 for `binary`. An `unknown` body existed, but the recorder did not keep all of it.
    """

    kind: Literal["empty", "json", "form", "multipart", "text", "binary", "unknown"] = "empty"
    value: Json = None
    media_type: str = ""
    prefix: str = ""
    """An anti-XSSI guard that stood before the JSON."""


class Request(Struct, frozen=True, omit_defaults=True):
    method: str
    path: str
    """As sent, still percent-encoded."""
    query: Pairs = ()
    """Decoded, in the order sent, with repeats."""
    body: Body = Body()
    headers: Pairs = ()
    """Lower-case names. Only headers that change what the call means, such as `if-match`; never credentials."""


class Response(Struct, frozen=True, omit_defaults=True):
    status: int
    headers: Pairs = ()
    """Lower-case names. Only headers that say something about the answer: none for transport, caching or cookies."""
    body: Body = Body()

    @property
    def is_passing_failure(self) -> bool:
        """Whether it says more of the moment than of the call: a lapsed session, a rate limit or a server down."""
        return self.status in (401, 408, 429, 502, 503, 504)


class Record(Struct, frozen=True, omit_defaults=True):
    """One recorded call. Records are numbered in the order in which they were made."""

    ordinal: int
    origin: str
    request: Request
    response: Response
    started: float | None = None
    """Seconds since the epoch."""
    seconds: float = 0.0
    session: int = 0
    """Which capture it came from, when several make one environment."""
