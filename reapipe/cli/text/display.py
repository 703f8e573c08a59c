"""How a run of the doit tasks looks in a terminal: progress on stderr, then the results."""

from collections.abc import Sequence

from reapipe.cli.text.batch import show_results
from reapipe.cli.text.progress import Progress
from reapipe.cli.text.terminal import say, tell
from reapipe.cli.text.warnings import show_warnings
from reapipe.pipeline.batch import Batch
from reapipe.refusal import Refusal

_CLEANED = {
    "would-remove": "Would remove {}, unless it was changed.",
    "removed": "Removed {}.",
    "kept": "Kept {}: it was changed after reapipe wrote it.",
}


class TerminalDisplay:
    """The `Display` of `doit` and of `reapipe build`."""

    def __init__(self) -> None:
        show_warnings()

    def begin(self, tasks: int, environments: int) -> None:
        self._progress = Progress(tasks, bar=environments > 1)

    def starting(self, task: str) -> None:
        self._progress.starting(task)

    def advance(self) -> None:
        self._progress.advance()

    def end(self) -> None:
        self._progress.close()

    def results(self, batch: Batch, selected: Sequence[str]) -> None:
        show_results(batch, selected)

    def refused(self, refusal: Refusal) -> None:
        tell(f"reapipe: {refusal}")

    def cleaned(self, folder: str, outcome: str) -> None:
        say(_CLEANED[outcome].format(folder))
