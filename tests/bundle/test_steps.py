"""The framework accepts a misspelt key in silence, so the keys are pinned here."""

import json
import tomllib

import pytest
from msgspec.structs import replace

from reapipe.bundle.steps import task_files
from tests.support.commands import contents, invoke
from tests.support.har import entry, write_har
from tests.support.serving import SHOP


def test_by_default_no_step_needs_an_agent(shop_exam):
    assert [path.name for path in (shop_exam.bundle / "tasks").iterdir()] == ["smoke.json"]
    assert "agent" not in (shop_exam.bundle / "tasks/smoke.json").read_text()


def test_an_agent_task_is_seeded_prompted_and_scored(shop_exam):
    task = replace(shop_exam.tasks[0], id="../Add__it\n", instruction='Say "{{ 7*7 }}".\n', split="test")
    files = task_files("shop", [task])
    _, seed, agent, prompt, reward = json.loads(files["tasks/001-add-it.json"])
    assert seed == {"id": "seed", "type": "load_artifact", "env_id": "shop", "artifact_id": "seed-001-add-it"}
    assert agent.keys() == {"id", "type", "env_ids", "system_prompt"}
    assert prompt == {"id": "prompt", "type": "prompt_agent", "prompt": task.instruction}
    assert (reward["verifier_id"], reward["score_aggregator"]) == ("reward", "weighted_average")
    assert tomllib.loads(files["evals/test.toml"].decode()) == {"tasks": ["001-add-it"]}


@pytest.mark.parametrize("wanted", ["2", '"tasks.json"'])
def test_a_pipeline_file_asks_for_agent_tasks(shop_exam, tmp_path, wanted):
    (tmp_path / "pipelines").mkdir()
    write_har(tmp_path / "pipelines/shop.har", *SHOP)
    (tmp_path / "pipelines/tasks.json").write_bytes(shop_exam.file.read_bytes())
    (tmp_path / "pipelines/shop.toml").write_text(
        f'[[environment]]\ncapture = "shop.har"\nname = "shop"\nagent_tasks = {wanted}\n'
    )
    invoke("build", "--jobs", 1, cwd=tmp_path)
    files = contents(tmp_path / "build/shop")
    assert sum(name.startswith("tasks/0") for name in files) == (2 if wanted == "2" else 3)
    assert not any(
        b'reapipe_task":' in files[name] for name in files if name.endswith(".json") and name.startswith("envs/")
    )


def test_agent_tasks_are_refused_where_there_are_none(tmp_path):
    capture = write_har(tmp_path / "ping.har", entry("GET", "/api/ping", {"ok": True}))
    assert "no tasks" in invoke("build", capture, "out", "--agent-tasks", 3, cwd=tmp_path, status=1).stderr
    assert not (tmp_path / "out").exists()
