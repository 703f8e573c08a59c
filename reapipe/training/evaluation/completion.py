"""Reading a Chat Completions answer. Providers differ in much else, so only what a rollout needs is checked."""

import re
from typing import NamedTuple

import msgspec
from msgspec import Struct

from reapipe import jsontext
from reapipe.jsontext import Json

_BROKEN_OFF = re.compile("error|abort|cancel|insufficient_system_resource")
"""The finish reasons by which OpenRouter, Mistral, vLLM and DeepSeek say that they failed in mid-answer."""


class _Function(Struct):
    name: str
    arguments: Json = None


class ToolCall(Struct):
    function: _Function
    id: str | None = None


class Completion(NamedTuple):
    message: dict[str, Json]
    """Without its empty members, which some providers send and then refuse to take back."""
    calls: list[ToolCall]
    finish_reason: str | None = None
    usage: Json = None


class NoCompletion(Exception):
    """An answer holds a fault in place of the model's message."""

    def __init__(self, status: int = 502) -> None:
        self.status = status
        """The one that it should have come with."""


class _Choice(Struct):
    message: dict[str, Json] = {}
    finish_reason: str | None = None
    error: Json = None


class _Answer(Struct):
    choices: list[_Choice] | None = None
    usage: Json = None
    error: Json = None


def read_completion(body: bytes) -> Completion:
    try:
        answer = msgspec.convert(jsontext.loads_leniently(body), _Answer)
        choice = answer.choices[0] if answer.choices else _Choice()
        message = {name: value for name, value in choice.message.items() if value not in (None, [])}
        calls = msgspec.convert(message.get("tool_calls", []), list[ToolCall])
    except (ValueError, msgspec.ValidationError):
        raise NoCompletion from None
    match answer.error or choice.error, choice.finish_reason:
        case {"code": int(status)}, _ if 400 <= status < 600:
            raise NoCompletion(status)
        case _, str(reason) if reason.startswith("content_filter"):
            raise NoCompletion(403)
        case error, reason if error or _BROKEN_OFF.search(reason or ""):
            raise NoCompletion
        case _, None if not (calls or message.get("content")):
            raise NoCompletion
        case _, reason if not choice.message or (reason == "tool_calls" and not calls):
            raise NoCompletion
    return Completion(message, calls, choice.finish_reason, answer.usage)
