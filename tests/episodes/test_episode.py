"""Episodes in process, without a task."""

import json

import jsonschema
import pytest

import reapipe
from reapipe import Change, Refusal
from tests.support.episodes import REPO, add, corpus, names, shop, tool_for
from tests.support.har import entry, write_har


def test_a_write_shows_in_its_own_episode_alone():
    one, other = shop().start(), shop().start()
    result = add(one, "nib")
    assert (result.status, result.body["name"], result.is_error) == (201, "nib", False)
    assert json.loads(result.text) == {"status": 201, "body": result.body}
    assert (names(one), names(other)) == (["pen", "ink", "nib"], ["pen", "ink"])


def test_snapshots_forks_and_resets_go_their_own_ways():
    episode = shop().start()
    add(episode, "nib")
    moment, fork = episode.snapshot(), episode.fork()
    made = add(episode, "cap").body
    add(fork, "wax")
    assert (names(episode)[2:], names(fork)[2:]) == (["nib", "cap"], ["nib", "wax"])
    episode.restore(moment)
    assert [call.arguments for call in episode.log] == [{"body": {"name": "nib"}}]
    assert add(episode, "cap").body == made
    episode.reset()
    assert (episode.log, episode.diff(), episode.score().calls) == ([], [], 0)
    assert names(fork)[2:] == ["nib", "wax"]


@pytest.mark.parametrize("method", ["restore", "diff"])
def test_a_snapshot_of_another_environment_is_refused(method):
    with pytest.raises(Refusal, match="another environment"):
        getattr(shop().start(), method)(corpus("gitea").start().snapshot())


def test_editing_a_logged_answer_changes_no_episode():
    episode = shop().start()
    names(episode)
    episode.log[0].answer.response.body.value[0]["name"] = "redacted"
    assert names(episode) == names(shop().start()) == ["pen", "ink"]


def test_a_diff_names_each_row_that_was_created_or_deleted():
    episode = shop().start()
    made, moment = add(episode, "nib").body, episode.snapshot()
    episode.call("delete_items_by_id", {"id": 1})
    deleted = Change("deleted", "items", "1", {"id": 1, "name": "pen"}, {})
    assert episode.diff() == [deleted, Change("created", "items", str(made["id"]), {}, made)]
    assert episode.diff(moment) == [deleted]


def test_a_diff_shows_only_the_columns_that_an_update_changed():
    gitea = corpus("gitea")
    episode = gitea.start()
    (label, *_) = episode.call(tool_for(gitea, "GET", "{repo}/labels"), REPO).body
    episode.call(tool_for(gitea, "PATCH", "/labels/{id}"), REPO | {"id": label["id"], "body": {"name": "odd"}})
    assert episode.diff() == [Change("updated", "labels", str(label["id"]), {"name": label["name"]}, {"name": "odd"})]


def test_what_a_caller_does_to_its_own_objects_reaches_no_state(tmp_path):
    items = [{"id": 1, "name": ["pen"]}, {"id": 2, "name": ["ink"]}, {"id": 3, "name": ["pad"]}]
    made = entry("POST", "/api/items", items[2], sent={"name": ["pad"]}, status=201)
    capture = entry("GET", "/api/items", items[:2]), made, entry("GET", "/api/items", items)
    episode, sent = reapipe.load(write_har(tmp_path / "shop.har", *capture)).start(), {"body": {"name": ["nib"]}}
    episode.call("post_items", sent)
    sent["body"]["name"].clear()
    episode.call("get_items").body[2]["name"].clear()
    episode.diff()[0].after["name"].clear()
    episode.dump()["rea_state"]["entities"][2]["fields"]["name"].clear()
    assert names(episode) == [["pen"], ["ink"], ["nib"]]


@pytest.mark.parametrize(
    ("name", "arguments", "error"),
    [
        ("get_itmes", {}, "unknown-tool"),
        ("submit_answer", {}, "unknown-tool"),
        ("get_items", {"colour": "red"}, "invalid-arguments"),
        ("get_items", "[]", "invalid-arguments"),
        ("post_items", {"body": object()}, "invalid-arguments"),
    ],
)
def test_a_wrong_call_is_a_result_that_counts_against_the_agent(name, arguments, error):
    episode = shop().start()
    result = episode.call(name, arguments)
    assert (result.is_error, result.status, result.content["error"]) == (True, None, error)
    assert (episode.score().calls, episode.score().unfaithful, episode.score().reward) == (1, 0, None)


@pytest.mark.parametrize("log", [True, False])
def test_the_calls_that_the_model_could_not_answer_are_counted(log):
    episode = shop().start(log=log)
    episode.call("get_items_by_id", {"id": 99})
    assert episode.call("get_vaults_by_id", {"id": 1}).status == 403
    assert episode.score().unfaithful == 0
    assert episode.call("get_vaults_by_id", {"id": 2}).is_error
    add(episode, "nib")
    episode.call("get_vaults_by_id", {"id": 1})
    assert (episode.score().calls, episode.score().unfaithful) == (5, 2)
    assert [call.faithful for call in episode.log] == ([True, True, False, True, False] if log else [])


def test_the_log_is_a_har_from_which_the_application_can_be_learned_again(tmp_path):
    episode = shop().start()
    for name in ("nib", "cäp"):
        names(episode)
        episode.call("get_items_by_id", {"id": add(episode, name).body["id"]})
    episode.call("no_such_tool")
    names(episode)
    episode.save_har(tmp_path / "run.har")
    entries = episode.har()["log"]["entries"]
    assert [entry["response"]["status"] for entry in entries] == [200, 201, 200, 200, 201, 200, 200]
    assert entries[1]["request"]["url"] == "http://app.test/api/items"
    assert entries[1]["_reapipe"] == {"tool": "post_items", "source": "state; view=create", "faithful": True}
    again = reapipe.load(tmp_path / "run.har").start()
    add(again, "wax")
    assert names(again) == ["pen", "ink", "wax"]


@pytest.mark.parametrize("log", [True, False])
def test_an_episode_that_outgrows_its_limit_ends_until_it_is_reset(log):
    episode = shop().start(log=log, max_bytes=10_000)
    results = [add(episode, f"{number} {'x' * 1000}") for number in range(12)]
    made = sum(not result.is_error for result in results)
    assert made == len(episode.diff()) == (3 if log else 10)
    assert (results[-1].content["error"], episode.score().ended) == ("episode-over", "max-bytes")
    episode.reset()
    assert not episode.done and add(episode, "nib").status == 201


def test_tools_export_for_each_provider():
    gitea = corpus("gitea")
    for tool, openai, anthropic in zip(gitea.tools, gitea.openai_tools(), gitea.anthropic_tools(), strict=True):
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        named = {"name": tool.name, "description": tool.description}
        assert openai == {"type": "function", "function": named | {"parameters": tool.input_schema}}
        assert anthropic == named | {"input_schema": tool.input_schema}
    declarations = [one for tool in gitea.gemini_tools() for one in tool["function_declarations"]]
    assert [one["parameters_json_schema"] for one in declarations] == [tool.input_schema for tool in gitea.tools]
    gitea.openai_tools()[0]["function"]["parameters"].clear()
    assert gitea.tools[0].input_schema["type"] == "object"
