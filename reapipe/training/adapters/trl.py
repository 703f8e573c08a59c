"""An environment's tasks for TRL's GRPO. Each rollout gets an episode of its own, and TRL's tool loop plays it."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import msgspec
from datasets import Dataset
from trl import GRPOTrainer

from reapipe import jsontext
from reapipe.environment import Environment
from reapipe.episodes.episode import SUBMIT, Episode
from reapipe.episodes.task import Task
from reapipe.jsontext import Json
from reapipe.refusal import Refusal
from reapipe.training.prompt import SYSTEM_PROMPT, opening

_OVER = "The episode is over."
"""Stands for the result of an episode's last call. Every other result is JSON."""


def task_dataset(tasks: Iterable[Task], *, system_prompt: str = SYSTEM_PROMPT) -> Dataset:
    """A row for each task: the `prompt` that the model sees, and the whole `task` as JSON text, which it does not."""
    rows = [
        {"prompt": opening(task.instruction, system_prompt), "task": jsontext.encode(task).decode()} for task in tasks
    ]
    if not rows:
        raise Refusal("train", "invalid_request", "There are no tasks to make a dataset of.")
    return Dataset.from_list(rows)


class EpisodeTrainer(GRPOTrainer):
    """A `GRPOTrainer` whose rollouts are episodes of `environment`, for datasets that `task_dataset` made.

    With `drop_doubted`, a rollout that made a doubted write has no reward. `reward_funcs` are added to the episode's
    reward, and `options` go to `GRPOTrainer`.
    """

    def __init__(
        self,
        model: Any,
        environment: Environment,
        *,
        drop_doubted: bool = True,
        reward_funcs: Sequence[Any] = (),
        **options: Any,
    ) -> None:
        rewards = [partial(final_state, drop_doubted=drop_doubted), *reward_funcs]
        super().__init__(model, rewards, environment_factory=_player_factory(environment), **options)

    def _tokenize_prompts(self, prompts: list[Json]) -> Any:
        """Show each rollout its episode's own tools.

        TRL would derive them from the type hints of methods, which can spell neither a nested body nor the choice of
        tools that a task makes. It looks up a rollout's schemas as `_env_tools[_batch_environments[rollout]]`.
        """
        self._env_tools = [player.episode.openai_tools() for player in self.environments]
        self._batch_environments = range(len(self.environments))
        return super()._tokenize_prompts(prompts)

    def _get_tool_suffix_ids(self, tool_messages: list[Json]) -> Any:
        """End a rollout with its episode.

        TRL has no signal for that, but it ends a rollout, as it stands, whose results would not fit.
        """
        if tool_messages[-1]["content"] == _OVER:
            return [0] * (self.max_completion_length + 1)
        return super()._get_tool_suffix_ids(tool_messages)


class _Player:
    """What TRL calls an environment: it is reset with a row of the dataset, and its other methods are the tools."""

    episode: Episode

    def __init__(self, environment: Environment) -> None:
        self._environment = environment

    def reset(self, task: str | None = None, **_columns: object) -> None:
        if task is None:
            raise Refusal("train", "invalid_request", "The dataset has no column `task`.", "Make it with task_dataset.")
        self.episode = self._environment.start(task=msgspec.convert(jsontext.loads(task.encode()), Task))


def final_state(
    environments: Sequence[_Player], log_metric: Callable[[str, float], None], drop_doubted: bool, **_others: object
) -> list[float | None]:
    """Each episode's reward. TRL leaves a None out of its group's baseline, and gives it no advantage.

    Only a full reward is dropped. Otherwise a rollout that has gone wrong could escape by making a doubted write.
    """
    scores = [player.episode.score() for player in environments]
    log_metric("episodes/doubted", sum(score.doubted_writes > 0 for score in scores) / len(scores))
    log_metric("episodes/submitted", sum(score.ended == "submitted" for score in scores) / len(scores))
    return [None if drop_doubted and score.doubted_writes and score.reward == 1 else score.reward for score in scores]


def _player_factory(environment: Environment) -> Callable[[], _Player]:
    """TRL finds tools on the class. The attributes are prefixed, since a tool may itself be called `reset`."""
    methods = {f"tool_{tool.name}": _method(tool.name) for tool in (*environment.tools, SUBMIT)}
    return partial(type("Player", (_Player,), methods), environment)


def _method(tool: str) -> Callable[..., str]:
    def call(player: _Player, /, **arguments: Json) -> str:
        result = player.episode.call(tool, arguments)
        return _OVER if player.episode.done else result.text

    call.__name__ = tool
    return call
