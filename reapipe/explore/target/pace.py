"""When the next request may go: the budget, the rate, and the waits that the application asks for."""

import threading
import time
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime

from reapipe.explore.target.stops import Interrupted, Spent, Stopped
from reapipe.record.exchange import Message

LONGEST_WAIT = 120
"""Seconds."""


class Pace:
    def __init__(self, calls: int, rate: float) -> None:
        self.sent, self.left = 0, calls
        self.interrupted = threading.Event()
        self._calls, self._gap = calls, 1 / rate
        self._next = self._asked_until = 0.0

    def take_turn(self, *, tidying: bool) -> None:
        """Wait until a request may go, and count it. Tidying is outside the budget, and outlasts an interruption."""
        wait = max(self._asked_until - time.monotonic(), 0)
        if wait > LONGEST_WAIT:
            self._asked_until = 0  # so that tidying is still tried
            cause = f"The application asks for a wait of {wait:,.0f} seconds, and the longest is {LONGEST_WAIT}."
            raise Stopped(cause, "Run again later, with a lower --rate.")
        wait = max(wait, self._next - time.monotonic())
        if tidying:
            time.sleep(wait)
        elif self.left <= 0 and not self.interrupted.is_set():
            raise Spent(f"The budget of {self._calls} calls is spent.", "Raise it with --calls.")
        elif self.interrupted.wait(wait):
            raise Interrupted("Interrupted.")
        self.sent += 1
        self.left -= not tidying
        self._next = time.monotonic() + self._gap

    def hold_off(self, seconds: float) -> None:
        self._asked_until = time.monotonic() + seconds


def retry_after(answer: Message) -> float | None:
    """The seconds that an answer asks for. A date is held against the server's own clock, if the answer shows it."""
    asked = answer.header("retry-after")
    with suppress(ValueError):
        return max(0.0, float(asked))
    until = _instant(asked)
    return None if until is None else max(until - (_instant(answer.header("date")) or time.time()), 0)


def _instant(date: str) -> float | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
