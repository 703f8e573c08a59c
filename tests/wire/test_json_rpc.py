import pytest

from tests.support.dialects import Copy
from tests.support.har import entry
from tests.support.tables import rows, story

MISSING = {"code": -32004, "message": "Tool not found"}


def call(id, verb, /, **params):
    return {"jsonrpc": "2.0", "id": id, "method": f"tool.{verb}", "params": params}


@pytest.fixture
def copy(tmp_path):
    """Every two calls travel together, and their replies come back in the other order."""
    calls, replies = [], []
    for n, (verb, id, sent, result) in enumerate(story(rows())):
        calls.append(call(n, verb, **({"id": id} if id else {}), **(sent or {})))
        replies.append({"jsonrpc": "2.0", "id": n, **({"result": result} if result else {"error": MISSING})})
    pairs = range(0, len(calls), 2)
    return Copy(tmp_path, *(entry("POST", "/rpc", replies[n : n + 2][::-1], sent=calls[n : n + 2]) for n in pairs))


def test_each_method_is_a_tool(copy):
    assert copy.tools == ["tool_add", "tool_edit", "tool_get", "tool_list", "tool_remove"]
    assert copy.episode.call("tool_get", {"params": {"id": 5}}).body["result"] == rows()[4]
    assert copy.gives_back("json-rpc")


def test_a_batch_runs_in_order_and_each_reply_has_its_calls_id(copy):
    notification = {"jsonrpc": "2.0", "method": "tool.remove", "params": {"id": 1}}
    batch = [call("a", "edit", id=6, name="Lathe"), notification, call(2.5, "get", id=1)]
    assert copy.http.post("/rpc", json=batch).json() == [
        {"jsonrpc": "2.0", "id": "a", "result": rows()[5] | {"name": "Lathe"}},
        {"jsonrpc": "2.0", "id": 2.5, "error": MISSING},
    ]
    assert copy.http.post("/rpc", json=notification).status_code == 204


def test_a_batch_with_an_unknown_method_is_refused_whole(copy):
    response = copy.http.post("/rpc", json=[call(1, "remove", id=2), call(2, "polish")])
    assert (response.status_code, copy.episode.diff()) == (501, [])


def test_the_calls_of_one_record_are_numbered_within_it(copy):
    assert [record.ordinal for record in copy.environment.served.environment.records[:4]] == [0, 0.1, 1, 1.1]
