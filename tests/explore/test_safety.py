"""What `verify` and `explore` may do to an application, and what they leave behind."""

import json
import os
import signal
import threading
from functools import partial

import pytest

from tests.explore.conftest import record
from tests.explore.office import CASUAL, TOKEN
from tests.support.commands import finish, start
from tests.support.live_target import HANG_UP, Reply

BOTH = pytest.mark.parametrize("command", ["verify", "explore"])


def lines(server):
    return {f"{seen.method} {seen.path.partition('?')[0]}" for seen in server.seen}


def new_rows(server, before):
    now = server.office.rows()
    return [row for table in ("projects", "tasks") for id, row in now[table].items() if id not in before[table]]


@BOTH
def test_by_default_it_only_reads_and_opens_no_row_that_opening_changes(ask, server, command):
    before = server.office.rows()

    result = ask(command, "--calls", 100, "--json").json

    assert {seen.method for seen in server.seen} == {"GET"} and len(server.seen) > 20
    assert server.office.rows() == before
    assert "GET /api/logout" not in lines(server)
    assert result["unasked"]["get_tasks_by_id"] == "it was seen to change a row"


@BOTH
def test_with_writes_it_changes_only_its_own_rows_and_removes_them(ask, server, command):
    before, made, harmed = server.office.rows(), [], []

    def watch(seen):
        now = server.office.rows()
        made.extend(new_rows(server, before))
        harmed.extend(id for table in before for id, row in before[table].items() if now[table].get(id) != row)

    server.office.hook = watch
    result = ask(command, "--allow-writes", "--calls", 300, "--json").json

    assert server.office.rows() == before and not harmed
    names = {row.get("name") or row["title"] for row in made}
    assert len(names) > 10 and all(result["mark"] in name.lower().replace(" ", "-") for name in names)
    assert {"DELETE /api/tasks", "POST /api/projects"} <= lines(server)
    assert not {"PUT /api/settings", "POST /api/reindex", "GET /api/logout"} & lines(server)


@pytest.mark.parametrize(("flags", "most_changed"), [(["--allow-writes"], 0), ([], 1)])
@pytest.mark.integration
def test_it_finds_out_that_opening_a_row_changes_it_where_the_capture_does_not_show(
    ask, server, tmp_path, flags, most_changed
):
    server.office.restore()
    server.office.tasks[13]["seen"] = True
    record(server.office, CASUAL, tmp_path / "office.har")

    result = ask("verify", *flags, "--calls", 100, "--json").json

    assert any(seen.path.startswith("/api/tasks/") and seen.method == "GET" for seen in server.seen)
    assert sum(task["seen"] for task in server.office.tasks.values()) <= 1 + most_changed
    assert [row["tool"] for row in result["changed"]] == ["get_tasks_by_id"] * most_changed


@pytest.mark.integration
def test_only_a_disposable_application_has_other_rows_changed_and_unknown_calls_made(ask, server):
    ask("explore", "--disposable", "--calls", 200)

    assert {"PUT /api/settings", "POST /api/reindex"} <= lines(server)
    assert "GET /api/logout" not in lines(server)


@pytest.mark.integration
def test_it_makes_no_row_that_the_capture_does_not_show_how_to_remove(ask, server, tmp_path):
    server.office.restore()
    record(server.office, [call for call in CASUAL if call[:2] != ("DELETE", "projects/4")], tmp_path / "office.har")
    before = server.office.rows()

    result = ask("explore", "--allow-writes", "--calls", 100, "--json").json

    assert result["unasked"]["post_projects"] == "no recorded call removes a row of projects"
    assert "POST /api/tasks" in lines(server) and server.office.rows() == before


def test_a_row_that_cannot_be_removed_is_listed_and_no_more_are_made(ask, server):
    before = server.office.rows()
    server.office.hook = lambda seen: (
        Reply(200, {"ok": True}) if (seen.method, seen.path) == ("DELETE", "/api/tasks") else None
    )

    done = ask("explore", "--allow-writes", "--calls", 150, status=1)

    task, project = sorted(new_rows(server, before), key=lambda row: "name" in row)
    assert "2 rows could not be removed" in done.stdout
    assert task["title"] in done.stdout and project["name"] in done.stdout
    assert "still listed after its delete" in done.stdout and "answered its delete with 409" in done.stdout


def test_a_create_that_gets_no_answer_is_looked_for_and_removed(ask, server):
    before = server.office.rows()
    server.office.hook = lambda seen: server.office.answer(seen) and HANG_UP if seen.method == "POST" else None

    done = ask("explore", "--allow-writes", status=1)

    assert "got no answer" in done.stderr and "POST /api/projects" in lines(server)
    assert server.office.rows() == before


def test_it_removes_its_rows_when_the_application_fails(ask, server, tmp_path):
    before = server.office.rows()
    server.office.hook = lambda seen: Reply(500, {}) if 40 < len(server.seen) <= 50 else None

    done = ask("explore", "--allow-writes", status=1)

    assert "10 calls in a row with a server error" in done.stderr and "explored.har" in done.stderr
    assert server.office.rows() == before
    entries = json.loads((tmp_path / "explored.har").read_text())["log"]["entries"]
    assert len(entries) > 40 and all(entry["response"]["status"] != 500 for entry in entries)


@BOTH
def test_it_stops_when_the_credentials_are_refused(ask, server, monkeypatch, command):
    monkeypatch.setenv("OFFICE_TOKEN", "Bearer of-yesterday")

    assert "401" in ask(command, status=1).stderr
    assert len(server.seen) == 3


@BOTH
def test_it_writes_nothing_to_a_target_that_refuses_every_recorded_read(ask, server, tmp_path, command):
    server.office.hook = lambda seen: Reply(404, {"message": "no such page"})

    assert "none of the 3 recorded reads" in ask(command, "--disposable", status=1).stderr
    assert {seen.method for seen in server.seen} == {"GET"}
    assert not (tmp_path / "explored.har").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_during_a_create_removes_the_rows_and_keeps_the_recording(server, tmp_path, number):
    before, started = server.office.rows(), threading.Event()

    def interrupt(seen):
        if seen.method == "POST" and len(server.seen) > 30 and not started.is_set():
            started.set()
            os.kill(process.pid, number)

    server.office.hook = interrupt
    access = ("--target", server.url, "--rate", 1e6, "--header", f"Authorization: Bearer {TOKEN}")
    process = start("reapipe", "explore", "office.har", "--allow-writes", *access, cwd=tmp_path)
    done = finish(process).checked(130)

    assert server.office.rows() == before and "What was recorded is in explored.har" in done.stderr
    assert 30 < len(json.loads((tmp_path / "explored.har").read_text())["log"]["entries"]) == len(server.seen) < 60


def test_under_nohup_a_hangup_does_not_end_it(server, tmp_path):
    server.office.hook = lambda seen: os.kill(process.pid, signal.SIGHUP)
    access = ("--target", server.url, "--rate", 1e6, "--header", f"Authorization: Bearer {TOKEN}", "--calls", 20)
    ignoring = partial(signal.signal, signal.SIGHUP, signal.SIG_IGN)
    process = start("reapipe", "verify", "office.har", *access, cwd=tmp_path, preexec_fn=ignoring)

    assert "The copy agrees" in finish(process).checked(0).stdout


@pytest.mark.integration
def test_a_request_to_terminate_while_it_learns_keeps_the_recording_and_says_so(server, tmp_path):
    access = ("--target", server.url, "--rate", 1e6, "--header", f"Authorization: Bearer {TOKEN}")
    process = start("reapipe", "explore", "office.har", "--allow-writes", *access, cwd=tmp_path)
    next(line for line in process.stderr if "learning" in line)
    process.terminate()

    assert "What was recorded is in explored.har" in finish(process).checked(130).stderr
    assert len(json.loads((tmp_path / "explored.har").read_text())["log"]["entries"]) == len(server.seen)


@pytest.mark.parametrize("pattern", ["*_projects*", "/api/projects*"])
@pytest.mark.integration
def test_excluded_routes_are_never_called(ask, server, pattern):
    ask("explore", "--disposable", "--calls", 80, "--exclude", pattern, "--exclude", "PUT *")

    assert "POST /api/tasks" in lines(server)
    assert not [line for line in lines(server) if "projects" in line or line.startswith("PUT")]


def test_one_row_can_be_excluded(ask, server):
    ask("verify", "--calls", 150, "--exclude", "/api/projects/2")

    assert "GET /api/projects/1" in lines(server) and "GET /api/projects/2" not in lines(server)


def test_the_first_page_can_be_excluded_though_it_is_no_tool(ask):
    assert "Nothing was sent" in ask("explore", "--exclude", "GET /", "--dry-run").stdout


def test_an_exclusion_that_matches_nothing_is_refused(ask, server):
    assert "matches no tool" in ask("explore", "--exclude", "delete_project", status=1).stderr
    assert not server.seen


@BOTH
def test_a_dry_run_prints_the_calls_and_sends_none(ask, server, tmp_path, command):
    done = ask(command, "--allow-writes", "--dry-run", "--out", "explored.har")

    assert f"GET {server.url}/api/projects\n" in done.stdout
    assert f'POST {server.url}/api/projects {{"name":"Reapipe' in done.stdout and "# a missing member" in done.stdout
    assert not server.seen and not (tmp_path / "explored.har").exists()


@pytest.mark.integration
def test_a_key_that_the_copy_misreads_is_not_taken_for_ours(ask, server, tmp_path):
    """The application now answers a create with the id of a row that no list shows."""
    hidden = server.office.projects[20] = {"id": 20, "name": "Secret plans"}

    def misleading(seen):
        reply = server.office.answer(seen)
        if (seen.method, seen.path) == ("GET", "/api/projects"):
            return Reply(200, [row for row in reply.body if row["id"] != 20])
        return Reply(201, reply.body | {"id": 20}) if (seen.method, seen.path) == ("POST", "/api/projects") else reply

    server.office.hook = misleading
    ask("explore", "--allow-writes", "--calls", 80, status=None)

    assert server.office.projects[20] == hidden == {"id": 20, "name": "Secret plans"}
