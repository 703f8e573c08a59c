"""Turn a HAR recording into a stateful copy of an application's API.

These names are the public API, and all else is private. Each is imported on first use, so a command pays for none.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reapipe.catalog import Result
    from reapipe.environment import Environment
    from reapipe.episodes.diffs import Change
    from reapipe.episodes.episode import Episode, Score
    from reapipe.episodes.snapshot import Snapshot
    from reapipe.episodes.task import Task
    from reapipe.library import load
    from reapipe.model.answer import Doubt
    from reapipe.refusal import Refusal
    from reapipe.rules.calls import ApiError, Call, Reply
    from reapipe.rules.registry import Rules
    from reapipe.rules.state import Row, State, Table
    from reapipe.training.client import Client, RemoteEpisode, ServerError
    from reapipe.training.evaluation import ChatAgent, Rollout, rollouts
    from reapipe.training.transcripts import transcripts

__all__ = [
    "ApiError",
    "Call",
    "Change",
    "ChatAgent",
    "Client",
    "Doubt",
    "Environment",
    "Episode",
    "Refusal",
    "RemoteEpisode",
    "Reply",
    "Result",
    "Rollout",
    "Row",
    "Rules",
    "Score",
    "ServerError",
    "Snapshot",
    "State",
    "Table",
    "Task",
    "load",
    "rollouts",
    "transcripts",
]

_HOMES = {
    "ApiError": "rules.calls",
    "Call": "rules.calls",
    "Change": "episodes.diffs",
    "ChatAgent": "training.evaluation",
    "Client": "training.client",
    "Doubt": "model.answer",
    "Environment": "environment",
    "Episode": "episodes.episode",
    "Refusal": "refusal",
    "RemoteEpisode": "training.client",
    "Reply": "rules.calls",
    "Result": "catalog",
    "Rollout": "training.evaluation",
    "Row": "rules.state",
    "Rules": "rules.registry",
    "Score": "episodes.episode",
    "ServerError": "training.client",
    "Snapshot": "episodes.snapshot",
    "State": "rules.state",
    "Table": "rules.state",
    "Task": "episodes.task",
    "load": "library",
    "rollouts": "training.evaluation",
    "transcripts": "training.transcripts",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'reapipe' has no attribute {name!r}")
        return getattr(import_module(f"reapipe.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
