"""The release's other files open whole, beside the build that they were made with."""

import json

import msgspec
import pytest

import reapipe
from reapipe.evidence import read_evidence
from reapipe.pipeline.summary import Summary
from tests.release.fixtures import EXAMPLES, SNAPSHOTS, WRITTEN, differing, includes, read, solved
from tests.support.commands import doit, invoke
from tests.support.model_server import model_server, solving

ITEMS = [{"id": 1, "name": "pen"}, {"id": 2, "name": "ink"}]


def items_of(source, tool="get_items", **options):
    return reapipe.load(source, **options).start().call(tool).body


@pytest.mark.parametrize("name", SNAPSHOTS)
@pytest.mark.parametrize("example", EXAMPLES)
def test_a_snapshot_resumes_with_its_state_seed_task_log_and_counts(released, old_bundle, example, name):
    folder = released / "examples" / example / name
    episode, facts = old_bundle(example).resume(folder / "snapshot.json"), read(folder / "facts.json")

    assert (episode.seed, episode.task and episode.task.id) == (facts["seed"], facts["task"])
    assert [[call.tool, call.arguments] for call in episode.log] == facts["log"]
    assert includes(json.loads(msgspec.json.encode(episode.score())), facts["score"])
    assert msgspec.to_builtins(episode.diff()) == facts["diff"]
    assert includes(episode.dump(), read(folder / "state.json"))
    if not episode.task:
        assert differing(episode.fork(), facts["reads"]) == differing(episode.fork(), facts["writes"]) == []
        episode.reset()
        assert differing(episode, facts["reads_at_start"]) == []


@pytest.mark.parametrize("name", ["written", "seeded"])
@pytest.mark.parametrize("example", EXAMPLES)
def test_a_state_document_loads_and_is_written_back(released, old_bundle, example, name):
    folder, episode = released / "examples" / example / name, old_bundle(example).start()
    episode.load(read(folder / "state.json"))
    assert includes(episode.dump(), read(folder / "state.json"))
    assert differing(episode, read(folder / "facts.json")["reads"]) == []


@pytest.mark.parametrize("example", EXAMPLES)
def test_a_seed_gives_an_old_bundle_the_start_that_it_did(released, old_bundle, example):
    facts = read(released / "examples" / example / "seeded/facts.json")
    assert differing(old_bundle(example).start(seed=facts["seed"]), facts["reads_at_start"]) == []


@pytest.mark.parametrize("name", ["tasks.json", "tasks-seeded.json"])
@pytest.mark.parametrize("example", EXAMPLES)
def test_generated_tasks_are_read_as_they_were_and_can_be_solved(released, old_bundle, example, name):
    file, environment = released / "examples" / example / name, old_bundle(example)
    tasks = environment.read_tasks(file)
    assert includes(json.loads(msgspec.json.encode(tasks)), read(file)["tasks"])
    assert {solved(environment, task).score().reward for task in tasks} == {1}
    assert {environment.start(task=task).score().reward for task in tasks} == {0}


@pytest.mark.parametrize("source", ["exam", "pipelines/shop.har"])
def test_written_tasks_give_the_tasks_that_they_did(shop, source):
    printed = invoke("tasks", source, "--from", WRITTEN / "tasks.toml", "--json", cwd=shop).json
    assert includes(printed["tasks"], read(shop / "tasks.json")["tasks"])


def test_an_evaluation_writes_the_rollouts_and_the_summary_that_it_did(shop):
    with model_server(solving(reapipe.load(shop / "exam").read_tasks(shop / "tasks.json"))) as model:
        options = ("--base-url", model.url, "--model", "scripted", "--tasks", "tasks.json", "--out", "again")
        invoke("eval", "exam", *options, cwd=shop)
    new, old = ((shop / name / "rollouts.jsonl").read_bytes().splitlines() for name in ("again", "results"))
    assert len(old) == 3
    assert includes(list(map(json.loads, new)), list(map(json.loads, old)))
    assert includes(read(shop / "again/summary.json"), read(shop / "results/summary.json"))


def test_capture_evidence_is_built(shop):
    assert items_of(shop / "capture.json") == ITEMS


@pytest.mark.parametrize("state", [(), ("--state", "state.json")])
def test_loose_evidence_is_exported(shop, state):
    invoke("export", "manifest.json", "--evidence", "capture.json", *state, "--name", "shop", "out", cwd=shop)
    assert items_of(shop / "out") == ITEMS
    for loose, bundled in {
        "capture": "evidence",
        "manifest": "manifest",
        **({"state": "state"} if state else {}),
    }.items():
        assert read(shop / f"out/envs/shop/{bundled}.json") == read(shop / f"{loose}.json")


def test_a_restored_cache_is_sound_and_a_project_builds_over_it(shop):
    assert len(list((shop / "cache/evidence").iterdir())) > 5
    assert not invoke("cache", "verify", "--json", cwd=shop).json["damaged"]

    assert "damaged" not in doit("build", "compare", cwd=shop).stderr
    assert items_of(shop / "build/shop") == items_of(shop / "dist/stock", "list_stock") == ITEMS
    assert len(list((shop / "dist/stock/artifacts").glob("seed-*"))) == 2

    invoke("cache", "prune", cwd=shop)
    assert not invoke("cache", "verify", "--json", cwd=shop).json["damaged"]


def test_the_pipeline_file_that_init_wrote_declares_each_recording(shop):
    (shop / "initial-pipeline.toml").replace(shop / "pipelines/pipeline.toml")
    invoke("build", cwd=shop)
    assert items_of(shop / "build/shop") == ITEMS


def test_a_scenario_passes_the_check_that_comes_before_the_browser(tmp_path, monkeypatch):
    def refusal(scenario):
        return invoke("record", scenario, "--browser", tmp_path / "absent", cwd=tmp_path, status=1).stderr

    monkeypatch.setenv("APP_PASSWORD", "not-a-real-password")
    (tmp_path / "broken.json").write_text(json.dumps(read(WRITTEN / "scenario.json") | {"actoins": []}))
    assert "actoins" in refusal("broken.json")
    assert any(cause in refusal(WRITTEN / "scenario.json") for cause in ("is not a program", "needs Playwright"))


def test_an_old_bundle_gets_its_standing_from_today_s_verdicts(released):
    bundle = released / "examples/meilisearch/bundle"
    assert b'"inexact"' not in next(bundle.rglob("state.json")).read_bytes()
    report = invoke("coverage", bundle, "--json", cwd=released).json
    never = {name for name, count in report["reproduction"]["tools"].items() if not count["reproduced"]}
    sources = {tool["source"] for tool in report["tools"] if tool["tool"] in never}
    assert "inexact" in sources
    assert "state" not in sources


def test_a_cached_summary_opens_with_no_figure(shop):
    cached = map(read_evidence, (shop / "cache/evidence").iterdir())
    summaries = [evidence.result_as(Summary) for evidence in cached if evidence.operation == "authenticate"]
    assert {summary.reproduction for summary in summaries} == {None}
