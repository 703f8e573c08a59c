"""`reapipe mcp`, through the SDK's client."""

import json
import subprocess
import sys

import jsonschema
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.support import ruled
from tests.support.commands import coded_calls
from tests.support.har import entry, write_har
from tests.support.recording import need_chromium, notes_application

ITEMS = [{"id": 1, "name": "pen"}, {"id": 2, "name": "ink"}]
SHOP = [entry("GET", "/api/items", ITEMS), *(entry("GET", f"/api/items/{item['id']}", item) for item in ITEMS)]


class Builder:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client
        self.tools = {tool.name: tool for tool in portal.call(client.list_tools).tools}

    def __call__(self, tool, **arguments):
        jsonschema.validate(arguments, self.tools[tool].input_schema)
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert not result.is_error, result.structured_content
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error
        return result.structured_content["error"]


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    arguments = ["-m", "reapipe", "mcp", "--cache", str(tmp_path_factory.mktemp("cache"))]
    client = Client(StdioServerParameters(command=sys.executable, args=arguments))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Builder(portal, client)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    path = write_har(tmp_path_factory.mktemp("shop") / "shop.har", *SHOP)
    log = json.loads(path.read_bytes())
    for call in log["log"]["entries"]:
        call["request"]["url"] = "http://127.0.0.1:8000/api" + call["request"]["url"].partition("/api")[2]
    path.write_text(json.dumps(log))
    return path


@pytest.fixture(scope="module")
def source(builder, shop):
    return retained(builder("inspect_web_network_capture", capture_path=str(shop)))


def retained(result):
    return {"kind": "retained-evidence", "evidence_id": result["evidence_id"]}


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_listing_suits_any_client(builder):
    assert len(builder.tools) == 10
    for tool in builder.tools.values():
        assert "$ref" not in json.dumps(tool.input_schema)
        assert 0 < len(tool.description) <= 1024


def test_the_bundle_is_the_one_that_build_writes(builder, shop, source, tmp_path):
    report = builder("export_environment_bundle", source=source, output_directory=str(tmp_path / "a"), name="shop")
    subprocess.run([sys.executable, "-m", "reapipe", "build", shop, tmp_path / "b"], check=True, capture_output=True)
    assert (report["status"], report["capture"]["evidence_id"]) == ("built", source["evidence_id"])
    assert files(tmp_path / "a") == files(tmp_path / "b") != {}


@pytest.mark.parametrize("anonymising", ["inspect", "export", "neither"])
def test_people_get_stand_ins_if_either_step_asks(builder, tmp_path, anonymising):
    har = write_har(tmp_path / "crm.har", entry("GET", "/api/users", [{"id": 1, "last_name": "Okafor"}]))
    inspected = builder("inspect_web_network_capture", capture_path=str(har), anonymise=anonymising == "inspect")
    target = {"output_directory": str(tmp_path / "crm"), "name": "crm"}
    builder("export_environment_bundle", source=retained(inspected), **target, anonymise=anonymising == "export")
    assert (b"Okafor" in b"".join(files(tmp_path / "crm").values())) is (anonymising == "neither")


def test_a_dry_run_from_a_file_takes_its_name_and_writes_nothing(builder, shop, tmp_path):
    source = {"kind": "evidence-file", "path": str(shop)}
    report = builder("export_environment_bundle", source=source, output_directory=str(tmp_path / "a"), dry_run=True)
    assert (report["status"], report["name"], list(tmp_path.iterdir())) == ("planned", "shop", [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"output_directory": "{here}"}, "already exists"),
        ({"output_directory": "{here}", "dry_run": "true"}, "already exists"),
        ({"output_directory": "{here}/absent/new"}, "is not a folder"),
        ({"output_directory": "new"}, "must be absolute"),
        ({"output_directory": "{here}/new"}, "no file to take a name from"),
        ({"output_directory": "{here}/new", "nme": "shop"}, "unknown key 'nme' (try name)"),
    ],
)
def test_a_bad_export_is_refused_in_the_tools_name(builder, source, tmp_path, arguments, cause):
    filled = {key: value.format(here=tmp_path) for key, value in arguments.items()}
    error = builder.refusal("export_environment_bundle", source=source, **filled)
    assert (error["stage"], error["code"]) == ("export_environment_bundle", "invalid_request")
    assert cause in error["cause"]
    assert list(tmp_path.iterdir()) == []


def test_unknown_evidence_and_unknown_tools_are_refused(builder):
    absent = retained({"evidence_id": "ev_" + "0" * 64})
    assert "No Evidence is retained" in builder.refusal("read_environment_coverage", source=absent)["cause"]
    assert "export_environment_bundle" in builder.refusal("export")["advice"]


def test_coverage_lists_every_tool(builder, source):
    coverage = builder("read_environment_coverage", source=source)
    assert [tool["tool"] for tool in coverage["tools"]] == ["get_items", "get_items_by_id"]


def test_compare_gives_the_steps_that_differ(builder, shop, source, tmp_path):
    (tmp_path / "probe.har").write_text(shop.read_text().replace("ink", "pad"))
    probe = {"kind": "evidence-file", "path": str(tmp_path / "probe.har")}
    same, other = builder("compare_environment", source=source, probes=[source, probe])["probes"]
    assert (same["score"]["agreement"], same["steps"]) == (100, [])
    assert [step["ordinal"] for step in other["steps"]] == [0, 2]


@pytest.mark.integration
def test_an_agent_records_and_exports_and_a_failed_step_loses_nothing(builder, tmp_path):
    need_chromium()
    listing = {"action": "request", "path": "/api/notes"}
    with notes_application() as application:
        scenario = {"start_url": {"url": application.url}, "actions": [listing]}
        recorded = builder("capture_browser_scenario", scenario=scenario, output_path=str(tmp_path / "notes.har"))
        scenario["actions"].append(listing | {"step_id": "doomed", "expected_status": [201]})
        error = builder.refusal("capture_browser_scenario", scenario=scenario)
    folder = str(tmp_path / "notes")
    assert builder("export_environment_bundle", source=retained(recorded), output_directory=folder, name="notes")[
        "files"
    ]
    assert (
        builder("inspect_web_network_capture", capture_path=recorded["path"])["evidence_id"] == recorded["evidence_id"]
    )
    assert "step 2 (doomed)" in error["cause"]
    partial = retained({"evidence_id": error["advice"].split()[-1].rstrip(".")})
    assert builder("read_environment_coverage", source=partial)["tools"][0]["tool"] == "get_notes"


def test_a_check_gives_the_causes_with_the_calls_that_they_cite(builder, tmp_path):
    source = {"kind": "evidence-file", "path": str(write_har(tmp_path / "coded.har", *coded_calls()))}
    found = builder("check_environment", source=source)
    assert found["reproduction"] == builder("read_environment_coverage", source=source)["reproduction"]
    assert [cause["tools"] for cause in found["causes"]] == [["post_items"]]
    assert [step["ordinal"] for step in found["steps"]] == [6]
    assert builder("check_environment", source=source, show=0)["causes"] == []


def test_an_agent_goes_from_a_difference_to_the_rule_that_fixes_it(builder, tmp_path):
    copy = {"source": {"kind": "evidence-file", "path": str(ruled.write_shop(tmp_path))}}
    ordinal = builder("check_environment", **copy)["causes"][0]["records"][0]
    (step,) = builder("read_environment_records", **copy, records=[ordinal])["steps"]
    assert (step["call"]["tool"], step["call"]["body"]["price"]) == ("post_items", 60)
    assert (step["application"]["body"]["gross"], step["environment"]["body"]["gross"]) == (79, 59)
    assert builder("read_environment_rows", **copy)["tables"] == {"items": 3, "shelves": 2}
    rows = builder("read_environment_rows", **copy, table="items", before_record=ordinal, offset=3)
    assert ([row["name"] for row in rows["rows"]], rows["total"]) == (["pad"], 4)
    assert "Did you mean 'items'" in builder.refusal("read_environment_rows", **copy, table="item")["cause"]
    assert '# shelf_id.references = "shelves.id"' in builder("read_environment_schema", **copy)["toml"]
    assert ".column(table, column)" in builder("read_rules_manual")["text"]

    copy["rules_path"] = str(ruled.write_rules(tmp_path, ruled.GROSS.replace("gross", "grass")))
    assert builder.refusal("check_environment", **copy)["cause"].startswith("rules.py:4: Unknown column")
    ruled.write_rules(tmp_path, ruled.GROSS)
    assert builder("check_environment", **copy)["edit"] == {"since": "learned", "fixed": [5, 6], "broke": []}
    builder("export_environment_bundle", **copy, output_directory=str(tmp_path / "out"), name="shop")
    assert (tmp_path / "out/envs/shop/rules.py").read_text() == (tmp_path / "rules.py").read_text()
