"""What the release saved against a capture opens in another build of that capture."""

from copy import deepcopy
from itertools import product

import pytest

import reapipe
from tests.release.fixtures import EXAMPLES, SNAPSHOTS, differing, read, solved
from tests.support.builds import rebuilt_with
from tests.support.needs import by_default

MIGRATED = by_default(EXAMPLES, "json-graphql-server", "jupyter", "kinto")


@pytest.fixture(scope="module")
def twin(released, tmp_path_factory):
    """The release's model under another id. Nothing but the migration can make its answers differ."""
    made = {}

    def load(example):
        if example not in made:
            made[example] = rebuilt_with(released / "examples" / example / "bundle", tmp_path_factory.mktemp("twin"))
        return made[example]

    return load


def changed(episode, reads):
    """The reads that differ from the release's. Headers do not count, since each build mints its own ETags."""
    free = episode.fork()
    free.task = None  # A task would cap the calls.
    return differing(free, reads, headers=False)


def as_saved(document):
    """A document's rows and counters. Sequences within a parent are left out: one goes when its parent has gone."""
    state = document["rea_state"]
    counters = state.get("counters", {})
    sequences = {name: last for name, last in counters.get("sequences", {}).items() if name.count("/") == 1}
    return state["entities"], state["documents"], counters.get("writes"), sequences


def worse(episode, facts, *, than):
    """The reads that differ from the release's, except of tools that differ with no migration at all."""
    excused = {tool for tool, *_ in than}
    return [found for found in changed(episode, list(map(corrected, facts))) if found[0] not in excused]


def corrected(read):
    """The release's `ids` did not follow the workspaces beside them, and it gave each new index's documents a `sku`."""
    tool, arguments, answer = read = deepcopy(read)
    if tool.startswith("get_indexes_documents") and arguments["uid"] == "plants":
        for document in answer["body"].get("results", [answer["body"]]):
            document.pop("sku", None)
    if tool == "get_lab_workspaces":
        listed = answer["body"]["workspaces"]
        listed["ids"] = [workspace["metadata"]["id"] for workspace in listed["values"]]
    return read


MOVED_GUESSES = set(product(["pictures/tuesday.md", "pictures/ideas.txt"], ["content", "format"], ["guessed"]))
"""The guessed cells of rows whose key has changed. The release's snapshots have them, and its documents lost them."""


@pytest.mark.parametrize("name", SNAPSHOTS)
@pytest.mark.parametrize("example", MIGRATED)
def test_a_snapshot_keeps_its_state_and_its_start_in_the_same_model(released, old_bundle, twin, example, name):
    folder = released / "examples" / example / name
    old, episode = (build(example).resume(folder / "snapshot.json") for build in (old_bundle, twin))
    document = episode.dump()
    entities = document["rea_state"]["entities"]
    marks = {(one["id"], mark["column"], mark["reason"]) for one in entities for mark in one.pop("doubt", ())}
    assert marks == (MOVED_GUESSES if (example, name) in (("jupyter", "seeded"), ("jupyter", "task")) else set())
    assert as_saved(document) == as_saved(read(folder / "state.json"))
    assert name == "loaded" or len(episode.diff()) == len(old.diff())
    old.reset()
    episode.reset()
    assert as_saved(episode.dump()) == as_saved(old.dump())


@pytest.mark.parametrize("name", ["written", "seeded"])
@pytest.mark.parametrize("example", MIGRATED)
def test_a_state_document_is_written_back_as_it_was_in_the_same_model(released, twin, example, name):
    document, episode = read(released / "examples" / example / name / "state.json"), twin(example).start()
    episode.load(document)
    assert as_saved(episode.dump()) == as_saved(document)
    episode.load(read(released / "examples" / example / "recorded-state.json"))
    assert episode.diff() == []


@pytest.mark.parametrize("name", ["tasks.json", "tasks-seeded.json"])
@pytest.mark.parametrize("example", MIGRATED)
def test_tasks_keep_their_start_and_what_they_expect_in_the_same_model(released, old_bundle, twin, example, name):
    file = released / "examples" / example / name
    for old, new in zip(old_bundle(example).read_tasks(file), twin(example).read_tasks(file), strict=True):
        assert (new.id, new.split, new.expected, new.targets) == (old.id, old.split, old.expected, old.targets)
    starts = old_bundle(example).start(task=old), twin(example).start(task=new)
    assert starts[0].dump()["rea_state"]["entities"] == starts[1].dump()["rea_state"]["entities"]


@pytest.mark.parametrize("name", SNAPSHOTS)
@pytest.mark.parametrize("example", MIGRATED)
def test_a_snapshot_resumes_in_the_rebuilt_capture(released, rebuilt, example, name):
    folder = released / "examples" / example
    episode, facts = rebuilt(example).resume(folder / name / "snapshot.json"), read(folder / name / "facts.json")
    relearned = changed(rebuilt(example).start(), read(folder / "written/facts.json")["reads_at_start"])

    assert (episode.seed, episode.task and episode.task.id) == (facts["seed"], facts["task"])
    assert [[call.tool, call.arguments] for call in episode.log] == facts["log"]
    assert (episode.score().reward, episode.score().calls) == (facts["score"]["reward"], facts["score"]["calls"])
    assert worse(episode, facts["reads"], than=relearned) == []
    episode.reset()
    assert worse(episode, facts["reads_at_start"], than=relearned) == []


@pytest.mark.parametrize("example", MIGRATED)
def test_a_state_document_loads_in_the_rebuilt_capture(released, rebuilt, example):
    folder, episode = released / "examples" / example, rebuilt(example).start()
    facts = read(folder / "written/facts.json")
    relearned = changed(episode.fork(), facts["reads_at_start"])

    episode.load(read(folder / "written/state.json"))
    assert worse(episode, facts["reads"], than=relearned) == []
    episode.load(read(folder / "recorded-state.json"))
    assert worse(episode, facts["reads_at_start"], than=relearned) == []


@pytest.mark.parametrize("name", ["tasks.json", "tasks-seeded.json"])
@pytest.mark.parametrize("example", MIGRATED)
def test_tasks_are_solved_in_the_rebuilt_capture(released, rebuilt, example, name):
    file, environment = released / "examples" / example / name, rebuilt(example)
    tasks = environment.read_tasks(file)
    assert [task.instruction for task in tasks] == [task["instruction"] for task in read(file)["tasks"]]
    assert {solved(environment, task).score().reward for task in tasks} == {1}
    assert {environment.start(task=task).score().reward for task in tasks} == {0}


@pytest.mark.parametrize(("example", "other"), list(zip(EXAMPLES, EXAMPLES[1:] + EXAMPLES[:1], strict=True)))
def test_the_files_of_another_capture_are_refused(released, old_bundle, example, other):
    folder, environment = released / "examples" / example, old_bundle(other)
    for name in SNAPSHOTS:
        with pytest.raises(reapipe.Refusal, match="does not fit"):
            environment.resume(folder / name / "snapshot.json")
    for name in ("tasks.json", "tasks-seeded.json"):
        with pytest.raises(reapipe.Refusal, match="does not fit"):
            environment.read_tasks(folder / name)
    with pytest.raises(ValueError, match="/rea_state/state_evidence_id: names a state of another capture"):
        environment.start().load(read(folder / "written/state.json"))


@pytest.mark.parametrize("name", ["written", "seeded"])
@pytest.mark.parametrize("example", MIGRATED)
def test_today_s_form_of_a_snapshot_keeps_its_changes(released, old_bundle, twin, example, name, tmp_path):
    old = old_bundle(example).resume(released / "examples" / example / name / "snapshot.json")
    old.snapshot().save(tmp_path / "today.json")
    episode = twin(example).resume(tmp_path / "today.json")
    assert as_saved(episode.dump()) == as_saved(old.dump())
    assert [(one.kind, one.table) for one in episode.diff()] == [(one.kind, one.table) for one in old.diff()]
