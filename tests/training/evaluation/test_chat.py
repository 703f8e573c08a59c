"""The conversation of the agent that is a model."""

import json

import pytest
from msgspec.structs import replace

import reapipe
from tests.support.model_server import calling, model_server, saying

NIB = ("post_items", {"body": {"name": "nib"}})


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


def test_each_task_offers_its_own_tools(exam):
    tasks = [replace(exam.tasks[0], tools=("post_items",)), replace(exam.tasks[1], tools=("get_items",))]
    with model_server(lambda _: saying("No.")) as server:
        reapipe.rollouts(exam.environment, tasks, reapipe.ChatAgent(server.url, "scripted"), concurrency=1)
    offered = [[tool["function"]["name"] for tool in request["tools"]] for request in server.requests]
    assert offered == [["post_items", "submit_answer"], ["get_items", "submit_answer"]]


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


@pytest.mark.parametrize("malformed", ['{"body": ', "[]", ""])
def test_only_well_formed_arguments_go_back_to_the_endpoint(attempt, malformed):
    rollout, requests = attempt(calling(("post_items", malformed), NIB), saying("Done."))
    sent, kept = (
        [call["function"]["arguments"] for call in messages[2]["tool_calls"]]
        for messages in (requests[1]["messages"], rollout.transcript)
    )
    assert (sent, kept) == (["{}", json.dumps(NIB[1])], [malformed, json.dumps(NIB[1])])
