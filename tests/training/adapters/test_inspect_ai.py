"""The real `inspect eval`, with a scripted model."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.episodes import REPO
from tests.support.exams import offers_in, programs_of
from tests.support.model_server import calling, model_server, saying, solving, turn_of
from tests.support.processes import run

pytestmark = pytest.mark.integration


@pytest.fixture
def inspect_eval(tmp_path):
    def evaluate(exam, server, *options):
        shutil.copy(Path(__file__).with_name("programs") / "inspect_eval.py", tmp_path)
        command = [programs_of("INSPECT_VENV") / "inspect", "eval", "inspect_eval.py", "--display=none"]
        task = ["-T", f"bundle={exam.bundle}", "-T", f"file={exam.file}", "--log-format=json"]
        env = {"SCRIPTED_BASE_URL": server.url, "SCRIPTED_API_KEY": "none", "XDG_DATA_HOME": tmp_path / "data"}
        run(*command, *task, "--model=openai-api/scripted/model", *options, cwd=tmp_path, env=env)
        (file,) = (tmp_path / "logs").glob("*.json")
        log = json.loads(file.read_text())
        assert log["status"] == "success", log.get("error")
        return log

    return evaluate


def test_each_sample_and_epoch_has_its_own_episode_and_reward(inspect_eval, gitea_exam):
    tasks = gitea_exam.tasks
    with model_server(solving(tasks, gives_up=lambda task, _: task == tasks[0])) as server:
        log = inspect_eval(gitea_exam, server, "--epochs=2")
    rewards = {(sample["id"], sample["epoch"]): sample["scores"]["reward"]["value"] for sample in log["samples"]}
    assert rewards == {(task.id, epoch): int(task != tasks[0]) for task in tasks for epoch in (1, 2)}
    assert log["results"]["scores"][0]["metrics"]["mean"]["value"] == pytest.approx(1 - 1 / len(tasks))
    offered = {tool["function"]["name"]: tool["function"] for tool in server.requests[0]["tools"]}
    for tool in gitea_exam.environment.start(task=tasks[0]).tools:
        assert offered[tool.name]["parameters"]["properties"].keys() == tool.input_schema["properties"].keys()


def test_a_call_that_the_copy_takes_gets_through_whatever_the_schema_advises(inspect_eval, gitea_exam):
    calls = [
        ("patch_repos_issues_by_owner_repo_number", REPO | {"number": 1, "body": {"state": "frozen"}}),
        ("get_repos_labels_by_owner_repo", REPO | {"q": "bug", "limit": 5}),
        ("post_repos_issues_by_owner_repo", REPO | {"body": {}}),
    ]
    with model_server(lambda request: saying("Done.") if turn_of(request) else calling(*calls)) as server:
        inspect_eval(gitea_exam, server, "--limit=1")
    answers = [message["content"] for message in server.requests[-1]["messages"] if message["role"] == "tool"]
    episode = gitea_exam.environment.start(task=gitea_exam.tasks[0])
    assert answers == [episode.call(*call).text for call in calls]
    shown = json.dumps(server.requests[0]["tools"])
    assert r"one of \"open\", \"closed\"" in shown and "string; required" in shown


def test_a_task_offers_only_its_own_tools(inspect_eval, narrow_exam):
    with model_server(solving(narrow_exam.tasks)) as server:
        log = inspect_eval(narrow_exam, server)
    assert offers_in(server.requests) == narrow_exam.offers
    assert log["results"]["scores"][0]["metrics"]["mean"]["value"] == 1


def test_a_model_that_never_makes_a_valid_call_is_stopped(inspect_eval, shop_exam):
    with model_server(lambda request: calling(("fly", {})) if turn_of(request) < 99 else saying("No.")) as server:
        log = inspect_eval(shop_exam, server, "--limit=1")
    assert log["samples"][0]["scores"]["reward"]["value"] == 0
    assert len(server.requests) == shop_exam.tasks[0].max_calls
