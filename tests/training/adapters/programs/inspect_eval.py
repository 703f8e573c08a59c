"""What a user of Inspect AI writes."""

from inspect_ai import task

import reapipe
from reapipe.training.adapters.inspect_ai import inspect_task


@task
def exam(bundle, file):
    environment = reapipe.load(bundle)
    return inspect_task(environment, environment.read_tasks(file))
