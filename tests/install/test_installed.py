"""reapipe installed outside the checkout, and used in an empty folder."""

import gzip
import shutil
import sys

import pytest

from tests.support.needs import need
from tests.support.paths import GITEA, ROOT
from tests.support.ports import free_port
from tests.support.processes import call_tool, listening, run, virtualenv

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """What the package is built from, as it stands in the working tree."""
    folder = tmp_path_factory.mktemp("source")
    shutil.copytree(ROOT / "reapipe", folder / "reapipe", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def wheel(source, scratch, programs):
    run(programs / "pip", "wheel", "--no-deps", "--wheel-dir", scratch, source)
    return next(scratch.glob("*.whl"))


def git_url(source, scratch, programs):
    git = [need(shutil.which("git"), "git is not installed"), "-C", shutil.copytree(source, scratch / "repository")]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--no-gpg-sign", "-m", "Test")
    return f"git+{(scratch / 'repository').as_uri()}"


@pytest.fixture(scope="module", params=[wheel, git_url])
def programs(request, source, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("install")
    programs = virtualenv(scratch / "venv")
    run(programs / "pip", "install", request.param(source, scratch, programs))
    return programs


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_build_and_serve(programs, tmp_path):
    run(programs / "reapipe", "build", GITEA, cwd=tmp_path)
    port = free_port()
    with listening([programs / "reapipe", "serve", "build/gitea", "--port", str(port)], port, cwd=tmp_path) as base:
        repositories = call_tool(base, "get_repos_search")["body"]["data"]
    assert repositories[0]["full_name"].endswith("/" + repositories[0]["name"])


def test_init_and_doit_build(programs, tmp_path):
    run(programs / "reapipe", "init", cwd=tmp_path)
    (tmp_path / "pipelines/forge.har").write_bytes(gzip.decompress(GITEA.read_bytes()))
    run(programs / "doit", "build", cwd=tmp_path)
    assert (tmp_path / "build/forge/envs/forge/state.json").is_file()


def test_the_bundle_has_the_bytes_that_the_checkout_builds(programs, source, tmp_path):
    run(programs / "reapipe", "build", GITEA, "installed", "--cache", "cache-1", cwd=tmp_path)
    checkout = {"PYTHONPATH": source, "PYTHONHASHSEED": "5", "TZ": "Asia/Tokyo"}
    run(sys.executable, "-m", "reapipe", "build", GITEA, "checkout", "--cache", "cache-2", cwd=tmp_path, env=checkout)
    assert contents(tmp_path / "installed") == contents(tmp_path / "checkout") != {}
