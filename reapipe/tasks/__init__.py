"""Making tasks: from calls, from an episode, from a file, or by generating them."""

from reapipe.tasks.authoring import task_from_calls, task_from_episode
from reapipe.tasks.files import read_tasks, tasks_document
from reapipe.tasks.generator import generate_tasks
from reapipe.tasks.solving import arguments_of

__all__ = ["arguments_of", "generate_tasks", "read_tasks", "task_from_calls", "task_from_episode", "tasks_document"]
