"""The reward for an episode, from its final state and its answer."""

import msgspec
from msgspec import Struct

from reapipe import jsontext
from reapipe.engine.environment import Environment
from reapipe.engine.state import State
from reapipe.episodes.task import Task
from reapipe.jsontext import Json
from reapipe.training.tasks.marking import mark


class Reward(Struct, frozen=True):
    value: float
    """From 0 to 1: the share of what was required that is met, halved for each stray."""
    met: tuple[str, ...]
    missed: tuple[str, ...]
    stray: tuple[str, ...]
    """The rows that were changed unasked."""


def reward(environment: Environment, task: Task, start: State, final: State, answer: Json = None) -> Reward:
    """Mark the change from `start` to `final`, and the answer, against what a task expects."""
    excerpts = environment.documents.differing(start, final, [(one.table, one.row) for one in task.expected.changes])
    before, after = ({table: rows.fields for table, rows in excerpt.items()} for excerpt in excerpts)
    checker = environment.checkers.get(task.expected.checker or "")
    checked = checker is not None and checker(environment, start, final, answer)
    return msgspec.convert(mark(jsontext.to_builtins(task.expected), before, after, answer, checked=checked), Reward)
