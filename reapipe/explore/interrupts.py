"""Ctrl-C that waits for the call in flight, so that every row which was made is known and can be removed."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from reapipe.explore.target import Interrupted

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def deferred_interrupts(stop: threading.Event) -> Iterator[None]:
    """The first signal sets `stop`, and the block ends with Interrupted. A second one interrupts at once."""

    def note(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    with signals_handled(note):
        yield
    if stop.is_set():
        raise Interrupted("Interrupted.")


@contextmanager
def signals_handled(handler: Callable[..., object] = signal.default_int_handler) -> Iterator[None]:
    """By default, a request to terminate raises KeyboardInterrupt. What `nohup` ignores stays ignored."""
    numbers = _SIGNALS if threading.current_thread() is threading.main_thread() else ()
    former = {
        number: signal.signal(number, handler) for number in numbers if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, restored in former.items():
            signal.signal(number, restored)
