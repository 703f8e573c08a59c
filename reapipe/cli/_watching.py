"""Do something again whenever one of its input files is saved."""

from collections.abc import Callable, Iterable
from pathlib import Path

from reapipe.cli.text.terminal import tell
from reapipe.refusal import Refusal


def watch(run: Callable[[], object], files: Iterable[Path]) -> None:
    """Until Ctrl-C. A refusal is printed, and ends only its own run."""
    import watchfiles

    watched = {str(file.resolve()) for file in files}
    folders = {folder for file in watched if (folder := Path(file).parent).is_dir()}  # An editor may save by renaming.
    changes = watchfiles.watch(
        *folders or [Path()],
        watch_filter=lambda _, file: file in watched,
        recursive=False,
        rust_timeout=100,
        yield_on_timeout=True,
    )
    for turn, changed in enumerate(changes):  # The first run waits for the watcher, so that no save is missed.
        if changed or not turn:
            try:
                run()
            except Refusal as refusal:
                tell(f"reapipe: {refusal}")
            tell("\nWaiting for an edit. Ctrl-C stops.\n")
