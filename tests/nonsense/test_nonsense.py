import base64
import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import pytest
from click.testing import CliRunner

from tests.nonsense.__main__ import main
from tests.nonsense.calls import Call, walk
from tests.nonsense.dictionary import WORD, Dictionary
from tests.nonsense.recordings import write_nonsense
from tests.nonsense.translation import Translation, translated
from tests.support.har import ORIGIN, entry, write_har

CURSOR = base64.b64encode(b'{"offset":2}').decode()
POST = {
    "ID": 7,
    "title": "Sorting posts by title",
    "status": "draft",
    "createdAt": "2026-01-01",
    "tags": [{"key": "team", "value": "status"}],
    "steps": [{"name": "Start"}],
    "wires": {"Start": {"delay": 1}},
    "url": f"{ORIGIN}/api/v1/blogs/garden/posts/7.json",
}
POSTS = "/api/v1/blogs/garden/posts"
REST = [
    entry("GET", "/api/v1/blogs/search?q=title&q=rose&q=fern", [{"name": "garden"}]),
    entry("GET", "/api/v1/blogs/nowhere", "blog not found", status=404),
    entry(
        "GET",
        f"{POSTS}?order=createdAt+desc&filter=tag%3Anews%2Btags.team%3D%27title%3A%27",
        {"posts": [POST], "next_cursor": CURSOR},
        headers={"Link": f'<{ORIGIN}{POSTS}?cursor={quote(CURSOR)}>; rel="next"'},
    ),
    entry("GET", f"{POSTS}?cursor={quote(CURSOR)}", {"posts": []}),
    entry("POST", POSTS, {"message": "The post needs a 'title'"}, sent={"status": "draft"}, status=422),
    entry("PUT", f"{POSTS}/7.json", POST, sent="post%5Btitle%5D=Tags", sent_type="application/x-www-form-urlencoded"),
]
DOCUMENT = (
    'query Find($blog_id: ID!, $by: Order = NEWEST) { posts(blog: $blog_id, by: $by, state: OPEN, q: "a") { id } }'
)
COMPLAINT = {"message": 'Variable "$by" is wrong.', "locations": [{"line": 1, "column": DOCUMENT.index("$by") + 1}]}
GRAPHQL = [
    entry("POST", "/graphql", {"data": {"posts": [{"id": "1"}]}}, sent={"query": DOCUMENT, "variables": {"by": "OLD"}}),
    entry("POST", "/graphql", {"errors": [COMPLAINT]}, sent={"operationName": "Find", "query": DOCUMENT}),
]
JSON_RPC = [
    entry(
        "POST",
        "/jsonrpc",
        {"jsonrpc": "2.0", "id": 1, "result": {"id": 7}},
        sent={"jsonrpc": "2.0", "id": 1, "method": "post.get", "params": {"id": 7}},
    )
]


@dataclass(frozen=True)
class Request:
    target: str
    content_type: str
    body: str


@dataclass(frozen=True)
class Answer:
    body: Any
    source: str = ""


def rewritten(tmp_path, entries):
    """The entries in nonsense, and the function that renames."""
    for name in ("capture.har", "probe-reads.har", "probe-reads.twin.har"):
        write_har(tmp_path / "blog" / name, *entries)
    assert write_nonsense(tmp_path / "blog", tmp_path / "out") == 0
    (text,) = {path.read_bytes() for path in (tmp_path / "out").glob("*.har")}
    return json.loads(text)["log"]["entries"], Translation.read(tmp_path / "out").dictionary.rename


def request_of(entry):
    post = entry["request"].get("postData", {})
    return Request(entry["request"]["url"].removeprefix(ORIGIN), post.get("mimeType", ""), post.get("text", ""))


def test_a_name_keeps_its_casing_and_separators_and_comes_back():
    dictionary = Dictionary(0)
    created, at, key = map(dictionary.rename, ["created", "at", "id"])
    assert dictionary.rename("createdAt created_at ID") == f"{created}{at.title()} {created}_{at} {key.upper()}"
    names = "tag tags IDs IDS MessageID HTMLText _allUsersMeta line2 X"
    assert dictionary.restore(dictionary.rename(names)) == names
    assert not dictionary.rename("tags").startswith(dictionary.rename("tag"))
    assert not any(nonsense.lower().endswith("s") for nonsense in dictionary.spellings.values())


def test_nonsense_depends_on_the_seed_and_avoids_what_the_recordings_hold():
    word = Dictionary(0).rename("tag")
    assert word == Dictionary(0).rename("tag") != Dictionary(1).rename("tag")
    assert Dictionary(0, avoided=f"un{word.upper()}s").rename("tag") != word


def test_no_original_word_is_left_in_members_routes_or_parameters(tmp_path):
    entries, _ = rewritten(tmp_path, REST)
    names = []
    for call in map(Call.of, entries):
        names += [call.path, *dict(call.parameters)]
        names += [name for _, value in walk([call.sent, call.answer]) if isinstance(value, dict) for name in value]
    nonsense = Translation.read(tmp_path / "out").dictionary.spellings.values()
    assert set(WORD.findall(" ".join(names))) - set(nonsense) == {"api", "v", "json", "garden", "nowhere", "Start"}


def test_names_in_values_are_renamed_and_data_is_not(tmp_path):
    entries, n = rewritten(tmp_path, REST)
    search, missing, listing, _, refusal, _ = map(Call.of, entries)
    path, post = f"/api/v1/{n('blogs')}/garden/{n('posts')}", listing.answer[n("posts")][0]
    cursor = base64.b64encode(f'{{"{n("offset")}":2}}'.encode()).decode()
    assert search.parameters[0] == (n("q"), "title")
    assert dict(listing.parameters) == {
        n("order"): f"{n('createdAt')} desc",
        n("filter"): f"{n('tag')}:news+{n('tags')}.team='title:'",
    }
    assert listing.answer[n("next_cursor")] == cursor
    assert entries[2]["response"]["headers"][0]["value"].startswith(f"<{ORIGIN}{path}?{n('cursor')}={quote(cursor)}>")
    assert post[n("url")] == f"{ORIGIN}{path}/7.json"
    assert (post[n("title")], post[n("tags")][0][n("value")]) == (POST["title"], "status")
    assert refusal.answer == {n("message"): f"The post needs a '{n('title')}'"}
    assert missing.answer == "blog not found"


def test_graphql_keeps_its_envelope_keywords_scalars_and_literals(tmp_path):
    entries, n = rewritten(tmp_path, GRAPHQL)
    found, refused = map(Call.of, entries)
    blog, by = n("$blog_id"), n("$by")
    document = (
        f"query {n('Find')}({blog}: ID!, {by}: {n('Order')} = NEWEST) {{ {n('posts')}({n('blog')}: {blog}, "
        f'{n("by")}: {by}, {n("state")}: OPEN, {n("q")}: "a") {{ {n("id")} }} }}'
    )
    assert refused.sent == {"operationName": n("Find"), "query": document}
    assert found.answer == {"data": {n("posts"): [{n("id"): "1"}]}}
    place = {"line": 1, "column": document.index(by) + 1}
    assert refused.answer == {"errors": [{"message": f'Variable "{by}" is wrong.', "locations": [place]}]}


def test_json_rpc_keeps_its_envelope(tmp_path):
    (only,), n = rewritten(tmp_path, JSON_RPC)
    assert Call.of(only).sent == {"jsonrpc": "2.0", "id": 1, "method": n("post.get"), "params": {n("id"): 7}}
    assert Call.of(only).answer == {"jsonrpc": "2.0", "id": 1, "result": {n("id"): 7}}


@pytest.mark.parametrize("originals", [REST, GRAPHQL, JSON_RPC])
def test_a_perfect_copy_of_the_nonsense_gives_the_original_answers(tmp_path, originals):
    entries, _ = rewritten(tmp_path, originals)
    answers = {request_of(each): Answer(Call.of(each).answer) for each in entries}
    send = translated(answers.__getitem__, tmp_path / "out")
    assert [send(request_of(each)).body for each in originals] == [Call.of(each).answer for each in originals]


def test_the_command_writes_without_the_scorer_but_does_not_score(tmp_path, monkeypatch):
    monkeypatch.setattr("tests.nonsense.__main__.SCORER", tmp_path / "score.py")
    source = str(write_har(tmp_path / "blog" / "capture.har", *REST).parent)
    assert CliRunner().invoke(main, [source, str(tmp_path / "out")]).exit_code == 0
    assert (tmp_path / "out" / "blog" / "capture.har").is_file()
    assert "score.py is absent" in CliRunner().invoke(main, [source, str(tmp_path / "out"), "--score"]).output
    assert "would be overwritten" in CliRunner().invoke(main, [source, str(tmp_path)]).output
