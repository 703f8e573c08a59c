"""A reader, in a scratch folder that holds what the pages take for granted."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.docs.reader import Reader
from tests.support.har import write_har
from tests.support.model_server import calling, model_server
from tests.support.paths import PIPELINES, ROOT
from tests.support.serving import SHOP


@pytest.fixture(scope="session")
def manual_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("manual-cache")


@pytest.fixture
def reader(tmp_path, tmp_path_factory, manual_cache, monkeypatch):
    """In a folder with a shop.har, and with a model on port 8000 that submits at once."""
    programs = Path(sys.executable).parent
    settings = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "REAPIPE_CACHE": manual_cache}
    for name, value in (settings | {"OPENAI_API_KEY": "none", "REAPIPE_ADMIN_TOKEN": ""}).items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.delenv("REAPIPE_ADMIN_TOKEN")  # Set first, so that a page's own `export` is undone too.
    monkeypatch.chdir(tmp_path)
    write_har(tmp_path / "shop.har", *SHOP)
    reader = Reader(tmp_path_factory.mktemp("terminals"))
    with model_server(lambda request: calling(("submit_answer", {}))) as model:
        reader.ports["8000"] = model.server_port
        yield reader
        reader.leave()


@pytest.fixture
def clone(reader, tmp_path):
    """Makes that folder an installed clone, whose only example is Gitea."""
    shutil.copy(ROOT / "dodo.py", tmp_path)
    shutil.copytree(ROOT / "docs/tutorial", tmp_path / "docs/tutorial")
    shutil.copytree(PIPELINES / "gitea", tmp_path / "pipelines/gitea")
    (tmp_path / "pipelines/examples.toml").write_text('[[environment]]\ncapture = "gitea/capture.har.gz"\n')
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/activate").touch()
