"""Reference solutions as chat transcripts, for supervised fine-tuning."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from reapipe import jsontext
from reapipe.environment import Environment
from reapipe.episodes.episode import SUBMIT, Episode
from reapipe.episodes.task import Step, Task
from reapipe.jsontext import Json
from reapipe.refusal import Refusal
from reapipe.training.prompt import SYSTEM_PROMPT, opening

Format = Literal["trl", "openai"]

_Exchange = Callable[[str, Step, str], tuple[Json, Json]]
"""Spells a call and its result as two messages, given the call's id, the call and the result's text."""


def transcripts(
    environment: Environment, tasks: Iterable[Task], *, format: Format = "trl", system_prompt: str = SYSTEM_PROMPT
) -> list[dict[str, Json]]:
    """The `messages` and `tools` of each task's solution, played in an episode. Each must score 1."""
    if format not in _FORMATS:
        raise Refusal("transcripts", "invalid_request", f"There is no format {format!r}.", "Use trl or openai.")
    return [_transcript(environment, task, _FORMATS[format], system_prompt) for task in tasks]


def _transcript(environment: Environment, task: Task, exchange: _Exchange, system_prompt: str) -> dict[str, Json]:
    episode, messages = environment.start(task=task, log=False), opening(task.instruction, system_prompt)
    for number, (step, result) in enumerate(_played(episode, task), 1):
        messages += exchange(f"call{number:05}", step, result)  # Mistral's templates want nine letters and digits.
    messages.pop()  # No agent sees the result of submit_answer, and OpenAI wants the assistant to have the last word.
    return {"messages": messages, "tools": episode.openai_tools()}


def _played(episode: Episode, task: Task) -> Iterator[tuple[Step, str]]:
    """Each call of the solution and then its answer, with what an agent is shown in return."""
    answer = {} if task.expected.answer is None else {"answer": task.expected.answer}
    for step in (*task.solution, Step(SUBMIT.name, answer)):
        result = episode.call(step.tool, step.arguments)
        if result.is_error:
            cause = f"The solution of {task.id} fails at {step.tool}: {result.content['message']}"
            raise Refusal("transcripts", "invalid_request", cause)
        yield step, result.text
    if (reward := episode.score().reward) != 1:
        raise Refusal("transcripts", "invalid_request", f"The solution of {task.id} scores {reward:g}, not 1.")


def _for_trl(call_id: str, step: Step, result: str) -> tuple[Json, Json]:
    """A chat template takes arguments as an object. Some need a `content` in every message, or a result's `name`."""
    function = {"name": step.tool, "arguments": jsontext.to_builtins(step.arguments)}
    return (
        {"role": "assistant", "content": "", "tool_calls": [{"id": call_id, "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": call_id, "name": step.tool, "content": result},
    )


def _for_openai(call_id: str, step: Step, result: str) -> tuple[Json, Json]:
    """Chat Completions takes arguments as JSON text."""
    function = {"name": step.tool, "arguments": jsontext.dumps(step.arguments).decode()}
    return (
        {"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": call_id, "content": result},
    )


_FORMATS: dict[Format, _Exchange] = {"trl": _for_trl, "openai": _for_openai}
