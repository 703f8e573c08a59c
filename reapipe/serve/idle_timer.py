"""A timer that costs next to nothing to start and cancel, as a connection does for each request."""

import asyncio
from collections.abc import Callable


class IdleTimer:
    """Only its deadline moves. The loop's own timer runs on, and is set again if it ends before that."""

    def __init__(self, loop: asyncio.AbstractEventLoop, seconds: float, expire: Callable[[], None]) -> None:
        self._loop, self._seconds, self._expire = loop, seconds, expire
        self._deadline: float | None = None
        self._alarm: asyncio.TimerHandle | None = None

    def start(self) -> None:
        self._deadline = self._loop.time() + self._seconds
        if self._alarm is None:
            self._alarm = self._loop.call_at(self._deadline, self._ring)

    def cancel(self) -> None:
        self._deadline = None

    def close(self) -> None:
        """Let go of the loop's timer, which would keep the owner alive."""
        if self._alarm:
            self._alarm.cancel()
        self._deadline = self._alarm = None

    def _ring(self) -> None:
        self._alarm = None
        if self._deadline is None:
            return
        if self._deadline > self._loop.time():
            self._alarm = self._loop.call_at(self._deadline, self._ring)
        else:
            self._expire()
