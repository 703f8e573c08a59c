"""A call as its entry tells it, before it is held against the other entries."""

from msgspec import Struct

from reapipe.model.exchange import Record


class Call(Struct, frozen=True):
    """A record that has no place in the order yet."""

    record: Record
    size: int
    """The bytes of the bodies that were kept."""
    detached: bool = False
    """A body is in an attached file that could not be read."""
    cached: bool = False
    """The client used an answer that it already had, and did not ask the application."""
    unchanged: bool = False
    """The application said that the client's copy of the answer still held."""
    via_worker: bool = False
    """A service worker answered the page. Its own call to the application may be another entry."""
    said_empty: bool = False
    """The entry says that the request had no body, and is not just silent about it."""

    @property
    def address(self) -> tuple[object, ...]:
        request = self.record.request
        return self.record.origin, request.method, request.path, tuple(sorted(request.query))

    @property
    def has_answer(self) -> bool:
        return self.record.response.body.kind not in ("empty", "unknown")

    @property
    def has_request_body(self) -> bool:
        return self.record.request.body.kind not in ("empty", "unknown")
