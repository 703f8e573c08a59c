"""Tasks to give an agent, and the reward for what it does."""

from reapipe.tasks.authoring import task_from_calls, task_from_episode
from reapipe.tasks.files import read_tasks, tasks_document
from reapipe.tasks.generator import generate_tasks
from reapipe.episodes.rewards import Reward, reward
from reapipe.tasks.solving import arguments_of
from reapipe.episodes.task import Change, Expected, Step, Take, Task

__all__ = [
    "Change",
    "Expected",
    "Reward",
    "Step",
    "Take",
    "Task",
    "arguments_of",
    "generate_tasks",
    "read_tasks",
    "reward",
    "task_from_calls",
    "task_from_episode",
    "tasks_document",
]
