"""`reapipe explore` closes the gaps of a casual capture."""

import json
import re
from uuid import uuid4

import pytest

import reapipe
from tests.explore.conftest import record
from tests.explore.office import CASUAL, TOKEN, Office, Refused
from tests.support.commands import invoke
from tests.support.har import entry, write_har


def score(folder, *captures):
    (folder / "pipelines").mkdir(exist_ok=True)
    listed = json.dumps([f"../{name}" for name in captures])
    (folder / "pipelines/office.toml").write_text(f'[[environment]]\nname = "office"\ncaptures = {listed}\n')
    return invoke("compare", "office", "--probe", "probe.har", "--json", cwd=folder).json["score"]


def test_it_removes_the_misses_and_false_successes_of_a_casual_capture(ask, server, tmp_path):
    before = score(tmp_path, "office.har")
    done = ask("explore", "--allow-writes", "--calls", 300)
    after = score(tmp_path, "office.har", "explored.har")

    assert before["false_successes"] >= 8
    assert (after["agreed"], after["false_successes"]) == (after["steps"], 0)
    assert len(server.seen) <= 300
    assert "round 1" in done.stderr and "learning" in done.stderr
    assert "before" in done.stdout and "varied calls that it is sure of" in done.stdout
    assert "reapipe serve office.har explored.har" in done.stdout


@pytest.mark.integration
def test_a_second_run_goes_on_where_the_first_ended(ask, tmp_path):
    first = ask("explore", "--allow-writes", "--calls", 100, "--json").json
    second = ask("explore", "explored.har", "--allow-writes", "--calls", 100, "-o", "more.har", "--json").json

    entries = (json.loads((tmp_path / name).read_text())["log"]["entries"] for name in ("explored.har", "more.har"))
    earlier, later = ({entry["_invented"].get("question") for entry in run} - {None} for run in entries)
    assert earlier and later and earlier.isdisjoint(later)
    assert (
        second["after"]["open_questions"] < second["before"]["open_questions"] <= first["after"]["open_questions"] + 5
    )


@pytest.mark.integration
def test_what_it_made_up_is_shown_to_no_agent(ask, server, tmp_path):
    ask("explore", "--allow-writes", "--calls", 300)
    invoke("build", "office.har", "explored.har", "bundle", cwd=tmp_path)
    tools = json.dumps([tool.listing() for tool in reapipe.load(tmp_path / "bundle").tools])
    tasks = invoke("tasks", "bundle", "--count", 30, cwd=tmp_path).stdout
    paths = json.loads(invoke("openapi", "bundle", cwd=tmp_path).stdout)["paths"]
    requests = json.dumps([one | {"responses": {}} for methods in paths.values() for one in methods.values()])

    assert "reapipe_extra" in (tmp_path / "explored.har").read_text() and '"effort"' in tools
    for shown in (tools, tasks, requests):
        assert not re.findall(r"(?i)(?<!x-)reapipe[ _-]\w+|\b9\d{8}\b", shown)


@pytest.mark.integration
def test_it_ends_when_nothing_is_in_doubt_and_reports_both_copies(ask, server):
    result = ask("explore", "--json").json

    assert result["calls"] == len(server.seen) < 100
    assert result["after"]["open_questions"] == 0 < result["before"]["open_questions"]
    assert result["after"]["sure"] > result["before"]["sure"]
    assert result["after"]["score"]["agreement"] > result["before"]["score"]["agreement"]


@pytest.mark.parametrize("gap", ["edited", "restored"])
@pytest.mark.integration
def test_it_helps_when_the_data_has_moved_on_since_the_capture(ask, server, tmp_path, gap):
    if gap == "restored":
        server.office.restore()
    else:
        del server.office.tasks[12]
        server.office.projects[2]["name"] = "Scullery"
        server.office.tasks[29] = server.office.tasks[14] | {"id": 29, "title": "Scrub the pans"}
    ask("explore", "--allow-writes", "--calls", 300)

    after = score(tmp_path, "office.har", "explored.har")
    assert (after["agreed"], after["false_successes"]) == (after["steps"], 0)


@pytest.mark.parametrize(("leave", "unserved"), [("--allow-writes", 2), ("--disposable", 1)])
@pytest.mark.integration
def test_it_confirms_the_writes_that_no_read_followed(ask, server, tmp_path, leave, unserved):
    server.office.restore()
    record(server.office, CASUAL[:8] + [call for call in CASUAL[8:] if call[0] != "GET"], tmp_path / "office.har")

    result = ask("explore", leave, "--calls", 120, "--json").json

    assert result["before"]["from_state"] <= 8
    assert result["after"]["from_state"] >= result["after"]["tools"] - unserved


def test_the_output_is_at_the_recorded_origin_and_no_file_holds_the_credential(ask, tmp_path):
    done = ask("explore", "--allow-writes", "--calls", 40, "--cache", "cache", "--out", "more.har")

    entries = json.loads((tmp_path / "more.har").read_text())["log"]["entries"]
    assert {entry["request"]["url"].partition("/api/")[0] for entry in entries} == {"http://office.invalid"}
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(TOKEN.encode() in content for content in (*written, done.stdout.encode(), done.stderr.encode()))


def test_an_earlier_output_is_kept_unless_forced(ask, server, tmp_path):
    (tmp_path / "explored.har").write_text("earlier")

    assert "already exists" in ask("explore", status=1).stderr
    assert (tmp_path / "explored.har").read_text() == "earlier" and not server.seen


def test_a_declared_environment_may_list_the_output_before_it_exists(ask, tmp_path):
    (tmp_path / "pipelines").mkdir()
    declared = '[[environment]]\nname = "office"\ncaptures = ["../office.har", "../explored.har"]\n'
    (tmp_path / "pipelines/office.toml").write_text(declared)

    ask("explore", "--calls", 20, source="office")

    assert invoke("check", "office", "--json", cwd=tmp_path).json["reproduction"]["calls"] > 30


@pytest.mark.integration
def test_a_bundle_is_a_source(ask, tmp_path):
    invoke("build", "office.har", "bundle", cwd=tmp_path)

    assert ask("explore", "--calls", 20, "--json", source="bundle").json["calls"] > 10
    assert ask("verify", "--calls", 20, "--json", source="bundle").json["agreement"]["score"]["steps"] > 10


def test_made_up_calls_rename_no_tool(tmp_path):
    repo, marked = {"name": "shop", "full_name": "mara/shop", "user": {"login": "mara"}}, {"_invented": {}}
    recorded = [entry("GET", "/repos", [repo]), entry("GET", "/repos/mara/shop/labels", [{"id": 1}])]
    made_up = [entry("GET", "/repos", [repo | {"user": None, "owner": {"login": "mara"}}], **marked)] * 3
    captures = (write_har(tmp_path / f"{n}.har", *entries) for n, entries in enumerate((recorded, recorded + made_up)))

    before, after = ([tool.name for tool in reapipe.load(capture).tools] for capture in captures)
    assert before == after and "by_user" in before[1]


class TitledOnce(Office):
    """A project's tasks have different titles, and each task has a token."""

    def restore(self):
        super().restore()
        self.tasks = {id: task | {"etag": uuid4().hex} for id, task in self.tasks.items()}

    def _post_tasks(self, key, query, body):
        mine = body.get("title"), body.get("project_id")
        if any((task["title"], task["project_id"]) == mine for task in self.tasks.values()):
            raise Refused(409, "the title is already taken")
        (task := super()._post_tasks(key, query, body))["etag"] = uuid4().hex
        return task


@pytest.mark.integration
def test_it_finds_within_what_a_value_is_unique_and_gives_its_own_tokens_no_blame(ask, use, tmp_path):
    use(TitledOnce())
    result = ask("explore", "--allow-writes", "--calls", 300, "--json").json
    invoke("build", "office.har", "explored.har", "bundle", cwd=tmp_path)
    episode = reapipe.load(tmp_path / "bundle").start()

    calls = [
        episode.call("post_tasks", {"body": {"title": "Sweep", "project_id": id, "effort": 2}}) for id in (1, 2, 2)
    ]
    assert [call.status for call in calls] == [201, 201, 409]
    assert result["after"]["score"]["agreement"] > 95
