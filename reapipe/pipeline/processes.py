"""The processes that build."""

import gc
import os
import threading
import time
from collections.abc import Callable
from functools import cache

_FORKED: list[bool] = []
"""Not empty in a worker, whose own children have another parent."""


def processors() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spare_the_collector() -> None:
    """A build makes millions of objects and almost no cycles, so looking for them often is wasted."""
    gc.set_threshold(200_000, 50, 50)


def take_forks_along() -> None:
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
def die_with_parent() -> None:
    """The same for a worker that was spawned, which has to call this itself."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        _exit_after(parent.join)


def _exit_after(wait: Callable[[], None]) -> None:
    def watch() -> None:
        wait()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
