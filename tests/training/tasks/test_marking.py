"""Rewards for routes that the reference does not take."""

import subprocess
import sys

import pytest

from reapipe.tasks import task_from_calls
from reapipe.training.tasks import marking
from tests.support.episodes import REPO, corpus, tool_for


def gitea(method, ending, **arguments):
    return tool_for(corpus("gitea"), method, ending), REPO | arguments


def edit(number, **body):
    return gitea("PATCH", "/issues/{number}", number=number, body=body)


def new_label(name, **body):
    return gitea("POST", "{repo}/labels", body={"name": name, "color": "ff0000", **body})


def score(solution, calls, application="gitea"):
    episode = corpus(application).start(task=task_from_calls(corpus(application).served, "Do it.", solution))
    for call in calls:
        assert episode.call(*call).status < 400
    return episode.score()


def test_each_required_cell_earns_its_share():
    solution = [edit(2, title="A", body="B"), edit(3, title="C"), edit(4, title="D")]
    assert score(solution, [edit(2, title="A")]).reward == 0.25
    assert score(solution, solution[:2]).reward == 0.75
    assert score(solution, solution[:2]).parts["missed"] == ("update issues 5 title",)


def test_each_stray_row_halves_the_reward():
    solution = [edit(2, title="A")]
    assert score(solution, [edit(2, title="A", body="Unasked")]).reward == 0.5
    assert score(solution, [*solution, edit(3, title="B"), new_label("extra")]).reward == 0.25


def test_a_mistake_that_is_put_right_costs_nothing():
    assert score([edit(2, title="A")], [edit(3, state="closed"), edit(3, state="open"), edit(2, title="A")]).reward == 1


def test_a_new_row_counts_under_any_id_also_where_it_is_referred_to():
    first = corpus("gitea").start().call(*new_label("blocker")).body["id"]

    def attach(label):
        return gitea("POST", "{number}/labels", number=2, body={"labels": [label]})

    solution, detour = [new_label("blocker"), attach(first)], [new_label("oops"), new_label("blocker")]
    undo = gitea("DELETE", "{repo}/labels/{id}", id=first)
    assert score(solution, [*detour, undo, attach(first + 1)]).reward == 1
    assert score(solution, [*detour, attach(first)]).reward == 0.25


def test_a_new_row_may_not_come_twice_or_with_more_than_was_asked():
    assert score([new_label("a")], [new_label("a"), new_label("a")]).reward == 0.5
    assert score([new_label("a")], [new_label("a", description="Unasked")]).reward == 0.5


def test_a_row_that_a_write_makes_by_the_way_must_be_the_right_one():
    tag = {"kind": "create", "table": "tags", "row": "new:1", "values": {"name": "Orchards"}, "required": False}
    post = {"kind": "create", "table": "posts", "row": "new:2", "values": {"tags": ["new:1"]}}
    expected = {"changes": [tag, post], "links": {"posts": {"tags": "tags"}}}
    for name, earned in (("Orchards", 1), ("Meadows", 0)):
        final = {"tags": {"7": {"name": name}}, "posts": {"9": {"tags": [7]}}}
        assert marking.mark(expected, {}, final)["value"] == earned


def test_deleting_a_row_is_no_part_of_renaming_its_key():
    rename = ("post_mlflow_registered_models_rename", {"body": {"name": "churn-classifier", "new_name": "churn"}})
    delete = ("delete_mlflow_registered_models_delete", {"body": {"name": "churn-classifier"}})
    assert score([rename], [rename], "mlflow").reward == 1
    assert score([rename], [delete], "mlflow").reward == 0


def test_what_reading_changes_is_ignored_but_its_opposite_is_not():
    messages = corpus("mailpit").start().call("get_messages").body["messages"]
    doomed, unread = [message["ID"] for message in messages if not message["Read"]][:2]
    read = next(message["ID"] for message in messages if message["Read"])
    solution = [("delete_messages", {"body": {"IDs": [doomed]}})]
    assert score(solution, [("get_message_by_id", {"id": unread}), *solution], "mailpit").reward == 1
    assert (
        score(solution, [("put_messages", {"body": {"IDs": [read], "Read": False}}), *solution], "mailpit").reward
        == 0.5
    )


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        (3, [3, 3.0, "3", " 3 "], [13, "13", "3 issues", [3], None, True, "NaN", "[" * 5000]),
        (1, [1], [True, "true"]),
        (True, [True, "true", "True"], [1, "yes", False]),
        ("v1.1", ["v1.1", " v1.1\n"], ["V1.1", "v1.10", "It is v1.1", ["v1.1"], "", None]),
        ("1.10", ["1.10"], ["1.1", 1.1, "sNaN"]),
        ("42", ["42", 42], ["042"]),
        (["a", "b"], [["b", "a"], '["a", "b"]'], [["a"], ["a", "b", "c"], ["a", "a"], "a, b"]),
        (["a"], [["a"], "a"], [[], None]),
    ],
)
def test_an_answer_is_marked_by_exact_value(expected, right, wrong):
    assert [given for given in right + wrong if marking.is_answer(expected, given)] == right


def test_the_marker_runs_with_only_the_standard_library():
    assert subprocess.run([sys.executable, "-I", "-S", marking.__file__], check=False).returncode == 0


def milestone(**body):
    return gitea("PATCH", "/milestones/{id}", repo="billing-api", id=5, body=body)


def test_a_cell_that_the_solution_changes_unasked_may_keep_its_value_or_take_the_implied_one():
    closing = [milestone(state="closed")]
    assert score(closing, closing).reward == 1
    damaged = score(closing, [*closing, milestone(due_on="1999-01-01T00:00:00Z")])
    assert (damaged.reward, damaged.parts["stray"]) == (0.5, ("update milestones 5 due_on",))


def test_a_new_row_may_hold_no_text_that_was_not_asked_for():
    issue = gitea("POST", "{repo}/issues", body={"title": "A"})
    assert score([issue], [gitea("POST", "{repo}/issues", body={"title": "A", "body": "B"})]).reward == 0.5
    post = {"title": "A"}
    ghost = [("post_ghost_admin_posts", {"body": {"posts": [sent]}}) for sent in (post, post | {"slug": "other"})]
    assert [score(ghost[:1], [call], "ghost").reward for call in ghost] == [1, 0.5]


def test_a_clock_that_a_call_can_set_is_no_free_cell():
    (post, *_) = corpus("ghost").start().call("get_ghost_admin_posts", {"filter": "status:published"}).body["posts"]
    sent = {"updated_at": post["updated_at"], "published_at": "1999-01-01T00:00:00.000Z"}
    backdating = "put_ghost_admin_posts_by_id", {"id": post["id"], "body": {"posts": [sent]}}
    label = "post_ghost_admin_labels", {"body": {"labels": [{"name": "Beta"}]}}
    assert score([label], [label, backdating], "ghost").reward == 0.5
    assert [score([backdating], calls, "ghost").reward for calls in ([backdating], [])] == [1, 0]


def test_a_score_counts_the_doubted_writes_and_not_the_doubted_reads():
    solution = [edit(2, title="A")]
    assert score(solution, solution).doubted_writes == 0
    read = gitea("GET", "{repo}/issues", state="all", sort="title")
    doubted = score(solution, [*solution, gitea("PATCH", "/repos/{owner}/{repo}", body={"stars_count": 500}), read])
    assert (doubted.doubted_writes, doubted.doubted) == (1, 2)
