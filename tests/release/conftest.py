import shutil
import tarfile
from functools import cache

import pytest

import reapipe
from tests.release.fixtures import HERE
from tests.support.paths import capture_of


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """The folder of all that the release wrote. Tests share it, so they only read it."""
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(HERE / "fixtures.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def shop(released, tmp_path):
    """The release's small project, as a copy of the test's own."""
    return shutil.copytree(released / "shop", tmp_path / "shop")


@pytest.fixture(scope="session")
def old_bundle(released):
    """Loads the bundle that the release built of an example."""
    return cache(lambda example: reapipe.load(released / "examples" / example / "bundle"))


@pytest.fixture(scope="session")
def rebuilt():
    """Builds an example's capture with today's learner."""
    return cache(lambda example: reapipe.load(capture_of(example)))
