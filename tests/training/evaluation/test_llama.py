"""`reapipe eval` against a real model server: llama.cpp with SmolLM2-135M-Instruct."""

import os
from pathlib import Path

import pytest

from tests.support.commands import reapipe
from tests.support.exams import json_lines
from tests.support.needs import need
from tests.support.ports import free_port
from tests.support.processes import listening

pytestmark = [pytest.mark.integration, pytest.mark.live]

KEY, CONTEXT = "sk-loopback", 256
TEMPLATE = Path(__file__).with_name("programs") / "tools.jinja"
TASK = """
[[task]]
instruction = "{instruction}"
max_calls = {cap}
call = [{{ tool = "post_items", arguments = {{ body = {{ name = "nib" }} }} }}]
"""


@pytest.fixture(scope="module")
def base_url():
    home, port = Path(need(os.environ.get("LLAMA_CPP"), "LLAMA_CPP is not set: see .ci/full.d/llama.sh")), free_port()
    command = [
        *(home / "bin/llama-server", "--model", home / "model.gguf", "--jinja", "--chat-template-file", TEMPLATE),
        *f"--host 127.0.0.1 --port {port} --api-key {KEY} --offline".split(),
        *f"--ctx-size {CONTEXT} --parallel 1 --threads 1".split(),
    ]
    with listening(command, port, ready="/health") as address:
        yield f"{address}/v1"


@pytest.fixture
def evaluate(exam, base_url, tmp_path):
    """Run the command on tasks that all want a nib added, given each one's instruction and cap on calls."""

    def run(caps, *more, key=KEY, status=0):
        tasks = (TASK.format(instruction=instruction, cap=cap) for instruction, cap in caps.items())
        (tmp_path / "tasks.toml").write_text("version = 1\n" + "".join(tasks))
        words = (
            f"--base-url {base_url} --model smollm2 --param temperature=0 --tasks tasks.toml --out out --json".split()
        )
        command = ["eval", exam.bundle, *words, "--system-prompt", "", "--retries", 0, *more]
        return reapipe(*command, cwd=tmp_path, env={"OPENAI_API_KEY": key}, status=status)

    return run


def test_the_models_call_reaches_the_episode_and_earns_its_reward(evaluate, tmp_path):
    summary = evaluate({"Add a nib.": 1}, "-k", 2).json
    assert [estimate["value"] for estimate in summary["overall"]["pass_hat_k"]] == [1, 1]
    _, reply, result = json_lines(tmp_path / "out/rollouts.jsonl")[0]["transcript"]
    assert result["tool_call_id"] == reply["tool_calls"][0]["id"]
    assert reply["usage"]["completion_tokens"] > 0


def test_a_task_that_does_not_fit_the_context_has_no_reward(evaluate, tmp_path):
    summary = evaluate({"Add a nib. " * CONTEXT: 1, "Add a nib.": 1}, "--param", "max_tokens=60", status=1).json
    assert [task["rewards"] for task in summary["tasks"]] == [[None], [1]]
    assert "exceed_context_size_error" in json_lines(tmp_path / "out/rollouts.jsonl")[0]["error"]


def test_a_model_that_fills_the_context_is_scored(evaluate, tmp_path):
    summary = evaluate({"Add a nib.": 50}).json
    assert (summary["failed"], summary["out_of_tokens"]) == (0, 1)
    assert json_lines(tmp_path / "out/rollouts.jsonl")[0]["transcript"][-1]["role"] == "tool"


def test_a_call_that_is_cut_off_is_no_fault_of_the_server(evaluate, tmp_path):
    assert evaluate({"Add a nib.": 2}, "--param", "max_tokens=24").json["tasks"][0]["rewards"] == [0]
    _, cut_off, _, following, *_ = json_lines(tmp_path / "out/rollouts.jsonl")[0]["transcript"]
    assert (cut_off["finish_reason"], following["role"]) == ("length", "assistant")


def test_a_wrong_key_stops_the_run(evaluate):
    assert "Check the API key" in evaluate({"Add a nib.": 1}, key="sk-wrong", status=1).stderr
