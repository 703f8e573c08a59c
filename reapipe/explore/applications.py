"""What answers a visit's calls: the live application, or the copy in its place."""

from collections.abc import Sequence
from typing import Protocol

from reapipe.explore.mirror import Mirror
from reapipe.explore.target import Spent, Target
from reapipe.model.exchange import Record, Request


class Application(Protocol):
    @property
    def left(self) -> int:
        """How many calls it may still be sent."""

    def call(self, request: Request, mirror: Mirror, *, tidying: bool) -> Sequence[Record]:
        """Make a tool's call, and give the plain calls of the exchange."""


class Live:
    def __init__(self, target: Target) -> None:
        self._target = target
        self.records: list[Record] = []
        """Every exchange, as it travelled."""

    @property
    def left(self) -> int:
        return self._target.left

    def call(self, request: Request, mirror: Mirror, *, tidying: bool) -> Sequence[Record]:
        wire = mirror.served.wire
        self.records.append(self._target.send(wire.transport.request(request), tidying=tidying))
        return wire.plain(self.records[-1:])


class Rehearsal:
    """Sends nothing. The copy answers from the mirror."""

    def __init__(self, calls: int = 1000) -> None:
        self.requests: list[Request] = []
        self._calls = calls

    @property
    def left(self) -> int:
        return self._calls - len(self.requests)

    def call(self, request: Request, mirror: Mirror, *, tidying: bool) -> Sequence[Record]:
        if self.left <= 0 and not tidying:
            raise Spent("The budget of calls is used up.")
        self.requests.append(request)
        return mirror.expected(request)
