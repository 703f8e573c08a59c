"""An environment's tasks as an Inspect AI task. Each sample gets an episode of its own, in Inspect's process."""

import json
from collections.abc import Sequence
from typing import Any

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef, ToolError, ToolParams
from inspect_ai.util import store

from reapipe import jsontext
from reapipe.catalog import ToolSpec
from reapipe.environment import Environment
from reapipe.episodes.episode import Episode
from reapipe.episodes.task import Task
from reapipe.jsontext import Json
from reapipe.training.prompt import SYSTEM_PROMPT

_ANY_TYPE = ("string", "number", "boolean", "array", "object")
_SCORE = "reapipe:score"
"""Where a sample's store holds its episode's score. The log keeps the store, so `inspect score` works on it later."""


def inspect_task(
    environment: Environment, tasks: Sequence[Task], *, system_prompt: str = SYSTEM_PROMPT, **options: Any
) -> inspect_ai.Task:
    """`options` go to Inspect's `Task`. A `solver` among them finds the episode's tools in `state.tools`."""
    samples = [
        Sample(
            [ChatMessageSystem(content=system_prompt), ChatMessageUser(content=task.instruction)],
            id=task.id,
            metadata={
                "kind": task.kind,
                "difficulty": task.difficulty,
                "split": task.split,
                "max_calls": task.max_calls,
            },
        )
        for task in tasks
    ]
    by_id = {task.id: task for task in tasks}

    @solver
    def start_episode() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            episode = environment.start(task=by_id[str(state.sample_id)], log=False)
            state.tools = [_tool(episode, spec) for spec in episode.tools]
            _keep_score(episode)
            return state

        return solve

    defaults = {"name": environment.name, "solver": until_done(), "scorer": reward()}
    return inspect_ai.Task(samples, setup=start_episode(), **(defaults | options))


@solver
def until_done() -> Solver:
    """Let the model call tools until the episode ends or it answers without a call."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        for _ in range(state.metadata["max_calls"]):  # The episode cannot count the calls that Inspect rejects.
            state = await generate(state, tool_calls="single")
            if state.completed or state.store.get(_SCORE)["ended"] or not state.output.message.tool_calls:
                break
        return state

    return solve


@scorer(metrics=[mean(), stderr()])
def reward() -> Scorer:
    """The episode's reward, with the rest of its score as metadata."""

    async def score(state: TaskState, target: Target) -> Score:
        kept = state.store.get(_SCORE)
        return Score(value=kept["reward"], metadata=kept)

    return score


def _tool(episode: Episode, spec: ToolSpec) -> Tool:
    async def call(**kwargs: Any) -> str:  # Inspect passes arguments through unconverted only under this very name.
        result = episode.call(spec.name, kwargs)
        _keep_score(episode)
        if result.is_error:
            raise ToolError(result.text)
        return result.text

    arguments = {name: _argument(schema) for name, schema in spec.input_schema["properties"].items()}
    parameters = ToolParams.model_validate(spec.input_schema | {"properties": arguments, "additionalProperties": True})
    return ToolDef(call, spec.name, spec.description, parameters, parallel=False, max_output=0).as_tool()


def _argument(schema: dict[str, Json]) -> dict[str, Json]:
    """Inspect refuses a call that breaks a schema, where the copy would answer it. So an argument takes any type."""
    return {"type": list(dict.fromkeys([*_types(schema), *_ANY_TYPE])), "items": {}} | _in_words(schema)


def _in_words(schema: dict[str, Json], *notes: str) -> dict[str, Json]:
    """The same members and items, with their types, choices and `required` told of and not enforced."""
    told: dict[str, Json] = {}
    facts = [" or ".join(_types(schema)), *notes]
    for variant in schema.get("anyOf", [schema]):
        if "enum" in variant:
            facts.append("one of " + ", ".join(map(json.dumps, variant["enum"])))
        if "items" in variant:
            told["items"] = _in_words(variant["items"])
        for name, member in variant.get("properties", {}).items():
            needed = ["required"] * (name in variant.get("required", ()))
            told.setdefault("properties", {})[name] = _in_words(member, *needed)
    return told | {"description": "; ".join(filter(None, [*facts, schema.get("description")]))}


def _types(schema: dict[str, Json]) -> list[str]:
    return [variant["type"] for variant in schema.get("anyOf", [schema]) if "type" in variant]


def _keep_score(episode: Episode) -> None:
    store().set(_SCORE, jsontext.to_builtins(episode.score()))
