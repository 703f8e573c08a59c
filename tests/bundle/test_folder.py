import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from reapipe.bundle import write_bundle
from reapipe.bundle.receipt import RECEIPT, receipt
from reapipe.refusal import Refusal

KILLED_WRITER = """
import ast, os, signal, sys
from pathlib import Path
from reapipe.bundle import write_bundle

files, folder, steps = ast.literal_eval(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])

def die_in_time(event, arguments):
    global steps
    if event in ("os.rename", "shutil.rmtree") or (event == "open" and arguments[1] == "w"):
        steps -= 1
        if steps < 0:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(die_in_time)
write_bundle(files, folder, replace_own=True)
"""


def bundle(edition):
    files = {"README.md": b"edition %d" % edition, f"envs/e{edition}/state.json": b"[%d]" % edition}
    return files | {RECEIPT: receipt(files)}


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "build" / "shop"


@pytest.mark.parametrize("exists", [False, True])
def test_an_absent_or_empty_folder_is_filled_with_private_files(out, exists):
    if exists:
        out.mkdir(parents=True)
    write_bundle(bundle(1), out, replace_own=False)
    assert contents(out) == bundle(1)
    assert (out / "README.md").stat().st_mode & 0o777 == 0o600
    assert list(out.parent.iterdir()) == [out]


def test_the_working_folder_stays_the_working_folder(out, monkeypatch):
    out.mkdir(parents=True)
    monkeypatch.chdir(out)
    for edition in (1, 2):
        write_bundle(bundle(edition), Path(), replace_own=True)
        assert contents(Path()) == bundle(edition)


def test_a_link_to_a_folder_stays_a_link(out, tmp_path):
    out.mkdir(parents=True)
    (tmp_path / "link").symlink_to(out)
    write_bundle(bundle(1), tmp_path / "link", replace_own=False)
    assert (tmp_path / "link").is_symlink()
    assert contents(out) == bundle(1)


def test_a_bundle_is_replaced_only_on_request(out):
    write_bundle(bundle(1), out, replace_own=False)
    with pytest.raises(Refusal, match="not empty"):
        write_bundle(bundle(2), out, replace_own=False)
    assert contents(out) == bundle(1)
    write_bundle(bundle(2), out, replace_own=True)
    assert contents(out) == bundle(2)


@pytest.mark.parametrize("name", [".DS_Store", "._README.md", "Thumbs.db", "Desktop.ini", ".directory"])
def test_what_a_file_manager_or_python_leaves_is_no_change(out, name):
    out.mkdir(parents=True)
    (out / name).write_bytes(b"\0")
    write_bundle(bundle(1), out, replace_own=False)
    (out / "envs/__pycache__").mkdir()
    for litter in (name, f"envs/{name}", "envs/__pycache__/verify.cpython-311.pyc"):
        (out / litter).write_bytes(b"\0")
    write_bundle(bundle(2), out, replace_own=True)
    assert contents(out) == bundle(2)


CHANGES = {
    "hidden": lambda out: (out / ".env").write_text("mine"),
    "edited": lambda out: (out / "README.md").write_text("edition 9"),
    "added": lambda out: (out / "envs" / "notes.txt").write_text("mine"),
    "linked": lambda out: (out / "seeds").symlink_to(out.parent / "elsewhere"),
    "removed": lambda out: (out / "README.md").unlink(),
    "no receipt": lambda out: (out / RECEIPT).unlink(),
    "damaged receipt": lambda out: (out / RECEIPT).write_bytes(b"\xff{"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_bundle_is_left_alone(out, change):
    write_bundle(bundle(1), out, replace_own=True)
    CHANGES[change](out)
    before = contents(out)
    with pytest.raises(Refusal, match="Nothing in it was touched"):
        write_bundle(bundle(2), out, replace_own=True)
    assert contents(out) == before


@pytest.mark.parametrize("below", ["", "deeper"])
def test_a_file_in_the_way_is_refused(tmp_path, below):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(Refusal, match="bundle: invalid_request"):
        write_bundle(bundle(1), tmp_path / "file" / below, replace_own=True)
    assert contents(tmp_path) == {"file": b"mine"}


def test_an_interrupted_replacement_puts_the_old_bundle_back(out, monkeypatch):
    write_bundle(bundle(1), out, replace_own=True)
    rename = Path.rename

    def interrupted(source, target):
        if source.name == "new":
            raise KeyboardInterrupt
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_bundle(bundle(2), out, replace_own=True)
    assert contents(out) == bundle(1)
    assert list(out.parent.iterdir()) == [out]


def test_a_writer_killed_at_any_step_leaves_a_whole_bundle_or_none(out):
    for steps in count():
        write_bundle(bundle(1), out, replace_own=True)
        assert list(out.parent.iterdir()) == [out]
        status = subprocess.call([sys.executable, "-c", KILLED_WRITER, repr(bundle(2)), out, str(steps)])
        assert not out.exists() or contents(out) in (bundle(1), bundle(2))
        if status != -signal.SIGKILL:
            break
    assert (status, contents(out)) == (os.EX_OK, bundle(2))
    assert steps > len(bundle(2))


@pytest.mark.parametrize(("replace_own", "winners"), [(True, 24), (False, 1)])
def test_concurrent_writers_take_turns(out, replace_own, winners):
    with ThreadPoolExecutor(8) as pool:
        writes = [pool.submit(write_bundle, bundle(n), out, replace_own=replace_own) for n in range(24)]
    written = [bundle(n) for n, write in enumerate(writes) if write.exception() is None]
    assert len(written) == winners
    assert contents(out) in written
    assert list(out.parent.iterdir()) == [out]
