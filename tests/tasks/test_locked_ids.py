"""With a lock file, tasks keep their ids as captures are added."""

import json

import pytest

from tests.support.commands import invoke, reapipe
from tests.support.garden import LOOK, USUAL, Garden
from tests.support.har import entry, write_har
from tests.support.paths import PIPELINES

FIRST, BOTH = ["first.har"], ["first.har", "second.har"]
FEW = "--count", 24
WRITTEN = """
[[task]]
instruction = "Call plant 103 Clary."
call = { tool = "patch_plants_by_id", arguments = { id = 103, body = { name = "Clary" } } }
"""


def tasks(folder, captures, *options):
    invoke("build", *captures, "--name", "app", "--lock", "app.lock", cwd=folder)
    listed = invoke("tasks", "build/app", *options, "--json", cwd=folder).json["tasks"]
    return {task["instruction"]: task["id"] for task in listed}


@pytest.fixture
def garden(tmp_path):
    """A capture, and a later one that has one more plant made and renamed."""
    garden = Garden()
    sent = {"name": "Rue", "note": "Wear gloves", "price": 420, "stage": "dormant", "bed_id": 31}
    write_har(tmp_path / "first.har", *garden.record(USUAL))
    later = garden.record([("POST", "/api/plants", sent), ("PATCH", "/api/plants/104", {"name": "Moss"}), *LOOK])
    dated = (call | {"startedDateTime": f"2026-02-01T00:00:0{n}Z"} for n, call in enumerate(later))
    write_har(tmp_path / "second.har", *dated)
    return tmp_path


def test_more_calls_of_the_same_tools_leave_the_tasks_as_they_are(garden):
    before = tasks(garden, FIRST, "--count", 40)
    assert len(before) == 40
    assert tasks(garden, BOTH, "--count", 40) == before
    assert tasks(garden, FIRST, "--count", 40, "--seed", 1) != before


def test_an_id_does_not_depend_on_a_tables_name(garden):
    (garden / "tasks.toml").write_text(WRITTEN)
    before = tasks(garden, FIRST, "--from", "tasks.toml")
    lock = garden / "app.lock"
    lock.write_text(lock.read_text().replace("[tables.plants]", "[tables.herbs]"))
    assert tasks(garden, BOTH, "--from", "tasks.toml") == before


def test_a_question_whose_answer_changed_has_another_id(garden):
    def asked(answer):
        (garden / "tasks.toml").write_text(f'[[task]]\ninstruction = "Which beds are there?"\nanswer = {answer}')
        return tasks(garden, FIRST, "--from", "tasks.toml")

    assert asked(["a", "b"]) == asked(["b", "a"]) != asked(["a"])


@pytest.mark.integration
def test_gitea_keeps_its_names_and_most_of_its_tasks(tmp_path):
    first, *added = (PIPELINES / f"gitea/{name}.har.gz" for name in ("capture", "probe-reads", "probe-tasks"))
    before, lock = tasks(tmp_path, [first]), (tmp_path / "app.lock").read_text()
    (tmp_path / "old.json").write_text(invoke("tasks", "build/app", "--json", cwd=tmp_path).stdout)
    assert "_by_user_repo" in invoke("manifest", first, *added, cwd=tmp_path).stdout
    after = tasks(tmp_path, [first, *added])
    assert (tmp_path / "app.lock").read_text() == lock
    again = before.keys() & after.keys()
    assert len(again) >= 25
    assert len(tasks(tmp_path, [first, *added], "--keep", "old.json").items() & before.items()) >= 90
    assert all(before[instruction] == after[instruction] for instruction in again)


def test_an_old_file_keeps_the_tasks_that_are_still_true(tmp_path):
    items = [{"id": id, "name": name, "price": 3 * id} for id, name in enumerate(("pen", "ink", "pad", "nib"), 1)]
    shelves = [{"id": 7, "name": "Top", "room": "hall"}, {"id": 8, "name": "Low", "room": "shed"}]
    write_har(tmp_path / "first.har", entry("GET", "/api/items", items[:3]), entry("GET", "/api/shelves", shelves))
    write_har(tmp_path / "second.har", entry("GET", "/api/items/4", items[3], startedDateTime="2026-02-01T00:00:00Z"))
    old = tasks(tmp_path, FIRST)
    (tmp_path / "old.json").write_text(invoke("tasks", "build/app", "--json", cwd=tmp_path).stdout)
    write_har(tmp_path / "first.har", entry("GET", "/api/items", items), entry("GET", "/api/shelves", shelves))
    tasks(tmp_path, BOTH)
    assert "--keep" in invoke("tasks", "build/app", "--from", "old.json", cwd=tmp_path, status=1).stderr

    done = invoke("tasks", "build/app", "--keep", "old.json", "--count", 1, "--json", cwd=tmp_path)
    kept = {task["id"] for task in done.json["tasks"]}
    dearest = {id for instruction, id in old.items() if instruction.startswith("Find the item that has the highest")}
    assert dearest and not dearest & kept
    assert all(f"dropped {id}" in done.stderr for id in dearest)
    assert {id for instruction, id in old.items() if "shel" in instruction} <= kept < set(old.values())
    (tmp_path / "new.json").write_text(done.stdout)
    invoke("tasks", "build/app", "--from", "new.json", cwd=tmp_path)


def test_a_write_is_dropped_once_its_name_is_another_rows_and_a_lock_may_come_later(garden):
    old = invoke("tasks", "first.har", *FEW, "--json", cwd=garden)
    (garden / "old.json").write_text(old.stdout)
    invoke("build", "first.har", "--name", "app", "--lock", "app.lock", cwd=garden)
    kept = invoke("tasks", "build/app", *FEW, "--keep", "old.json", "--json", cwd=garden).json["tasks"]
    assert [task["id"] for task in kept] == [task["id"] for task in old.json["tasks"]]

    task = next(one for one in kept if one["kind"] == "write" and one["targets"] and one["targets"][0][0] == "plants")
    invoke("data", "build/app", "state.json", cwd=garden)
    state = json.loads((garden / "state.json").read_text())
    (row,) = (one for one in state["rea_state"]["entities"] if one["id"] == task["targets"][0][1])
    row["fields"]["name"] = "Zinnia"
    (garden / "state.json").write_text(json.dumps(state))
    done = invoke("tasks", "first.har", "--start-data", "state.json", *FEW, "--keep", "old.json", cwd=garden)
    assert f"dropped {task['id']}: what it rests on has changed" in done.stderr


def test_a_command_that_only_reads_a_lock_warns_if_there_is_none(garden):
    assert "typo.lock does not exist" in reapipe("tasks", "first.har", *FEW, "--lock", "typo.lock", cwd=garden).stderr
