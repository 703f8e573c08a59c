"""What a build did to its lock file."""

from collections.abc import Iterator

from reapipe.cli.text.terminal import counted
from reapipe.jsontext import Json
from reapipe.model.words import listed

_MOST_NAMES = 4


def lock_lines(lock: dict[str, Json] | None, *, planned: bool = False) -> Iterator[str]:
    """Nothing, where no name was added or lost."""
    if lock is None or not (lock["not_kept"] or any(lock["added"].values())):
        return
    yield f"{'Would update' if planned else 'Updated'} the lock file {lock['file']}:"
    for kind, names in lock["added"].items():
        if names:
            yield f"  added {counted(len(names), kind.removesuffix('s'))}: {listed(names, _MOST_NAMES)}"
    for loss in lock["not_kept"]:
        yield f"  {loss['kind']} {loss['name']} ({loss['reason']}): {loss['message']}"
