"""The processes of a build: how many to use, their garbage collector, and ending workers with their parent."""

import atexit
import gc
import os
import threading
import time
from collections.abc import Callable
from functools import cache

_FORKED: list[bool] = []
"""Not empty in a worker, whose own children have another parent."""


def processors() -> int:
    """How many processors this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def collect_garbage_rarely() -> None:
    """A build makes millions of objects and keeps most, so looking for garbage often is wasted, and at exit too."""
    gc.set_threshold(1_000_000, 50, 50)
    atexit.register(gc.freeze)


def exit_forks_with_parent() -> None:
    """Have forked workers exit when this process is killed. They would otherwise wait for a task for ever."""
    parent = os.getpid()  # Asked here, because it may be dead before a worker gets to ask.

    def wait() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)

    def in_child() -> None:
        if not _FORKED:
            _FORKED.append(True)
            _exit_after(wait)

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=in_child)


@cache
def exit_with_parent() -> None:
    """Have a spawned worker exit when its parent is killed. The worker must call this itself."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        _exit_after(parent.join)


def _exit_after(wait: Callable[[], None]) -> None:
    def watch() -> None:
        wait()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
