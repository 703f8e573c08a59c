"""Ctrl-C that waits for the call in flight, so that every row which was made is known and can be removed."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from reapipe.explore.target import Interrupted

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def deferred_interrupts(stop: threading.Event) -> Iterator[None]:
    """The first signal sets `stop`, and the block ends with Interrupted. A second one interrupts at once."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def note(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    former = {number: signal.signal(number, note) for number in _SIGNALS}
    try:
        yield
    finally:
        for number, handler in former.items():
            signal.signal(number, handler)
    if stop.is_set():
        raise Interrupted("Interrupted.")
