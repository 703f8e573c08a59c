"""Narrow a task to the tools near it, so that a model is not shown a whole catalog for each."""

from random import Random

from msgspec.structs import replace

from reapipe.episodes.loading import Served
from reapipe.episodes.task import Task


def with_near_tools(served: Served, task: Task, distractors: int) -> Task:
    """The task, offering its solution's tools, the other tools of the tables that it touches, and distractors.

    Whole tables keep other routes open, and the list from giving the solution away. The task's id draws the
    distractors. A task that is near no tool goes on offering all of them.
    """
    catalog = served.catalog
    used = [step.tool for step in task.solution]
    names = list(dict.fromkeys([*(tool.name for tool in catalog.tools), *used]))
    table_of = {name: coverage.table for name in names if (coverage := catalog.coverage(name)) and coverage.table}
    tables = {table_of[name] for name in used if name in table_of}
    tables |= {table for table, _ in task.targets}
    tables |= {change.table for change in task.expected.changes if change.required}
    far = [name for name in names if name not in used and table_of.get(name) not in tables]
    if far == names:
        return task
    left_out = set(far) - set(Random(task.id).sample(far, min(distractors, len(far))))
    return replace(task, tools=tuple(name for name in names if name not in left_out))
