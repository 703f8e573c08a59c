"""A task that offers only the tools near it."""

import pytest
from msgspec.structs import replace

from reapipe.tasks import task_from_calls
from reapipe.tasks.near_tools import with_near_tools
from tests.support.episodes import REPO, corpus

LABELS = [
    "get_repos_issues_labels",
    "get_repos_labels_by_owner_repo",
    "post_repos_labels_by_owner_repo",
    "delete_repos_labels_by_owner_repo_id",
    "get_repos_labels_by_owner_repo_id",
    "patch_repos_labels_by_owner_repo_id",
]


@pytest.fixture(scope="module")
def served():
    return corpus("gitea").served


@pytest.fixture(scope="module")
def task(served):
    call = ("post_repos_labels_by_owner_repo", REPO | {"body": {"name": "triage", "color": "#d93f0b"}})
    return task_from_calls(served, "Add the label triage.", [call])


def test_it_offers_every_tool_of_its_table_and_can_be_solved(served, task):
    near = with_near_tools(served, task, 0)
    assert list(near.tools) == LABELS
    episode = corpus("gitea").start(task=near)
    episode.call(task.solution[0].tool, task.solution[0].arguments)
    assert episode.score().reward == 1


def test_a_table_that_it_only_reads_brings_its_reads_and_one_that_it_speaks_of_changing_all(served):
    reading = task_from_calls(served, "Is it open?", [("get_repos_milestones_by_owner_repo", REPO)], answer=True)
    reads = "get_repos_milestones_by_owner_repo", "get_repos_milestones_by_owner_repo_id"
    assert with_near_tools(served, reading, 0).tools == reads
    assert set(with_near_tools(served, replace(reading, tables=("labels",)), 0).tools) == {*LABELS, *reads}


def test_the_id_draws_the_distractors_and_their_place_does_not_tell_them_apart(served, task):
    everything = [tool.name for tool in served.catalog.tools]
    one, again, other = (with_near_tools(served, replace(task, id=id), 4).tools for id in "aab")
    assert one == again != other and len(one) == len(LABELS) + 4
    assert list(one) == [name for name in everything if name in {*one, *LABELS}]
    assert list(with_near_tools(served, task, 1000).tools) == everything


def test_a_task_that_is_near_no_tool_offers_all(served, task):
    idle = replace(task, solution=(), targets=(), expected=type(task.expected)(answer="against_policy"))
    assert with_near_tools(served, idle, 3).tools == ()
