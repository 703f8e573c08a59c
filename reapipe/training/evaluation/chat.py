"""An agent that is a language model behind an OpenAI-compatible Chat Completions endpoint."""

import itertools
import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field

import httpx2

from reapipe import jsontext
from reapipe.episodes.episode import Episode
from reapipe.jsontext import Json
from reapipe.refusal import Refusal
from reapipe.training.evaluation.completion import Completion, ToolCall
from reapipe.training.prompt import SYSTEM_PROMPT, opening


@dataclass(frozen=True)
class ChatAgent:
    """Lets the model call tools until the episode ends, or it answers without a call, or it has filled its context."""

    base_url: str
    model: str
    api_key: str = field(default="", repr=False)
    system_prompt: str = SYSTEM_PROMPT
    parameters: Mapping[str, Json] = field(default_factory=dict)
    """More members of each request, such as `temperature`. A `seed` is raised by the sample's number."""
    timeout: float = 600
    retries: int = 15
    """Enough to outlast a limit by the minute, even if the endpoint does not say how long to wait."""

    def __post_init__(self) -> None:
        if not _is_web_address(self.base_url):
            raise Refusal("eval", "invalid_request", "The base URL is not an http:// or https:// URL.")
        if not re.fullmatch("[!-~]*", self.api_key):
            raise Refusal("eval", "invalid_request", "The API key holds a space or a character that is not ASCII.")
        if self.parameters.get("stream"):
            raise Refusal("eval", "invalid_request", "Answers cannot be streamed.", "Leave out the parameter `stream`.")

    def __call__(self, episode: Episode, sample: int = 0) -> Iterator[Json]:
        """The messages of the conversation, as it goes on."""
        from reapipe.training.evaluation.endpoint import ContextIsFull, Endpoint  # `openai` takes a second to import.

        if episode.task is None:
            raise Refusal("eval", "invalid_request", "The episode has no task.")
        messages = opening(episode.task.instruction, self.system_prompt)
        yield from messages
        request = {**self.parameters, "model": self.model, "messages": messages, "tools": episode.openai_tools()}
        if isinstance(request.get("seed"), int):
            request["seed"] += sample
        with closing(Endpoint(self.base_url, self.api_key, self.timeout, self.retries)) as endpoint:
            for turn in itertools.count():
                try:
                    reply = endpoint.complete(request)
                except ContextIsFull:
                    if turn == 0:  # The task and its tools did not fit, which is none of the model's doing.
                        raise
                    return
                yield reply.message | {"finish_reason": reply.finish_reason, "usage": reply.usage}
                results = [_answered(episode, call) for call in reply.calls]
                yield from results
                if episode.done or not results:
                    return
                messages += [_as_history(reply), *results]


def _is_web_address(text: str) -> bool:
    try:
        url = httpx2.URL(text)
    except httpx2.InvalidURL:
        return False
    return url.scheme in ("http", "https") and bool(url.host)


def _answered(episode: Episode, call: ToolCall) -> Json:
    """Malformed arguments go to the episode too, which counts the call and says what is wrong."""
    return {"role": "tool", "tool_call_id": call.id, "content": episode.call(call.function.name, _arguments(call)).text}


def _as_history(reply: Completion) -> Json:
    """The message with `{}` for arguments that are blank or malformed.

    vLLM and llama.cpp refuse a conversation that holds such, and the model's mistake would pass for their fault.
    """
    calls = [
        sent if _has_arguments(call) else sent | {"function": {"name": call.function.name, "arguments": "{}"}}
        for sent, call in zip(reply.message["tool_calls"], reply.calls, strict=True)
    ]
    return reply.message | {"tool_calls": calls}


def _has_arguments(call: ToolCall) -> bool:
    arguments = _arguments(call)
    return isinstance(arguments, dict) and bool(arguments)


def _arguments(call: ToolCall) -> Json:
    """As they came, if they are not JSON."""
    sent = call.function.arguments
    try:
        return jsontext.loads(sent.strip().encode() or b"{}") if isinstance(sent, str) else sent
    except ValueError:
        return sent
