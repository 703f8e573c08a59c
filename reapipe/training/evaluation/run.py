"""What makes two evaluations the same run, so that one may finish the other."""

import hashlib
from collections.abc import Sequence
from typing import Self
from urllib.parse import urlsplit

from msgspec import Struct

from reapipe import jsontext
from reapipe.environment import Environment
from reapipe.episodes.task import Task
from reapipe.training.evaluation.chat import ChatAgent


class Run(Struct, frozen=True):
    """All that a rollout depends on. Most of it is hashed, for its size or because it may hold a secret."""

    model: str
    samples: int
    environment: str
    tasks: str
    system_prompt: str
    parameters: str
    base_url_path: str
    """At Azure it chooses the model. The host is left out, since a restarted server often has another."""

    @classmethod
    def of(cls, environment: Environment, tasks: Sequence[Task], agent: ChatAgent, samples: int) -> Self:
        served = environment.served
        build = served.capture_sha256, served.environment.state_id, environment.openai_tools()
        corrections = [part and part.sha256 for part in (served.rules, served.own_start)]
        return cls(
            agent.model,
            samples,
            environment=_hash([build, corrections, served.writes, served.strict is not None]),
            tasks=_hash(tasks),
            system_prompt=_hash(agent.system_prompt),
            parameters=_hash(sorted(agent.parameters.items())),
            base_url_path=_hash(urlsplit(agent.base_url).path.rstrip("/")),
        )

    def differences(self, other: Self) -> list[str]:
        return [name for name in self.__struct_fields__ if getattr(self, name) != getattr(other, name)]


def _hash(value: object) -> str:
    return hashlib.sha256(jsontext.dumps(jsontext.to_builtins(value))).hexdigest()
