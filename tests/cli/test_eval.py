import json
import resource
import socket
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.commands import contents, invoke, reapipe
from tests.support.exams import json_lines
from tests.support.model_server import Fault, calling, model_server, saying, solving, turn_of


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
    assert summary["doubted_writes"] == summary["out_of_tokens"] == 0
    assert rollouts[3]["transcript"][-1]["content"] == "I cannot do that."
    assert {(request["seed"], request["effort"]) for request in server.requests} == {(10, "low"), (11, "low")}
    assert server.authorizations == {"Bearer sk-private"}
    assert "sk-private" not in str([done, contents(tmp_path / "out")])


def test_it_generates_the_tasks_unless_given_some(gitea_exam, tmp_path):
    exam = gitea_exam
    with model_server(solving(exam.tasks)) as server:
        endpoint = ["--base-url", server.url, "--model", "scripted", "--out", "out"]
        done = invoke("eval", exam.bundle, "--count", len(exam.tasks), *endpoint, cwd=tmp_path)
    assert ["mean", "reward", "1.000"] in map(str.split, done.stdout.splitlines())
    assert [line["task"] for line in json_lines(tmp_path / "out/rollouts.jsonl")] == [task.id for task in exam.tasks]


def test_a_failed_rollout_is_left_out_of_the_mean_and_fails_the_command(evaluate, exam):
    solve = solving(exam.tasks)
    with model_server(lambda request: Fault(500) if request["seed"] else solve(request)) as server:
        summary = evaluate(server, "-k", 2, "--param", "seed=0", "--retries", 0, "--json", status=1).json
    assert (summary["mean_reward"], summary["failed"], summary["tasks"][0]["rewards"]) == (1, 3, [1, None])


def test_it_counts_the_rollouts_that_ran_out_of_tokens(evaluate):
    cut_off = {"choices": [{"message": {"role": "assistant", "content": "Let me"}, "finish_reason": "length"}]}
    endings = [
        Fault(200, json.dumps(cut_off)),
        Fault(400, '{"error": {"code": "context_length_exceeded"}}'),
        saying("No."),
    ]

    def script(request):
        return endings[request["seed"]] if turn_of(request) else calling(("get_items", {}))

    with model_server(script) as server:
        summary = evaluate(server, "-k", 3, "--param", "seed=0", "--json").json
    assert (summary["rollouts"], summary["failed"], summary["out_of_tokens"]) == (9, 0, 6)


def test_a_mistyped_address_is_refused_without_any_retry(evaluate, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        nobody = SimpleNamespace(url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        assert "eval: configuration_invalid: Cannot connect to 127" in evaluate(nobody, status=1).stderr
    assert not waits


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


@pytest.mark.parametrize("strict", [False, True])
def test_it_counts_doubted_rollouts_and_strictly_refuses_their_calls(evaluate, tmp_path, strict):
    calls = [("post_items", {"body": {"name": "nib", "colour": "red"}}), ("submit_answer", {})]
    with model_server(lambda request: calling(calls[turn_of(request)])) as server:
        summary = evaluate(server, "--json", *["--strict"] * strict).json
    assert (summary["doubted"], summary["unfaithful"]) == (3, 3 if strict else 0)
    assert summary["doubted_writes"] == 3
    assert summary["tasks"][0]["rewards"] == [0 if strict else 1]
    assert [line["score"]["doubted"] for line in json_lines(tmp_path / "out/rollouts.jsonl")] == [1, 1, 1]


@pytest.mark.integration
@pytest.mark.parametrize("kept", [0, 2])
def test_a_full_disk_stops_the_run_and_leaves_whole_rollouts(evaluate, exam, tmp_path, kept):
    with model_server(solving(exam.tasks)) as server:
        evaluate(server)
        lines = (tmp_path / "out/rollouts.jsonl").read_bytes().splitlines(keepends=True)
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (len(b"".join(lines[:kept])) + 600,) * 2)
        words = ["--base-url", server.url, "--model", "scripted", "--concurrency", 1, "--out", "full"]
        done = reapipe("eval", exam.bundle, "--tasks", exam.file, *words, cwd=tmp_path, status=1, preexec_fn=limit)
    assert "eval: resource_constraint: Cannot write to full: File too large. Make room" in done.stderr
    assert ("finished before that are in full/rollouts.jsonl" in done.stderr) is bool(kept)
    assert done.stderr.count(": 1.00\n") == kept + 1
    left = {"run.json": (tmp_path / "out/run.json").read_bytes()}
    assert contents(tmp_path / "full") == left | ({"rollouts.jsonl": b"".join(lines[:kept])} if kept else {})


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_disk_that_fills_at_the_end_loses_neither_the_rollouts_nor_the_summary(evaluate, exam, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/.rollouts.jsonl.partial").symlink_to("/dev/full")
    with model_server(solving(exam.tasks)) as server:
        done = evaluate(server, "--json", status=1)
    assert "No space left on device" in done.stderr
    assert json.JSONDecoder().raw_decode(done.stdout)[0]["mean_reward"] == 1
    assert len(json_lines(tmp_path / "out/rollouts.jsonl")) == len(exam.tasks)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["rollouts.jsonl", "run.json", "summary.json"]
