"""`reapipe eval --resume` ends with the files of an unbroken run."""

import json
import shutil
import signal
import threading

import pytest

from tests.support.commands import contents, finish, invoke, start, write_shop
from tests.support.model_server import Fault, model_server, solving, turn_of


def script(exam):
    """The second sample of each task stops after one call."""
    return solving(exam.tasks, gives_up=lambda _, request: request["seed"] and turn_of(request))


def words(exam, server):
    endpoint = ["--base-url", server.url, "--model", "scripted", "--param", "seed=0"]
    return ["eval", exam.bundle, "--tasks", exam.file, *endpoint, "-k", 2, "--out", "out"]


def begun(server):
    """The instruction and the sample of each rollout that the server saw begin."""
    return sorted((sent["messages"][1]["content"], sent["seed"]) for sent in server.requests if not turn_of(sent))


@pytest.fixture(scope="module")
def unbroken(shop_exam, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    with model_server(script(shop_exam)) as server:
        invoke(*words(shop_exam, server), cwd=folder)
    return folder / "out"


@pytest.fixture
def finished(unbroken, tmp_path):
    return shutil.copytree(unbroken, tmp_path / "out")


@pytest.fixture
def resume(exam, tmp_path):
    """Resume against a new server, and give the rollouts that were made and the messages."""

    def run(*more, status=0):
        with model_server(script(exam)) as server:
            done = invoke(*words(exam, server), "--resume", *more, cwd=tmp_path, status=status)
        return begun(server), done.stderr

    return run


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_a_stopped_run_does_only_what_is_missing(exam, unbroken, resume, tmp_path, stop, status):
    released, answer, slow = threading.Event(), script(exam), exam.tasks[0].instruction

    def stalling(request):
        if request["messages"][1]["content"] == slow:
            released.wait(60)
        return answer(request)

    with model_server(stalling) as server:
        process = start("reapipe", *words(exam, server), cwd=tmp_path)
        assert all(process.stderr.readline().startswith(".  ") for _ in range(4))
        process.send_signal(stop)
        process.wait(30)
        finish(process).checked(status)
        released.set()
    made, told = resume()
    assert made == [(slow, 0), (slow, 1)]
    assert "Keeping 4 of 6 rollouts." in told
    assert contents(tmp_path / "out") == contents(unbroken)


@pytest.mark.parametrize("whole", [0, 4])
def test_half_a_line_is_dropped_even_if_the_resumed_run_stops_too(exam, unbroken, finished, resume, tmp_path, whole):
    lines = (finished / "rollouts.jsonl").read_bytes().splitlines(keepends=True)
    (finished / "rollouts.jsonl").write_bytes(b"".join(lines[:whole]) + lines[whole][:100])
    answer = script(exam)
    with model_server(lambda request: Fault(401) if request["seed"] else answer(request)) as server:
        invoke(*words(exam, server), "--resume", "--concurrency", 1, cwd=tmp_path, status=1)
    assert (finished / "rollouts.jsonl").read_bytes() == b"".join(lines[: whole + 1])
    assert not (finished / "summary.json").exists()
    assert len(resume()[0]) == len(lines) - whole - 1
    assert contents(finished) == contents(unbroken)


def test_failed_rollouts_are_made_again(exam, unbroken, resume, tmp_path):
    answer = script(exam)
    with model_server(
        lambda request: Fault(503) if request["seed"] and turn_of(request) else answer(request)
    ) as server:
        done = invoke(*words(exam, server), "--retries", 0, cwd=tmp_path, status=1)
    assert "3 rollouts failed. Add --resume" in done.stderr
    assert resume()[0] == sorted((task.instruction, 1) for task in exam.tasks)
    assert contents(tmp_path / "out") == contents(unbroken)


def test_a_finished_run_is_left_as_it_is(unbroken, finished, resume):
    assert resume("--concurrency", 2, "--timeout", 5)[0] == []
    assert contents(finished) == contents(unbroken)


def test_a_run_that_never_began_is_begun(unbroken, resume, tmp_path):
    resume()
    assert contents(tmp_path / "out") == contents(unbroken)


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        (["--model", "other"], "model"),
        (["-k", 1], "samples"),
        (["--param", "temperature=0"], "parameters"),
        (["--system-prompt", "Hurry."], "system_prompt"),
        (["--strict"], "environment"),
        (["--exclude", "delete_*"], "environment"),
        (["--tasks", "reworded.json"], "tasks"),
        (["--base-url", "http://127.0.0.1:1/openai/deployments/other"], "base_url_path"),
    ],
)
def test_the_folder_of_another_run_is_refused(exam, unbroken, finished, resume, tmp_path, change, difference):
    (tmp_path / "reworded.json").write_text(exam.file.read_text().replace("Add a nib.", "Add one nib."))
    made, told = resume(*change, status=1)
    assert f"eval: invalid_request: out holds another run, which differs in its {difference}." in told
    assert (made, contents(finished)) == ([], contents(unbroken))


def test_a_run_on_a_recording_is_resumed_with_another_cache(tmp_path):
    source = write_shop(tmp_path / "shop.har")
    with model_server(lambda _: {"role": "assistant", "content": "No."}) as server:
        command = ["eval", source, "--count", 2, "--base-url", server.url, "--model", "m", "--out", "out", "--resume"]
        invoke(*command, "--cache", "one", cwd=tmp_path)
        server.requests.clear()
        finish(start("reapipe", *command, "--cache", "two", cwd=tmp_path)).checked(0)
    assert not server.requests


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("run.json", None, "Cannot resume without out/run.json"),
        ("run.json", "[", "out/run.json is damaged"),
        ("rollouts.jsonl", json.dumps({"task": 1}) + "\n", "Line 1 of out/rollouts.jsonl is damaged"),
    ],
)
def test_a_folder_that_cannot_be_read_is_refused_and_kept(finished, resume, name, content, cause):
    (finished / name).unlink()
    if content:
        (finished / name).write_text(content)
    before = contents(finished)
    assert cause in resume(status=1)[1]
    assert contents(finished) == before
