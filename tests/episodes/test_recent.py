"""A result is given again only for the same call in the same state."""

from reapipe.episodes.recent import MOST_RESULTS, RecentResults
from tests.support.episodes import add, shop


def caller(episode):
    recent = RecentResults()
    return lambda name, **arguments: recent.call(episode.served.catalog, episode.engine, name, arguments)


def test_a_result_is_kept_from_its_second_call_until_a_write():
    episode = shop().start()
    call = caller(episode)
    first, second, third = (call("get_items") for _ in range(3))
    assert first is not second and second is third and first.data == second.data
    add(episode, "nib")
    assert [item["name"] for item in call("get_items").body] == ["pen", "ink", "nib"]


def test_a_write_is_made_each_time():
    call = caller(shop().start())
    assert [call("post_items", body={"name": "nib"}).body["id"] for _ in range(4)] == [3, 4, 5, 6]


def test_calls_that_are_made_once_push_out_no_result():
    call = caller(shop().start())
    _, kept = call("get_items"), call("get_items")
    for number in range(2 * MOST_RESULTS):
        call("get_items_by_id", id=number)
    call("get_items")
    assert call("get_items") is kept
