"""Generate tasks from a model."""

import random

from reapipe import jsontext
from reapipe.refusal import Refusal
from reapipe.serve.loading import Served
from reapipe.training.tasks.authoring import task_from_calls
from reapipe.training.tasks.task import Task


def generate_tasks(served: Served, count: int, seed: int = 0) -> list[Task]:
    """Up to `count` distinct tasks. One seed always gives the same ones."""
    environment, tasks = served.environment, {}
    for record in environment.recordings.by_ordinal.values():
        made = served.catalog.arguments(record.request)
        if made and made[0] in environment.operations and environment.coverage[made[0]].writes:
            try:
                task = task_from_calls(served, f"Call {made[0]} with {jsontext.dumps(made[1]).decode()}.", [made])
            except Refusal:
                continue
            tasks[task.id] = task
    return random.Random(seed).sample(list(tasks.values()), min(count, len(tasks)))
