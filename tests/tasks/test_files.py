"""Tasks that people write, print and record."""

import json
import re

import pytest

import reapipe
from reapipe.refusal import Refusal
from reapipe.tasks import task_from_calls, task_from_episode, tasks_document
from tests.support.episodes import REPO, add, corpus, shop
from tests.support.paths import GITEA, ROOT
from tests.support.ruled import ruled_shop

MANUAL, LOOSE = re.findall("```toml\n(.*?)```", (ROOT / "docs/tasks.md").read_text("utf-8"), re.DOTALL)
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


def reward(environment, task, *calls, answer=None):
    episode = environment.start(task=task)
    for call in calls:
        assert episode.call(*call).status < 400
    episode.call("submit_answer", {"answer": answer})
    return episode.score().reward


def label(name, color="ff0000", **more):
    return "post_repos_labels_by_owner_repo", REPO | {"body": {"name": name, "color": color, **more}}


@pytest.fixture(scope="module")
def checked_gitea(tmp_path_factory):
    (rules,) = re.findall("```py\n(.*?)```", (ROOT / "docs/tasks.md").read_text("utf-8"), re.DOTALL)
    (file := tmp_path_factory.mktemp("checkers") / "rules.py").write_text(rules)
    return reapipe.load(GITEA, rules=file)


def test_the_manuals_predicates_take_any_value_that_fits(tmp_path, checked_gitea):
    task, question, _ = read(tmp_path, LOOSE, checked_gitea)
    fitting = label("Release Blocker", "b60205")
    rewards = [reward(checked_gitea, task, call) for call in (fitting, label("bug2"), label("blocker", "00ff00"))]
    assert rewards == [1, 0, 0]
    assert reward(checked_gitea, task, label("blocker", description="Unasked")) == 0.5
    answers = (20, "28", 30, 19, 31, "many", None, True, [25], "nan")
    assert [reward(checked_gitea, question, answer=answer) for answer in answers] == [1] * 3 + [0] * 7


@pytest.mark.parametrize(
    ("example", "accepted", "right", "wrong"),
    [
        (
            '"2026-03-01"',
            'at_least = "2026-01-01"',
            ["2026-01-01", " 2027-05-01T10:00:00Z"],
            ["2025-12-31", "No idea", 3000],
        ),
        ("25", 'at_least = "20", at_most = "30"', [20, "30"], ["2bananas", 3]),
        ("true", 'any_of = [true, "yes"]', ["true", True, "yes"], [1, "no"]),
        ('["a", "b"]', 'any_of = [["a", "b"], ["c"]]', ['["b", "a"]', ["c"]], [["a"], "no_match"]),
    ],
)
def test_a_predicate_reads_an_answer_as_a_plain_answer_is_read(tmp_path, example, accepted, right, wrong):
    (task,) = read(tmp_path, ASK.replace("3", example) + f"accept_answer = {{ {accepted} }}")
    assert [reward(shop(), task, answer=one) for one in (*right, *wrong)] == [1] * len(right) + [0] * len(wrong)


def test_the_manuals_checker_judges_its_open_table_and_nothing_else(tmp_path, checked_gitea):
    *_, task = read(tmp_path, LOOSE, checked_gitea)
    two, closing = (
        [label("a"), label("b", "00ff00")],
        ("delete_repos_issues_by_owner_repo_number", REPO | {"number": 2}),
    )
    assert [reward(checked_gitea, task, *calls) for calls in (two, two[:1], [label("a"), label("b")])] == [1, 0, 0]
    assert 0 < reward(checked_gitea, task, *two, closing) <= 0.5
    assert read(tmp_path, json.dumps(tasks_document(checked_gitea.served, [task])), checked_gitea) == [task]
    with pytest.raises(Refusal, match="has no two_colors"):
        corpus("gitea").start(task=task)


def test_a_cell_that_follows_one_with_a_predicate_is_free(tmp_path):
    def tag(name):
        return "post_ghost_admin_tags", {"body": {"tags": [{"name": name}]}}

    written = '[[task]]\ninstruction = "Tag."\naccept.name.contains = "tea"\n[task.call]\n'
    written += 'tool = "post_ghost_admin_tags"\narguments.body.tags = [{ name = "Tea" }]\n'
    (task,) = read(tmp_path, written, corpus("ghost"))
    assert [reward(corpus("ghost"), task, tag(name)) for name in ("Green tea", "Cocoa")] == [1, 0]


def test_a_written_task_may_be_one_to_decline_and_may_list_its_tools(tmp_path):
    (task,) = read(tmp_path, ASK.replace("3", '"no_match"') + 'tools = ["post_items"]')
    assert (task.kind, task.tools) == ("refusal", ("post_items",))
    adding = "post_items", {"body": {"name": "nib"}}
    assert [reward(shop(), task, *calls, answer="no_match") for calls in ([], [adding])] == [1, 0]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("accept.nmae.contains = 'n'", "'nmae'. Did you mean 'name'"),
        ("accept.name.contain = 'n'", "accept.name has an unknown key 'contain'. Did you mean 'contains'"),
        ("accept.name = {}", "accept.name must be a table with any_of"),
        ("accept.name = 'nib'", "accept.name must be a table with any_of"),
        ("accept.name.contains = 'z'", "misses its own"),
        ("accept.name.at_most = '31/12/2030'", "neither a number nor a date such as"),
        ("checker = 'nibs'", "checker in the rules"),
        ("open_tables = ['items']", "needs a checker"),
        ("tools = ['post_item']", "Did you mean 'post_items'"),
    ],
)
def test_a_mistake_in_what_a_task_accepts_is_refused(tmp_path, keys, cause):
    with pytest.raises(Refusal, match=re.escape(cause)):
        read(tmp_path, NIB.replace("[[task.call]]", f"{keys}\n[[task.call]]"))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return True", "Doing nothing"),
        ("return 1", "True or False"),
        ("final['items'].insert(name='x')", "cannot|nor"),
    ],
)
def test_a_checker_that_is_always_true_or_fails_is_refused(tmp_path, body, cause):
    ruled = ruled_shop(tmp_path, f"@rules.checker\ndef nibs(start, final, answer):\n    {body}")
    with pytest.raises(Refusal, match=cause):
        read(tmp_path, NIB.replace("[[task.call]]", "checker = 'nibs'\nopen_tables = ['items']\n[[task.call]]"), ruled)


def test_a_task_of_the_first_release_has_its_free_cells_held_to_their_implied_values(tmp_path):
    def milestone(**body):
        return "patch_repos_milestones_by_owner_repo_id", REPO | {"repo": "billing-api", "id": 5, "body": body}

    served = corpus("gitea").served
    document = tasks_document(served, [task_from_calls(served, "Close it.", [milestone(state="closed")])])
    expected = document["tasks"][0]["expected"]
    del expected["exact"], expected["guarded"], expected["changes"][0]["implied"]
    assert "due_on" in expected["changes"][0]["free"]
    (task,) = read(tmp_path, json.dumps(document), corpus("gitea"))
    closing, damage = milestone(state="closed"), milestone(due_on="1999-01-01T00:00:00Z")
    assert [reward(corpus("gitea"), task, *calls) for calls in ([closing], [closing, damage])] == [1, 0.5]
