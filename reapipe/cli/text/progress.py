"""Progress on stderr: a bar on a terminal, and otherwise a line for each task that runs."""

import sys
from typing import TYPE_CHECKING

from reapipe.cli.text.terminal import tell

if TYPE_CHECKING:
    import rich.progress


class Progress:
    """Shows nothing, and imports nothing, until some task has work to do."""

    def __init__(self, total: int, *, bar: bool) -> None:
        self._total, self._done = total, 0
        self._wants_bar = bar and sys.stderr.isatty()
        self._bar: rich.progress.Progress | None = None

    def starting(self, task: str) -> None:
        if not self._wants_bar:
            tell(f".  {task}")
            return
        self._bar = self._bar or self._open()
        self._bar.update(self._bar.task_ids[0], completed=self._done, description=task)

    @property
    def has_bar(self) -> bool:
        return self._wants_bar

    def reach(self, done: int) -> None:
        self._done = done

    def advance(self) -> None:
        self._done += 1

    def close(self) -> None:
        if self._bar:
            self._bar.stop()

    def _open(self) -> "rich.progress.Progress":
        from rich import console, progress

        bar = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        bar.add_task("", total=self._total)
        bar.start()
        return bar
