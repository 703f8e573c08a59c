"""The same results on a real Ray cluster of two nodes as in one process."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.commands import contents
from tests.support.exams import programs_of
from tests.support.model_server import Fault, model_server, solving, turn_of
from tests.support.processes import run

pytestmark = pytest.mark.integration

PROGRAMS = Path(__file__).with_name("programs")
LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0", "RAY_AUTH_MODE": "token"}
CONCURRENCY = 4


@pytest.fixture(scope="module")
def cluster():
    """The tests share it in their order, so the one that kills a node is the last."""
    python = programs_of("RAY_VENV") / "python"
    with tempfile.TemporaryDirectory(prefix="ray-") as folder:  # pytest's folders are too deep for a socket's path.
        env, pipe = LOOPBACK | {"RAY_TMPDIR": folder, "RAY_AUTH_TOKEN": secrets.token_hex()}, subprocess.PIPE
        command = [python, PROGRAMS / "ray_cluster.py"]
        with subprocess.Popen(command, env=os.environ | env, stdin=pipe, stdout=pipe, text=True) as process:

            def kill_node():
                print(file=process.stdin, flush=True)
                assert process.stdout.readline() == "killed\n"

            address = process.stdout.readline().strip()
            assert address.startswith("127.0.0.1:")
            yield SimpleNamespace(address=address, python=python, env=env, kill_node=kill_node)


def arguments(exam, server, out):
    endpoint = ["--base-url", server.url, "--model", "scripted", "--param", "seed=0", "--out", out]
    return [
        "-m",
        "reapipe",
        "eval",
        exam.bundle,
        "--tasks",
        exam.file,
        "-k",
        "2",
        f"--concurrency={CONCURRENCY}",
        *endpoint,
    ]


def test_batch_rollouts_use_both_nodes_and_outlive_a_killed_worker(cluster, gitea_exam, tmp_path):
    program = [PROGRAMS / "batch.py", gitea_exam.bundle, gitea_exam.file, cluster.address, tmp_path]
    run(cluster.python, *program, env=cluster.env)
    here, on_ray = json.loads((tmp_path / "runs.json").read_text())
    assert on_ray == here
    assert [rollout["score"]["reward"] for rollout in here] == [1, 0] * len(gitea_exam.tasks)
    assert (tmp_path / "killed").exists()
    assert len(list(tmp_path.glob("node-*"))) == 2


def test_a_refusal_on_a_worker_reaches_the_user(cluster, shop_exam, tmp_path):
    with model_server(lambda _: Fault(401)) as server:
        command = [cluster.python, *arguments(shop_exam, server, tmp_path), "--ray-address", cluster.address]
        done = subprocess.run(command, env=os.environ | cluster.env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("reapipe: eval: configuration_invalid: The endpoint answered 401")
    assert "Traceback" not in done.stderr


def test_eval_writes_the_same_bytes_when_a_node_is_killed(cluster, gitea_exam, tmp_path):
    solve = solving(gitea_exam.tasks, gives_up=lambda _, request: request["seed"] and turn_of(request) == 1)
    both_nodes_busy, killed = threading.Barrier(CONCURRENCY, action=cluster.kill_node), threading.Event()

    def solve_after_the_kill(request):
        if turn_of(request) == 1 and not killed.is_set():
            both_nodes_busy.wait(120)
            killed.set()
        return solve(request)

    with model_server(solve) as calm, model_server(solve_after_the_kill) as stormy:
        run(sys.executable, *arguments(gitea_exam, calm, tmp_path / "here"))
        on_ray = [*arguments(gitea_exam, stormy, tmp_path / "ray"), "--ray-address", cluster.address]
        run(cluster.python, *on_ray, env=cluster.env)
    assert contents(tmp_path / "ray") == contents(tmp_path / "here")
    assert len(stormy.requests) > len(calm.requests), "no rollout had to be run again"
