"""An OpenAI-compatible endpoint. `openai` sends and retries each request, and this module says what a failure means."""

import re
import ssl
from collections.abc import Mapping
from functools import cache

import httpx2
import openai

from reapipe import jsontext
from reapipe.jsontext import Json
from reapipe.refusal import Refusal
from reapipe.training.evaluation.completion import Completion, NoCompletion, read_completion

_ADVICE = {
    401: "Check the API key.",
    402: "Check the account's credit.",
    404: "Check the base URL and the model's name.",
    "insufficient_quota": "Check the account's credit.",
}
"""The statuses and error codes after which no request can succeed. A 403 is not one: moderation gives it too."""

_OVER_THE_CONTEXT = re.compile(
    r"context[ _](length|window|size|limit)"  # OpenAI, vLLM, SGLang, llama.cpp, OpenRouter, Anthropic
    r"|(prompt|input) is too long"  # Anthropic, Bedrock
    r"|maximum (prompt length|number of tokens allowed)",  # xAI, Gemini
    re.IGNORECASE,
)
_CAPS = ("max_tokens", "max_completion_tokens")
_AZURE_VERSION = "api-version"
_UNREACHABLE = (httpx2.ConnectError, httpx2.ConnectTimeout)


class EndpointError(Exception):
    """One request failed for good."""


class ContextIsFull(EndpointError):
    """The conversation is longer than the model takes."""


class Endpoint:
    """One rollout's connection."""

    def __init__(self, base_url: str, api_key: str, timeout: float, retries: int) -> None:
        self._url = url = httpx2.URL(base_url)
        self._secrets = [api_key, url.password, *url.params.remove(_AZURE_VERSION).values()]
        self._headers: dict[str, str | openai.Omit] = {}
        if not api_key:
            self._headers["Authorization"] = openai.omit
        elif _AZURE_VERSION in url.params:
            self._headers["api-key"] = api_key
        self._client = openai.OpenAI(
            base_url=str(url.copy_with(query=None, fragment=None)).rstrip("/").removesuffix("/chat/completions"),
            default_query=dict(url.params),
            api_key=api_key or "unsent",
            timeout=timeout,
            max_retries=retries,
            http_client=httpx2.Client(verify=_tls(), event_hooks={"response": [_correct_status]}),
        )

    def close(self) -> None:
        self._client.close()

    def complete(self, request: Mapping[str, Json]) -> Completion:
        """The model's next message. Raises an EndpointError if this request failed, and a Refusal if all would."""
        content = jsontext.dumps(request)
        try:
            body = self._client.post(
                "/chat/completions", cast_to=bytes, content=content, options={"headers": self._headers}
            )
        except openai.APIConnectionError as error:
            raise self._lost(error.__cause__) from None
        except openai.APIStatusError as error:
            match error.body:
                case {"code": "tool_use_failed", "failed_generation": text}:  # Groq, when the model garbles a call.
                    return Completion({"role": "assistant", "content": text}, [], error.code)
            if _is_over_the_context(error) and request.keys() & _CAPS:
                # vLLM wants room for the whole cap. What room there is keeps the answer below the cap anyway.
                return self.complete({name: value for name, value in request.items() if name not in _CAPS})
            raise self._refused(error) from None
        return read_completion(body)

    def _lost(self, error: BaseException | None) -> Exception:
        if isinstance(error, _UNREACHABLE):
            return _unreachable(self._url, error)
        return EndpointError(f"The endpoint gave no answer: {self._hidden(repr(error))}.")

    def _refused(self, error: openai.APIStatusError) -> Exception:
        status = error.response.extensions.get("sent_status", error.status_code)
        cause = f"The endpoint answered {status} with no completion: {self._hidden(error.response.text)[:500]!r}."
        if advice := _ADVICE.get(error.status_code) or _ADVICE.get(error.code):
            return Refusal("eval", "configuration_invalid", cause, advice)
        if _is_over_the_context(error) and not any(cap in error.response.text for cap in _CAPS):
            return ContextIsFull(cause)
        return EndpointError(cause)

    def _hidden(self, text: str) -> str:
        for secret in filter(None, self._secrets):
            text = text.replace(secret, "[key]")
        return text


def check_connection(base_url: str) -> None:
    """Refuse a mistyped address at once, where a request would first spend all its retries."""
    try:
        httpx2.head(base_url, verify=_tls(), timeout=httpx2.Timeout(5, connect=30))
    except _UNREACHABLE as error:
        raise _unreachable(httpx2.URL(base_url), error) from None
    except httpx2.HTTPError:
        return  # Something listens there.


def _correct_status(response: httpx2.Response) -> None:
    """Give a fault that came as a 200 the status that it stands for, so that it is retried like any other."""
    body = response.read()
    if response.is_success:
        try:
            read_completion(body)
        except NoCompletion as fault:
            response.extensions["sent_status"], response.status_code = response.status_code, fault.status


def _is_over_the_context(error: openai.APIStatusError) -> bool:
    return error.status_code in (400, 413, 422) and bool(_OVER_THE_CONTEXT.search(error.response.text))


def _unreachable(url: httpx2.URL, error: Exception) -> Refusal:
    cause = f"Cannot connect to {url.netloc.decode()}: {error}."
    return Refusal("eval", "configuration_invalid", cause, "Check the base URL.")


@cache
def _tls() -> ssl.SSLContext:
    """Reading the trusted certificates costs more than a whole episode."""
    return httpx2.create_ssl_context()
