import pytest

from tests.support.har import entry


def answers(capture):
    return [(record.request.path, record.response.status, record.response.body.value) for record in capture.records]


def test_a_304_is_a_200_with_its_own_body_or_the_last_one(read):
    capture = read(
        entry("GET", "/api?a=1&b=2", [1]),
        entry("GET", "/api?b=2&a=1", status=304),
        entry("GET", "/api?a=1&b=2", [2], status=304),
        entry("GET", "/api?a=3", status=304),
    )
    assert answers(capture) == [("/api", 200, [1]), ("/api", 200, [1]), ("/api", 200, [2])]
    assert capture.skipped == {"cached-without-body": 1}
    assert "Disable cache" in capture.warnings[0].message


@pytest.mark.parametrize(
    "mark",
    [{"_fromCache": "disk"}, {"_fetchType": "Memory Cache"}, {"_serviceWorkerResponseSource": "cache-storage"}],
    ids=str,
)
def test_a_cache_hit_gives_way_to_whatever_is_fresh(read, mark):
    capture = read(
        entry("GET", "/api/bees", [{"id": 1, "name": "old"}], **mark),
        entry("GET", "/api/bees", [{"id": 1, "name": "new"}]),
        entry("GET", "/api/bees/1", {"id": 1, "name": "old"}, **mark),
        entry("GET", "/api/bees", **mark),
    )
    assert answers(capture) == [("/api/bees", 200, [{"id": 1, "name": "new"}])]
    assert (capture.skipped, capture.warnings) == ({"cached": 3}, ())


def test_what_only_the_cache_shows_is_the_oldest_call_and_comes_with_a_warning(read):
    capture = read(
        entry("POST", "/api/bees", {"id": 1}, sent={}),
        entry("GET", "/api/flowers", ["clover"], _fromCache="memory"),
        entry("GET", "/api/flowers", ["clover"], _fromCache="memory"),
    )
    assert answers(capture) == [("/api/flowers", 200, ["clover"]), ("/api/bees", 200, {"id": 1})]
    assert capture.records[0].started == capture.records[1].started
    assert [notice.code for notice in capture.warnings] == ["cached-answers"]


def test_a_304_vouches_for_what_the_cache_held(read):
    capture = read(entry("GET", "/api/bees", [1], _fromCache="disk"), entry("GET", "/api/bees", status=304))
    assert (answers(capture), capture.warnings) == ([("/api/bees", 200, [1])], ())
