"""Carry a file of tasks over to a build that has more captures: keep those that are still true, under their ids.

A solution that still runs proves little: "every open issue" may now be one more, and a name may be another row's. So a
task is kept only if this build generates it too, or if its premises still hold.
"""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec import UNSET
from msgspec.structs import replace

from reapipe.episodes.loading import Served
from reapipe.episodes.starts import start_of
from reapipe.episodes.task import Task
from reapipe.migration import MigrationError
from reapipe.refusal import Refusal
from reapipe.tasks.authoring import asked_for
from reapipe.tasks.files import read_printed
from reapipe.tasks.generator import generate_tasks
from reapipe.tasks.migration import TaskMigration
from reapipe.tasks.premises import premises_of

_DRAWN_FOR_EACH = 3
"""How many tasks are generated for each one that is wanted, to find the old ones among them."""


class Kept(NamedTuple):
    tasks: list[Task]
    dropped: dict[str, str]
    """Why each of the other old tasks is no longer known to be true, by id."""


def keep_tasks(path: Path, served: Served, count: int, seed: int, start: int | None, depth: int | None) -> Kept:
    """All the file's tasks that are still true, and then new ones up to `count`."""
    file, kept = read_printed(path), Kept([], {})
    fresh = generate_tasks(served, _DRAWN_FOR_EACH * max(count, len(file.tasks)), seed, start=start, depth=depth)
    drawn = {(task.instruction, task.seed): task for task in fresh}

    @cache
    def migration(variation: int | None) -> TaskMigration:
        saved = UNSET if variation is None else file.starts.get(variation, UNSET)
        return TaskMigration(served, variation, start_of(served, variation, saved))

    def carried(task: Task) -> Task:
        if (again := drawn.get((task.instruction, task.seed))) and asked_for(again.expected) == asked_for(
            task.expected
        ):
            return replace(again, id=task.id, split=task.split)
        if (then := file.premises.get(task.id)) is None:
            raise MigrationError("the file does not say what it rests on. Print it again with --from, in its own build")
        made = migration(task.seed).of(task)
        (now,) = premises_of(served, [made])
        if not then.hold_in(now, task):
            raise MigrationError("what it rests on has changed")
        return made

    for task in file.tasks:
        try:
            kept.tasks.append(carried(task))
        except (MigrationError, Refusal) as error:
            kept.dropped[task.id] = error.cause if isinstance(error, Refusal) else str(error)
    kept.tasks.extend(islice(_others(fresh, kept.tasks), max(count - len(kept.tasks), 0)))
    return kept


def _others(fresh: list[Task], kept: list[Task]) -> Iterator[Task]:
    asked = {task.instruction for task in kept}
    return (task for task in fresh if task.instruction not in asked)
