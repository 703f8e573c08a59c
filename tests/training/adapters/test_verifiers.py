"""The real `vf-eval`, with a scripted model. Its platform, sandboxes and tunnels are all left out."""

import json
import os
from pathlib import Path

import pytest

from tests.support.exams import json_lines, offers_in, programs_of
from tests.support.model_server import model_server, solving
from tests.support.processes import run

pytestmark = pytest.mark.integration

LOCAL = ["--no-push", "--no-rich", "--env.agent.harness.id", "null", "--env.agent.runtime.type", "subprocess"]


def vf_eval(exam, server, folder, *options):
    """The traces of its rollouts."""
    programs = programs_of("VERIFIERS_VENV")
    taskset = ["reapipe-verifiers", "--env.taskset.bundle", exam.bundle, "--env.taskset.tasks", exam.file]
    client = ["--model", "scripted", "--client.base-url", server.url, "--client.api-key-var", "SCRIPTED_API_KEY"]
    env = {"SCRIPTED_API_KEY": "none", "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    run(programs / "vf-eval", *taskset, *client, *LOCAL, *options, cwd=folder, env=env)
    (file,) = folder.glob("outputs/*/traces.jsonl")
    return [trace for episode in json_lines(file) for trace in episode["traces"]]


def test_each_rollout_has_its_own_episode_and_reward(gitea_exam, tmp_path):
    tasks = gitea_exam.tasks[:2]
    with model_server(solving(tasks, gives_up=lambda task, _: task == tasks[0])) as server:
        traces = vf_eval(gitea_exam, server, tmp_path, "-n", "2", "-r", "2")
    outcomes = [(trace["task"]["data"]["id"], trace["rewards"]["final_state"]["score"]) for trace in traces]
    assert sorted(outcomes) == sorted(2 * [(task.id, int(task != tasks[0])) for task in tasks])
    assert {trace["info"]["reapipe"]["ended"] for trace in traces} == {None, "submitted"}
    offered = {tool["function"]["name"]: tool["function"]["parameters"] for tool in server.requests[0]["tools"]}
    assert offered == {tool.name: tool.input_schema for tool in gitea_exam.environment.start(task=tasks[0]).tools}


def test_a_task_offers_only_its_own_tools(narrow_exam, tmp_path):
    with model_server(solving(narrow_exam.tasks)) as server:
        traces = vf_eval(narrow_exam, server, tmp_path, "-n", "3", "-r", "1")
    assert offers_in(server.requests) == narrow_exam.offers
    assert [trace["metrics"]["doubted_writes"] for trace in traces] == [0, 0, 0]


def test_calls_that_come_at_once_are_all_kept(shop_exam):
    program = Path(__file__).with_name("programs") / "verifiers_toolset.py"
    printed = run(programs_of("VERIFIERS_VENV") / "python", program, shop_exam.bundle, shop_exam.file)
    assert json.loads(printed.splitlines()[0]) == {"calls": 2, "reward": 1}
