import pytest

from reapipe.engine import memory
from tests.engine.library import call, get, library


@pytest.fixture
def episode():
    return library().start()


def test_a_counter_follows_writes_in_its_own_episode_only(episode):
    other = episode.environment.start()
    assert get(episode, "/shelves/hall")["books"] == 1
    assert call(episode, "POST", "/shelves/hall/books", {"title": "Dune"}).response.body.value["shelf"]["books"] == 2
    assert [get(one, "/shelves/hall")["books"] for one in (episode, other, episode)] == [2, 1, 2]
    episode.reset()
    assert get(episode, "/shelves/hall")["books"] == 1


def test_a_delete_cascades_and_clears(episode):
    call(episode, "DELETE", "/shelves/hall")
    state = episode.dump()["rea_state"]
    assert [entity["id"] for entity in state["entities"]] == ["2", "3", "2/Ulysses"]
    assert get(episode, "/shelves/a%2Fb%20c/books/Ulysses")["after"] is None
    assert state["documents"][0]["value"]["pinned"] == [2]


def test_references_in_a_circle_end_where_a_row_comes_round_again(episode):
    call(episode, "PUT", "/shelves/hall/books/Emma", {"after": "Ulysses"})
    for path, other in (("hall/books/Emma", "Ulysses"), ("a%2Fb%20c/books/Ulysses", "Emma")):
        after = get(episode, f"/shelves/{path}")["after"]
        assert (after["title"], after["after"]) == (other, None)


def test_guessed_cells_are_listed_every_time(episode):
    paths = ["/shelves/a%2Fb%20c", "/shelves/a%2Fb%20c", "/shelves/a%2Fb%20c/books/Ulysses"]
    assert [call(episode, "GET", path).guessed for path in paths] == [("shelves/2/size.width",)] * 3
    assert call(episode, "GET", "/shelves/hall").guessed == ()


def test_renderings_are_remembered_but_only_so_many(episode, monkeypatch):
    monkeypatch.setattr(memory, "_MOST_RENDERINGS", 4)
    first = get(episode, "/shelves/hall")
    assert get(episode, "/shelves/hall") is first
    for number in range(10):
        call(episode, "POST", "/shelves/attic/books", {"title": str(number)})
    episode.reset()
    again = get(episode, "/shelves/hall")
    assert again == first
    assert again is not first


@pytest.mark.parametrize(
    ("method", "path", "reason", "status"),
    [
        ("GET", "/shelfs/hall", "unknown-route", 501),
        ("DELETE", "/shelves/cellar", "no-such-row", 404),
        ("PATCH", "/shelves/hall", "fault", 500),
    ],
)
def test_a_call_that_cannot_be_answered_leaves_no_trace(episode, method, path, reason, status):
    answer = call(episode, method, path)
    assert (answer.source, answer.reason, answer.response.status) == ("refused", reason, status)
    assert episode.state is episode.environment.initial


@pytest.mark.parametrize(("levels", "reason"), [(80, None), (150, "too-deep"), (5000, "too-deep")])
def test_no_write_stores_what_could_not_be_loaded_again(episode, levels, reason):
    pages = []
    for _ in range(levels):
        pages = [pages]
    assert call(episode, "POST", "/shelves/hall/books", {"pages": pages}).reason == reason
    episode.load(episode.dump())
