"""`doit`, run in a project as `reapipe init` leaves it."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support.commands import contents, doit, finish, invoke, reapipe, start, write_shop
from tests.support.har import entry, write_har
from tests.support.processes import call_tool

STAGES = ["inspect", "manifest", "state", "authenticate", "verifier", "bundle"]


def tasks(label, first="inspect"):
    return {f"{step}:{label}" for step in [*STAGES[STAGES.index(first) :], "build"]}


def declare(project, text):
    (project / "pipelines/environments.toml").write_text(text)


def test_a_glob_builds_each_file_and_ends_with_one_table(first_build):
    folder, done = first_build
    assert done.ran == tasks("north") | tasks("south")
    assert [line.split()[:3] for line in done.stdout.splitlines()[1:3]] == [
        ["north", "changed", "6"],
        ["south", "changed", "6"],
    ]
    assert b"nib" in (folder / "build/south/envs/south/evidence.json").read_bytes()
    assert not list(folder.glob(".doit*"))


def test_doit_and_reapipe_run_one_graph(built):
    assert invoke("build", "pipelines/north.har", "alone", cwd=built).ran == set()
    assert contents(built / "alone") == contents(built / "build/north")
    assert reapipe("build", cwd=built).ran == set()


def test_a_restored_cache_skips_every_stage_in_a_fresh_clone(built, tmp_path):
    ignored = shutil.ignore_patterns("build")
    clone = shutil.copytree(built, tmp_path / "elsewhere/clone", ignore=ignored, copy_function=shutil.copyfile)
    done = doit("build", "json=1", cwd=clone)
    assert done.ran == {"build:north", "build:south"}
    assert done.json["changed"] == []
    assert contents(clone / "build") == contents(built / "build")


def test_a_changed_capture_reruns_its_own_stages_and_the_plan_says_why(built):
    har = built / "pipelines/south.har"
    times = har.stat()
    write_shop(har, first="wax")
    os.utime(har, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert har.stat().st_size == times.st_size

    before = contents(built)
    north, south = doit("plan", "json=1", cwd=built).json["environments"]
    assert contents(built) == before
    assert ({step["action"] for step in north["steps"]}, north["files"]) == ({"cached"}, [])
    assert [step["why"] for step in south["steps"][:2]] == ["the capture changed", "inspect has a new result"]
    assert "envs/south/evidence.json" in [file["path"] for file in south["files"]]

    done = reapipe("build", "--json", cwd=built)
    assert (done.ran, done.json["changed"]) == (tasks("south"), ["south"])


def test_a_changed_option_reruns_only_what_depends_on_it(built):
    declare(built, '[[environment]]\ncapture = "north.har"\nwrites = "inferred"')
    assert "authenticate  run     `writes` changed" in doit("plan", cwd=built).stdout
    assert doit(cwd=built).ran == tasks("north", "authenticate")


def test_a_stage_that_yields_the_same_id_stops_the_rebuild(built):
    (built / "pipelines/south.har").unlink()
    (built / "pipelines/north.json").write_text(invoke("inspect", "north", "--json", cwd=built).stdout)
    assert doit("bundle", "capture=pipelines/north.json", cwd=built).ran == {"inspect:north"}


def test_a_bad_capture_fails_alone(built):
    (built / "pipelines/broken.har").write_text('{"log": {"entries": [')
    write_har(built / "pipelines/static.har", entry("GET", "/index.html", "<html>", media_type="text/html"))
    write_shop(built / "pipelines/west.har", first="wax")
    done = doit("-n", "2", "build", "json=1", cwd=built, status=1)
    stages = {row["label"]: row.get("refusal", {}).get("stage") for row in done.json["environments"]}
    assert stages == {"broken": "inspect", "north": None, "south": None, "static": "manifest", "west": None}
    assert "reapipe: static: manifest: unsupported_target" in done.stderr
    assert sorted(path.name for path in (built / "build").iterdir()) == ["north", "south", "west"]


def test_two_environments_whose_origin_gives_one_name_are_refused(project):
    declare(project, '[[environment]]\ncapture = "*.har"')
    write_shop(project / "pipelines/shop.har", origin="https://store.example")
    write_shop(project / "pipelines/shop2.har", origin="https://store.example", first="nib")
    assert "both have the name store-example" in doit(cwd=project, status=1).stderr


def test_clean_removes_only_untouched_bundles_whose_capture_is_gone(built):
    write_shop(built / "pipelines/west.har")
    invoke("build", "west", cwd=built)
    invoke("build", "south", "handed-over", cwd=built)
    (built / "build/west/notes.txt").write_text("mine")
    (built / "pipelines/south.har").unlink()
    (built / "pipelines/west.har").unlink()
    assert "build/south is left over" in doit(cwd=built).stdout
    assert "Kept build/west" in doit("clean", cwd=built).stdout
    assert sorted(path.name for path in (built / "build").iterdir()) == ["north", "west"]
    assert (built / "handed-over/README.md").is_file()


def test_cleaning_a_build_task_removes_its_bundle_unless_that_was_changed(built):
    (built / "build/north/.DS_Store").write_bytes(b"\0")
    (built / "build/south/notes.txt").write_text("mine")
    assert "Removed build/north." in doit("clean", "build:north", cwd=built).stdout
    assert [path.name for path in (built / "build").iterdir()] == ["south"]
    assert "Kept build/south" in doit("clean", "build", cwd=built).stdout
    assert (built / "build/south/notes.txt").read_text() == "mine"


@pytest.mark.integration
@pytest.mark.parametrize(
    ("words", "left", "again"),
    [
        ("clean", ["north", "south"], set()),
        ("-f dodo.py clean -f dodo.py --clean-dep env=north", ["north", "south"], set()),
        ("clean --dry-run build", ["north", "south"], set()),
        ("clean build env=north", ["south"], {"build:north"}),
        ("-f dodo.py clean build:s*", ["north"], {"build:south"}),
        ("clean --clean-all", [], {"build:north", "build:south"}),
        ("clean --forget build:north", ["south"], tasks("north")),
        ("forget", ["north", "south"], tasks("north") | tasks("south")),
        ("forget --all", ["north", "south"], tasks("north") | tasks("south")),
        ("forget verifier", ["north", "south"], {"verifier:north", "verifier:south"}),
        ("forget --follow-sub manifest:north", ["north", "south"], {"inspect:north", "manifest:north"}),
    ],
)
def test_each_way_to_clean_and_forget(built, words, left, again):
    doit(*words.split(), cwd=built)
    assert sorted(path.name for path in (built / "build").iterdir()) == left
    assert doit(cwd=built).ran == again


@pytest.mark.integration
def test_what_is_forgotten_runs_again(built):
    doit("forget", "build:north", "state:south", cwd=built)
    done = doit("json=1", cwd=built)
    assert (done.ran, done.json["changed"]) == (tasks("north") | {"state:south"}, [])


@pytest.mark.integration
def test_forget_and_clean_need_no_earlier_stage_and_a_failure_forgets_nothing(project):
    declare(project, '[[environment]]\ncapture = "shop.har"')
    write_shop(project / "pipelines/shop.har", origin="https://store.example")
    (project / "build/store-example").mkdir(parents=True)
    (project / "build/store-example/mine.txt").touch()
    doit(cwd=project, status=1)
    (project / "build/store-example/mine.txt").unlink()
    assert doit(cwd=project).ran == {"build:shop"}
    doit("forget", "inspect", cwd=project)
    doit("forget", "state", cwd=project)
    assert "Removed build/store-example." in doit("clean", "build:shop", cwd=project).stdout
    assert doit(cwd=project).ran == {"inspect:shop", "state:shop", "build:shop"}


def test_a_capture_on_the_command_line_is_found_from_where_doit_was_run(project, tmp_path):
    write_shop(tmp_path / "mine.har")
    done = doit("-f", "project/dodo.py", "build", "capture=mine.har", "out=here", cwd=tmp_path)
    assert f"Built mine in {tmp_path / 'here'}" in done.stdout
    assert (tmp_path / "here/envs/mine/state.json").is_file()
    assert not (project / "build").exists()


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("captur=x.har", "Unknown variable 'captur'. Did you mean 'capture'?"),
        ("env=shap", "Unknown environment 'shap'. Did you mean 'shop'?"),
        ("writes=all", "writes=all is not valid"),
    ],
)
def test_a_misspelt_variable_is_an_error(project, word, message):
    assert message in doit("build", word, cwd=project, status=3).stderr
    assert not (project / "build").exists()


def test_a_project_with_no_capture_is_no_success(project):
    (project / "pipelines/shop.har").unlink()
    assert "Cannot read pipelines/**/*.har" in doit(cwd=project, status=1).stderr


def test_a_dodo_file_keeps_its_own_tasks(project):
    (project / "dodo.py").write_text(
        "from reapipe.pipeline.tasks import load\n"
        "DOIT_CONFIG, task_reapipe = load(own_variables=['to'])\n"
        "def task_ship():\n"
        "    return {'actions': ['cp -r build shipped'], 'task_dep': ['build']}\n"
    )
    assert ".  ship" in doit("ship", "to=x", cwd=project).stdout
    assert (project / "shipped/shop/README.md").is_file()


def test_a_reader_that_leaves_early_changes_nothing(built):
    with start("doit", cwd=built) as process:
        process.stdout.close()
        assert process.stderr.read() == ""
    assert process.returncode == 0


def test_serve_is_the_terminal_task(built):
    assert "doit serve env=north" in doit("serve", cwd=built, status=1).stderr
    with start("doit", "serve", "env=south", "port=0", cwd=built) as server:
        try:
            url = next(json.loads(line)["url"] for line in server.stderr if "listening" in line)
            assert call_tool(url.removesuffix("/mcp"), "get_items_by_id", {"id": 1})["body"]["name"] == "nib"
        finally:
            server.send_signal(signal.SIGTERM)
        assert finish(server).checked(143).json["status"] == "stopped"


def test_serve_can_be_strict(built):
    with start("doit", "serve", "env=south", "port=0", "strict=1", cwd=built) as server:
        try:
            url = next(json.loads(line)["url"] for line in server.stderr if "listening" in line).removesuffix("/mcp")
            assert call_tool(url, "post_items", {"body": {"name": "cap", "colour": "red"}})["error"] == "doubted"
        finally:
            server.send_signal(signal.SIGTERM)
        finish(server).checked(143)


def test_a_terminal_gets_a_progress_bar(built):
    write_shop(built / "pipelines/west.har")
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "doit"]
    with subprocess.Popen(
        command, cwd=built, stdout=subprocess.DEVNULL, stderr=theirs, env={**os.environ, "TERM": "xterm"}
    ):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert b"/21" in shown
    assert b".  inspect" not in shown
