"""A task file goes from one build of a capture to another, and its tasks mean what they did."""

import asyncio
import json

import pytest

from reapipe import Client, Refusal, ServerError
from reapipe.tasks import task_from_calls, task_from_episode, tasks_document
from tests.release.fixtures import solved
from tests.support.episodes import BASE, hub_of

CHANGES = ["renamed", "keyed", "counted_once", "embedded"]


@pytest.fixture
def saved(tmp_path):
    def save(environment, tasks, *, first=False):
        """With `first`, the file is as reapipe 0.1.0 wrote them."""
        document = tasks_document(environment.served, tasks)
        if first:
            del document["capture_sha256"], document["starts"]
        (tmp_path / "tasks.json").write_text(json.dumps(document))
        return tmp_path / "tasks.json"

    return save


def books(episode):
    return episode.call("get_books").body


@pytest.mark.parametrize("start", [None, 5])
@pytest.mark.parametrize(("old", "new"), [pair for one in CHANGES for pair in (("learned", one), (one, "learned"))])
def test_generated_tasks_keep_their_names_their_start_and_their_reward(build, saved, old, new, start):
    retitled = [("patch_books_by_id", {"id": 11, "body": {"title": "Emma II"}})]  # With `keyed`, no write is sure.
    before = [*build(old).tasks(12, start=start), task_from_calls(build(old).served, "Retitle.", retitled, seed=start)]
    after = build(new).read_tasks(saved(build(old), before))
    assert {task.kind for task in before} >= {"write", "question"}
    for was, task in zip(before, after, strict=True):
        assert (task.id, task.instruction, task.split) == (was.id, was.instruction, was.split)
        assert books(build(new).start(task=task)) == books(build(old).start(task=was))
        assert (build(new).start(task=task).score().reward, solved(build(new), task).score().reward) == (0, 1)


@pytest.mark.parametrize("new", CHANGES)
def test_a_migrated_task_still_wants_the_right_values_and_no_other_change(build, saved, new):
    wanted = {"title": "Lodore", "author_id": 3}
    task = task_from_calls(build("learned").served, "Add Lodore by Mary Shelley.", [("post_books", {"body": wanted})])
    (task,) = build(new).read_tasks(saved(build("learned"), [task], first=True))

    def reward(body, *more):
        episode = build(new).start(task=task)
        for call in [("post_books", {"body": body}), *more]:
            episode.call(*call)
        return episode.score().reward

    assert reward(wanted) == 1
    assert reward(wanted | {"title": "Falkner"}) == reward(wanted | {"author_id": 1}) == 0
    assert reward(wanted, ("delete_books_by_id", {"id": 11})) == 0.5


def test_a_task_brings_its_start_to_a_build_in_which_the_seed_gives_another(build, saved):
    old, new = build("learned"), build("never_created")
    assert books(new.start(seed=5)) != books(old.start(seed=5))
    count = task_from_calls(old.served, "How many books are there?", [], answer=len(books(old.start(seed=5))), seed=5)

    (task,) = new.read_tasks(saved(old, [count]))
    (again,) = new.read_tasks(saved(new, [task]))
    (further,) = build("keyed").read_tasks(saved(new, [task]))
    played = new.start(task=task)
    played.call("delete_books_by_id", {"id": 11})
    derived = task_from_episode(played, "Delete Emma.")
    for episode in (*(new.start(task=one) for one in (task, again, derived)), build("keyed").start(task=further)):
        assert len(books(episode)) == count.expected.answer

    with pytest.raises(Refusal, match="still means the same in the state of seed 5"):
        new.read_tasks(saved(old, [count], first=True))
    with pytest.raises(Refusal, match="seed 5 now gives another start state"):
        new.read_tasks(saved(old, old.tasks(12, start=5), first=True))


def test_a_task_with_its_own_start_goes_over_the_wire(build, saved):
    old, new = build("learned"), build("never_created")
    count = task_from_calls(old.served, "How many books are there?", [], answer=len(books(old.start(seed=5))), seed=5)
    (task,) = tasks_document(new.served, new.read_tasks(saved(old, [count])))["tasks"]

    async def play():
        async with Client(BASE, transport=hub_of(new)) as client:
            with pytest.raises(ServerError, match="start state of seed 5 does not fit"):
                await client.start(task=task | {"start": {"tables": 3}})
            episode = await client.start(task=task)
            return await episode.call("get_books")

    assert len(asyncio.run(play())["structuredContent"]["body"]) == count.expected.answer


def test_a_snapshot_s_task_is_marked_in_the_new_tables(build, tmp_path):
    calls = [("delete_books_by_id", {"id": number}) for number in (11, 12)]
    episode = build("learned").start(task=task_from_calls(build("learned").served, "Delete two.", calls, seed=5))
    episode.call(*calls[0])
    episode.snapshot().save(tmp_path / "moment.json")

    resumed = build("renamed").resume(tmp_path / "moment.json")
    assert resumed.score().reward == 0.5
    resumed.call(*calls[1])
    assert resumed.score().parts["met"] == ("delete volumes 11", "delete volumes 12")


def test_a_task_whose_solution_does_something_else_now_is_refused(build, saved):
    task = task_from_calls(build("learned").served, "Delete it.", [("delete_books_by_id", {"id": 14})])
    with pytest.raises(Refusal, match=f"the solution of {task.id} fails"):
        build("divided").read_tasks(saved(build("learned"), [task]))


@pytest.mark.parametrize(("first", "cause"), [(False, "another capture"), (True, "rows that this capture does not")])
def test_the_tasks_of_another_capture_of_the_application_are_refused(build, saved, first, cause):
    with pytest.raises(Refusal, match=cause):
        build("other").read_tasks(saved(build("learned"), build("learned").tasks(12), first=first))
