"""The pass rates that `reapipe eval` reports."""

import json

import pytest

from tests.support.commands import invoke
from tests.support.model_server import Fault, calling, model_server

TASKS = """
version = 1

[[task]]
instruction = "Name item 1."
answer = "pen"
difficulty = "hard"

[[task]]
instruction = "Name item 2."
answer = "ink"
difficulty = "easy"

[[task]]
instruction = "Add a nib."
difficulty = "hard"
call = [{ tool = "post_items", arguments = { body = { name = "nib" } } }]
"""


def answering(text):
    return calling(("submit_answer", {"answer": text}))


SAMPLES = {
    "Name item 1.": [answering("pen"), answering("no"), answering("no")],
    "Name item 2.": [answering("ink"), Fault(400), answering("ink")],
    "Add a nib.": [answering("no")] * 3,
}


@pytest.fixture(scope="module")
def run(shop_exam, tmp_path_factory):
    folder = tmp_path_factory.mktemp("summary")
    (folder / "tasks.toml").write_text(TASKS)
    with model_server(lambda request: SAMPLES[request["messages"][1]["content"]][request["seed"]]) as server:
        words = ["--base-url", server.url, "--model", "scripted", "--param", "seed=0", "-k", 3, "--out", "out"]
        done = invoke("eval", shop_exam.bundle, "--tasks", "tasks.toml", *words, cwd=folder, status=1)
    return json.loads((folder / "out/summary.json").read_text()), done.stdout


def values(estimates):
    return [estimate["value"] for estimate in estimates]


def test_a_task_counts_for_each_k_that_it_has_scored_samples_for(run):
    overall = run[0]["overall"]
    assert [(estimate["k"], estimate["tasks"]) for estimate in overall["pass_at_k"]] == [(1, 3), (2, 3), (3, 2)]
    assert values(overall["pass_at_k"]) == pytest.approx([(1 / 3 + 1) / 3, (2 / 3 + 1) / 3, 1 / 2])
    assert values(overall["pass_hat_k"]) == pytest.approx([(1 / 3 + 1) / 3, 1 / 3, 0])


def test_the_rates_are_given_for_the_kinds_and_difficulties_that_the_tasks_have(run):
    summary, _ = run
    groups = summary["by_kind"] | summary["by_difficulty"]
    assert {name: values(group["pass_at_k"]) for name, group in groups.items()} == {
        "question": pytest.approx([2 / 3, 5 / 6, 1]),
        "write": [0, 0, 0],
        "easy": [1, 1, None],
        "hard": pytest.approx([1 / 6, 1 / 3, 1 / 2]),
    }


def test_the_terminal_shows_them_with_their_intervals(run):
    lines = [" ".join(line.split()) for line in run[1].splitlines()]
    easy = lines.index("easy 1 1 100.0% (9% to 100%) 100.0% (9% to 100%)")
    assert lines[easy + 2] == "3 0 - (21% to 100%) - (0% to 100%)"
    assert {"all", "question", "write", "hard"} <= {line.partition(" ")[0] for line in lines}
