"""What `reapipe eval` leaves on disk: every rollout, and the rewards by task."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

import msgspec
from msgspec import Struct

from reapipe import jsontext
from reapipe.episodes.task import Task
from reapipe.refusal import Refusal, file_refusal
from reapipe.training.evaluation.rollout import Rollout

VERSION = 1
ROLLOUTS, SUMMARY = "rollouts.jsonl", "summary.json"


class TaskRewards(Struct, frozen=True):
    id: str
    instruction: str
    rewards: list[float | None]
    """One for each sample, and None where it failed."""


class Summary(Struct, frozen=True):
    version: int
    environment: str
    model: str
    mean_reward: float | None
    """Like the two shares, it is taken over the tasks, and leaves out the rollouts that failed."""
    solved_once: float | None
    """The share of tasks that some sample solved: pass@k."""
    solved_always: float | None
    """The share of tasks that every sample solved: pass^k."""
    rollouts: int
    failed: int
    unfaithful: int
    """The rollouts with a call that the environment could not answer as the application would have."""
    doubted: int
    """The rollouts with a call whose answer rested on more than the capture shows."""
    tasks: list[TaskRewards]


def summarise(environment: str, model: str, tasks: Sequence[Task], rollouts: Sequence[Rollout]) -> Summary:
    by_task = {task.id: TaskRewards(task.id, task.instruction, []) for task in tasks}
    for rollout in rollouts:
        by_task[rollout.task].rewards.append(rollout.reward)
    scored = [kept for task in by_task.values() if (kept := [value for value in task.rewards if value is not None])]
    return Summary(
        VERSION,
        environment,
        model,
        mean_reward=_mean([fmean(rewards) for rewards in scored]),
        solved_once=_mean([max(rewards) == 1 for rewards in scored]),
        solved_always=_mean([min(rewards) == 1 for rewards in scored]),
        rollouts=len(rollouts),
        failed=sum(rollout.error is not None for rollout in rollouts),
        unfaithful=sum(rollout.score.unfaithful > 0 for rollout in rollouts),
        doubted=sum(rollout.score.doubted > 0 for rollout in rollouts),
        tasks=list(by_task.values()),
    )


class Results:
    """A folder of results. Each rollout is written as it finishes, so a run that is cut short loses none."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._saved_bytes = 0
        with self._writing():
            folder.mkdir(parents=True, exist_ok=True)
            if any((folder / name).exists() for name in (ROLLOUTS, SUMMARY)):
                raise Refusal("eval", "invalid_request", f"{folder} already holds results.", "Choose another --out.")

    def add(self, rollout: Rollout) -> None:
        """Append a whole line, or nothing."""
        path = self._folder / ROLLOUTS
        with self._writing():
            try:
                with path.open("ab") as file:
                    written = file.write(_line(rollout))
            except OSError:
                if self._saved_bytes:
                    os.truncate(path, self._saved_bytes)
                else:
                    path.unlink(missing_ok=True)
                raise
        self._saved_bytes += written

    def finish(self, rollouts: Sequence[Rollout], summary: Summary) -> None:
        """Write the summary, and then put the rollouts in their order, which takes far more room."""
        self._replace(SUMMARY, [msgspec.json.format(jsontext.dumps(jsontext.to_builtins(summary))), b"\n"])
        self._replace(ROLLOUTS, map(_line, rollouts))

    def _replace(self, name: str, chunks: Iterable[bytes]) -> None:
        partial = self._folder / f".{name}.partial"
        with self._writing():
            try:
                with partial.open("wb") as file:
                    file.writelines(chunks)
                partial.replace(self._folder / name)
            finally:
                partial.unlink(missing_ok=True)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            saved = f"The rollouts that finished before that are in {self._folder / ROLLOUTS}." * bool(
                self._saved_bytes
            )
            raise file_refusal("eval", f"Cannot write to {self._folder}", error, aftermath=saved) from error


def _line(rollout: Rollout) -> bytes:
    return jsontext.dumps({"version": VERSION, "reward": rollout.reward, **jsontext.to_builtins(rollout)}) + b"\n"


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
