"""Every recording that has probes, in groups."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import click
import pytest

from tests.applications.unpack import unpack
from tests.support.paths import ROOT, SHARED

GROUPS = {
    "corpus": SHARED / "corpus",
    "harder": SHARED / "harder",
    "recorded": ROOT / "tests" / "applications" / "recordings",
    "dialects": SHARED / "dialects",
    "examples": ROOT / "pipelines",
}


def folders_in(group):
    """The examples that are copies of the corpus count as that."""
    folders = sorted(capture.parent for capture in GROUPS[group].glob("*/capture.har*"))
    return [each for each in folders if group != "examples" or not (GROUPS["corpus"] / each.name).exists()]


def folders_named(name):
    """A group's folders, the one of this name in some group, or the one at this path."""
    if name in GROUPS:
        return folders_in(name)
    known = [folder for group in GROUPS for folder in folders_in(group) if folder.name == name]
    if not (folders := known or [capture.parent for capture in Path(name).glob("capture.har*")]):
        raise click.UsageError(f"{name} is no group, recording or folder with a capture.har.")
    return folders


def marks_of(capture):
    """For a test of every recording. .ci/run takes the dialects and three quick applications, and .ci/full the rest."""
    is_quick = capture.parent.name in ("gitea", "mailpit", "n8n") or capture.parents[1] == GROUPS["dialects"]
    return [pytest.mark.integration, *[pytest.mark.exhaustive] * (not is_quick)]


@contextmanager
def plain(folder):
    """The same recordings, uncompressed."""
    if (folder / "capture.har").is_file():
        yield folder
        return
    with tempfile.TemporaryDirectory() as scratch:
        unpack(folder, Path(scratch))
        yield Path(scratch)
