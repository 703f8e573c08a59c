"""The agent that is a model, against endpoints that misbehave in the usual ways."""

import json
import socket

import pytest

import reapipe
from tests.support.model_server import Fault, calling, model_server, saying, solving, turn_of

NIB = ("post_items", {"body": {"name": "nib"}})


@pytest.fixture
def attempt(exam):
    """The rollout of the first task, and the requests that it made, when the endpoint gives these replies."""

    def run(*replies, **options):
        waiting = iter(replies)
        with model_server(lambda _: next(waiting, replies[-1])) as server:
            agent = reapipe.ChatAgent(server.url, "scripted", **options)
            (rollout,) = reapipe.rollouts(exam.environment, exam.tasks[:1], agent)
        return rollout, server.requests

    return run


def test_the_model_is_shown_the_task_the_tools_and_each_result(attempt, exam):
    rollout, requests = attempt(calling(NIB, ("get_items", {})), calling(("submit_answer", "")))
    assert (rollout.reward, rollout.score.ended) == (1, "submitted")
    assert [tool["function"]["name"] for tool in requests[0]["tools"]] == [
        *(tool.name for tool in exam.environment.tools),
        "submit_answer",
    ]
    _, task, reply, created, listed = requests[1]["messages"]
    assert task == {"role": "user", "content": "Add a nib."}
    assert reply.keys() == {"role", "tool_calls"}
    assert (created["tool_call_id"], listed["tool_call_id"]) == ("call_0", "call_1")
    assert json.loads(listed["content"])["body"][-1]["name"] == "nib"
    assert rollout.transcript[2]["usage"]["completion_tokens"] == 1


def test_an_answer_without_a_call_ends_the_rollout_with_what_it_earned(attempt):
    rollout, requests = attempt(calling(NIB), saying("Done."))
    assert (rollout.reward, rollout.score.ended, len(requests)) == (1, None, 2)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (("post_items", '{"body": '), "invalid-arguments"),
        (("post_items", "[]"), "invalid-arguments"),
        (("fly", {}), "unknown-tool"),
    ],
)
def test_a_malformed_call_is_explained_and_counts_towards_the_cap(attempt, exam, call, error):
    rollout, requests = attempt(calling(call))
    assert json.loads(requests[1]["messages"][-1]["content"])["error"] == error
    assert (rollout.reward, rollout.score.ended, len(requests)) == (0, "max-calls", exam.tasks[0].max_calls)


def test_arguments_may_come_as_an_object(attempt):
    message = {"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": NIB[0], "arguments": NIB[1]}}]}
    assert attempt(message, saying("Done."))[0].reward == 1


def test_a_busy_endpoint_is_asked_again(attempt):
    rollout, requests = attempt(Fault(429), Fault(503), calling(NIB), saying("Done."))
    assert (rollout.reward, [turn_of(request) for request in requests]) == (1, [0, 0, 0, 1])


@pytest.mark.parametrize(
    ("fault", "tries"),
    [
        (Fault(500), 3),
        (Fault(400), 1),
        (Fault(200, "<html>"), 1),
        (Fault(200, '{"choices": []}'), 1),
        (Fault(200, "[]"), 1),
    ],
)
def test_a_request_that_fails_for_good_leaves_a_transcript_and_no_reward(attempt, fault, tries):
    rollout, requests = attempt(calling(NIB), fault, retries=2)
    assert (rollout.reward, rollout.score.reward, len(requests)) == (None, 1, 1 + tries)
    assert f"answered {fault.status}" in rollout.error
    assert [message["role"] for message in rollout.transcript] == ["system", "user", "assistant", "tool"]


def test_a_full_context_is_the_models_own_failure(attempt):
    rollout, _ = attempt(calling(("get_items", {})), Fault(400, '{"error": {"code": "context_length_exceeded"}}'))
    assert (rollout.reward, rollout.error) == (0, None)


def test_a_wrong_key_stops_the_run_and_is_not_repeated(attempt):
    with pytest.raises(reapipe.Refusal, match="Check the API key") as refused:
        attempt(Fault(401, "sk-private is wrong"), api_key="sk-private")
    assert "sk-private" not in str(refused.value)


def test_an_endpoint_that_is_down_stops_the_run(exam):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        agent = reapipe.ChatAgent(f"http://127.0.0.1:{deaf.getsockname()[1]}/v1", "scripted", retries=0, timeout=5)
        with pytest.raises(reapipe.Refusal, match="Cannot connect to 127"):
            reapipe.rollouts(exam.environment, exam.tasks, agent)


@pytest.mark.parametrize(
    "url", ["localhost:8000", "", "ftp://localhost", "http://", "http://localhost:port/v1", "http://[::1"]
)
def test_a_base_url_that_is_none_is_refused(url):
    with pytest.raises(reapipe.Refusal, match="base URL"):
        reapipe.ChatAgent(url, "scripted")


@pytest.mark.parametrize("ending", ["/", "/chat/completions"])
def test_a_base_url_may_be_pasted_with_more_at_its_end(exam, ending):
    with model_server(solving(exam.tasks)) as server:
        done = reapipe.rollouts(exam.environment, exam.tasks, reapipe.ChatAgent(server.url + ending, "scripted"))
    assert [rollout.reward for rollout in done] == [1, 1, 1]
