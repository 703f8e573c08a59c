"""The examples in docs/pipeline.md and docs/ci.md."""

import os
import re
import shutil
import subprocess

import pytest

from reapipe.pipeline.declarations import declared_recipes
from tests.support.commands import contents, invoke, write_shop
from tests.support.needs import need
from tests.support.paths import ROOT


def examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def test_the_long_way_round_gives_the_same_bundle(tmp_path):
    write_shop(tmp_path / "shop.har")
    for line in examples("pipeline.md", "sh")[1].splitlines():
        command, _, file = line.partition(" > ")
        (tmp_path / (file or "report.txt")).write_text(invoke(*command.split()[1:], cwd=tmp_path).stdout)
    invoke("build", "shop.har", cwd=tmp_path)
    assert contents(tmp_path / "shop-bundle") == contents(tmp_path / "build/shop") != {}


@pytest.mark.parametrize("page", ["pipeline.md", "ci.md"])
def test_the_pipeline_files_are_valid(project, monkeypatch, page):
    (project / "pipelines/environments.toml").write_text(*examples(page, "toml"))
    monkeypatch.chdir(project)
    shop = declared_recipes()[-1]
    assert (shop.label, shop.at_least, shop.false_success) == ("shop", 80, 1)


@pytest.mark.integration
def test_actionlint_passes_the_workflow():
    actionlint = need(os.environ.get("ACTIONLINT") or shutil.which("actionlint"), "actionlint is not installed")
    (workflow,) = examples("ci.md", "yaml")

    def lint(text):
        return subprocess.run([actionlint, "-"], input=text, capture_output=True, text=True).stdout

    assert lint(workflow) == ""
    assert "runs-on" in lint(workflow.replace("runs-on", "runs_on"))
