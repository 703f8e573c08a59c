"""A recorded hop is no tool, but `--http` serves it."""

import httpx
import pytest

import reapipe
from tests.support.episodes import BASE, hub_of
from tests.support.har import ORIGIN, entry, write_har
from tests.support.serving import PEN, SHOP

pytestmark = pytest.mark.anyio


def hop(url, location, status=302, method="GET"):
    return entry(method, url, status=status, headers={"Location": location})


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    hops = [
        hop("/api/things", f"{ORIGIN}/api/items", 301),
        hop("/api/latest?of=pen", "/api/items/1"),
        hop("/api/latest?of=ink", "//app.test/api/items/2"),
        hop("/api/items/7", "1", 308),
        hop("/api/items/2", "/login"),
        hop("/api/things", "/api/items", 307, "POST"),
        hop("/api/again", "/api/again"),
        hop("/api/away", "https://cdn.test/file"),
        hop("http://other.test/api/foreign", "/api/items"),
    ]
    return reapipe.load(write_har(tmp_path_factory.mktemp("hops") / "shop.har", *hops, *SHOP))


@pytest.fixture
async def http(environment):
    async with httpx.AsyncClient(transport=hub_of(environment, http=True), base_url=BASE) as client:
        yield client


def test_a_hop_is_no_tool(environment):
    assert {tool.name for tool in environment.tools} == {
        "get_items",
        "get_items_by_id",
        "post_items",
        "delete_items_by_id",
    }


@pytest.mark.parametrize(
    ("url", "status", "location"),
    [
        ("/api/things", 301, f"{BASE}/api/items"),
        ("/api/latest?of=pen", 302, "/api/items/1"),
        ("/api/latest?of=ink", 302, f"{BASE}/api/items/2"),
        ("/api/items/7", 308, "1"),
        ("/api/away", 302, "https://cdn.test/file"),
        ("/api/items/2", 200, None),
        ("/api/again", 501, None),
        ("/api/foreign", 501, None),
        ("/api/latest?of=cup", 501, None),
    ],
)
async def test_a_hop_keeps_its_status_and_points_here(http, url, status, location):
    response = await http.get(url)
    assert (response.status_code, response.headers.get("location")) == (status, location)
    assert response.headers["reapipe-source"].startswith("recording; reason=redirect") == bool(location)


async def test_a_client_that_follows_hops_stays_in_its_episode(http):
    (episode,) = (await http.post("/_reapipe/episodes/start", json={"episodes": [{}]})).json()["episodes"]
    http.follow_redirects = True
    assert (await http.post(f"{episode['url']}/api/things", json={"name": "nib"})).status_code == 201
    assert len((await http.get(f"{episode['url']}/api/things")).json()) == 3
    assert len((await http.get("/api/things")).json()) == 2
    assert (await http.get(f"{episode['url']}/api/items/7")).json() == PEN
