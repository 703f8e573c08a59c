"""OpenEnv's real server and clients, in their own virtualenv, in front of `reapipe serve`."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from reapipe.limits import MAX_HEADER_BYTES
from tests.support.exams import programs_of
from tests.support.model_server import reference_calls
from tests.support.ports import free_port
from tests.support.processes import listening, run
from tests.support.serving import serving

pytestmark = pytest.mark.integration

QUIET = {"GRADIO_ANALYTICS_ENABLED": "False", "HF_HUB_DISABLE_TELEMETRY": "1", "FASTMCP_CHECK_FOR_UPDATES": "off"}
TOKEN = "let-me-in"


@contextmanager
def serving_both(exam, option):
    python, port = programs_of("OPENENV_VENV") / "python", free_port()
    with serving(exam.bundle, "--admin-token", TOKEN, "--answers", "plain") as ours:
        command = [python, "-m", "reapipe.training.adapters.openenv", ours.url, option]
        env = QUIET | {"REAPIPE_ADMIN_TOKEN": TOKEN}
        with listening([*command, f"--port={port}"], port, env=env, ready="/health") as theirs:
            yield SimpleNamespace(python=python, command=command, ours=ours.url, theirs=theirs)


@pytest.fixture(scope="module")
def servers(gitea_exam):
    with serving_both(gitea_exam, f"--count={len(gitea_exam.tasks)}") as both:
        yield both


def play(servers, plays):
    client = Path(__file__).with_name("programs") / "openenv_client.py"
    return json.loads(run(servers.python, client, servers.theirs, json.dumps(plays), env=QUIET).splitlines()[0])


def test_a_session_lists_all_tools_until_its_task_leaves_some_out(narrow_exam):
    with serving_both(narrow_exam, f"--tasks={narrow_exam.file}") as servers:
        played = play(servers, [(task.id, [("get_items", {})]) for task in narrow_exam.tasks])
    assert played["tools"] == [*(tool.name for tool in narrow_exam.environment.tools), "submit_answer"]
    assert {
        (one["opening"]["instruction"], frozenset(one["tools"])) for one in played["episodes"]
    } == narrow_exam.offers
    assert {one["steps"][0]["observation"]["error"]["error_type"] for one in played["episodes"]} == {"tool_not_found"}


def test_sessions_are_separate_episodes_that_pay_once_at_their_end(servers, gitea_exam):
    tasks, submit = gitea_exam.tasks, ("submit_answer", {})
    plays = [(task.id, [*reference_calls(task), submit]) for task in tasks] + [(tasks[0].id, [("fly", {}), submit])]
    played = play(servers, plays)
    assert played["tools"] == [tool.name for tool in gitea_exam.environment.start(task=tasks[0]).tools]
    *solved, idle = played["episodes"]
    for task, episode in zip(tasks, solved, strict=True):
        assert episode["opening"]["instruction"] == task.instruction
        steps = [(step["reward"], step["done"]) for step in episode["steps"]]
        assert steps == [(0, False)] * len(task.solution) + [(1, True), (0, True)]
    assert [(step["reward"], step["done"]) for step in idle["steps"]] == [(0, False), (0, True)]
    assert idle["steps"][0]["observation"]["error"]["error_type"] == "tool_not_found"
    overview = httpx.get(f"{servers.ours}/_reapipe/environments", headers={"Reapipe-Admin-Token": TOKEN})
    assert overview.json()["live_episodes"] == 0


def test_the_task_api_lists_tasks_without_their_solutions(servers, gitea_exam):
    splits = [split["name"] for split in httpx.get(f"{servers.theirs}/gitea/splits").json()]
    listed = [t for s in splits for t in httpx.post(f"{servers.theirs}/gitea/tasks", json={"split": s}).json()["tasks"]]
    assert {task["id"] for task in listed} == {task.id for task in gitea_exam.tasks}
    assert not any({"solution", "expected"} & task.keys() for task in listed)


def test_headers_have_the_limit_of_the_server_behind_it(servers):
    start = b"GET /health HTTP/1.1\r\nHost: localhost\r\nLong: ".ljust(MAX_HEADER_BYTES - 4, b"x")
    for ending, status in ((b"\r\n\r\n", b"200"), (b"xxxxx", b"400")):
        with socket.create_connection(("127.0.0.1", httpx.URL(servers.theirs).port), timeout=30) as connection:
            connection.sendall(start + ending)
            assert connection.recv(4096).split()[1] == status


def test_without_the_token_it_says_so_and_does_not_start(servers):
    done = subprocess.run(servers.command, env=os.environ | QUIET, capture_output=True, text=True, timeout=120)
    assert (done.returncode, "admin token" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
