"""An agent that is a language model behind an OpenAI-compatible Chat Completions endpoint."""

import itertools
import re
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

import httpx
import msgspec
from msgspec import Struct

from reapipe import jsontext
from reapipe.episodes.episode import Episode
from reapipe.jsontext import Json
from reapipe.refusal import Refusal
from reapipe.training.prompt import SYSTEM_PROMPT

_TRANSIENT = {408, 409, 429, 500, 502, 503, 504, 529}
_HOPELESS = {401: "Check the API key.", 403: "Check the API key.", 404: "Check the base URL and the model's name."}
_CONTEXT_IS_FULL = re.compile(r"context[ _](length|window|size)|prompt is too long", re.IGNORECASE)
_LONGEST_WAIT = 60.0


class EndpointError(Exception):
    """One request failed for good."""


class _Function(Struct):
    name: str
    arguments: Json = None


class _ToolCall(Struct):
    function: _Function
    id: str | None = None


@dataclass(frozen=True)
class ChatAgent:
    """Lets the model call tools until the episode ends, or it answers without a call, or its context is full."""

    base_url: str
    model: str
    api_key: str = field(default="", repr=False)
    system_prompt: str = SYSTEM_PROMPT
    parameters: Mapping[str, Json] = field(default_factory=dict)
    """More members of each request, such as `temperature`. A `seed` is raised by the sample's number."""
    timeout: float = 600
    retries: int = 4

    def __post_init__(self) -> None:
        if not _is_web_address(self.base_url):
            raise Refusal("eval", "invalid_request", "The base URL is not an http:// or https:// URL.")
        if not re.fullmatch("[!-~]*", self.api_key):
            raise Refusal("eval", "invalid_request", "The API key holds a space or a character that is not ASCII.")

    def __call__(self, episode: Episode, sample: int = 0) -> Iterator[Json]:
        """The messages of the conversation, as it goes on."""
        if episode.task is None:
            raise Refusal("eval", "invalid_request", "The episode has no task.")
        messages: list[Json] = [{"role": "system", "content": self.system_prompt}] if self.system_prompt else []
        messages.append({"role": "user", "content": episode.task.instruction})
        yield from messages
        request = {**self.parameters, "model": self.model, "messages": messages, "tools": episode.openai_tools()}
        if isinstance(request.get("seed"), int):
            request["seed"] += sample
        headers = {"Content-Type": "application/json"}
        if self.api_key:
            headers["Authorization"] = f"Bearer {self.api_key}"
        base = self.base_url.removesuffix("/chat/completions")
        with httpx.Client(base_url=base, headers=headers, timeout=self.timeout, verify=_tls()) as client:
            while not episode.done and (completion := self._complete(client, request)):
                reply, calls, facts = completion
                yield reply | facts
                if not calls:
                    return
                results = [_answered(episode, call) for call in calls]
                yield from results
                messages += [reply, *results]

    def _complete(self, client: httpx.Client, request: Json) -> tuple[Json, list[_ToolCall], Json] | None:
        """The model's message, its calls and what the endpoint says about it, or None when the context is full."""
        response = self._post(client, jsontext.dumps(request))
        if response.status_code in (400, 413) and _CONTEXT_IS_FULL.search(response.text):
            return None
        if response.is_success:
            try:
                document = jsontext.loads(response.content)
                choice = document["choices"][0]
                message = {name: value for name, value in choice["message"].items() if value not in (None, [])}
                calls = msgspec.convert(message.get("tool_calls", []), list[_ToolCall])
                return message, calls, {"finish_reason": choice.get("finish_reason"), "usage": document.get("usage")}
            except (AttributeError, LookupError, TypeError, ValueError):
                pass
        text = response.text.replace(self.api_key, "[key]") if self.api_key else response.text
        cause = f"The endpoint answered {response.status_code} with no completion: {text[:300]!r}."
        if advice := _HOPELESS.get(response.status_code):
            raise Refusal("eval", "configuration_invalid", cause, advice)
        raise EndpointError(cause)

    def _post(self, client: httpx.Client, content: bytes) -> httpx.Response:
        for retry in itertools.count():
            is_last, wait = retry >= self.retries, 0.5 * 2**retry
            try:
                response = client.post("chat/completions", content=content)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                if is_last:
                    cause = f"Cannot connect to {client.base_url.netloc.decode()}: {error}."
                    raise Refusal("eval", "configuration_invalid", cause, "Check the base URL.") from error
            except httpx.TransportError:
                if is_last:
                    raise
            else:
                if is_last or response.status_code not in _TRANSIENT:
                    break
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    wait = int(asked)
            time.sleep(min(wait, _LONGEST_WAIT))
        return response


def _is_web_address(text: str) -> bool:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        return False
    return url.scheme in ("http", "https") and bool(url.host)


def _answered(episode: Episode, call: _ToolCall) -> Json:
    """Arguments that are not JSON go to the episode as they are, which counts the call and says what is wrong."""
    arguments = call.function.arguments
    if isinstance(arguments, str):
        with suppress(ValueError):
            arguments = jsontext.loads(arguments.strip().encode() or b"{}")
    return {"role": "tool", "tool_call_id": call.id, "content": episode.call(call.function.name, arguments).text}


@cache
def _tls() -> ssl.SSLContext:
    """Reading the trusted certificates costs more than a whole episode."""
    return httpx.create_ssl_context()
