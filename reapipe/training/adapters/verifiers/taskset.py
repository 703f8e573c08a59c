"""The tasks, when a rollout stops, and its reward."""

from collections.abc import Iterator
from pathlib import Path

import verifiers.v1 as vf

from reapipe import jsontext
from reapipe.episodes.task import Split
from reapipe.jsontext import Json
from reapipe.tasks.selection import COUNT, select_tasks
from reapipe.training.adapters.verifiers.state import EpisodeState, environment_of
from reapipe.training.adapters.verifiers.toolset import ReapipeToolset
from reapipe.training.prompt import SYSTEM_PROMPT

_METRICS = ("calls", "unfaithful", "guessed", "doubted", "doubted_writes")


class ReapipeConfig(vf.TasksetConfig):
    bundle: Path = Path()
    """A folder that `reapipe build` wrote. verifiers wants a default for every setting, so it is the working one."""
    tasks: Path | None = None
    """A file of tasks, in place of generated ones."""
    count: int = COUNT
    """How many tasks to generate."""
    seed: int = 0
    """The seed of the generated tasks."""
    split: Split | None = None
    """Keep only the tasks of this split."""


class ReapipeData(vf.TaskData):
    bundle: str
    task: Json


class ReapipeTask(vf.Task[ReapipeData, EpisodeState, vf.TaskConfig]):
    async def setup(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        trace.state.rollout, trace.state.bundle, trace.state.task = str(trace.id), self.data.bundle, self.data.task

    @vf.stop
    async def episode_over(self, trace: vf.Trace) -> bool:
        return bool(trace.state.done)

    @vf.reward
    async def final_state(self, trace: vf.Trace) -> float:
        score = trace.state.replayed().score()
        trace.info["reapipe"] = jsontext.to_builtins(score)
        trace.record_metrics({name: getattr(score, name) for name in _METRICS})
        return float(score.reward)


class ReapipeTaskset(vf.Taskset[ReapipeTask, ReapipeConfig]):
    @classmethod
    def toolsets(cls, config: ReapipeConfig) -> list[vf.Toolset]:
        return [ReapipeToolset(vf.SharedToolsetConfig())]

    def load(self) -> Iterator[ReapipeTask]:
        config = self.config
        bundle = str(config.bundle.expanduser().resolve())
        served = environment_of(bundle).served
        for task in select_tasks(served, config.tasks, config.count, config.seed, config.split):
            data = ReapipeData(
                id=task.id,
                prompt=task.instruction,
                system_prompt=SYSTEM_PROMPT,
                bundle=bundle,
                task=jsontext.to_builtins(task),
            )
            yield ReapipeTask(data, config.task)
