"""Lists that are long enough to be indexed, in episodes that write, fork and repeat their calls."""

import pytest

from tests.support.episodes import REPO, corpus, tool_for

NUMBERS = range(1000, 1300)
BUG = 1


@pytest.fixture(scope="module")
def loaded():
    """The odd issues are closed, and every tenth is a bug."""
    episode = corpus("gitea").start()
    state = episode.dump()["rea_state"]
    like = next(entity for entity in state["entities"] if entity["type"].endswith("/issues"))
    others = [entity for entity in state["entities"] if not entity["type"].endswith(("/issues", "/comments"))]
    for n in NUMBERS:
        own = {"id": n, "number": n, "title": f"Issue {n}", "state": ("open", "closed")[n % 2]}
        fields = like["fields"] | own | {"labels": [] if n % 10 else [BUG]}
        others.append({"type": like["type"], "collection": like["collection"], "id": str(n), "fields": fields})
    episode.load({"rea_state": state | {"entities": others}})
    return episode


def call(episode, method, ending, **arguments):
    result = episode.call(tool_for(corpus("gitea"), method, ending), REPO | arguments)
    assert result.status < 300, result
    return result


def page(episode, **query):
    result = call(episode, "GET", "{repo}/issues", limit=3, **query)
    return [issue["number"] for issue in result.body], int(result.content["headers"]["x-total-count"])


def test_a_page_is_filtered_sorted_and_counted(loaded):
    assert page(loaded) == ([1298, 1296, 1294], 150)
    assert page(loaded, state="closed", sort="title", order="asc", page=2) == ([1007, 1009, 1011], 150)
    assert page(loaded, labels="bug", sort="title", order="desc", page=10) == ([1020, 1010, 1000], 30)
    assert page(loaded, state="all", q="issue 129") == ([1299, 1298, 1297], 10)
    assert page(loaded, page=51) == ([], 150)


def test_a_page_follows_the_writes_of_its_own_episode_alone(loaded):
    closing, renaming, deleting = (loaded.fork() for _ in range(3))
    assert page(loaded, labels="bug") == ([1290, 1280, 1270], 30)
    call(closing, "PATCH", "issues/{number}", number=1280, body={"state": "closed"})
    call(renaming, "PATCH", "{repo}/labels/{id}", id=BUG, body={"name": "fault"})
    call(deleting, "DELETE", "{repo}/labels/{id}", id=BUG)
    assert page(closing, labels="bug") == ([1290, 1270, 1260], 29)
    assert page(renaming, labels="bug") == page(deleting, labels="bug") == ([], 0)
    assert page(renaming, labels="fault") == page(loaded, labels="bug") == ([1290, 1280, 1270], 30)
    assert [change.row for change in deleting.diff(loaded.snapshot())] == [*map(str, NUMBERS[::10]), str(BUG)]


def test_episodes_that_make_the_same_write_go_their_own_ways_afterwards(loaded):
    twins = loaded.fork(), loaded.fork()
    for episode, title in zip(twins, ("One", "Other"), strict=True):
        call(episode, "PATCH", "issues/{number}", number=1000, body={"title": "Zebra"})
        assert page(episode, q="zebra") == ([1000], 1)
        call(episode, "PATCH", "issues/{number}", number=1000, body={"title": title})
    assert [call(one, "GET", "issues/{number}", number=1000).body["title"] for one in twins] == ["One", "Other"]
