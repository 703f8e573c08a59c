"""`reapipe tasks`, and its stage."""

import json

import pytest

import reapipe
from tests.support.commands import doit, invoke, write_shop
from tests.support.har import entry, write_har


@pytest.fixture
def folder(tmp_path):
    write_shop(tmp_path / "shop.har")
    return tmp_path


def tasks(folder, *arguments, status=0):
    return invoke("tasks", *arguments, "--cache", "cache", cwd=folder, status=status)


def test_tasks_are_cached_by_count_and_seed(folder):
    first, again = (tasks(folder, "shop.har", "--count", 3, "--json") for _ in range(2))
    other = tasks(folder, "shop.har", "--count", 3, "--seed", 1, "--json")
    assert len({task["instruction"] for task in json.loads(first.stdout)["tasks"]}) == 3
    assert first.stdout == again.stdout != other.stdout
    assert ["tasks:shop" in done.stderr for done in (first, again, other)] == [True, False, True]
    assert "state:shop" not in other.stderr


def test_a_bundle_and_a_printed_file_give_the_same_tasks(folder):
    printed = tasks(folder, "shop.har", "--count", 3, "--json").stdout
    (folder / "tasks.json").write_text(printed)
    invoke("build", "shop.har", "bundle", cwd=folder)
    for arguments in (("bundle", "--count", 3), ("shop.har", "--from", "tasks.json")):
        assert json.loads(tasks(folder, *arguments, "--json").stdout) == json.loads(printed)


def test_doit_runs_the_same_stage(folder):
    invoke("init", cwd=folder)
    doit("tasks", "capture=shop.har", "task_count=3", "task_seed=1", cwd=folder)
    assert tasks(folder, "shop.har", "--count", 3, "--seed", 1).stderr == ""


def test_doit_leaves_the_file_that_the_pipeline_file_asks_for(folder):
    invoke("init", cwd=folder)
    keys = 'task_count = 5\ntask_seed = 2\ntask_depth = 2\ntask_split_by = "composition"\ntask_distractors = 0\n'
    for file in (folder / "pipelines").glob("*.toml"):
        file.write_text(f'[[environment]]\ncapture = "../shop.har"\n{keys}')
    assert "build/shop.tasks.json" in doit("tasks", cwd=folder).stdout
    left = folder / "build/shop.tasks.json"
    shop = reapipe.load(folder / "shop.har")
    assert shop.read_tasks(left) == shop.tasks(5, 2, depth=2, split_by="composition", distractors=0)
    assert json.loads(tasks(folder, "shop", "--json").stdout) == json.loads(written := left.read_text())

    left.unlink()
    doit("tasks", cwd=folder)
    assert left.read_text() == written
    doit("tasks", "task_count=2", cwd=folder)
    assert len(shop.read_tasks(left)) == 2


def test_it_says_when_a_state_runs_out_of_tasks(folder):
    done = tasks(folder, "shop.har", "--count", 5000, "--depth", 1)
    assert "this state gives only" in done.stderr
    assert "Create an item named" in done.stdout


def test_a_capture_with_nothing_to_do_is_refused(tmp_path):
    write_har(tmp_path / "locked.har", entry("GET", "/api/vaults/1", {"message": "locked"}, status=403))
    assert "There are no tasks for" in tasks(tmp_path, "locked.har", status=1).stderr
