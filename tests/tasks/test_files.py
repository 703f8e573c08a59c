"""Tasks that people write, print and record."""

import json
import re

import pytest

from reapipe.refusal import Refusal
from reapipe.tasks import task_from_episode, tasks_document
from tests.support.episodes import REPO, add, corpus, shop
from tests.support.paths import ROOT

(MANUAL,) = re.findall("```toml\n(.*?)```", (ROOT / "docs/tasks.md").read_text("utf-8"), re.DOTALL)
NIB = '[[task]]\ninstruction = "Add a café nib."\n[[task.call]]\ntool = "post_items"\narguments.body.name = "nib"\n'
ASK = '[[task]]\ninstruction = "How many?"\nanswer = 3\n'


def read(tmp_path, content, environment=None):
    (tmp_path / "tasks").write_bytes(content if isinstance(content, bytes) else content.encode())
    return (environment or shop()).read_tasks(tmp_path / "tasks")


def test_the_manuals_file_gives_a_chain_and_a_true_answer(tmp_path):
    chain, question = read(tmp_path, MANUAL, corpus("gitea"))
    episode = corpus("gitea").start(task=chain)
    *_, labelled = (episode.call(step.tool, step.arguments) for step in chain.solution)
    assert "blocker" in [label["name"] for label in labelled.body]
    assert (chain.kind, episode.score().reward) == ("chain", 1)
    milestones = episode.call("get_repos_milestones_by_owner_repo", REPO | {"state": "all"}).body
    assert (question.id, question.split, question.expected.answer) == ("count-milestones", "test", len(milestones))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_file_reads_alike_however_it_was_saved(tmp_path, encoding):
    assert read(tmp_path, NIB.replace("\n", "\r\n").encode(encoding)) == read(tmp_path, NIB)


def test_printed_tasks_read_back_unchanged_but_only_where_they_fit(tmp_path):
    tasks = corpus("gitea").tasks(14)
    printed = json.dumps(tasks_document(corpus("gitea").served, tasks))
    assert read(tmp_path, printed, corpus("gitea")) == tasks
    with pytest.raises(Refusal, match="does not fit shop"):
        read(tmp_path, printed)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no task"),
        ("[[task]\n", "not TOML"),
        ("version = 2\n" + NIB, "has version 2"),
        (
            NIB.replace("instruction", "Instructions"),
            "Task 1 has an unknown key 'Instructions'. Did you mean 'instruction'",
        ),
        (ASK + NIB.replace("tool =", "tol ="), "Task 2, call 1 has an unknown key 'tol'"),
        (NIB.replace("post_items", "post_item"), "The nearest are: post_items"),
        (
            NIB.replace('"nib"', '{ from_call = 1, at = "/id" }'),
            "needs a value that the answer to call 1 does not hold",
        ),
        (ASK.replace("answer = 3", ""), "changes nothing that can be checked"),
        (ASK + 'split = "dev"', "Task 1: Invalid enum value 'dev'"),
        (ASK + ASK, "occurs twice"),
        (ASK + 'max_calls = 1\n[[task.call]]\ntool = "get_items"', "leaves no room"),
        (
            '[[task]]\ninstruction = "Open it."\ncall = {tool = "get_vaults_by_id", arguments = {id = 1}}',
            "failed with status 403",
        ),
        ('{"tasks": [{"instruction": "Hello"}]}', "missing required field"),
        ('{"tasks": [', "tasks: "),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(Refusal) as refusal:
        read(tmp_path, content)
    assert cause in str(refusal.value)
    assert str(tmp_path) in refusal.value.cause


def test_an_episode_becomes_a_task_without_its_failed_calls():
    played = shop().start()
    played.call("get_items_by_id", {"id": "99"})
    add(played, "nib")
    task = task_from_episode(played, "Add a nib.")
    assert [step.tool for step in task.solution] == ["post_items"]
    for name, earned in (("nib", 1), ("jar", 0)):
        episode = shop().start(task=task)
        add(episode, name)
        assert episode.score().reward == earned
