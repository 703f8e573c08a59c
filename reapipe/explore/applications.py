"""What answers a run's calls: the live application, or the copy in its place."""

import threading
from typing import Protocol

from reapipe.explore.calls import Call
from reapipe.explore.mirror import Mirror
from reapipe.explore.target import Target
from reapipe.model.exchange import Record, Request


class Application(Protocol):
    exchanges: list[Record]
    """Every call so far, as it travelled."""
    is_live: bool
    interrupted: threading.Event
    """Once it is set, only tidying is sent."""

    @property
    def left(self) -> int:
        """What remains of the budget."""

    def reaches(self, call: Request, mirror: Mirror) -> bool: ...

    def call(self, call: Call, mirror: Mirror, *, tidying: bool) -> Record:
        """Make a tool's call, and give the exchange."""

    def discard(self) -> None:
        """Keep no recording of the calls so far."""


class Live:
    def __init__(self, target: Target) -> None:
        self._target, self._calls = target, target.left
        self.is_live, self.interrupted = True, target.interrupted
        self.exchanges: list[Record] = []

    @property
    def left(self) -> int:
        return self._calls - self._target.sent

    def reaches(self, call: Request, mirror: Mirror) -> bool:
        return self._target.reaches(mirror.served.wire.transport.request(call))

    def call(self, call: Call, mirror: Mirror, *, tidying: bool) -> Record:
        request = mirror.served.wire.transport.request(call.request)
        self.exchanges.append(self._target.send(request, call.mark, tidying=tidying))
        return self.exchanges[-1]

    def discard(self) -> None:
        self._target.discard()


class Rehearsal:
    """Sends nothing. The copy answers from the mirror, for the calls that could be sent to `real`."""

    def __init__(self, real: Application, calls: int = 1000) -> None:
        self._real, self._calls = real, calls
        self.is_live, self.interrupted = False, threading.Event()
        self.exchanges: list[Record] = []

    @property
    def left(self) -> int:
        return self._calls - len(self.exchanges)

    def reaches(self, call: Request, mirror: Mirror) -> bool:
        return self._real.reaches(call, mirror)

    def call(self, call: Call, mirror: Mirror, *, tidying: bool) -> Record:
        exchange = mirror.served.wire.transport.exchange(request := call.request, mirror.predict(request).response)
        self.exchanges.append(Record(len(self.exchanges), mirror.served.origin, *exchange))
        return self.exchanges[-1]

    def discard(self) -> None:
        pass
