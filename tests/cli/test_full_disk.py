"""A write that finds no room is a `resource_constraint`, whatever the command."""

import resource
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import reapipe
from tests.support.commands import contents, invoke, write_shop

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("full")
    invoke("init", cwd=folder)
    write_shop(folder / "pipelines/shop.har")
    invoke("build", "shop", cwd=folder)
    return folder


@contextmanager
def no_room():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    ("words", "stage"), [("build shop out", "bundle"), ("report shop", "report"), ("init other", "init")]
)
def test_a_command_says_so_and_leaves_no_half_file(project, words, stage):
    before = contents(project)
    with no_room():
        done = invoke(*words.split(), cwd=project, status=None)
    assert (done.status, contents(project)) == (1, before)
    assert f"{stage}: resource_constraint: Cannot write" in done.stderr and "Make room" in done.stderr


def test_a_snapshot_says_so(project):
    snapshot = reapipe.load(project / "build/shop").start().snapshot()
    with pytest.raises(reapipe.Refusal, match="episode: resource_constraint"), no_room():
        snapshot.save(project / "moment.json")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("words", ["reapipe inspect shop --json", "doit build json=1"])
def test_a_result_that_is_sent_to_a_full_disk_is_refused(project, words):
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", *words.split()]
        done = subprocess.run(command, cwd=project, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 1
    assert done.stderr.startswith("reapipe: output: resource_constraint: Cannot write to stdout: No space left")
