import json
import re

import msgspec
import pytest

from reapipe.capture import read_capture
from reapipe.manifest import build_manifest
from reapipe.manifest.api import Api
from reapipe.manifest.document import Manifest
from reapipe.manifest.naming import named
from reapipe.model.routing import Router
from reapipe.model.tools import Tool
from reapipe.refusal import Refusal
from tests.support.paths import APPLICATIONS, PIPELINES, PUBLIC_HARS, capture_of, needs_shared, probes_of
from tests.support.routes import built, call, missing, recorded

TAGS = [call("GET /api/tags", [{"id": 1, "name": "a"}]), call("GET /api/tags/1?view=full", {"id": 1, "name": "a"})]


def templates(manifest):
    return sorted({tool.template for tool in manifest.tools})


def names(manifest):
    return [tool.name for tool in manifest.tools]


def refusal(folder, calls, **options):
    with pytest.raises(Refusal) as caught:
        built(folder, calls, **options)
    assert caught.value.stage == "manifest"
    return caught.value


@pytest.mark.parametrize("application", APPLICATIONS)
def test_a_real_capture_gives_safe_tools_that_cite_every_call_and_take_every_probe(application):
    capture = read_capture(capture_of(application))
    manifest = build_manifest(capture)
    router, api = Router(manifest.tools), Api.of(manifest, capture.records)
    cited = {ordinal: tool for tool in manifest.tools for ordinal in tool.records}
    assert {record.ordinal: router.match(record.request).tool for record in api.calls} == cited
    assert all(re.fullmatch("[a-z][a-z0-9_]{0,39}", name) for name in names(manifest))
    assert len(set(names(manifest))) == len(manifest.tools)
    stored = msgspec.json.encode(manifest)
    assert msgspec.json.encode(msgspec.json.decode(stored, type=Manifest)) == stored
    requests = [
        call.request for probe in probes_of(application) for call in api.wire.calls(read_capture(probe).records)
    ]
    assert [request.path for request in requests if router.match(request) is None] == []


def test_the_routes_of_gitea():
    repository = "/api/v1/repos/{owner}/{repo}"
    beneath = ["", "/issues", "/issues/comments", "/issues/comments/{id}", "/issues/{number}"]
    beneath += ["/issues/{number}/comments", "/issues/{number}/labels", "/issues/{number}/labels/{id}"]
    beneath += ["/labels", "/labels/{id}", "/milestones", "/milestones/{id}"]
    assert templates(build_manifest(read_capture(capture_of("gitea")))) == [
        "/api/v1/repos/search",
        *(repository + rest for rest in beneath),
        "/api/v1/user/repos",
        "/api/v1/user/starred",
        "/api/v1/user/starred/{owner}/{repo}",
    ]


def test_actions_that_answer_alike_are_not_values():
    assert not any(tool.parameters for tool in build_manifest(read_capture(capture_of("mlflow"))).tools)


def test_a_browser_recording_gives_only_the_api():
    manifest = build_manifest(read_capture(PIPELINES / "mailpit" / "browser.har.gz"))
    assert templates(manifest) == [
        f"/api/v1/{rest}" for rest in ("message/{id}", "messages", "search", "tags", "webui")
    ]


@needs_shared
@pytest.mark.parametrize("path", sorted(PUBLIC_HARS.glob("*.har")), ids=lambda path: path.stem)
def test_a_public_file_builds_if_it_has_json_answers_and_is_otherwise_refused_with_counts(path):
    if json.loads((PUBLIC_HARS / "expected.json").read_bytes())[path.name]["json_responses"]:
        assert build_manifest(read_capture(path)).tools
    else:
        with pytest.raises(Refusal, match=r"Left out: [a-z-]+ \(\d+\).*Hosts seen: http"):
            build_manifest(read_capture(path))


def test_the_origin_is_where_the_json_calls_went(tmp_path):
    calls = [
        call("GET https://www.shop.test/", "<html>", media_type="text/html"),
        *(call("POST https://www.google-analytics.com/collect", {"ok": 1}, {"n": n}) for n in range(5)),
        *(call("POST https://beacons.test/b", None, {"n": n}, 204) for n in range(5)),
        *(call(f"GET https://api.shop.test/items/{n}", {"id": n}) for n in range(3)),
        call("GET https://auth.bank.test/items/1", {"id": 1}),
    ]
    manifest = built(tmp_path, calls)
    assert (manifest.origin, manifest.name) == ("https://api.shop.test", "api-shop-test")
    assert [len(tool.records) for tool in manifest.tools] == [3]
    assert "JSON calls went to https://auth.bank.test (1)" in manifest.warnings[0].message
    assert built(tmp_path, calls, origin="Auth.bank.test/").origin == "https://auth.bank.test"
    assert "https://api.shop.test" in refusal(tmp_path, calls, origin="shop.example").advice


@pytest.mark.parametrize("origin", ["http://localhost:3000", "http://[::1]:3000", "http://10.0.0.7"])
def test_an_address_gives_no_name(tmp_path, origin):
    assert built(tmp_path, [call(f"GET {origin}/items", [])]).name is None


def test_hops_and_stray_text_get_no_tool_but_errors_in_html_stay_with_their_route(tmp_path):
    manifest = built(
        tmp_path,
        [
            *TAGS,
            call("GET /api/tags/9", "<h1>Not Found</h1>", status=404, media_type="text/html"),
            call("GET /api/version", "1.2.3"),
            call("GET /api/old", status=301, headers={"Location": "/api/tags"}),
            call("GET /robots.txt", "Disallow: /"),
        ],
    )
    assert {tool.template: len(tool.records) for tool in manifest.tools} == {
        "/api/tags": 1,
        "/api/tags/{id}": 2,
        "/api/version": 1,
    }
    assert manifest.excluded == {"non-json": 1, "redirect": 1}


def test_binary_traffic_is_refused_in_plain_words(tmp_path):
    calls = [call("POST /notes.v1.Notes/List", b"\x08\xff", b"\x08\xfe", media_type="application/grpc-web+proto")]
    assert "binary" in refusal(tmp_path, calls).advice


def test_busters_are_ignored_and_other_clocks_are_not(tmp_path):
    (tool,) = built(tmp_path, [call("GET /items?_=1&t=1767225600123&since=1767225600&v=2&v=3", [])]).tools
    assert tool.ignored == ("_", "t")
    assert tool.query == {"since": ("1767225600",), "v": ("2", "3")}


def test_graphql_gives_a_tool_for_each_document(tmp_path):
    bodies = [
        {"operationName": "GetPost", "query": "query GetPost($id: ID) { post(id: $id) { title } }"},
        {"operationName": "GetPost", "query": "query GetPost($id:ID){\n post(id:$id){title} # one\n}"},
        {"operationName": "GetPost", "query": "query GetPost($id: ID) { post(id: $id) { body } }"},
        {"query": "mutation AddPost { add { id } }"},
        {"query": "fragment F on User { name } query { me: viewer { ...F } tags(first: 2) { id } }"},
    ]
    manifest = built(tmp_path, [call("POST /graphql", {"data": {}}, body) for body in bodies])
    assert sorted((tool.operation, tool.records) for tool in manifest.tools) == [
        ("AddPost", (3,)),
        ("GetPost", (0, 1)),
        ("GetPost", (2,)),
        ("viewer_tags", (4,)),
    ]
    assert len(set(names(manifest))) == 4


def test_json_rpc_gives_a_tool_for_each_method(tmp_path):
    bodies = [{"jsonrpc": "2.0", "id": n, "method": name} for n, name in enumerate(["getTask", "getTask", "user.add"])]
    manifest = built(tmp_path, [call("POST /jsonrpc.php", {"result": 1}, body) for body in bodies])
    assert {tool.name: tool.envelope for tool in manifest.tools} == {
        "get_task": {"jsonrpc": "2.0", "method": "getTask"},
        "user_add": {"jsonrpc": "2.0", "method": "user.add"},
    }


@pytest.mark.parametrize(
    "bodies",
    [
        [{"method": "torrent-get", "arguments": {}}, {"method": "session-stats"}, [{"method": "a"}]],
        [{"query": "{ a }"}, {"query": "nonsense }"}, {"query": ""}, {}],
        [{"operationName": name, "extensions": {"persistedQuery": {"sha256Hash": name}}} for name in "AB"],
    ],
)
def test_every_call_to_a_url_with_operations_finds_its_own_tool(tmp_path, bodies):
    capture = recorded(tmp_path, [call("POST /rpc", {}, body) for body in bodies])
    api = Api.of(build_manifest(capture), capture.records)
    assert [Router(api.tools).match(record.request).tool.records for record in api.calls] == [
        (ordinal,) for ordinal in range(len(bodies))
    ]


@pytest.mark.parametrize(
    "body", [{"query": "query planner"}, {"query": '{"a": 1}'}, {"query": '{app="x"}'}, {"method": "card", "id": 3}]
)
def test_an_ordinary_body_names_no_operation(tmp_path, body):
    assert names(built(tmp_path, [call("POST /search", {}, body)])) == ["post_search"]


def test_names_stay_safe_and_distinct_whatever_the_paths(tmp_path):
    paths = ["/", "/api/v1/items", "/api/v2/items", "/a-b", "/a_b", "/%E6%97%A5", "/%E6%9C%88", "/long" * 20]
    found = names(built(tmp_path, [call(f"GET {path}", []) for path in paths]))
    assert len(set(found)) == len(paths)
    assert all(re.fullmatch("[a-z][a-z0-9_]{0,39}", name) for name in found)
    assert {"get_api_v1_items", "get_api_v2_items"} <= set(found)


def test_without_optional_rules_only_formats_are_parameters(tmp_path):
    calls = [*TAGS, call("GET /api/users/ann", {"login": "ann"}), missing("GET /api/users/bob")]
    assert templates(built(tmp_path, calls, rules=())) == [
        "/api/tags",
        "/api/tags/{id}",
        "/api/users/ann",
        "/api/users/bob",
    ]


def test_overrides(tmp_path):
    manifest = built(
        tmp_path,
        [*TAGS, call("GET /api/tags/count", 1), call("GET /raw/a/b.json", []), call("GET /raw/c.json", {})],
        templates=["/raw/{file*}.json", "GET /api/tags/{tag}", "/api/tags/count"],
        names={"get_tags": "list_tags", "GET /api/tags/{tag}": "show_tag"},
        descriptions={"list_tags": "Every tag.", "get_tags_count": "How many."},
        ignore=["view"],
    )
    assert [(tool.name, tool.template, tool.description, tool.query) for tool in manifest.tools] == [
        ("list_tags", "/api/tags", "Every tag.", {}),
        ("get_tags_count", "/api/tags/count", "How many.", {}),
        ("show_tag", "/api/tags/{tag}", None, {}),
        ("get_raw_by_file", "/raw/{file}.json", None, {}),
    ]
    assert manifest.tools[-1].parameters[0].observed == ("a/b", "c")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rules": ["opaque"]}, "opaque-token"),
        ({"templates": ["api/tags"]}, "cannot be read"),
        ({"templates": ["/api/{a}/{a}"]}, "cannot be read"),
        ({"templates": ["/api/tagz/{id}"]}, "No recorded call fits"),
        ({"names": {"get_tagz": "x"}}, "Did you mean get_tags?"),
        ({"names": {"get_tags": "List Tags"}}, "lower-case"),
        ({"names": {"get_tags": "get_tags_by_id"}}, "2 tools would be named"),
        ({"descriptions": {"zzz": "x"}}, "names no tools"),
    ],
)
def test_a_wrong_override_is_refused(tmp_path, options, words):
    error = refusal(tmp_path, TAGS, **options)
    assert error.code == "configuration_invalid"
    assert words in str(error)


def test_too_many_tools_are_refused_with_the_place_to_look(tmp_path):
    error = refusal(tmp_path, [call(f"POST /api/call{n}x", {}) for n in range(1001)])
    assert error.code == "resource_constraint"
    assert "1001 of them are under /api/" in error.cause


def test_an_operation_never_gets_a_name_that_is_taken():
    operation = Tool("", "POST", ("graphql",), (0,), operation="Select")
    taken = []
    while len(taken) < 4:
        taken.append(named([operation], taken)[0].name)
    assert len(set(taken)) == len(taken)
