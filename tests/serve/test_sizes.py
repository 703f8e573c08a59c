"""Whatever state a server writes, it loads; and the limit on a request's headers."""

import http.client
import json
from urllib.parse import urlsplit

import httpx
import pytest

import reapipe
from reapipe import limits
from reapipe.serve.in_process import BackgroundServer
from tests.support.commands import invoke
from tests.support.har import entry, write_har
from tests.support.processes import call_tool
from tests.support.serving import rpc, serving

LIMIT = 6_000_000


@pytest.fixture(scope="module")
def server(shop_har):
    with serving(shop_har, "--http", "--max-state-bytes", LIMIT, "--max-episode-bytes", 5000) as server:
        yield server


@pytest.fixture
def client(server):
    server.data("data/reset")
    with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        yield client


def create(client, size, prefix=""):
    return client.post(f"{prefix}/api/items", json={"name": "x" * size})


def data(client, method, params=None, prefix=""):
    return client.post(f"{prefix}/agentenv", json=rpc(method, params)).json()


def test_the_shared_state_stops_at_its_limit_and_loads_again_as_it_was_given(server, client):
    assert [create(client, 2_500_000).status_code for _ in range(3)] == [201, 201, 409]
    refused = call_tool(server.url, "post_items", {"body": {"name": "x" * 2_500_000}})
    assert refused["error"] == "state-full" and "--max-state-bytes" in refused["message"]
    assert create(client, 3).json() == {"id": 5, "name": "xxx"}
    state = data(client, "data/get")["result"]
    data(client, "data/reset")
    assert data(client, "data/add", state)["result"] == {}
    assert data(client, "data/get")["result"] == state
    assert create(client, 2_500_000).status_code == 409
    assert client.delete("/api/items/3").status_code == 204
    assert create(client, 2_500_000).status_code == 201


def test_an_episode_loads_what_it_wrote_though_that_is_over_its_own_limit(client):
    one, other = (started["url"].removeprefix(str(client.base_url)) for started in start(client, 2))
    assert {create(client, 20, one).status_code for _ in range(60)} == {201}
    state = data(client, "data/get", prefix=one)["result"]
    assert len(json.dumps(state)) > 5000
    assert data(client, "data/add", state, other)["result"] == {}
    assert [create(client, 9000, one).status_code for _ in range(2)] == [201, 409]
    assert data(client, "data/add", data(client, "data/get", prefix=one)["result"], one)["result"] == {}


def start(client, count):
    return client.post("/_reapipe/episodes/start", json={"episodes": [{"count": count, "log": False}]}).json()[
        "episodes"
    ]


def test_in_python_any_state_loads_but_a_server_gives_none_that_it_would_refuse(shop_har):
    environment = reapipe.load(shop_har, max_state_bytes=2000)
    episode = environment.start()
    episode.call("post_items", {"body": {"name": "x" * 3000}})
    (other := environment.start()).load(episode.dump())
    assert other.call("get_items_by_id", {"id": 3}).content["body"]["name"] == "x" * 3000
    with BackgroundServer(environment.served) as background, background.mounted(episode) as (url, _):
        error = httpx.post(f"{url}/agentenv", json=rpc("data/get"), trust_env=False).json()["error"]
    assert error["code"] == -32602 and "the limit is 2000. --max-state-bytes" in error["message"]


@pytest.mark.integration
def test_a_build_takes_the_limit_and_its_bundle_keeps_it(tmp_path):
    write_har(tmp_path / "notes.har", entry("GET", "/api/notes", [{"id": n, "text": "word " * 400} for n in (1, 2)]))

    def built(limit):
        invoke("build", "notes.har", "--name", "notes", "--max-state-bytes", limit, cwd=tmp_path)
        return reapipe.load(tmp_path / "build/notes").served

    assert not built(2000).state["served"]
    for limit in (2**26, 2**27):
        served = built(limit)
        assert (served.state["served"], served.max_state_bytes) == (True, limit)


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/api/items", {"a": "x" * 2**22}),
        ("/api/items", {f"h{n}": "x" for n in range(20_000)}),
        ("/" + "x" * 2**18, {}),
    ],
    ids=["long", "many", "line"],
)
def test_headers_past_the_limit_are_refused_and_each_request_has_its_own_room(server, path, headers):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=60)
    for _ in range(3):
        connection.request("GET", "/api/items/1", headers={"a": "x" * (limits.MAX_HEADER_BYTES - 200)})
        assert json.load(connection.getresponse())["name"] == "pen"
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    assert (response.status, json.load(response)["error"]["code"]) == (431, -32000)
    connection.close()
