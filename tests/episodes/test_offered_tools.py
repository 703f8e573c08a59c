"""An episode lists and accepts only the tools that its task offers, by whichever door it is called."""

import httpx
import pytest
from msgspec.structs import replace

import reapipe
from reapipe import Refusal, jsontext
from reapipe.serve.in_process import transport_of
from tests.support.episodes import BASE, add, hub_of, names, nib_task, shop
from tests.support.har import ORIGIN
from tests.support.serving import rpc

OFFERED = ["get_items", "post_items", "submit_answer"]


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def task():
    return replace(nib_task(), tools=("post_items", "get_items", "lost_in_a_rebuild"))


def test_a_tool_that_is_left_out_is_not_listed_run_or_suggested(task):
    episode = shop().start(task=task)
    assert [tool.name for tool in episode.tools] == [tool["name"] for tool in episode.anthropic_tools()] == OFFERED
    refused = episode.call("delete_items_by_id", {"id": 1})
    assert refused.content["error"] == "unknown-tool" and names(episode) == ["pen", "ink"]
    assert "by_id" not in episode.call("get_items_by").content["message"].partition("nearest")[2]
    assert add(episode, "nib").status == 201
    assert (episode.score().calls, episode.score().unfaithful) == (4, 0)


def test_nor_does_a_result_that_another_episode_got_let_it_through(task):
    for _ in range(3):
        assert shop().start().call("get_items_by_id", {"id": 1}).status == 200
    assert shop().start(task=task).call("get_items_by_id", {"id": 1}).is_error


def test_its_route_is_closed_too(task):
    episode = shop().start(task=task)
    with httpx.Client(transport=transport_of(episode), base_url=ORIGIN) as client:
        assert "The task left out delete_items_by_id" in client.delete("/api/items/1").text
        assert len(client.get("/api/items").json()) == 2
    assert episode.score().doubted_writes == 0


def test_the_offer_goes_with_the_task_through_forks_files_and_restores(task, tmp_path):
    episode, free = shop().start(task=task), shop().start()
    episode.snapshot().save(tmp_path / "moment.json")
    episode.reset()
    for one in (episode, episode.fork(), shop().resume(tmp_path / "moment.json")):
        assert [tool.name for tool in one.tools] == OFFERED
    episode.restore(free.snapshot())
    assert episode.tools == shop().tools


def test_a_task_offers_no_tool_that_the_server_excludes(task, shop_exam):
    environment = reapipe.load(shop_exam.bundle, exclude=["post_items"])
    assert add(environment.start(task=task), "nib").is_error
    with pytest.raises(Refusal, match="None of the task's tools is served"):
        environment.start(task=replace(task, tools=("post_items",)))


@pytest.mark.anyio
@pytest.mark.parametrize("meta", [{}, {"_meta": {"unknown-to-the-fast-lane": 1}}], ids=["fast lane", "SDK"])
async def test_so_it_is_over_mcp(task, meta):
    async with httpx.AsyncClient(transport=hub_of(shop()), base_url=BASE) as http:
        started = await http.post("/_reapipe/episodes/start", json={"episodes": [{"task": jsontext.to_builtins(task)}]})

        async def ask(method, **params):
            reply = await http.post(started.json()["episodes"][0]["mcp_url"], json=rpc(method, params | meta))
            return reply.json()["result"]

        assert [tool["name"] for tool in (await ask("tools/list"))["tools"]] == OFFERED
        refused = await ask("tools/call", name="delete_items_by_id", arguments={"id": 1})
        assert refused["structuredContent"]["error"] == "unknown-tool"
        assert len((await ask("tools/call", name="get_items"))["structuredContent"]["body"]) == 2
