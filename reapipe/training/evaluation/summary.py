"""A run's rollouts in figures: `summary.json`."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import get_args

from msgspec import Struct

from reapipe.episodes.task import Difficulty, Task
from reapipe.training.evaluation.pass_rates import Estimate, Tally, estimate, pass_at, pass_hat
from reapipe.training.evaluation.rollout import Rollout

VERSION = 1


class TaskRewards(Struct, frozen=True):
    id: str
    instruction: str
    kind: str
    difficulty: str
    rewards: list[float | None]
    """One for each sample, and None where it failed."""

    @property
    def scored(self) -> list[float]:
        return [reward for reward in self.rewards if reward is not None]

    @property
    def tally(self) -> Tally:
        solved = self.rewards.count(1)
        return Tally(solved, len(self.scored) - solved, self.rewards.count(None))


class Group(Struct, frozen=True):
    """The figures of some tasks, with an estimate for each k from 1 to the number of samples."""

    tasks: int
    mean_reward: float | None
    pass_at_k: list[Estimate]
    pass_hat_k: list[Estimate]


class Summary(Struct, frozen=True):
    version: int
    environment: str
    model: str
    mean_reward: float | None
    """Like the two shares, it is taken over the tasks, and leaves out the rollouts that failed."""
    solved_once: float | None
    """The share of tasks that some sample solved."""
    solved_always: float | None
    """The share of tasks that every sample solved."""
    rollouts: int
    failed: int
    out_of_tokens: int
    """The rollouts that were scored when the model had filled its context, or reached its limit for one answer."""
    unfaithful: int
    """The rollouts with a call that the environment could not answer as the application would have."""
    doubted: int
    """The rollouts with a call whose answer rested on more than the capture shows."""
    doubted_writes: int
    """The rollouts whose reward rests on a doubted write."""
    overall: Group
    by_kind: dict[str, Group]
    by_difficulty: dict[str, Group]
    tasks: list[TaskRewards]


def summarise(
    environment: str, model: str, tasks: Sequence[Task], samples: int, rollouts: Sequence[Rollout]
) -> Summary:
    by_id = {task.id: TaskRewards(task.id, task.instruction, task.kind, task.difficulty, []) for task in tasks}
    for rollout in rollouts:
        by_id[rollout.task].rewards.append(rollout.reward)
    rows = list(by_id.values())
    kinds = sorted({task.kind for task in tasks})
    levels = sorted({task.difficulty for task in tasks}, key=get_args(Difficulty).index)
    overall = _group(rows, samples)
    return Summary(
        VERSION,
        environment,
        model,
        mean_reward=overall.mean_reward,
        solved_once=_mean(max(row.scored) == 1 for row in rows if row.scored),
        solved_always=_mean(min(row.scored) == 1 for row in rows if row.scored),
        rollouts=len(rollouts),
        failed=sum(rollout.error is not None for rollout in rollouts),
        out_of_tokens=sum(map(_ran_out_of_tokens, rollouts)),
        unfaithful=sum(rollout.score.unfaithful > 0 for rollout in rollouts),
        doubted=sum(rollout.score.doubted > 0 for rollout in rollouts),
        doubted_writes=sum(rollout.score.doubted_writes > 0 for rollout in rollouts),
        overall=overall,
        by_kind={kind: _group([row for row in rows if row.kind == kind], samples) for kind in kinds},
        by_difficulty={level: _group([row for row in rows if row.difficulty == level], samples) for level in levels},
        tasks=rows,
    )


def _group(rows: Sequence[TaskRewards], samples: int) -> Group:
    tallies = [row.tally for row in rows]
    return Group(
        len(rows),
        _mean(fmean(row.scored) for row in rows if row.scored),
        pass_at_k=[estimate(pass_at, tallies, k) for k in range(1, samples + 1)],
        pass_hat_k=[estimate(pass_hat, tallies, k) for k in range(1, samples + 1)],
    )


def _ran_out_of_tokens(rollout: Rollout) -> bool:
    """Only a full context leaves a tool's result unanswered in an episode that is still open."""
    if rollout.error or rollout.score.ended:
        return False
    last: dict[str, object] = rollout.transcript[-1]
    return last.get("role") == "tool" or last.get("finish_reason") == "length"


def _mean(values: Iterable[float]) -> float | None:
    kept = list(values)
    return fmean(kept) if kept else None
