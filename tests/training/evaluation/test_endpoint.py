"""Endpoints that fail as real providers do. A fault is never a reward."""

import json
import socket
import threading

import pytest

import reapipe
from tests.support.model_server import HANG_UP, Fault, calling, model_server, saying, solving

NIB, LOOK, DONE = calling(("post_items", {"body": {"name": "nib"}})), calling(("get_items", {})), saying("Done.")


def error(status, message, **members):
    return Fault(status, json.dumps({"error": {"message": message, **members}}))


def finishing(reason, message=DONE, **members):
    return Fault(200, json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": reason, **members}]}))


def each(faults):
    return pytest.mark.parametrize("fault", faults.values(), ids=faults)


PASSING = {
    "rate limit": error(429, "Rate limit reached for gpt-4o.", type="tokens", code="rate_limit_exceeded"),
    "overloaded": error(529, "Overloaded", type="overloaded_error"),
    "loading": error(503, "Loading model", type="unavailable_error", code=503),
    "gateway": Fault(524, "<html>A timeout occurred</html>"),
    "200 with an error": error(200, "Provider returned error", code=502),
    "200 with a rate limit": error(200, "Rate limit exceeded: free-models-per-min.", code=429),
    "200 with an error text": Fault(200, '{"error": "Unexpected endpoint or method."}'),
    "200 with no choices": Fault(200, '{"choices": []}'),
    "200 with no message": Fault(200, '{"choices": [{"finish_reason": "stop"}]}'),
    "200 with none of its calls": Fault(
        200, '{"choices": [{"message": {"tool_calls": []}, "finish_reason": "tool_calls"}]}'
    ),
    "200 with null choices": Fault(200, '{"id": null, "choices": null}'),
    "200 with an empty message": finishing(None, saying("")),
    "200 with a nameless call": finishing("tool_calls", {"role": "assistant", "tool_calls": [{"function": {}}]}),
    "200 with a page": Fault(200, "<html>"),
    "200 with blanks": Fault(200, "\n \n"),
    "200 with a list": Fault(200, "[]"),
    "finish_reason error": finishing("error"),
    "error in the choice": finishing("stop", error={"code": 502, "message": "Upstream error"}),
    "vLLM abort": finishing("abort"),
    "DeepSeek": finishing("insufficient_system_resource"),
}
FLAGGED = 'openai/gpt-5 requires moderation on OpenAI. Your input was flagged for "violence".'
LASTING = {
    "OpenRouter moderation": error(403, FLAGGED, code=403, metadata={"reasons": ["violence"]}),
    "moderation in a 200": error(200, FLAGGED, code=403),
    "Azure prompt filter": error(400, "The response was filtered.", param="prompt", code="content_filter"),
    "Azure answer filter": finishing("content_filter", {"role": "assistant"}),
    "bad parameter": error(400, "Unsupported value: 'temperature'.", code="unsupported_value"),
}
TOO_LONG = "This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens."
OVER_THE_CONTEXT = {
    "OpenAI": error(400, TOO_LONG, param="messages", code="context_length_exceeded"),
    "in a 200": error(200, TOO_LONG, code=400),
    "Anthropic": error(400, "prompt is too long: 204716 tokens > 200000 maximum", type="invalid_request_error"),
    "Gemini": error(400, "The input token count (34000) exceeds the maximum number of tokens allowed (32768)."),
    "llama.cpp": error(400, "the request exceeds the available context size", type="exceed_context_size_error"),
}
CAP_IS_TOO_LARGE = error(
    400,
    "'max_tokens' or 'max_completion_tokens' is too large: 8192. This model's maximum context length is 32768 tokens "
    "and your request has 30000 input tokens (8192 > 32768 - 30000).",
)
NO_ROOM_FOR_THE_CAP = {
    "vLLM 0.8": error(
        400,
        "This model's maximum context length is 6048 tokens. However, you requested 6616 tokens (568 in the messages, "
        "6048 in the completion). Please reduce the length of the messages or completion.",
    ),
    "vLLM 0.13": CAP_IS_TOO_LARGE,
    "vLLM 0.20": error(
        400,
        "This model's maximum context length is 128000 tokens. However, you requested 65535 output tokens and your "
        "prompt contains at least 62466 input tokens, for a total of at least 128001 tokens.",
    ),
}
HOPELESS = {
    "key": error(401, "Incorrect API key provided: sk-private.", code="invalid_api_key"),
    "credit": error(402, "Insufficient credits.", code=402),
    "model": error(404, "The model `scripted` does not exist.", code="model_not_found"),
    "quota": error(429, "You exceeded your current quota.", code="insufficient_quota"),
}


@pytest.fixture
def waits(monkeypatch):
    """The seconds of each wait between tries, which is not made."""
    asked = []
    monkeypatch.setattr("time.sleep", asked.append)
    return asked


def rewards(exam, url, **options):
    agent = reapipe.ChatAgent(url, "scripted", **options)
    return [rollout.reward for rollout in reapipe.rollouts(exam.environment, exam.tasks, agent)]


@each(PASSING | {"hang-up": HANG_UP})
def test_a_fault_that_may_pass_is_retried(attempt, waits, fault):
    rollout, requests = attempt(fault, fault, NIB, DONE)
    assert (rollout.reward, len(waits)) == (1, 2)
    assert requests[0] == requests[2]


@each(PASSING)
def test_one_that_does_not_pass_leaves_a_transcript_and_no_reward(attempt, fault):
    rollout, requests = attempt(NIB, fault, retries=2)
    assert (rollout.reward, rollout.score.reward, len(requests)) == (None, 1, 4)
    assert f"answered {fault.status} with no completion: {fault.text!r}" in rollout.error
    assert [message["role"] for message in rollout.transcript] == ["system", "user", "assistant", "tool"]


@each(LASTING)
def test_a_request_that_is_turned_down_fails_only_its_own_rollout(exam, waits, fault):
    solve, second = solving(exam.tasks), exam.tasks[1].instruction
    with model_server(lambda request: fault if second in str(request) else solve(request)) as server:
        assert rewards(exam, server.url) == [1, None, 1]
    assert not waits


def test_a_dropped_connection_fails_only_its_own_rollout(attempt):
    rollout, _ = attempt(HANG_UP, retries=0)
    assert "The endpoint gave no answer: RemoteProtocolError" in rollout.error


def test_an_answer_that_never_comes_fails_only_its_own_rollout(exam):
    released = threading.Event()
    with model_server(lambda _: released.wait(60) and DONE) as server:
        assert rewards(exam, server.url, timeout=0.05, retries=0) == [None] * 3
        released.set()


@pytest.mark.parametrize(("header", "seconds"), [({"retry-after-ms": "1500"}, 1.5), ({"Retry-After": "45"}, 45)])
def test_it_waits_as_long_as_it_is_asked_to(attempt, waits, header, seconds):
    assert attempt(Fault(429, headers=header), NIB, DONE)[0].reward == 1
    assert waits == [seconds]


def test_it_outlasts_a_limit_by_the_minute_unasked(attempt, waits):
    attempt(Fault(429, headers={}))
    assert sum(waits) > 60


@each(OVER_THE_CONTEXT)
def test_a_first_request_over_the_context_has_no_reward(attempt, fault):
    rollout, requests = attempt(fault)
    assert (rollout.reward, len(requests)) == (None, 1)
    assert rollout.error.startswith("ContextIsFull")


@each(OVER_THE_CONTEXT)
@pytest.mark.parametrize("parameters", [{}, {"max_tokens": 100}])
def test_a_model_that_fills_its_context_keeps_what_it_earned(attempt, fault, parameters):
    assert [attempt(first, fault, parameters=parameters)[0].reward for first in (LOOK, NIB)] == [0, 1]


@each(NO_ROOM_FOR_THE_CAP)
@pytest.mark.parametrize("cap", ["max_tokens", "max_completion_tokens"])
def test_a_cap_on_the_answer_that_finds_no_room_is_left_out_of_that_request(attempt, fault, cap):
    rollout, requests = attempt(LOOK, fault, NIB, DONE, parameters={cap: 8192})
    assert (rollout.reward, [cap in request for request in requests]) == (1, [True, True, False, True])


def test_a_cap_that_the_endpoint_set_itself_is_its_own_fault(attempt):
    assert attempt(LOOK, CAP_IS_TOO_LARGE)[0].reward is None


def test_a_call_that_the_endpoint_could_not_parse_is_the_models_own_mistake(attempt):
    rollout, _ = attempt(error(400, "Failed to call a function.", code="tool_use_failed", failed_generation="<tool"))
    assert (rollout.reward, rollout.transcript[-1]["content"]) == (0, "<tool")


@each(HOPELESS)
def test_a_fault_that_every_request_would_meet_stops_the_run(attempt, fault):
    with pytest.raises(reapipe.Refusal, match=rf"answered {fault.status}.*\. Check the") as refused:
        attempt(fault, api_key="sk-private")
    assert "sk-private" not in str(refused.value)


def test_an_endpoint_that_is_down_stops_the_run(exam):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(reapipe.Refusal, match="Cannot connect to 127"):
            rewards(exam, f"http://127.0.0.1:{deaf.getsockname()[1]}/v1", retries=0)


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_an_azure_url_keeps_its_query_and_gets_the_key_in_azures_header(exam, ending):
    with model_server(solving(exam.tasks), "/openai/deployments/gpt") as server:
        assert rewards(exam, f"{server.url}{ending}?api-version=2024-10-21", api_key="sk-private") == [1, 1, 1]
    assert server.last_path == "/openai/deployments/gpt/chat/completions?api-version=2024-10-21"
    assert server.last_headers["api-key"] == "sk-private"


def test_secrets_in_the_url_stay_out_of_an_error(exam):
    with model_server(lambda _: error(400, "Bad request to ?code=c0de by me:pa55 with sk-private")) as server:
        agent = reapipe.ChatAgent(server.url.replace("//", "//me:pa55@") + "?code=c0de", "scripted", "sk-private")
        (rollout,) = reapipe.rollouts(exam.environment, exam.tasks[:1], agent)
    assert "?code=[key] by me:[key] with [key]" in rollout.error


def test_without_a_key_none_is_sent(exam, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-another-endpoint")
    monkeypatch.setenv("OPENAI_ADMIN_KEY", "sk-admin")
    with model_server(solving(exam.tasks)) as server:
        assert rewards(exam, server.url) == [1, 1, 1]
        assert rewards(exam, server.url, api_key="sk-own") == [1, 1, 1]
    assert server.authorizations == {None, "Bearer sk-own"}
    assert server.last_headers["Content-Type"] == "application/json"


@pytest.mark.parametrize(
    "url", ["localhost:8000", "", "ftp://localhost", "http://", "http://localhost:port/v1", "http://[::1"]
)
def test_a_base_url_that_is_none_is_refused(url):
    with pytest.raises(reapipe.Refusal, match="base URL"):
        reapipe.ChatAgent(url, "scripted")


def test_streaming_is_refused():
    with pytest.raises(reapipe.Refusal, match="cannot be streamed"):
        reapipe.ChatAgent("http://127.0.0.1:1", "scripted", parameters={"stream": True})
