"""Start data in builds, bundles, episodes and tasks."""

import asyncio
import json

import pytest

import reapipe
from tests.support.commands import doit, invoke, write_shop
from tests.support.episodes import LOCKED, add, names, nib_task, shop
from tests.support.har import write_har
from tests.support.paths import capture_of
from tests.support.serving import SHOP, client_of, rpc

ITEMS = "name\nquill\nwax\n"


def build(tmp_path, *options):
    return invoke("build", "shop.har", "--cache", "cache", "--json", *options, cwd=tmp_path)


def test_only_later_stages_run_when_the_data_changes(tmp_path, folder):
    write_shop(tmp_path / "shop.har")
    recorded = build(tmp_path)

    first = build(tmp_path, "--start-data", folder(items_csv=ITEMS))
    unchanged = build(tmp_path, "--start-data", folder(notes_txt="no table"))
    edited = build(tmp_path, "--start-data", folder(items_csv=f"{ITEMS}seal\n"))

    assert first.ran == edited.ran == {"start:shop", "authenticate:shop", "verifier:shop", "bundle:shop"}
    assert not unchanged.ran
    assert edited.json["reproduction"] == recorded.json["reproduction"]
    bundle = tmp_path / "build/shop"
    assert invoke("check", bundle, "--json", cwd=tmp_path).json["reproduction"] == recorded.json["reproduction"]
    assert names(reapipe.load(bundle).start()) == ["quill", "wax", "seal"]
    assert "start.json" in (bundle / "envs/shop/Dockerfile").read_text()
    (bundle / "envs/shop/start.json").unlink()
    with pytest.raises(reapipe.Refusal, match=r"start\.json"):
        reapipe.load(bundle)


def test_doit_has_the_stage_where_it_is_declared(tmp_path, folder):
    invoke("init", cwd=tmp_path)
    write_shop(tmp_path / "shop.har")
    folder(items_csv=ITEMS)
    declared = '[[environment]]\ncapture = "../shop.har"\nname = "{}"\n'
    for file in (tmp_path / "pipelines").glob("*.toml"):
        file.write_text(f'version = 1\n{declared.format("plain")}{declared.format("own")}start_data = "../data"\n')

    ran = doit("-n", "1", "build", cwd=tmp_path).ran

    assert {task for task in ran if task.startswith("start:")} == {"start:own"}
    assert names(reapipe.load(tmp_path / "build/own").start()) == ["quill", "wax"]


def test_the_build_says_which_recorded_rows_went(tmp_path, folder):
    data = folder(
        repos_csv="name\nstorefront\n",
        labels_json="[]",
    )

    warnings = invoke("build", capture_of("gitea"), "--start-data", data, "--json", cwd=tmp_path).json["warnings"]

    messages = [warning["message"] for warning in warnings]
    assert "Dropped 4 of the recorded issues: their repos are gone." in messages
    assert any(message.startswith("Took labels that are gone out of `labels`") for message in messages)


def test_resets_diffs_seeds_and_snapshots_begin_there(tmp_path, folder):
    own = shop().starting_from(folder(items_csv=ITEMS))
    episode = own.start()
    add(episode, "nib")
    episode.snapshot().save(tmp_path / "moment.json")

    for one in (episode, own.resume(tmp_path / "moment.json")):
        assert [change.after["name"] for change in one.diff()] == ["nib"]
        one.reset()
        assert names(one) == ["quill", "wax"]
    assert names(own.start(seed=1))[:2] == ["quill", "wax"]
    assert "quill" not in names(shop().start())


def test_the_data_plane_resets_to_it(folder):
    async def reset_and_get():
        async with client_of(shop().starting_from(folder(items_csv=ITEMS)).served) as client:
            await client.post("/agentenv", json=rpc("data/reset"))
            return (await client.post("/agentenv", json=rpc("data/get"))).json()["result"]["parts"][0]["data"]

    entities = asyncio.run(reset_and_get())["rea_state"]["entities"]
    assert [entity["fields"]["name"] for entity in entities] == ["quill", "wax"]


def test_a_recording_is_not_sure_on_other_data(tmp_path, folder):
    environment = reapipe.load(write_har(tmp_path / "shop.har", LOCKED, *SHOP))
    recorded, own = environment.start(), environment.starting_from(folder(items_csv=ITEMS)).start()
    vault = "get_vaults_by_id", {"id": 1}

    assert not recorded.call(*vault).doubts
    assert own.call(*vault).doubts
    assert (recorded.score().unfaithful, own.score().unfaithful) == (0, 1)


def test_a_document_loaded_as_the_start_is_no_stray():
    source = shop().start()
    add(source, "wax")
    episode = shop().start(task=nib_task())

    episode.load(source.dump(), as_start=True)
    episode.reset()
    assert "wax" in names(episode)
    add(episode, "nib")
    episode.call("submit_answer", {"answer": "ink"})

    assert episode.score().reward == 1


def test_a_file_of_tasks_is_for_its_own_data(tmp_path, folder):
    capture, data = write_shop(tmp_path / "shop.har"), folder(items_csv=ITEMS)
    printed = invoke("tasks", capture, "--start-data", data, "--start", 3, "--json", cwd=tmp_path)
    (file := tmp_path / "tasks.json").write_text(json.dumps(printed.json))

    assert reapipe.load(capture, start_data=data).read_tasks(file)
    with pytest.raises(reapipe.Refusal, match="other start data"):
        reapipe.load(capture).read_tasks(file)
