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
    tables = differing_tables(environment, start, final)
    before, after = (environment.documents.fields(state, tables) for state in (start, final))
    return msgspec.convert(mark(jsontext.to_builtins(task.expected), before, after, answer), Reward)


def differing_tables(environment: Environment, start: State, final: State) -> list[str]:
    """The tables that may differ between two state documents: all of them, if a changed table's keys can change."""
    tables = environment.compiler.tables
    changed = [name for name in tables if final.tables[name] is not start.tables[name]]
    return changed if all(tables[name].stable or not tables[name].key for name in changed) else list(tables)
