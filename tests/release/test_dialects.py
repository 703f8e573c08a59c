"""The release read no dialect. What it saved against such a capture opens now that the capture is decoded."""

import asyncio
import json
import shutil
import sys
from functools import cache

import pytest
from mcp import Client, StdioServerParameters

import reapipe
from tests.release.fixtures import read, solved
from tests.support.commands import doit, invoke
from tests.support.needs import by_default

QUICK = """accept-language action-parameter etag-if-match graphql-relay hal json-api locale-prefix ndjson-list
service-worker tenant-header tenant-prefix"""
OTHERS = """accept-header bracket-forms bulk-delete-path code-envelope etag-304 file-upload from-cache graphql-aliases
graphql-get graphql-new-selection graphql-persisted-get job-polling json-patch method-override-field
method-override-header odata-keys pdf-download plain-rest postgrest sign-in-session sse-answer trpc-single two-hosts"""
every_case = pytest.mark.parametrize("case", by_default(f"{QUICK} {OTHERS}".split(), *QUICK.split()))


@pytest.fixture(scope="module")
def upgraded(released, tmp_path_factory):
    """A copy of a case's folder, and today's build of its capture in the cache that the release left there."""

    @cache
    def build(case):
        folder = shutil.copytree(released / "dialects" / case, tmp_path_factory.mktemp("upgraded") / case)
        return folder, reapipe.load(folder / "capture.har", cache=folder / "cache")

    return build


def shown(environment, episode):
    """The answer to each of the capture's reads."""
    catalog = environment.served.catalog
    calls = filter(None, (catalog.arguments(record.request) for record in catalog.api.calls))
    answers = [episode.fork().call(*call) for call in calls if not catalog.coverage(call[0]).writes]
    assert answers
    return [(answer.status, answer.body) for answer in answers]


@every_case
def test_an_untouched_state_document_changes_nothing(upgraded, case):
    folder, environment = upgraded(case)
    episode = environment.start()
    episode.load(read(folder / "recorded-state.json"))
    assert shown(environment, episode) == shown(environment, environment.start())


@every_case
def test_a_snapshot_and_its_state_document_give_one_state(upgraded, case):
    folder, environment = upgraded(case)
    resumed, loaded = environment.resume(folder / "snapshot.json"), environment.start()
    loaded.load(read(folder / "state.json"))
    if case != "tenant-header":  # Only the snapshot's log tells whose the new rows are.
        assert shown(environment, loaded) == shown(environment, resumed)
    resumed.reset()
    assert shown(environment, resumed) == shown(environment, environment.start())


@pytest.mark.parametrize("case", ["tenant-prefix", "tenant-header"])
def test_new_and_changed_rows_are_in_the_lists_that_their_calls_put_them_in(upgraded, case):
    folder, environment = upgraded(case)
    resumed, replayed = environment.resume(folder / "all-solved.json"), environment.start()
    assert {change.kind for change in resumed.diff()} == {"created", "updated"}
    for call in resumed.log:
        replayed.call(call.tool, call.arguments)
    sizes = [[(status, len(body)) for status, body in shown(environment, one)] for one in (resumed, replayed)]
    assert sizes[0] == sizes[1]


def test_a_row_whose_logged_call_named_no_tenant_is_doubted_for_each(upgraded):
    folder, environment = upgraded("tenant-header")
    episode = environment.resume(folder / "all-solved.json")
    assert all(episode.call("get_products", {"x-tenant-id": tenant}).doubts for tenant in ("acme", "globex"))


@every_case
def test_a_solved_task_is_still_solved_in_its_snapshot(upgraded, case):
    folder, environment = upgraded(case)
    tasks = [task for task in read(folder / "tasks.json")["tasks"] if task["kind"] != "question"]
    rewards = [environment.resume(folder / f"solved-{task['id']}.json").score().reward for task in tasks]
    assert rewards == [1] * len(tasks)


@pytest.mark.parametrize("name", ["tasks.json", "tasks-seeded.json"])
@every_case
def test_tasks_can_be_solved(upgraded, case, name):
    folder, environment = upgraded(case)
    tasks = environment.read_tasks(folder / name)
    assert [task.instruction for task in tasks] == [task["instruction"] for task in read(folder / name)["tasks"]]
    assert {solved(environment, task).score().reward for task in tasks} == {1}
    assert {environment.start(task=task).score().reward for task in tasks} == {0}


@every_case
def test_the_release_s_calls_are_still_taken(upgraded, case):
    folder, environment = upgraded(case)
    episode = environment.start()
    for tool, arguments, before in read(folder / "answers.json"):
        assert "error" in before or not episode.call(tool, arguments).is_error, (tool, arguments)


def test_seeded_tasks_name_their_cure_when_the_old_build_has_gone(released, tmp_path):
    folder = released / "dialects/hal"
    environment = reapipe.load(folder / "capture.har", cache=tmp_path)
    with pytest.raises(reapipe.Refusal, match=r"seed 7 now gives another start state.*its capture with the cache"):
        environment.read_tasks(folder / "tasks-seeded.json")


def test_seeded_tasks_that_are_printed_again_no_longer_need_the_old_build(upgraded, tmp_path):
    folder, _ = upgraded("hal")
    printed = invoke("tasks", "capture.har", "--from", "tasks-seeded.json", "--cache", "cache", "--json", cwd=folder)
    (tmp_path / "tasks.json").write_text(printed.stdout)
    environment = reapipe.load(folder / "capture.har", cache=tmp_path / "cache")
    assert {solved(environment, task).score().reward for task in environment.read_tasks(tmp_path / "tasks.json")} == {1}


def test_the_release_s_model_still_stores_an_object_in_a_form_as_text(upgraded):
    folder, environment = upgraded("bracket-forms")
    old = reapipe.Environment(environment.served.find_build(read(folder / "tasks.json")["state_evidence_id"]))
    call = "post_tickets", {"body": {"subject": {"a": 1}, "status": "open", "minutes": "1"}}
    assert old.start().call(*call).body["subject"] == '{"a":1}'
    assert environment.start().call(*call).is_error


def test_a_replaced_tool_is_not_listed_and_still_answers(upgraded):
    folder, environment = upgraded("tenant-prefix")

    async def talk():
        command = ["-m", "reapipe", "serve", f"{folder}/capture.har", "--stdio", "--cache", f"{folder}/cache"]
        async with Client(StdioServerParameters(command=sys.executable, args=command)) as client:
            return await client.list_tools(), await client.call_tool("get_acme_books", {})

    listed, answer = asyncio.run(talk())
    assert "get_acme_books" not in [tool.name for tool in listed.tools]
    assert json.loads(answer.content[0].text)["body"] == environment.start().call("get_books", {"tenant": "acme"}).body


def test_a_replaced_tool_cannot_get_round_an_exclusion(upgraded):
    folder, _ = upgraded("method-override-header")
    episode = reapipe.load(folder / "capture.har", cache=folder / "cache", exclude=["delete_*"]).start()
    assert episode.call("post_tickets_by_id", {"id": 1, "x-http-method-override": "DELETE"}).is_error
    assert episode.diff() == []


def test_a_pipeline_file_may_still_name_and_describe_a_replaced_tool(released, tmp_path):
    invoke("init", cwd=tmp_path)
    shutil.copy(released / "dialects/tenant-prefix/capture.har", tmp_path / "pipelines")
    (tmp_path / "pipelines/environments.toml").write_text("""
        [[environment]]
        name = "library"
        capture = "capture.har"
        names = { get_acme_books = "our_books" }
        descriptions = { our_books = "What we lend." }
    """)
    doit("build", cwd=tmp_path)
    environment = reapipe.load(tmp_path / "build/library")
    assert "What we lend." in next(tool for tool in environment.tools if tool.name == "our_books").description
    assert environment.start().call("our_books").body == environment.start().call("get_books", {"tenant": "acme"}).body


def test_a_row_that_a_document_gives_no_tenant_is_listed_with_doubt(upgraded):
    folder, environment = upgraded("tenant-header")
    document, episode = read(folder / "recorded-state.json"), environment.start()
    entities = document["rea_state"]["entities"]
    entities.append({"type": "products", "id": "new", "fields": entities[0]["fields"] | {"id": "new", "name": "Mine"}})
    episode.load(document)
    lists = [episode.call("get_products", {"x-tenant-id": tenant}) for tenant in ("acme", "globex")]
    assert sum("Mine" in one.text for one in lists) == 1
    assert all(one.answer.doubts for one in lists)


def test_a_call_with_no_language_keeps_the_release_s_and_is_doubted(upgraded):
    listed = upgraded("accept-language")[1].start().call("get_tickets")
    assert listed.body[0]["statusLabel"] == "Open ticket"
    assert any("/0/statusLabel" in doubt.pointers for doubt in listed.doubts)


def test_a_task_about_a_translated_text_names_its_language(upgraded):
    instructions = [task.instruction for task in upgraded("accept-language")[1].tasks(60)]
    named = [one for one in instructions if 'Use the language "de".' in one]
    assert named and named == [one for one in instructions if "status label" in one]
