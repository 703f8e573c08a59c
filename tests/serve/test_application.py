"""`--http`: the application's own routes."""

import pytest

from tests.support.har import ORIGIN, entry
from tests.support.serving import INK, PEN, SHOP, client_of, served_from

pytestmark = pytest.mark.anyio

FORM = "application/x-www-form-urlencoded"
LINKS = f'<{ORIGIN}/api/feed?page=2>; rel="next", <{ORIGIN}.other.test/x>; rel="help"'
ENTRIES = (
    entry("GET", "/api/guarded", ")]}'\n" + '{"a":1}', media_type="application/json"),
    entry("GET", "/api/feed", [1], headers={"Link": LINKS, "X-Total-Count": "9", "Content-Encoding": "gzip"}),
    entry("GET", "/api/named", {}, headers={"X-Name": "café 名"}),
    entry("POST", "/api/preview", "<script>alert(1)</script>", sent={}, media_type="text/html"),
    entry("POST", "/api/preview", {}, sent={"as": "json"}),
    entry("GET", "/api/readme", "café"),
    entry("GET", "/api/logo?as=json", {"width": 1}),
    entry("GET", "/api/logo", b"\x00\xff\x01"),
    entry("POST", "/api/things", {"id": 1}, sent={}, status=201, headers={"Location": f"{ORIGIN}/api/things/1"}),
    *(entry("POST", "/api/vote", {"for": who}, sent=f"who={who}&n=1", sent_type=FORM) for who in ("ann", "bob")),
    *(entry("PUT", "/api/page", {"saw": tag}, sent={}, request_headers={"If-Match": tag}) for tag in ("v1", "v2")),
)


@pytest.fixture(scope="module")
def replaying(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replaying")
    return served_from(folder, *SHOP, *ENTRIES, replay_only=True, exclude=["post_items"])


@pytest.fixture
async def client(replaying):
    async with client_of(replaying, http=True) as client:
        yield client


async def test_a_write_shows_in_later_reads_until_a_reset(shop):
    async with client_of(shop, http=True) as client:
        created = await client.post("/api/items", json={"name": "mug"})
        listed = await client.get("/api/items")
        await client.post("/agentenv", json={"jsonrpc": "2.0", "id": 1, "method": "data/reset"})
        assert (created.status_code, listed.json()) == (201, [PEN, INK, created.json()])
        assert listed.headers["reapipe-source"] == "state; view=list"
        assert (await client.get("/api/items")).json() == [PEN, INK]


async def test_an_unknown_route_gets_501_and_the_nearest_known_one(client):
    reply = await client.get("/api/itmes")
    assert reply.status_code == 501 and "/api/items" in reply.json()["message"]
    assert reply.headers["reapipe-source"] == "refused; reason=unknown-route"


async def test_a_tool_that_was_left_out_has_no_route(client):
    reply = await client.post("/api/items", json={"name": "pad"})
    assert (reply.status_code, reply.json()["error"]) == (501, "not-served")


async def test_a_recording_says_which_it_is(client):
    source = (await client.get("/api/items/2")).headers["reapipe-source"]
    assert source.startswith("recording;") and source.endswith("record=2; exact=true")


@pytest.mark.parametrize(
    ("path", "content", "media_type"),
    [
        ("/api/guarded", b")]}'\n" + b'{"a":1}', "application/json"),
        ("/api/readme", "café".encode(), "text/plain; charset=utf-8"),
        ("/api/logo", b"\x00\xff\x01", "application/octet-stream"),
    ],
)
async def test_bodies_are_sent_as_they_were_recorded(client, path, content, media_type):
    reply = await client.get(path)
    assert (reply.content, reply.headers["content-type"]) == (content, media_type)


async def test_a_captured_page_cannot_run_scripts(client):
    page = await client.post("/api/preview", json={})
    assert page.text.startswith("<script>") and page.headers["content-security-policy"] == "sandbox"


async def test_head_and_204_carry_no_body(client):
    got, head = await client.get("/api/items"), await client.head("/api/items")
    assert (head.status_code, head.content, head.headers["content-length"]) == (200, b"", str(len(got.content)))
    deleted = await client.delete("/api/items/3")
    assert (deleted.status_code, deleted.content) == (204, b"") and "content-length" not in deleted.headers


async def test_locations_and_links_lead_back_to_this_server(client):
    assert (await client.post("/api/things", json={})).headers["location"] == "http://127.0.0.1:8000/api/things/1"
    links = (await client.get("/api/feed")).links
    assert links["next"]["url"] == "http://127.0.0.1:8000/api/feed?page=2"
    assert links["help"]["url"] == f"{ORIGIN}.other.test/x"


async def test_the_application_s_headers_are_kept_but_not_its_transport_s(client):
    headers = (await client.get("/api/feed")).headers
    assert headers["x-total-count"] == "9" and "content-encoding" not in headers
    assert (await client.get("/api/named")).headers["x-name"] == "caf%C3%A9 %E5%90%8D"


async def test_forms_and_preconditions_choose_the_answer(client):
    assert (await client.post("/api/vote", data={"n": 1, "who": "bob"})).json() == {"for": "bob"}
    assert (await client.post("/api/vote", data={"who": "bob"}, files={"f": b"x"})).json() == {"for": "bob"}
    assert (await client.put("/api/page", json={}, headers={"If-Match": "v2"})).json() == {"saw": "v2"}


async def test_a_page_on_localhost_may_call_across_origins(client):
    origin = {"origin": "http://localhost:3000"}
    asking = {"access-control-request-method": "PUT", "access-control-request-headers": "if-match"}
    preflight = await client.options("/api/page", headers=origin | asking)
    assert preflight.status_code == 204
    assert preflight.headers["access-control-allow-methods"] == "PUT"
    assert preflight.headers["access-control-allow-headers"] == "if-match"
    headers = (await client.get("/api/feed", headers=origin)).headers
    assert (
        headers["access-control-allow-origin"] == preflight.headers["access-control-allow-origin"] == origin["origin"]
    )
    assert {"x-total-count", "reapipe-source"} <= set(headers["access-control-expose-headers"].split(", "))


@pytest.mark.parametrize("content", [b'{"name":', b"\xff\x00", b"[" * 5000 + b"]" * 5000, b"null", b'"\\ud800"'])
async def test_a_broken_body_creates_nothing(shop, content):
    async with client_of(shop, http=True) as client:
        reply = await client.post("/api/items", content=content, headers={"content-type": "application/json"})
        assert reply.status_code >= 400 and reply.status_code != 500
        assert (await client.get("/api/items")).json() == [PEN, INK]
