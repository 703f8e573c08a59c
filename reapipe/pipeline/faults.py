"""Whatever goes wrong in a stage ends as a refusal that names the stage."""

import os
import signal
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from reapipe.refusal import Refusal


class _TimeIsUp(BaseException):
    """Not an Exception, so that no reader takes it for a bad entry and carries on."""


@contextmanager
def as_refusals(stage: str) -> Iterator[None]:
    """Turn any exception into a Refusal. With REAPIPE_DEBUG set, a fault in reapipe keeps its traceback."""
    try:
        yield
    except Refusal:
        raise
    except (MemoryError, RecursionError) as error:
        fault = "does not fit in memory" if isinstance(error, MemoryError) else "is nested too deeply"
        raise Refusal(stage, "resource_constraint", f"The capture {fault}.", "Record a smaller one.") from error
    except Exception as error:
        if os.environ.get("REAPIPE_DEBUG"):
            raise
        # The exception's message is left out: it may quote a secret.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"reapipe failed with {type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}."
        advice = "That is a fault in reapipe; REAPIPE_DEBUG=1 shows the traceback."
        raise Refusal(stage, "unsupported_target", cause, advice) from error


@contextmanager
def time_limit(stage: str, milliseconds: int | None) -> Iterator[None]:
    """Refuse work that takes longer. Where no timer signal can interrupt it, it is refused when it ends."""
    if milliseconds is None:
        yield
        return
    deadline = time.monotonic() + milliseconds / 1000
    try:
        with _alarm(milliseconds / 1000):
            yield
        if time.monotonic() > deadline:
            raise _TimeIsUp
    except _TimeIsUp:
        cause = f"Reading the capture took more than {milliseconds} ms."
        raise Refusal(stage, "resource_constraint", cause, "Raise --capture-timeout-ms, or leave it out.") from None


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def ring(*_: object) -> NoReturn:
        raise _TimeIsUp

    previous = signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
