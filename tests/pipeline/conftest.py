import shutil

import pytest

from tests.support.commands import doit, invoke, write_shop


@pytest.fixture
def project(tmp_path):
    """What `reapipe init` writes, with one capture."""
    invoke("init", "project", cwd=tmp_path)
    write_shop(tmp_path / "project/pipelines/shop.har")
    return tmp_path / "project"


@pytest.fixture(scope="session")
def first_build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    invoke("init", cwd=folder)
    write_shop(folder / "pipelines/north.har")
    write_shop(folder / "pipelines/south.har", first="nib")
    return folder, doit("build", cwd=folder)


@pytest.fixture
def built(first_build, tmp_path):
    """A project with two environments, north and south, after a build."""
    return shutil.copytree(first_build[0], tmp_path / "project")
