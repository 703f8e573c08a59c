"""TRL's real trainers on the CPU: with scripted turns for the edge cases, and the example script with a real model."""

import json
import math
import os
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

import reapipe
from reapipe.training.prompt import SYSTEM_PROMPT
from tests.support.commands import invoke
from tests.support.exams import json_lines
from tests.support.har import write_har
from tests.support.needs import need
from tests.support.paths import ROOT
from tests.support.processes import run
from tests.support.serving import SHOP

pytestmark = [pytest.mark.integration, pytest.mark.live]

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROGRAMS = Path(__file__).with_name("programs")
SUBMIT = ("submit_answer", {})

GUESSING_GAME = "version = 1\n" + "".join(
    f"""
    [[task]]
    instruction = "Add the item that I am thinking of."
    id = "{name}"
    split = "train"
    call = [{{ tool = "post_items", arguments = {{ body = {{ name = "{name}" }} }} }}]
    """
    for name in ("jar", "hat")
)
"""Two tasks that look alike. However well a model learns them, its guesses differ, and so do its rewards."""


@pytest.fixture
def python(tmp_path):
    venv = Path(need(os.environ.get("TRL_VENV"), "TRL_VENV is not set: see .ci/full.d/trl.sh"))
    env = {"HF_HUB_CACHE": venv / "models", "HF_HUB_DISABLE_TELEMETRY": 1, "OMP_NUM_THREADS": 1}
    return lambda *arguments: run(venv / "bin/python", *map(str, arguments), cwd=tmp_path, env=env)


@pytest.fixture
def results(python, tmp_path):
    def read(*model):
        python(PROGRAMS / "trl_results.py", *model)
        return json.loads((tmp_path / "results.json").read_text())

    return read


@pytest.fixture
def scripted_step(python, results, shop_exam, tmp_path):
    """Takes the changes to each of the shop's first tasks, and for each rollout the calls of each turn."""

    def step(tasks, rollouts, **options):
        plan = {"bundle": str(shop_exam.bundle), "file": str(shop_exam.file), "options": options}
        (tmp_path / "plan.json").write_text(json.dumps(plan | {"tasks": tasks, "rollouts": rollouts}))
        python(PROGRAMS / "trl_scripted.py", MODEL)
        left, played = results(), json.loads((tmp_path / "played.json").read_text())
        return [logged | seen for logged, seen in zip(left["rollouts"], played, strict=True)], left["logs"][0][0]

    return step


def add(name, **more):
    return "post_items", {"body": {"name": name, **more}}


def tagged(tag, text):
    return [
        json.loads(line)
        for block in re.findall(f"<{tag}>\n(.*?)\n</{tag}>", text, re.DOTALL)
        for line in block.split("\n")
    ]


def test_each_rollout_plays_an_episode_of_its_own_task(scripted_step, shop_exam):
    changes = [{"tools": ["post_items"]}, {"max_calls": 3}]
    scripts = [
        [[add("nib")], [SUBMIT]],
        [[("get_items", {})], [("fly", {})], []],
        [[add("nib"), SUBMIT, add("cup")]],
        [[add("nib")], [add("jar")], []],
        [[add("nib")], [SUBMIT]],
        [[("get_items", {})]] * 3,
    ]
    rollouts, log = scripted_step(changes, scripts)

    assert [rollout["final_state"] for rollout in rollouts] == [1, 0, 1, 1, 0.5, 0]
    assert [rollout["calls"] for rollout in rollouts] == [2, 1, 2, 2, 2, 3]
    assert [len(rollout["shown"]) for rollout in rollouts] == [len(script) for script in scripts]
    assert (log["episodes/submitted"], log["completions/clipped_ratio"]) == (0.5, 0)
    for number, rollout in enumerate(rollouts):
        task, prompt = replace(shop_exam.tasks[number // 3], **changes[number // 3]), rollout["shown"][0]
        assert SYSTEM_PROMPT in prompt and task.instruction in prompt
        assert tagged("tools", prompt) == shop_exam.environment.start(task=task).openai_tools()
    created = [result["body"] for result in tagged("tool_response", rollouts[3]["shown"][-1])]
    assert created == [{"id": 3, "name": "nib"}, {"id": 4, "name": "jar"}]
    assert "error" in tagged("tool_response", rollouts[1]["shown"][1])[0]


@pytest.mark.parametrize("options", [{}, {"drop_doubted": False}])
def test_a_rollout_with_a_doubted_write_teaches_nothing_unless_it_is_kept(scripted_step, options):
    scripts = [[[add("nib", colour="red"), SUBMIT]], [[add("nib"), SUBMIT]], [[SUBMIT]]]
    (doubted, right, wrong), log = scripted_step([{}], scripts, **options)
    assert log["episodes/doubted"] == pytest.approx(1 / 3)
    assert right["advantage"] > 0 > wrong["advantage"]
    if options:
        assert (doubted["final_state"], doubted["advantage"]) == (1, right["advantage"])
    else:
        assert (doubted["advantage"], right["advantage"]) == (0, -wrong["advantage"])


def test_a_doubted_write_is_no_escape_from_a_low_reward(scripted_step):
    (doubted, right), _ = scripted_step([{}], [[[add("ink", colour="red"), SUBMIT]], [[add("nib"), SUBMIT]]])
    assert right["advantage"] > 0 > doubted["advantage"]


def test_datasets_reads_the_export_as_it_was_written(python, gitea_exam, tmp_path):
    """Arrow would give every call the members of all the others, if it took them for one type."""
    (tmp_path / "chats.jsonl").write_text(invoke("transcripts", gitea_exam.bundle, "--count", 30, cwd=tmp_path).stdout)
    read = "json.dump(list(datasets.Dataset.from_json('chats.jsonl')), open('read.json', 'w'))"
    python("-c", f"import datasets, json; {read}")
    assert (tmp_path / "read.json").read_text() == json.dumps(json_lines(tmp_path / "chats.jsonl"))


def test_the_example_warms_a_real_model_up_on_the_export_and_takes_steps_of_grpo(python, results, tmp_path):
    lists_and_creates = (call for call in SHOP if call["request"]["url"].endswith("/items"))
    har = write_har(tmp_path / "shop.har", *lists_and_creates)
    (tmp_path / "tasks.toml").write_text(GUESSING_GAME)
    (tmp_path / "chats.jsonl").write_text(invoke("transcripts", har, "--tasks", "tasks.toml", cwd=tmp_path).stdout)
    warm_up = ["--warm-up=chats.jsonl", "--warm-up-steps=6", "--warm-up-batch=2", "--warm-up-rate=3e-4"]
    grpo = ["--steps=2", "--group=5", "--max-tokens=128", "--cpu"]
    python(ROOT / "examples/grpo.py", har, f"--model={MODEL}", "--out=out", "--tasks=tasks.toml", *warm_up, *grpo)

    left = results(MODEL)
    warming, steps = left["logs"]
    assert warming[-1]["loss"] < warming[0]["loss"] / 2
    assert 0 < max(step["grad_norm"] for step in steps) < math.inf and min(left["moved"]) > 0

    shop = reapipe.load(har)
    tasks = shop.read_tasks(tmp_path / "tasks.toml")
    groups = [[rollout for rollout in left["rollouts"] if rollout["step"] == step] for step in (1, 2)]
    assert any({rollout["final_state"] for rollout in group} == {0, 1} for group in groups)
    for group in groups:
        rewards = [rollout["final_state"] for rollout in group]
        assert rewards in [[replayed(shop.start(task=task), one["completion"]) for one in group] for task in tasks]
        assert [rollout["advantage"] > 0 for rollout in group] == [reward > min(rewards) for reward in rewards]
        assert all(len(rollout["completion"]) >= 3 for rollout in group if rollout["final_state"])


def replayed(episode, completion):
    """The reward for a model's calls in a fresh episode, which must give the results that the model got."""
    pending = []
    for message in map(json.loads, completion):
        if message["role"] == "assistant":
            calls = [call["function"] for call in message.get("tool_calls", [])]
            pending = [episode.call(call["name"], call["arguments"]) for call in calls]
        elif not (result := pending.pop(0)).is_error:
            assert message["content"] == result.text
    return episode.score().reward
