"""Every shell and Python block of the manual runs. A page with no test of its own is followed in a clone."""

import json
import os
import re
import shutil
import sys
import textwrap
from pathlib import Path

import pytest

from tests.docs.pages import PAGES, SHELL, blocks, commands, text_of
from tests.support.commands import invoke
from tests.support.exams import programs_of
from tests.support.paths import GITEA, ROOT
from tests.support.ports import free_port
from tests.support.processes import run
from tests.support.recording import need_chromium, notes_application
from tests.training.adapters.test_openenv import QUIET

integration = pytest.mark.integration

RUNNABLE = (*SHELL, "python")
SPECIAL = {
    f"docs/{name}.md"
    for name in ("bundles", "correcting", "episodes", "pipeline", "recording", "training", "tutorial", "ui")
}


def follow(reader, shown):
    assert shown
    for language, text in shown:
        if language == "python":
            reader.evaluate(text)
        else:
            for command in commands(language, text):
                reader.type(command)


def examples(name):
    return blocks(f"docs/{name}.md", *RUNNABLE)


def on_path(monkeypatch, variable):
    """Add a framework's programs, behind our own."""
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{programs_of(variable)}")


@pytest.mark.integration
def test_the_tutorial_prints_what_it_shows_and_ends_with_scores(reader, clone):
    follow(reader, examples("tutorial"))
    shown = [line for _, text in blocks("docs/tutorial.md", "text") for line in text.splitlines()]
    assert [line for line in shown if line not in reader.seen] == []
    assert len(Path("results/rollouts.jsonl").read_text().splitlines()) == 12


@integration
def test_correcting_prints_what_it_shows(reader):
    for folder in ("tests", "examples"):
        Path(folder).symlink_to(ROOT / folder)
    follow(reader, examples("correcting"))
    shown = [line for _, text in blocks("docs/correcting.md", "text") for line in text.splitlines()]
    assert [line for line in shown if line not in reader.seen] == []


@pytest.mark.parametrize("wrong", ["reapipe serve --prot 8765", "false | cat", "curl http://127.0.0.1:8000/v1"])
def test_a_wrong_example_fails(reader, wrong):
    with pytest.raises(AssertionError):
        reader.type(wrong)


@integration
@pytest.mark.parametrize("page", [page for page in PAGES if page not in SPECIAL and blocks(page, *RUNNABLE)])
def test_in_a_clone(reader, clone, page):
    if "build/gitea" in text_of(page):
        invoke("build", GITEA, cwd=".")
    follow(reader, blocks(page, *RUNNABLE))


@integration
def test_building(reader):
    Path("pipelines").mkdir()
    shutil.copy("shop.har", "pipelines")
    follow(reader, examples("pipeline"))
    assert Path("build/shop/README.md").exists() and Path("shop-bundle/README.md").exists()


@integration
def test_the_workflow_s_steps(reader):
    (_, workflow), (_, gate) = blocks("docs/ci.md", "yaml", "toml")
    shutil.copy(ROOT / "dodo.py", ".")
    Path("pipelines/probes").mkdir(parents=True)
    Path("pipelines/environments.toml").write_text(gate)
    for copy in ("shop.har", "probes/shop-again.har"):
        shutil.copy("shop.har", Path("pipelines", copy))
    follow(reader, [("sh", step) for step in re.findall("- run: (?!pip )(.+)", workflow)])
    assert [each["status"] for each in json.loads(Path("build.json").read_text())["environments"]] == ["ok"]


@integration
def test_recording(reader):
    Path("shop.har").unlink()
    with notes_application() as notes:
        ((language, text),) = examples("recording")
        follow(reader, [(language, text.replace("https://shop.example.com", notes.url))])
        reader.type("curl http://127.0.0.1:8080/api/notes")
    assert len(json.loads(Path("shop.har").read_text())["log"]["entries"]) == 1


@integration
def test_the_browser_agent_gets_its_reward(reader, clone):
    need_chromium()
    shutil.copytree(ROOT / "examples/browser", "examples/browser")
    steps = Path("examples/browser/steps.json")
    steps.write_text(reader.localised(steps.read_text()))
    follow(reader, examples("ui"))
    ((_, shown),) = blocks("docs/ui.md", "text")
    assert shown.strip() in reader.seen


@integration
def test_bundles(reader, monkeypatch):
    on_path(monkeypatch, "AGENTENV_VENV")
    follow(reader, examples("bundles"))
    assert Path("exam/evals/train.toml").exists()


@integration
def test_episodes(reader, monkeypatch):
    async def my_agent(instruction, mcp_url):
        urls.add(mcp_url)

    urls, reader.names["my_agent"] = set(), my_agent
    invoke("build", GITEA, cwd=".")
    invoke("build", "shop.har", "--name", "ghost", cwd=".")
    *first, last = examples("episodes")
    follow(reader, first)
    assert len(urls) == len(reader.names["scores"]) == 64 * 16

    reader.evaluate(
        'async with reapipe.Client("http://127.0.0.1:8765", os.environ["REAPIPE_ADMIN_TOKEN"]) as client:\n'
        '    (episode,) = await client.start_many([{"environment": "gitea"}])'
    )
    monkeypatch.setenv("MCP_URL", reader.names["episode"].mcp_url)
    reader.seen = ""
    follow(reader, [last])
    assert "storefront" in reader.seen


@integration
def test_the_pytest_fixtures(reader):
    Path("recordings").mkdir()
    shutil.copy(GITEA, "recordings/gitea.har")
    for (_, text), file in zip(
        blocks("docs/python-api.md", "toml", "py"), ["pyproject.toml", "test_it.py"], strict=True
    ):
        Path(file).write_text(text)
    assert "1 passed" in run(sys.executable, "-m", "pytest")


@integration
class TestTraining:
    EVAL, ROLLOUTS, INSPECT, VERIFIERS, OPENENV, OPENENV_CLIENT = examples("training")

    def test_eval_and_rollouts(self, reader):
        follow(reader, [self.EVAL, self.ROLLOUTS])
        assert Path("results/summary.json").exists() and reader.names["done"]

    def test_inspect_ai(self, reader):
        Path("shop.py").write_text(self.INSPECT[1] + "print(len(shop().dataset))")
        assert int(run(programs_of("INSPECT_VENV") / "python", "shop.py").split()[0]) > 0

    def test_verifiers(self, reader, monkeypatch):
        on_path(monkeypatch, "VERIFIERS_VENV")
        follow(reader, [("sh", self.VERIFIERS[1].replace("--no-push", "--no-push --dry-run"))])

    def test_openenv(self, reader, monkeypatch):
        for name, value in QUIET.items():
            monkeypatch.setenv(name, value)
        Path("openenv").symlink_to(programs_of("OPENENV_VENV").parent)
        invoke("build", "shop.har", "shop", cwd=".")
        reader.ports["8000"] = free_port()
        follow(reader, [self.OPENENV])
        body = textwrap.indent(reader.localised(self.OPENENV_CLIENT[1]), "    ")
        program = f"import asyncio\nasync def main():\n{body}    print('done:', last.done)\nasyncio.run(main())"
        assert "done: True" in run(Path("openenv/bin/python").absolute(), "-c", program)
