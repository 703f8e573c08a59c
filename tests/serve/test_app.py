"""The checks that every route shares, the card, and a site as a unit."""

import pytest
from msgspec.structs import replace

from reapipe.episodes.recent import RecentResults
from reapipe.limits import MAX_REQUEST_BYTES, max_data_plane_bytes
from reapipe.serve.guard import Guard
from tests.support.serving import MCP_HEADERS, SHOP, client_of, rpc, served_from

pytestmark = pytest.mark.anyio

CARD = "/.well-known/agent-env.json"
ROUTES = [("POST", "/mcp"), ("POST", "/agentenv"), ("GET", CARD), ("GET", "/api/items"), ("GET", "/unknown")]


@pytest.mark.parametrize("bound", ["127.0.0.1", "0.0.0.0"])
@pytest.mark.parametrize(("method", "path"), ROUTES)
async def test_every_route_checks_host_origin_and_size(shop, bound, method, path):
    limit = max_data_plane_bytes() if path == "/agentenv" else MAX_REQUEST_BYTES

    async def endless():
        while True:
            yield b" " * 2**20

    async with client_of(shop, Guard(bound), http=True) as client:
        replies = [
            await client.request(method, path, headers={"host": "elsewhere.test"}),
            await client.request(method, path, headers={"origin": "https://elsewhere.test"}),
            await client.request(method, path, content=b" " * (limit + 1)),
            await client.request(method, path, content=endless()),
        ]
    assert [reply.status_code for reply in replies] == [421, 403, 413, 413]
    assert {reply.json()["error"]["code"] for reply in replies} == {-32000}


@pytest.mark.parametrize(
    ("host", "on_loopback", "on_every_interface"),
    [
        *((host, True, True) for host in ("localhost", "LOCALHOST:80", "127.0.0.1:9", "[::1]:9", "a.tunnel.test")),
        *((host, False, True) for host in ("shop:18765", "host.docker.internal:9", "192.0.2.7:9")),
        *(
            (host, False, False)
            for host in ("", "localhost.other.test", "127.0.0.1.other.test", "other.test@localhost")
        ),
        *((host, False, False) for host in ("localhost:x", "[::1", "localhost/path")),
    ],
)
def test_which_hosts_are_answered(host, on_loopback, on_every_interface):
    guards = [Guard(bound, hosts=["*.tunnel.test"]) for bound in ("127.0.0.1", "::")]
    assert [guard.check({b"host": host.encode()}) is None for guard in guards] == [on_loopback, on_every_interface]


@pytest.mark.parametrize(
    ("origin", "welcome"),
    [
        *((origin, True) for origin in ("http://localhost:3000", "http://shop:18765", "https://ui.test")),
        *((origin, False) for origin in ("null", "", "http://shop:1", "http://localhost.other.test", "http://ui.test")),
    ],
)
def test_which_origins_are_answered(origin, welcome):
    guard = Guard("0.0.0.0", origins=["https://ui.test/"])
    assert (guard.check({b"host": b"shop:18765", b"origin": origin.encode()}) is None) is welcome


async def test_the_gateway_s_readiness_probe_passes(shop):
    async with client_of(shop) as client:
        statuses = [(await client.get(path)).status_code for path in ("/ready", "/mcp", "/agentenv", "/api/items")]
    assert statuses == [404, 405, 405, 404]


async def test_the_card_lists_what_mcp_lists_and_declares_the_data_plane(shop):
    async with client_of(shop) as client:
        card = (await client.get(CARD)).json()
        listed = (await client.post("/mcp", json=rpc("tools/list"), headers=MCP_HEADERS)).json()["result"]["tools"]
    assert all(tool.pop("annotations") for tool in listed)
    assert card["capabilities"]["tools"] == listed != []
    assert card["capabilities"]["operations"] == ["data/reset", "data/add", "data/get"]
    assert [extension["uri"] for extension in card["capabilities"]["extensions"]] == ["urn:agentenv:intake/v1"]
    assert (card["name"], card["url"], card["children_environments"]) == (shop.name, "/agentenv", None)


async def test_replay_has_no_data_plane(tmp_path):
    async with client_of(served_from(tmp_path, *SHOP, replay_only=True)) as client:
        capabilities = (await client.get(CARD)).json()["capabilities"]
        error = (await client.post("/agentenv", json=rpc("data/reset"))).json()["error"]
    assert (capabilities["operations"], capabilities["extensions"]) == ([], None)
    assert error["code"] == -32601 and "data/reset" in error["message"]


async def test_two_sites_of_one_environment_share_nothing(shop):
    async with client_of(shop, http=True) as one, client_of(shop, http=True) as other:
        assert (await one.post("/api/items", json={"name": "mug"})).status_code == 201
        assert [len((await client.get("/api/items")).json()) for client in (one, other)] == [3, 2]


async def test_a_fault_in_the_engine_is_reported_and_logged(shop, caplog):
    class Broken:
        environment, state, user = shop.environment, shop.environment.initial, None

        def call(self, request, match):
            raise RuntimeError("private detail")

    forgetful = replace(shop, recent=RecentResults())  # Other tests have made the same call.
    async with client_of(forgetful, episode=Broken(), http=True) as client:
        plain = await client.get("/api/items")
        tool = await client.post("/mcp", json=rpc("tools/call", {"name": "get_items"}), headers=MCP_HEADERS)
    assert plain.status_code == 500 and tool.json()["result"]["isError"]
    assert "private detail" not in plain.text + tool.text
    assert caplog.text.count("RuntimeError: private detail") == 2
