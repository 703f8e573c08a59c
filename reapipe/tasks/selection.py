"""Read or generate the tasks for the pipeline, `reapipe eval` and the adapters, and keep one split of them."""

from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from reapipe.episodes.loading import Served
from reapipe.episodes.task import Split, SplitBy, Task
from reapipe.refusal import Refusal
from reapipe.tasks.files import read_tasks
from reapipe.tasks.generator import generate_tasks
from reapipe.tasks.near_tools import with_near_tools
from reapipe.tasks.splits import split_of_composition

COUNT = 100


def presented(served: Served, tasks: list[Task], split_by: SplitBy, distractors: int | None) -> list[Task]:
    """The same tasks, split by row or by composition, and with `distractors` offering only the tools near them."""
    if split_by not in get_args(SplitBy):
        raise Refusal("tasks", "invalid_request", f"split_by is 'row' or 'composition', and not {split_by!r}.")
    if distractors is not None and distractors < 0:
        raise Refusal("tasks", "invalid_request", f"distractors is a count, and cannot be {distractors}.")
    if split_by == "composition":
        tasks = [replace(one, split=split_of_composition(one.composition)) if one.composition else one for one in tasks]
    return tasks if distractors is None else [with_near_tools(served, task, distractors) for task in tasks]


def select_tasks(
    served: Served,
    file: Path | None = None,
    count: int = COUNT,
    seed: int = 0,
    split: Split | None = None,
    start: int | None = None,
    depth: int | None = None,
) -> list[Task]:
    """The tasks of a file, or else `count` generated ones, and of these only one split if it is given."""
    tasks = read_tasks(file, served) if file else generate_tasks(served, count, seed, start=start, depth=depth)
    if chosen := [task for task in tasks if split in (None, task.split)]:
        return chosen
    if tasks:
        raise Refusal("tasks", "invalid_request", f"None of the {len(tasks)} tasks is in the {split} split.")
    advice = "`reapipe coverage` shows what answers from the state."
    raise Refusal("tasks", "unsupported_target", f"There are no tasks for {served.name}.", advice)
