"""The documented import path of some of `reapipe.tasks`, and the home of `marking.py`, which users copy from here.

Each name is imported on first use, because `reapipe.tasks` itself needs `marking`.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reapipe.tasks import arguments_of, task_from_calls, task_from_episode

__all__ = ["arguments_of", "task_from_calls", "task_from_episode"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from reapipe import tasks

        return getattr(tasks, name)
