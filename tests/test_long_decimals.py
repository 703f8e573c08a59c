"""A decimal that a float would round keeps its digits, from the HAR to every way out."""

import pytest

from reapipe import jsontext
from reapipe.tasks.files import tasks_document
from tests.support.dialects import Copy, is_sure
from tests.support.har import entry
from tests.support.serving import MCP_HEADERS, client_of, rpc

JSON = "application/json"
GOLD, TIN, NEW = "2045.123456789012345678", "0.100000000000000000001", "7.000000000000000000009"


def coin(number, name, rate):
    return f'{{"id":{number},"name":"{name}","rate":{rate}}}'


def call(method, path, answer, sent=None, status=200):
    return entry(method, f"/api/coins{path}", answer, sent=sent, status=status, media_type=JSON, sent_type=JSON)


def created(number, name, rate):
    yield call("POST", "", coin(number, name, rate), f'{{"name":"{name}","rate":{rate}}}', 201)
    yield call("GET", f"/{number}", coin(number, name, rate))


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    rows = [coin(1, "gold", GOLD), coin(2, "tin", TIN), coin(3, "lead", "12.5")]
    return Copy(
        tmp_path_factory.mktemp("coins"),
        call("GET", "", f"[{','.join(rows)}]"),
        call("GET", "?sort=rate", f"[{rows[1]},{rows[2]},{rows[0]}]"),
        call("GET", "/1", rows[0]),
        *created(4, "zinc", "3.333333333333333333333"),
        *created(5, "iron", "4.444444444444444444444"),
    )


def test_over_http(copy):
    assert copy.http.get("/api/coins/1").text == coin(1, "gold", GOLD)
    for number, rate in ((4, NEW), (5, "8.5")):
        made = copy.http.post("/api/coins", content=f'{{"name":"n{number}","rate":{rate}}}')
        assert (made.text, is_sure(made)) == (coin(number, f"n{number}", rate), True)
    assert [row["id"] for row in copy.http.get("/api/coins?sort=rate").json()] == [2, 4, 5, 3, 1]


def test_through_tools_documents_snapshots_and_tasks(copy, tmp_path):
    episode = copy.environment.start()
    assert coin(4, "new", NEW) in episode.call("post_coins", {"body": {"name": "new", "rate": NEW}}).text
    episode.load(jsontext.loads(jsontext.dumps(episode.dump())))
    episode.snapshot().save(tmp_path / "saved.json")
    episode = copy.environment.resume(tmp_path / "saved.json")
    assert all(rate in episode.call("get_coins").text for rate in (GOLD, TIN, NEW))
    assert jsontext.dumps(tasks_document(copy.environment.served, copy.environment.tasks(5)))


@pytest.mark.anyio
@pytest.mark.parametrize("meta", [{}, {"_meta": {"through": "the SDK"}}])
async def test_in_the_text_of_an_mcp_result(copy, meta):
    async with client_of(copy.environment.served) as client:
        reply = await client.post("/mcp", json=rpc("tools/call", {"name": "get_coins", **meta}), headers=MCP_HEADERS)
    assert GOLD in reply.json()["result"]["content"][0]["text"]
