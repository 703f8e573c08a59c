"""Whatever happens to a build or its cache, the next build is right."""

import fcntl
import json
import os
import resource
import shutil
import signal
import sys
import time
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

import reapipe as package
from reapipe.pipeline import digests
from tests.support.commands import contents, doit, finish, invoke, reapipe, start, write_shop
from tests.support.har import entry, write_har


@contextmanager
def held_back(project, *command, **options):
    """A build that cannot end before it is signalled, because we hold the lock that writing a bundle takes."""
    (project / "build").mkdir(exist_ok=True)
    descriptor = os.open(project / "build", os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        with start(*command, cwd=project, **options) as process:
            try:
                yield process
            except BaseException:  # Leaving the Popen waits for it, and it would wait for our lock.
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise
    finally:
        os.close(descriptor)


def wait_for(process, task):
    assert any(line.startswith(f".  {task}") for line in process.stderr)


def emptied(project):
    expected = contents(project / "build")
    shutil.rmtree(project / "build")
    shutil.rmtree(project / "cache")
    return expected


@pytest.mark.integration
def test_four_builds_at_once(built):
    expected = emptied(built)
    for process in [start("doit", cwd=built) for _ in range(4)]:
        assert "warning" not in finish(process).checked(0).stderr
    assert contents(built / "build") == expected
    invoke("cache", "verify", cwd=built)


@pytest.mark.integration
def test_a_killed_build_leaves_no_worker_and_no_half_bundle(built):
    expected = emptied(built)
    for task in ("inspect", "authenticate", "build"):
        with held_back(built, "doit", "-n", "2") as process:
            wait_for(process, task)
            process.kill()
            finish(process)  # It returns when the workers, which share its pipes, are gone too.
        assert contents(built / "build") == {}
    doit(cwd=built)
    assert contents(built / "build") == expected


@pytest.mark.parametrize("command", [("reapipe", "build", "north"), ("doit", "-n", "0"), ("doit", "-n", "2")], ids=str)
def test_ctrl_c_cancels_and_leaves_no_partial_evidence(built, command):
    emptied(built)
    with held_back(built, *command, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL)) as process:
        wait_for(process, "state")
        os.killpg(process.pid, signal.SIGINT)
        assert ": cancelled: Interrupted." in finish(process).checked(130).stderr
    assert invoke("cache", "verify", "--json", cwd=built).json["holds"]["evidence"]["files"] >= 2
    assert contents(built / "build") == {}


def test_a_full_disk_keeps_the_old_bundle(built):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    before = contents(built / "build")
    write_shop(built / "pipelines/north.har", first="wax")
    done = reapipe("build", "north", cwd=built, status=1, preexec_fn=no_room, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert "Cannot write to the cache" in done.stderr
    assert "bundle: resource_constraint: Cannot write the bundle" in done.stderr
    assert contents(built / "build") == before
    assert not list(built.glob("cache/*/.*"))
    invoke("cache", "verify", cwd=built)
    invoke("build", "north", cwd=built)
    assert b"wax" in (built / "build/north/envs/north/evidence.json").read_bytes()


def test_a_cache_that_cannot_be_written_is_done_without(built):
    expected = emptied(built)
    assert "Cannot write to the cache" in doit("-n", "2", "build", "cache=dodo.py/cache", cwd=built).stderr
    assert contents(built / "build") == expected


@pytest.mark.parametrize("kind", ["evidence", "keys", "files", "built"])
def test_damage_is_found_and_rebuilt_with_a_warning(built, kind):
    expected = contents(built / "build/north")
    shutil.rmtree(built / "build")
    for path in built.glob(f"cache/{kind}/*"):
        content = bytearray(path.read_bytes())
        content[len(content) * 3 // 4] ^= 1
        path.write_bytes(content)
    found = invoke("cache", "verify", "--json", cwd=built, status=1).json["damaged"]
    assert found == sorted(f"{kind}/{path.name}" for path in built.glob(f"cache/{kind}/*"))
    assert "is damaged" in invoke("build", "north", cwd=built).stderr
    assert contents(built / "build/north") == expected
    assert invoke("build", "north", cwd=built).stderr == ""
    invoke("cache", "prune", cwd=built)
    invoke("cache", "verify", cwd=built)


def test_prune_keeps_what_the_pipelines_name_and_what_is_not_ours(built):
    write_shop(built / "pipelines/north.har", first="wax")
    invoke("build", "north", cwd=built)
    (built / "cache/evidence/notes.txt").write_text("mine")
    assert invoke("cache", "prune", "--dry-run", "--json", cwd=built).json["holds"]["evidence"]["files"] == 18
    assert invoke("cache", "prune", "--json", cwd=built).json["holds"]["evidence"]["files"] == 12
    shutil.rmtree(built / "build")
    assert invoke("build", "north", cwd=built).ran | invoke("build", "south", cwd=built).ran == set()

    assert "--all" in invoke("cache", "prune", "--cache", built / "cache", cwd=built.parent, status=1).stderr
    invoke("cache", "prune", "--all", cwd=built)
    assert set(contents(built / "cache")) == {".gitignore", ".gitkeep", "evidence/notes.txt"}


def test_an_attached_body_counts_when_it_changes_or_appears(project):
    call = entry("GET", "/api/notes", [])
    call["response"]["content"] = {"size": 24, "mimeType": "application/json", "_file": "notes.json"}
    write_har(project / "attached.har", call)
    for word in (None, "one", "two"):
        if word:
            (project / "notes.json").write_text(json.dumps([{"id": 1, "word": word}]))
        done = invoke("inspect", "attached.har", "--json", cwd=project)
        assert (f'"word":"{word}"' if word else "attachment-missing") in done.stdout
        assert invoke("inspect", "attached.har", cwd=project).ran == set()


def test_another_reapipe_rebuilds_everything(built, tmp_path):
    source = shutil.copytree(Path(package.__file__).parent, tmp_path / "upgrade/reapipe")
    env = {"PYTHONPATH": str(source.parent)}
    assert reapipe("build", "north", cwd=built, env=env).ran == set()
    (source / "pipeline/new.py").write_text("")
    stages = reapipe("build", "north", "--json", cwd=built, env=env).json["stages"]
    assert {stage.get("why") for stage in stages} == {"reapipe itself changed"}


def test_a_remembered_hash_does_not_survive_an_edit_that_keeps_size_and_time(tmp_path, monkeypatch):
    monkeypatch.setattr(digests, "_SETTLED_NS", 0)
    (file := tmp_path / "file").write_text("one")
    time.sleep(0.05)
    first, times = digests.Digests({}), file.stat()
    assert [first.of(file)] == list(first.used.values())
    file.write_text("two")
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert digests.Digests(first.used).of(file) == digests.digest(b"two")


def test_other_rules_for_secrets_have_the_capture_read_again(project, tmp_path, monkeypatch):
    assert invoke("inspect", "shop", cwd=project).ran == {"inspect:shop"}
    assert invoke("inspect", "shop", cwd=project).ran == set()
    newer = tmp_path / "site-packages"
    (newer / "kingfisher_secret_scanner-99.0.dist-info").mkdir(parents=True)
    (newer / "kingfisher_sdk").symlink_to(Path(find_spec("kingfisher_sdk").origin).parent)
    monkeypatch.syspath_prepend(newer)
    monkeypatch.delitem(sys.modules, "kingfisher_sdk", raising=False)
    assert invoke("inspect", "shop", cwd=project).ran == {"inspect:shop"}
