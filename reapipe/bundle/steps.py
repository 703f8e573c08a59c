"""A bundle's tasks, as the steps that the agentenv framework runs."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from reapipe import jsontext
from reapipe.jsontext import Json
from reapipe.training.prompt import SYSTEM_PROMPT

if TYPE_CHECKING:
    from reapipe.episodes.task import Task

REWARD = "reward"
"""The verifier that all agent tasks share."""


def task_files(name: str, tasks: "Sequence[Task]") -> dict[str, bytes]:
    """The smoke task, an agent task with its seed for each of `tasks`, and an eval for each split."""
    files = {"tasks/smoke.json": json_file([_deploy(name), _verify(name, "serve", f"check_{name}")])}
    splits: dict[str, list[str]] = {}
    for number, task in enumerate(tasks, 1):
        label = "-".join([f"{number:03}", *re.findall("[a-z0-9]+", task.id.lower()[:48])])
        splits.setdefault(task.split, []).append(label)
        files |= {
            f"tasks/{label}.json": json_file(_agent_steps(name, f"seed-{label}", task.instruction)),
            f"artifacts/seed-{label}/artifact.toml": f'type = "environment"\nenvironment_name = "{name}"\n'.encode(),
            f"artifacts/seed-{label}/task.json": json_file({"reapipe_task": jsontext.to_builtins(task)}),
        }
    return files | {f"evals/{split}.toml": b"tasks = " + json_file(labels) for split, labels in splits.items()}


def json_file(value: Json) -> bytes:
    return msgspec.json.format(jsontext.dumps(value)) + b"\n"


def _agent_steps(name: str, seed: str, instruction: str) -> list[Json]:
    return [
        _deploy(name),
        {"id": "seed", "type": "load_artifact", "env_id": name, "artifact_id": seed},
        {"id": "agent", "type": "deploy_agent", "env_ids": [name], "system_prompt": SYSTEM_PROMPT},
        {"id": "prompt", "type": "prompt_agent", "prompt": instruction},
        _verify(name, "reward", REWARD) | {"score_aggregator": "weighted_average"},
    ]


def _deploy(name: str) -> dict[str, str]:
    return {"id": "deploy", "type": "deploy_env", "env_id": name, "sandbox_type": "local"}


def _verify(name: str, step: str, script: str) -> dict[str, str]:
    return {"id": step, "type": "env_outcome_verifier", "env_id": name, "file_artifact_id": script, "verifier_id": step}
