"""One attempt of one agent at one task."""

import asyncio
from collections.abc import Callable, Coroutine, Generator, Iterable, Mapping, Sequence
from multiprocessing.pool import ThreadPool
from typing import NamedTuple

from msgspec import Struct

from reapipe.environment import Environment
from reapipe.episodes.episode import Episode, Score
from reapipe.episodes.task import Task
from reapipe.jsontext import Json
from reapipe.refusal import Refusal

_Said = Iterable[Json] | None
Agent = Callable[[Episode, int], _Said | Coroutine[object, object, _Said]]
"""Works on `episode.task`, given the sample's number. What it yields or returns is the transcript."""


class Attempt(NamedTuple):
    task: Task
    sample: int


class Rollout(Struct, frozen=True):
    task: str
    """The task's id."""
    sample: int
    score: Score
    transcript: list[Json]
    error: str | None = None
    """Why the agent broke off, if it did."""

    @property
    def reward(self) -> float | None:
        """None if the agent broke off, because an outage says nothing of its skill."""
        return None if self.error else self.score.reward


def roll_out(environment: Environment, agent: Agent, attempt: Attempt) -> Rollout:
    """A Refusal from the agent says that no attempt can succeed. Any other exception spoils only this one."""
    episode, error = environment.start(task=attempt.task), None
    transcript: list[Json] = []
    try:
        said = agent(episode, attempt.sample)
        said = asyncio.run(said) if isinstance(said, Coroutine) else said
        transcript.extend([said] if isinstance(said, str | Mapping) else said or ())
    except Refusal:
        raise
    except Exception as cause:
        error = f"{type(cause).__name__}: {cause}"
    return Rollout(attempt.task.id, attempt.sample, episode.score(), transcript, error)


def in_threads(environment: Environment, agent: Agent, attempts: Sequence[Attempt], threads: int) -> Generator[Rollout]:
    """Rollouts as they finish. This pool's threads are daemons, so Ctrl-C does not wait for a slow model."""
    with ThreadPool(threads) as pool:
        yield from pool.imap_unordered(lambda attempt: roll_out(environment, agent, attempt), attempts)
