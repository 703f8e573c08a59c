import sys

import pytest

from tests.bundle.image import build_image
from tests.support.paths import GITEA
from tests.support.processes import run


@pytest.fixture(scope="session")
def gitea_bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle") / "gitea"
    run(sys.executable, "-m", "reapipe", "build", GITEA, folder)
    return folder


@pytest.fixture(scope="session")
def gitea_image(gitea_bundle, tmp_path_factory):
    return build_image(gitea_bundle / "envs" / "gitea", tmp_path_factory.mktemp("image"))
