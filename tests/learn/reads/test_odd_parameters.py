"""A call with a senseless value, as `reapipe explore` makes, leaves the other calls' rules standing."""

from urllib.parse import urlencode

import pytest

from tests.learn.reads.test_paging import bracketed, flat_envelope, from_a_row, from_zero
from tests.support.lists import TASKS, Asked, keep


def ignoring(app, *odd):
    def lenient(asked):
        return app(Asked(f"{asked.path}?{urlencode([pair for pair in asked.pairs if pair[1] not in odd])}"))

    return lenient


def calls(queries):
    return [f"/api/tasks?{query}" for query in queries.split(" ")]


@pytest.mark.parametrize(
    ("app", "odd", "recorded", "unseen"),
    [
        (flat_envelope, "0", " perPage=4 perPage=4&page=2 perPage=0&page=2 perPage=4&page=0", "perPage=5&page=3"),
        (bracketed, "0", " pagination[pageSize]=4 pagination[pageSize]=0", "pagination[pageSize]=5"),
        (from_zero, "zz", " size=4&page=0 size=4&page=1 size=5&page=2 size=4&page=zz", "size=3&page=2"),
        (from_a_row, "zz", " limit=4 limit=4&from=9 limit=zz&from=9 limit=4&from=zz", "limit=3&from=5"),
    ],
)
def test_a_page_or_a_size_that_is_ignored(copy_of, app, odd, recorded, unseen):
    copy_of(ignoring(app, odd), calls(recorded)).agrees_on(*calls(unseen))


def test_a_field_still_filters_though_each_recorded_value_was_ignored(copy_of):
    app = ignoring(lambda asked: keep(asked, status=lambda row, status: row["status"] == status), "all", "zz")
    copy_of(app, calls(" status=all status=zz")).agrees_on(*calls("status=done"))


@pytest.mark.parametrize("odd", [(), ("zz",)], ids=["gives keys", "gives all"])
def test_a_choice_of_members_that_names_none(copy_of, odd):
    def app(asked):
        names = ["id", *asked["fields"].split(",")] if asked else TASKS[0]
        return [{name: value for name, value in row.items() if name in names} for row in TASKS]

    copy_of(ignoring(app, *odd), calls(" fields=title,status fields=zz")).agrees_on(*calls("fields=minutes"))


def test_an_expansion_in_json_that_was_once_asked_for_wrongly(copy_of):
    def app(asked):
        is_asked = asked.get("embed", "").replace(" ", "") == '{"owner":1}'
        return [row if is_asked else row | {"owner": row["owner"]["id"]} for row in TASKS]

    copy = copy_of(app, ["/api/tasks", *calls('embed={"owner":1} embed={"owner":"zz"}')])
    copy.agrees_on("/api/tasks", '/api/tasks?embed={"owner": 1}', '/api/tasks?embed={"owner":0}')
