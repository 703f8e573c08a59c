"""A bundle with a file of tasks, for the runners and the adapters, and the virtualenvs that those run in."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from msgspec.structs import replace

import reapipe
from reapipe.tasks import task_from_calls, tasks_document
from tests.support.commands import invoke
from tests.support.har import write_har
from tests.support.needs import need
from tests.support.paths import GITEA
from tests.support.serving import SHOP


class Exam(NamedTuple):
    bundle: Path
    file: Path
    environment: reapipe.Environment
    tasks: list[reapipe.Task]

    @property
    def offers(self):
        """Each task's instruction, with the names of the tools that it offers."""
        return {(task.instruction, frozenset({*task.tools, "submit_answer"})) for task in self.tasks}


@pytest.fixture(scope="session")
def shop_exam(tmp_path_factory):
    """One create, two creates, and a question."""

    def tasks(environment):
        served, nib, jar = (
            environment.served,
            ("post_items", {"body": {"name": "nib"}}),
            ("post_items", {"body": {"name": "jar"}}),
        )
        return [
            task_from_calls(served, "Add a nib.", [nib]),
            task_from_calls(served, "Add a nib and a jar.", [nib, jar]),
            task_from_calls(served, "What is item 2?", [("get_items_by_id", {"id": "2"})], answer="ink"),
        ]

    folder = tmp_path_factory.mktemp("shop-exam")
    return _exam("shop", write_har(folder / "shop.har", *SHOP), folder, tasks)


@pytest.fixture(scope="session")
def narrow_exam(shop_exam, tmp_path_factory):
    """The same tasks, each with only the tool of its solution."""
    tasks = [replace(task, tools=(task.solution[0].tool,)) for task in shop_exam.tasks]
    file = tmp_path_factory.mktemp("narrow-exam") / "tasks.json"
    file.write_text(json.dumps(tasks_document(shop_exam.environment.served, tasks)))
    return shop_exam._replace(file=file, tasks=tasks)


@pytest.fixture(scope="session")
def gitea_exam(tmp_path_factory):
    return _exam("gitea", GITEA, tmp_path_factory.mktemp("gitea-exam"), lambda environment: environment.tasks(6))


def _exam(name, capture, folder, make_tasks):
    invoke("build", capture, folder / "bundle", "--name", name, cwd=folder)
    environment = reapipe.load(folder / "bundle")
    tasks = make_tasks(environment)
    (folder / "tasks.json").write_text(json.dumps(tasks_document(environment.served, tasks)))
    return Exam(folder / "bundle", folder / "tasks.json", environment, tasks)


def programs_of(variable):
    """The programs of a virtualenv that a script in .ci/install.d made."""
    return Path(need(os.environ.get(variable), f"{variable} is not set: see .ci/install.d")) / "bin"


def offers_in(requests):
    """What a model was offered, in the form of `Exam.offers`."""
    return {
        (request["messages"][1]["content"], frozenset(tool["function"]["name"] for tool in request["tools"]))
        for request in requests
    }


def json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]
