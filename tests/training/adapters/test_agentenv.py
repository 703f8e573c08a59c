"""The server of a bundle with agent tasks. tests/bundle runs it in the framework."""

import sys

import httpx
import msgspec
import pytest

from tests.support.ports import free_port
from tests.support.processes import call_tool, listening
from tests.support.serving import rpc


@pytest.fixture
def server(shop_exam):
    port, command = free_port(), [sys.executable, "-m", "reapipe.training.adapters.agentenv", shop_exam.bundle]
    with listening(command, port, env={"MCP_PORT": port}) as base:
        yield base


def data_plane(server, method, document=None):
    params = {"parts": [{"kind": "data", "data": document}]} if document else None
    return httpx.post(f"{server}/agentenv", json=rpc(method, params), trust_env=False).json()


def state_of(server):
    return data_plane(server, "data/get")["result"]["parts"][0]["data"]


def test_the_data_plane_takes_one_task_and_gives_the_score_only_at_the_end(server, shop_exam):
    one, two, _ = ({"reapipe_task": msgspec.to_builtins(task)} for task in shop_exam.tasks)
    assert "not a task" in data_plane(server, "data/add", {"reapipe_task": {}})["error"]["message"]
    assert data_plane(server, "data/reset")["result"] == data_plane(server, "data/add", two)["result"] == {}
    assert call_tool(server, "post_items", {"body": {"name": "nib"}})["status"] == 201
    state = state_of(server)
    assert "reapipe_score" not in state
    for call in [("data/reset",), ("data/add", one), ("data/add", state)]:
        assert "has its task" in data_plane(server, *call)["error"]["message"]
    assert httpx.post(f"{server}/_reapipe/tasks", json={"count": 1}, trust_env=False).status_code == 404
    call_tool(server, "submit_answer")
    assert call_tool(server, "post_items", {"body": {"name": "jar"}})["error"] == "episode-over"
    assert state_of(server)["reapipe_score"]["reward"] == 0.5
