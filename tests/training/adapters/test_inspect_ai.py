"""The real `inspect eval`, with a scripted model."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.exams import programs_of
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


def test_a_model_that_never_makes_a_valid_call_is_stopped(inspect_eval, shop_exam):
    with model_server(lambda request: calling(("fly", {})) if turn_of(request) < 99 else saying("No.")) as server:
        log = inspect_eval(shop_exam, server, "--limit=1")
    assert log["samples"][0]["scores"]["reward"]["value"] == 0
    assert len(server.requests) == shop_exam.tasks[0].max_calls
