"""Carry a file of tasks over to a build that has more captures: keep those that are still true, under their ids.

A solution that still runs proves little, since "every open issue" may now be one more. So a task that selects rows is
kept only if its reads show what they did, or if this build generates the same task.
"""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec import UNSET

from reapipe.episodes.loading import Served
from reapipe.episodes.starts import start_of
from reapipe.episodes.task import Task
from reapipe.migration import MigrationError
from reapipe.refusal import Refusal
from reapipe.tasks.files import read_printed
from reapipe.tasks.generator import generate_tasks
from reapipe.tasks.migration import TaskMigration
from reapipe.tasks.solving import reads_digest

_DRAWN_FOR_EACH = 5
"""How many tasks are generated for each one that is wanted, to find the old ones among them."""


class Kept(NamedTuple):
    tasks: list[Task]
    dropped: dict[str, str]
    """Why each of the other old tasks is no longer known to be true, by id."""


def keep_tasks(path: Path, served: Served, count: int, seed: int, start: int | None) -> Kept:
    """All the file's tasks that are still true, and then new ones up to `count`."""
    file, kept = read_printed(path), Kept([], {})
    fresh = generate_tasks(served, _DRAWN_FOR_EACH * max(count, len(file.tasks)), seed, start=start)
    drawn = {task.id: task for task in fresh}

    @cache
    def migration(variation: int | None) -> TaskMigration:
        saved = UNSET if variation is None else file.starts.get(variation, UNSET)
        return TaskMigration(served, variation, start_of(served, variation, saved))

    def carried(task: Task) -> Task:
        if task.id in drawn:
            return drawn[task.id]
        made = migration(task.seed).of(task)
        if task.kind != "write" and reads_digest(served, made) != file.reads.get(task.id):
            raise MigrationError("the reads of its solution are not known to show what they did")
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
