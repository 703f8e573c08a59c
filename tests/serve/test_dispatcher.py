"""Episodes over the wire."""

from contextlib import asynccontextmanager

import httpx
import pytest

from reapipe import Client, ServerError
from reapipe.serve import registry
from tests.support.episodes import BASE, corpus, hub_of, shop
from tests.support.serving import MCP_HEADERS, rpc

pytestmark = pytest.mark.anyio

START, SCORE = "/_reapipe/episodes/start", "/_reapipe/episodes/score"
NIB = {"name": "nib"}


@pytest.fixture
def anyio_backend():
    return "asyncio"


@asynccontextmanager
async def server(*environments, **options):
    """The trainer's client, and a plain one with no token."""
    transport = hub_of(*(environments or [shop()]), http=True, **options)
    async with (
        Client(BASE, options.get("admin_token"), transport=transport) as client,
        httpx.AsyncClient(transport=transport, base_url=BASE) as http,
    ):
        yield client, http


async def names(http, prefix="", **headers):
    return [item["name"] for item in (await http.get(f"{prefix}/api/items", headers=headers)).json()]


def reason(response):
    return response.status_code, response.json()["error"]["data"]["reason"]


async def test_an_episode_s_tools_routes_and_data_plane_share_its_state_and_no_other():
    async with server() as (client, http):
        one, other = await client.start_many([{"count": 2}])
        await one.call("post_items", {"body": NIB})
        await http.post(f"{one.url}/api/items", json={"name": "cap"})
        assert await names(http, one.url) == ["pen", "ink", "nib", "cap"]
        assert await names(http, other.url) == await names(http) == ["pen", "ink"]
        assert "cap" in (await http.post(f"{one.url}/agentenv", json=rpc("data/get"))).text
        assert (await http.get(f"{one.url}/.well-known/agent-env.json")).json()["name"] == "shop"
        assert [entry["_reapipe"]["tool"] for entry in (await one.har())["log"]["entries"]] == [
            *("post_items", "post_items", "get_items")
        ]
        await http.post(f"{one.url}/agentenv", json=rpc("data/reset"))
        assert (await one.diff(), (await one.score())["calls"]) == ([], 0)


async def test_a_remote_episode_forks_and_resets():
    async with server() as (client, http):
        episode = await client.start(seed=4)
        seeded = await names(http, episode.url)
        assert seeded == [item["name"] for item in shop().start(4).call("get_items").body]
        await episode.call("post_items", {"body": NIB})
        fork = await episode.fork()
        await episode.reset()
        assert (await names(http, episode.url), await names(http, fork.url)) == (seeded, [*seeded, "nib"])
        assert [(change["kind"], change["after"]["name"]) for change in await fork.diff()] == [("created", "nib")]


async def test_a_route_that_the_model_lacks_counts_as_unfaithful():
    async with server() as (client, http):
        episode = await client.start(log=False)
        assert (await http.get(f"{episode.url}/api/nothing")).status_code == 501
        assert (await episode.score())["unfaithful"] == 1


async def test_a_header_names_an_episode_that_starts_on_first_use():
    async with server() as (client, http):
        await http.post("/api/items", json=NIB, headers={"Reapipe-Episode": "test a[1/2]"})
        assert await names(http, **{"Reapipe-Episode": "test a[1/2]"}) == ["pen", "ink", "nib"]
        assert await names(http, **{"Reapipe-Episode": "test b"}) == await names(http) == ["pen", "ink"]
        call = rpc("tools/call", {"name": "get_items"})
        assert (
            "nib" in (await http.post("/mcp", json=call, headers=MCP_HEADERS | {"Reapipe-Episode": "test a[1/2]"})).text
        )
        assert (await client.score(["shop/test a[1/2]"]))[0]["calls"] == 3
        await client.close(["shop/test a[1/2]"])
        assert await names(http, **{"Reapipe-Episode": "test a[1/2]"}) == ["pen", "ink"]
        for name in ("", "x" * 257):
            assert reason(await http.get("/api/items", headers={"Reapipe-Episode": name})) == (400, "invalid-request")


async def test_one_server_holds_several_environments():
    async with server(shop(), corpus("gitea"), shop("other shop")) as (client, http):
        listed = (await client.overview())["environments"]
        assert [environment["name"] for environment in listed] == ["shop", "gitea", "other shop"]
        await http.post(f"{listed[2]['url']}/api/items", json=NIB)
        assert (await names(http, listed[2]["url"]), await names(http)) == (["pen", "ink", "nib"], ["pen", "ink"])
        episodes = await client.start_many([{"environment": "gitea"}, {"environment": "shop"}])
        assert [len(await episode.tools()) for episode in episodes] == [listed[1]["tools"], listed[0]["tools"]]
        for name in (None, "shpo"):
            with pytest.raises(ServerError, match=r"unknown-environment: .* This server has: shop, gitea"):
                await client.start(name)


async def test_a_batch_starts_whole_or_not_at_all():
    async with server(max_episodes=3) as (client, http):
        for batch in ([{}, {"environment": "absent"}], [{"count": 4}], [{"count": 10**15}]):
            with pytest.raises(ServerError):
                await client.start_many(batch)
        assert (await client.overview())["live_episodes"] == 0
        episodes = await client.start_many([{"count": 3}])
        assert len({episode.id for episode in episodes}) == 3 and len(episodes[0].id) >= 22
        with pytest.raises(ServerError, match="too-many-episodes: 3 of at most 3"):
            await episodes[0].fork()
        assert reason(await http.get("/api/items", headers={"Reapipe-Episode": "a"})) == (429, "too-many-episodes")
        await client.close(episodes[:1] * 2)
        await client.start()


async def test_an_episode_that_has_gone_says_how(monkeypatch):
    now = [0]
    monkeypatch.setattr(registry, "monotonic", lambda: now[0])
    async with server(idle_seconds=60) as (client, http):
        idle, busy, closed = await client.start_many([{"count": 3}])
        await names(http, **{"Reapipe-Episode": "named"})
        await closed.close()
        for now[0] in (40, 80):
            await busy.call("get_items")
        with pytest.raises(ServerError, match="expired: This episode expired after 60 seconds"):
            await idle.call("get_items")
        assert reason(await http.get("/api/items", headers={"Reapipe-Episode": "named"})) == (410, "expired")
        scores = await client.score([idle, busy, closed, "invented"])
        reasons = [score["error"]["data"]["reason"] if "error" in score else score["calls"] for score in scores]
        assert reasons == ["expired", 2, "closed", "unknown-episode"]
        assert (await client.overview())["live_episodes"] == 1


async def test_an_episode_cannot_grow_past_its_limit():
    async with server(max_episode_bytes=2000) as (client, http):
        episode = await client.start(log=False)
        state = (await http.post(f"{episode.url}/agentenv", json=rpc("data/get"))).json()["result"]
        state["parts"][0]["data"]["rea_state"]["entities"][0]["fields"]["name"] = "x" * 3000
        refused = (await http.post(f"{episode.url}/agentenv", json=rpc("data/add", state))).json()
        assert "more than 2000 bytes" in refused["error"]["message"]
        statuses = [(await http.post(f"{episode.url}/api/items", json={"name": c * 1200})).status_code for c in "abc"]
        assert (statuses, (await episode.score())["ended"]) == ([201, 201, 409], "max-bytes")


async def test_the_admin_token_guards_all_but_the_agent_s_own_calls():
    async with server(admin_token="sesame") as (client, http):
        episode = await client.start()
        assert not (await episode.call("post_items", {"body": NIB}))["isError"]
        assert await names(http, episode.url) == ["pen", "ink", "nib"]
        planes = ["/agentenv", "/_reapipe/envs/shop/agentenv", f"{episode.url}/agentenv"]
        guarded = [(path, rpc("data/get"), {}) for path in planes] + [
            (START, {"episodes": [{}]}, {}),
            (SCORE, {"episodes": [episode.id]}, {}),
            ("/api/items", NIB, {"Reapipe-Episode": "a"}),
        ]
        for path, body, headers in guarded:
            for wrong in ({}, {"Authorization": "Bearer sesam"}, {"Authorization": "sesame"}):
                assert reason(await http.post(path, json=body, headers=headers | wrong)) == (401, "unauthorized")
            for right in ({"Authorization": "bearer sesame"}, {"Reapipe-Admin-Token": "sesame", "Authorization": "x"}):
                assert (await http.post(path, json=body, headers=headers | right)).is_success
        assert reason(await http.post("/_reapipe/tasks", json={"count": 1})) == (401, "unauthorized")
        for path in ("/_reapipe/e/shop/a/api/items", "/_reapipe/e/shop%2Fa/api/items"):
            assert reason(await http.get(path)) == (404, "unknown-episode")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"{", "not what this route takes"),
        (b'{"episodes": [{"sede": 1}]}', "unknown field `sede`"),
        (b'{"episodes": [{"seed": "1"}]}', "$.episodes[0].seed"),
        (b'{"episodes": [{"count": 0}]}', "$.episodes[0].count"),
        (b'{"episodes": [{"task": {"id": 1}}]}', "not a task"),
    ],
)
async def test_a_wrong_request_is_told_what_is_wrong(body, words):
    async with server() as (_, http):
        response = await http.post(START, content=body)
        assert reason(response) == (400, "invalid-request") and words in response.json()["error"]["message"]


async def test_a_wrong_route_or_method_is_told_the_right_one():
    async with server() as (_, http):
        assert "episodes/start" in (await http.post("/_reapipe/start")).text
        assert (await http.get(START)).headers["allow"] == "POST"
