"""The processes that build."""

import gc
import os
import threading
import time
from functools import cache


def processors() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spare_the_collector() -> None:
    """A build makes millions of objects and almost no cycles, so looking for them often is wasted."""
    gc.set_threshold(200_000, 50, 50)


def die_with_parent(*, forked: bool = False) -> None:
    """In a worker, exit when the build is killed. The worker would otherwise wait for its next task for ever."""
    import multiprocessing

    if forked or multiprocessing.parent_process():
        _watch(os.getpid())


@cache
def _watch(_pid: int) -> None:
    parent = os.getppid()

    def wait() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
