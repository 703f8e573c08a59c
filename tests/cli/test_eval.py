import json
import resource
import signal
import threading
from functools import partial
from pathlib import Path

import pytest

from tests.support.commands import contents, finish, invoke, reapipe, start
from tests.support.exams import json_lines
from tests.support.model_server import Fault, calling, model_server, solving, turn_of


@pytest.fixture
def exam(shop_exam):
    return shop_exam


@pytest.fixture
def evaluate(exam, tmp_path):
    def run(server, *arguments, status=0):
        endpoint = ["--base-url", server.url, "--model", "scripted", "--out", "out"]
        return invoke("eval", exam.bundle, "--tasks", exam.file, *endpoint, *arguments, cwd=tmp_path, status=status)

    return run


def test_it_writes_each_tasks_rewards_and_every_transcript(evaluate, exam, tmp_path, monkeypatch):
    def gives_up(task, request):
        """The first task is always solved, the second is left half done by odd seeds, and the third is never tried."""
        return task == exam.tasks[2] or (task == exam.tasks[1] and request["seed"] % 2 and turn_of(request) == 1)

    monkeypatch.setenv("OPENAI_API_KEY", "sk-private\n")
    with model_server(solving(exam.tasks, gives_up)) as server:
        done = evaluate(server, "-k", 2, "--param", "seed=10", "--param", "effort=low", "--json")
    summary, rollouts = (
        json.loads((tmp_path / "out/summary.json").read_text()),
        json_lines(tmp_path / "out/rollouts.jsonl"),
    )
    assert done.json == summary
    assert [task["rewards"] for task in summary["tasks"]] == [[1, 1], [1, 0.5], [0, 0]]
    shares = summary["mean_reward"], summary["solved_once"], summary["solved_always"]
    assert shares == pytest.approx((1.75 / 3, 2 / 3, 1 / 3))
    assert [(line["task"], line["sample"]) for line in rollouts] == [
        (task.id, n) for task in exam.tasks for n in (0, 1)
    ]
    assert rollouts[3]["transcript"][-1]["content"] == "I cannot do that."
    assert {(request["seed"], request["effort"]) for request in server.requests} == {(10, "low"), (11, "low")}
    assert server.authorizations == {"Bearer sk-private"}
    assert "sk-private" not in str([done, summary, rollouts])


def test_it_generates_the_tasks_unless_given_some(gitea_exam, tmp_path):
    exam = gitea_exam
    with model_server(solving(exam.tasks)) as server:
        endpoint = ["--base-url", server.url, "--model", "scripted", "--out", "out"]
        done = invoke("eval", exam.bundle, "--count", len(exam.tasks), *endpoint, cwd=tmp_path)
    assert ["pass@1", "100.0%"] in map(str.split, done.stdout.splitlines())
    assert [line["task"] for line in json_lines(tmp_path / "out/rollouts.jsonl")] == [task.id for task in exam.tasks]


def test_a_failed_rollout_is_left_out_of_the_mean_and_fails_the_command(evaluate, exam):
    solve = solving(exam.tasks)
    with model_server(lambda request: Fault(500) if request["seed"] else solve(request)) as server:
        summary = evaluate(server, "-k", 2, "--param", "seed=0", "--retries", 0, "--json", status=1).json
    assert (summary["mean_reward"], summary["failed"], summary["tasks"][0]["rewards"]) == (1, 3, [1, None])


def test_earlier_results_are_not_overwritten(evaluate, exam):
    with model_server(solving(exam.tasks)) as server:
        evaluate(server)
        asked = len(server.requests)
        assert "already holds results" in evaluate(server, status=1).stderr
    assert len(server.requests) == asked


def test_a_run_that_was_refused_can_be_repeated_in_the_same_folder(evaluate, exam):
    with model_server(lambda _: Fault(404)) as server:
        assert "Check the base URL" in evaluate(server, status=1).stderr
        server.script = solving(exam.tasks)
        evaluate(server)


def test_ctrl_c_does_not_wait_for_the_model_and_keeps_what_has_finished(exam, tmp_path):
    released = threading.Event()
    with model_server(solving(exam.tasks, lambda task, _: task == exam.tasks[0] and released.wait(60))) as server:
        endpoint = ["--base-url", server.url, "--model", "scripted", "--out", "out"]
        process = start("reapipe", "eval", exam.bundle, "--tasks", exam.file, *endpoint, cwd=tmp_path)
        assert all(process.stderr.readline().endswith(": 1.00\n") for _ in exam.tasks[1:])
        process.send_signal(signal.SIGINT)
        process.wait(30)
        finish(process).checked(130)
        released.set()
    assert {line["task"] for line in json_lines(tmp_path / "out/rollouts.jsonl")} == {
        task.id for task in exam.tasks[1:]
    }


@pytest.mark.parametrize("strict", [False, True])
def test_it_counts_doubted_rollouts_and_strictly_refuses_their_calls(evaluate, tmp_path, strict):
    calls = [("post_items", {"body": {"name": "nib", "colour": "red"}}), ("submit_answer", {})]
    with model_server(lambda request: calling(calls[turn_of(request)])) as server:
        summary = evaluate(server, "--json", *["--strict"] * strict).json
    assert (summary["doubted"], summary["unfaithful"]) == (3, 3 if strict else 0)
    assert summary["tasks"][0]["rewards"] == [0 if strict else 1]
    assert [line["score"]["doubted"] for line in json_lines(tmp_path / "out/rollouts.jsonl")] == [1, 1, 1]


@pytest.mark.integration
@pytest.mark.parametrize("kept", [0, 2])
def test_a_full_disk_stops_the_run_and_leaves_whole_rollouts(evaluate, exam, tmp_path, kept):
    with model_server(solving(exam.tasks)) as server:
        evaluate(server)
        lines = (tmp_path / "out/rollouts.jsonl").read_bytes().splitlines(keepends=True)
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (len(b"".join(lines[:kept])) + 100,) * 2)
        words = ["--base-url", server.url, "--model", "scripted", "--concurrency", 1, "--out", "full"]
        done = reapipe("eval", exam.bundle, "--tasks", exam.file, *words, cwd=tmp_path, status=1, preexec_fn=limit)
    assert "eval: resource_constraint: Cannot write to full: File too large. Make room" in done.stderr
    assert ("finished before that are in full/rollouts.jsonl" in done.stderr) is bool(kept)
    assert done.stderr.count(": 1.00\n") == kept + 1
    assert contents(tmp_path / "full") == ({"rollouts.jsonl": b"".join(lines[:kept])} if kept else {})


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_disk_that_fills_at_the_end_loses_neither_the_rollouts_nor_the_summary(evaluate, exam, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/.rollouts.jsonl.partial").symlink_to("/dev/full")
    with model_server(solving(exam.tasks)) as server:
        done = evaluate(server, "--json", status=1)
    assert "No space left on device" in done.stderr
    assert json.JSONDecoder().raw_decode(done.stdout)[0]["mean_reward"] == 1
    assert len(json_lines(tmp_path / "out/rollouts.jsonl")) == len(exam.tasks)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["rollouts.jsonl", "summary.json"]
