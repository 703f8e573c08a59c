"""Read or generate the tasks for the pipeline, `reapipe eval` and the adapters, and keep one split of them."""

from pathlib import Path

from reapipe.episodes.loading import Served
from reapipe.episodes.task import Split, Task
from reapipe.refusal import Refusal
from reapipe.tasks.files import read_tasks
from reapipe.tasks.generator import generate_tasks

COUNT = 100


def select_tasks(
    served: Served,
    file: Path | None = None,
    count: int = COUNT,
    seed: int = 0,
    split: Split | None = None,
    start: int | None = None,
) -> list[Task]:
    """The tasks of a file, or else `count` generated ones, and of these only one split if it is given."""
    tasks = read_tasks(file, served) if file else generate_tasks(served, count, seed, start=start)
    if chosen := [task for task in tasks if split in (None, task.split)]:
        return chosen
    if tasks:
        raise Refusal("tasks", "invalid_request", f"None of the {len(tasks)} tasks is in the {split} split.")
    advice = "`reapipe coverage` shows what answers from the state."
    raise Refusal("tasks", "unsupported_target", f"There are no tasks for {served.name}.", advice)
