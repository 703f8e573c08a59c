"""Doubt and `--strict` over the wire: in the header, in a tool's provenance and in a score."""

import json
from urllib.parse import unquote

import httpx
import pytest
from mcp import Client, StdioServerParameters

import reapipe
from tests.support.commands import invoke
from tests.support.doubts import ADD, REASSIGN, RETITLE, loaded, write_library
from tests.support.episodes import BASE, hub_of
from tests.support.har import entry, write_har
from tests.support.serving import COMMAND, SHOP, serving

pytestmark = pytest.mark.anyio

READ = "get_books_by_id", {"id": 12}
INHERITED = ("inherited", "/author")


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    invoke("build", write_library(folder / "library.har"), "out", cwd=folder)
    return folder / "out"


def doubted_in(provenance):
    return {(doubt["reason"], at) for doubt in provenance["state"].get("doubt", ()) for at in doubt["pointers"]}


def http_of(environment):
    return httpx.AsyncClient(transport=hub_of(environment, http=True), base_url=BASE)


def doubt_in(response):
    return response.headers["reapipe-source"].partition("; doubt=")[2]


async def test_the_header_names_each_reason_with_its_pointers():
    async with http_of(loaded()) as http:
        assert doubt_in(await http.patch("/api/books/12", json=RETITLE[1]["body"])) == ""
        assert doubt_in(await http.patch("/api/books/12", json=REASSIGN[1]["body"])) == "assumed"
        assert doubt_in(await http.get("/api/books/12")).startswith("inherited:/title,inherited:/author")
        assert doubt_in(await http.get("/api/authors")) == "inherited:/1/books,inherited:/2/books"
        assert doubt_in(await http.get("/api/books/14")) == ""


async def test_a_captured_name_cannot_break_the_header(tmp_path):
    name = "prix, €; doubt=\r\nx"

    def item(number, label):
        return {"id": number, "name": label, name: 10 * number + len(label)}

    items = [item(1, "pen"), item(2, "eraser")]
    calls = [entry("GET", "/api/items", items), *(entry("GET", f"/api/items/{one['id']}", one) for one in items)]
    for one in items:
        edited = one | {"name": one["name"] + "s"}
        calls += [entry("PATCH", f"/api/items/{one['id']}", edited, sent={"name": edited["name"]})]
        calls += [entry("GET", f"/api/items/{one['id']}", edited)]
    async with http_of(reapipe.load(write_har(tmp_path / "shop.har", *calls))) as http:
        await http.patch("/api/items/1", json={"name": "pen", name: 5})
        doubts = doubt_in(await http.get("/api/items/1")).split(",")
    assert f"inherited:/{name}" in map(unquote, doubts) and ";" not in "".join(doubts)


async def test_many_doubts_stay_small_and_still_cover_everything():
    episode = loaded(answers="full").start()
    for number in range(40):
        made = episode.call("post_books", {"body": {"title": f"Volume {number}", "author_id": 1}})
        episode.call("patch_books_by_id", {"id": made.body["id"], "body": {"title": "Lost", "author_id": 2}})
        if number == 9:
            listed = episode.call("get_books")
    shown = [pointer for doubt in listed.content["state"]["doubt"] for pointer in doubt["pointers"]]
    exact = [pointer for doubt in listed.doubts for pointer in doubt.pointers]
    assert len(shown) < len(exact) and all(any(f"{p}/".startswith(f"{q}/") for q in shown) for p in exact)

    unheard = {f"{number}{'é' * 200}": 1 for number in range(300)}
    result = episode.call("post_books", {"body": ADD[1]["body"] | unheard})
    assert len(result.doubts) > 300 and len(json.dumps(result.content["state"], ensure_ascii=False)) < 1500
    assert result.content["state"]["doubt"][-1]["note"] == f"{len(result.doubts) - 5} more for this reason"
    assert max(len(entry["_reapipe"]["source"]) for entry in episode.har()["log"]["entries"]) < 200


@pytest.mark.parametrize("answers", ["full", "plain"])
async def test_a_tool_s_provenance_has_the_doubt_on_the_fast_lane_and_through_the_sdk(bundle, answers):
    with serving(bundle, "--answers", answers) as server:
        for mode in ("auto", "legacy"):
            async with Client(server.mcp_url, mode=mode) as client:
                await client.call_tool(*REASSIGN)
                result = await client.call_tool(*READ)
            provenance = result.structured_content if answers == "full" else result.meta["provenance"]
            assert INHERITED in doubted_in(provenance)
            assert ("doubt" in result.content[0].text) == (answers == "full")


@pytest.mark.parametrize("strict", [False, True])
async def test_doubt_over_stdio(bundle, strict):
    arguments = [*COMMAND[1:], str(bundle), "--stdio", *["--strict"] * strict]
    async with Client(StdioServerParameters(command=COMMAND[0], args=arguments)) as client:
        written, read = await client.call_tool(*REASSIGN), await client.call_tool(*READ)
    assert written.is_error == strict
    assert (INHERITED in doubted_in(read.structured_content)) == (not strict)


async def test_a_strict_server_refuses_at_every_door_and_counts_it(bundle):
    with serving(bundle, "--strict", "--http") as server:
        before = server.data("data/get")
        refused = httpx.patch(f"{server.url}/api/books/12", json=REASSIGN[1]["body"], trust_env=False)
        assert (refused.status_code, refused.json()["error"]) == (501, "doubted")
        assert refused.headers["reapipe-source"] == "refused; reason=doubted; doubt=assumed"
        assert server.data("data/get") == before

        async with reapipe.Client(server.url) as client:
            episode = await client.start()
            result = await episode.call(*ADD)
            assert result["isError"] and "body.colour" in result["structuredContent"]["message"]
            assert result["_meta"]["provenance"]["state"]["doubt"][0]["reason"] == "assumed"
            assert not (await episode.call(*RETITLE))["isError"]
            score = await episode.score()
    assert (score["calls"], score["doubted"], score["unfaithful"]) == (2, 1, 1)


async def test_the_data_plane_carries_doubt(bundle):
    with serving(bundle, "--http") as server, httpx.Client(base_url=server.url, trust_env=False) as http:
        http.delete("/api/authors/1")
        saved = server.data("data/get")["result"]
        server.data("data/reset")
        assert doubt_in(http.get("/api/books")) == ""
        assert server.data("data/add", saved)["result"] == {}
        assert doubt_in(http.get("/api/books")) == "inherited" and server.data("data/get")["result"] == saved


@pytest.mark.parametrize("strict", [False, True])
async def test_a_redirect_is_sure_only_as_it_was_recorded(tmp_path, strict):
    hops = [entry(method, "/api/things", status=307, headers={"Location": "/api/items"}) for method in ("GET", "POST")]
    async with http_of(reapipe.load(write_har(tmp_path / "shop.har", *hops, *SHOP), strict=strict)) as http:
        answers = [await http.get("/api/things"), await http.post("/api/things")]
        await http.post("/api/items", json={"name": "nib"})
        answers.append(await http.get("/api/things"))
    assert list(map(doubt_in, answers)) == ["", "novel", "assumed"]
    assert [answer.status_code for answer in answers] == [307, *[501 if strict else 307] * 2]
