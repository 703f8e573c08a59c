"""Narrow a task to the tools near it, so that a model is not shown a whole catalog for each."""

from random import Random

from msgspec.structs import replace

from reapipe.episodes.loading import Served
from reapipe.episodes.task import Task


def with_near_tools(served: Served, task: Task, distractors: int) -> Task:
    """The task, offering every tool of the tables that it is to change, the reads of those that it reads, and others.

    Whole tables keep other routes open, and the list from giving the solution away. The task's id draws the
    distractors. A task that is near no tool goes on offering all of them.
    """
    catalog = served.catalog
    used = [step.tool for step in task.solution]
    names = list(dict.fromkeys([*(tool.name for tool in catalog.tools), *used]))
    known = {name: coverage for name in names if (coverage := catalog.coverage(name)) and coverage.table}
    read = {known[name].table for name in used if name in known}
    changed = {*task.tables, *(change.table for change in task.expected.changes if change.required)}
    near = {name for name, tool in known.items() if tool.table in changed or (tool.table in read and not tool.writes)}
    far = [name for name in names if name not in used and name not in near]
    if far == names:
        return task
    left_out = set(far) - set(Random(task.id).sample(far, min(distractors, len(far))))
    return replace(task, tools=tuple(name for name in names if name not in left_out))
