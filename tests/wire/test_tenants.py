"""Two workshops with tools of their own. Both number theirs from 1, and both buy from the same makers."""

import pytest

from tests.support.dialects import Copy, is_sure
from tests.support.har import entry
from tests.support.tables import rows, story

TOOLS = {"forge": rows(), "mill": rows(names=["Plane", "Quirk", "Rule", "Saw", "Tongs", "Vice"])}
MAKERS = [{"id": 91, "title": "Stubai"}, {"id": 92, "title": "Narex"}]
METHODS = {"list": "GET", "get": "GET", "add": "POST", "edit": "PATCH", "remove": "DELETE"}
WAYS = {
    "header": lambda tenant, path: (f"/api{path}", {"X-Workspace-Slug": tenant}),
    "prefix": lambda tenant, path: (f"/api/{tenant}{path}", {}),
}


def recording(way):
    for tenant, table in TOOLS.items():
        url, headers = way(tenant, "/makers")
        yield entry("GET", url, MAKERS, request_headers=headers)
        for verb, id, sent, result in story(table)[: None if tenant == "forge" else 4]:
            (url, headers), status = way(tenant, f"/tools{f'/{id}' if id else ''}"), 200 if result else 404
            yield entry(
                METHODS[verb], url, result or {"error": "gone"}, sent=sent, status=status, request_headers=headers
            )


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_each_tenant_has_its_own_rows_and_shares_the_rest(tmp_path, way):
    def ask(tenant, method, path, sent=None):
        url, headers = way(tenant, path)
        return copy.http.request(method, url, json=sent, headers=headers)

    copy = Copy(tmp_path, *recording(way))
    assert ask("mill", "PATCH", "/tools/2", {"name": "Wedge"}).json() == {"id": 2, "name": "Wedge", "rack": "BBB"}
    ask("mill", "DELETE", "/tools/1")
    assert [row["name"] for row in ask("mill", "GET", "/tools").json()] == ["Wedge", "Rule", "Saw", "Tongs", "Vice"]
    assert ask("forge", "GET", "/tools").json() == TOOLS["forge"]
    assert ask("mill", "GET", "/makers").json() == MAKERS
    stranger = ask("dock", "GET", "/tools")
    assert stranger.json() not in TOOLS.values() and not is_sure(stranger)


def test_the_tenant_is_an_argument(tmp_path):
    copy = Copy(tmp_path, *recording(WAYS["prefix"]))
    assert copy.episode.call("get_tools_by_id", {"tenant": "mill", "id": 4}).body["name"] == "Saw"
    assert copy.episode.har()["log"]["entries"][0]["request"]["url"] == "http://app.test/api/mill/tools/4"
    assert "taken for forge's" in copy.episode.call("get_tools").doubts[-1].note


def test_with_one_recorded_tenant_any_other_is_doubted(tmp_path):
    copy = Copy(tmp_path, entry("GET", "/tools", rows(), request_headers={"X-Org-Id": "7"}))
    assert [is_sure(copy.http.get("/tools", headers={"X-Org-Id": org})) for org in "78"] == [True, False]


def test_a_browsers_own_headers_name_no_tenant(tmp_path):
    assert Copy(tmp_path, entry("GET", "/tools", rows(), request_headers={"Sec-Fetch-Site": "none"})).dialects == []


def test_collections_with_alike_routes_are_no_tenants(tmp_path):
    def routes(parent, table):
        return [entry("GET", f"/{parent}/1/notes", table), entry("GET", f"/{parent}/1", {"id": 1, parent: True})]

    assert Copy(tmp_path, *routes("boats", rows()), *routes("carts", rows(20))).dialects == []


def test_a_key_in_a_body_never_reaches_another_tenants_row(tmp_path):
    def called(tenant, verb, id, sent, result):
        sent, headers = ({"id": id} if id else {}) | (sent or {}), {"X-Clinic": tenant}
        return entry(
            "POST",
            f"/tools/{verb}",
            result or {"error": "gone"},
            sent=sent,
            status=200 if result else 404,
            request_headers=headers,
        )

    mill = rows(101, ["Plane", "Quirk", "Rule", "Saw", "Tongs", "Vice"])
    steps = [*(("forge", *step) for step in story(rows())), *(("mill", *step) for step in story(mill)[:4])]
    copy = Copy(tmp_path, *(called(*step) for step in steps))
    for verb, sent in (("get", {}), ("edit", {"name": "Mine"}), ("remove", {})):
        assert (
            copy.http.post(f"/tools/{verb}", json={"id": 102, **sent}, headers={"X-Clinic": "forge"}).status_code == 404
        )
    assert copy.episode.diff() == []
    assert copy.http.post("/tools/get", json={"id": 102}, headers={"X-Clinic": "mill"}).json() == mill[1]


def test_tasks_name_their_tenant(tmp_path):
    environment = Copy(tmp_path, *recording(lambda tenant, path: (f"/t/{tenant}{path}", {}))).environment
    writes = [task for task in environment.tasks(30) if task.kind == "write"]
    assert writes and all(f'tenant "{task.solution[-1].arguments["tenant"]}"' in task.instruction for task in writes)


@pytest.mark.parametrize(
    ("method", "path", "sent", "doubted", "sure"),
    [
        ("POST", "/api/tools", {"name": "Wedge", "rack": "AAA"}, "/api/tools", "/api/tools/2"),
        ("PATCH", "/api/tools/2", {"name": "Wedge"}, "/api/tools/2", "/api/tools/3"),
        ("DELETE", "/api/tools/2", None, "/api/tools/2", "/api/tools/3"),
    ],
)
def test_a_write_for_no_tenant_is_doubted_when_any_tenant_reads_it(tmp_path, method, path, sent, doubted, sure):
    def are_sure(path):
        return [is_sure(copy.http.get(path, headers={"X-Workspace-Slug": tenant})) for tenant in TOOLS]

    copy = Copy(tmp_path, *recording(WAYS["header"]))
    copy.http.request(method, path, json=sent, headers={"X-Workspace-Slug": "forge"})
    named = copy.episode.diff()
    assert are_sure("/api/tools") == [True, True]
    copy.episode.reset()
    assert not is_sure(copy.http.request(method, path, json=sent))
    assert copy.episode.diff() == named
    copy.episode.snapshot().save(tmp_path / "snapshot.json")
    for reopen in (
        lambda: None,
        lambda: copy.episode.load(copy.episode.dump()),
        lambda: copy.episode.restore(copy.environment.resume(tmp_path / "snapshot.json").snapshot()),
    ):
        reopen()
        assert are_sure(doubted) == are_sure("/api/tools") == [False, False]
        assert are_sure(sure) == are_sure("/api/makers") == [True, True]


def test_a_tool_call_for_no_tenant_leaves_its_mark(tmp_path):
    episode = Copy(tmp_path, *recording(WAYS["prefix"])).episode
    episode.call("patch_tools_by_id", {"id": 2, "body": {"name": "Wedge"}})
    for tenant in TOOLS:
        (doubt,) = episode.call("get_tools_by_id", {"tenant": tenant, "id": 2}).doubts
        assert (doubt.reason, doubt.pointers) == ("inherited", ("/name",))
