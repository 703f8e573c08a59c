from collections import Counter

import pytest

from tests.support.lists import TASKS, keep


def groups(rows):
    return sorted(Counter(row["status"] for row in rows).items())


SUMMARIES = {
    "a bare number": len,
    "a count": lambda rows: {"count": len(rows)},
    "statistics": lambda rows: {
        "data": {
            "total": len(rows),
            "starred": sum(row["starred"] for row in rows),
            "total_minutes": sum(row["minutes"] for row in rows),
        }
    },
    "a tally": lambda rows: {"by_status": dict(groups(rows))},
    "a list of groups": lambda rows: [{"status": status, "count": count} for status, count in groups(rows)],
}


def matching(asked):
    return keep(
        asked,
        who=lambda row, login: row["owner"]["login"] == login,
        tag=lambda row, tag: tag in row["tags"],
    )


@pytest.mark.parametrize("summary", SUMMARIES)
def test_a_summary_takes_the_filters_of_its_list(copy_of, summary):
    def app(asked):
        return SUMMARIES[summary](matching(asked)) if "stats" in asked.path else matching(asked)

    lists = ["/api/tasks", "/api/tasks?who=ada", "/api/tasks?tag=shop"]
    copy = copy_of(app, [*lists, "/api/tasks/stats", "/api/tasks/stats?who=ada", "/api/tasks/stats?tag=shop"])
    copy.agrees_on("/api/tasks/stats?who=chen", "/api/tasks/stats?tag=garden", "/api/tasks/stats?tag=repair&who=ada")


def test_one_recorded_count_does_not_answer_for_other_values(copy_of):
    def app(asked):
        return {"count": len(matching(asked))} if "count" in asked.path else TASKS

    copy_of(app, ["/api/tasks", "/api/tasks/count?tag=repair"]).agrees_on("/api/tasks/count?tag=shop")


def test_facets_beside_a_page_cover_every_match(copy_of):
    def app(asked):
        rows = matching(asked)
        return {"hits": rows[: asked.number("limit")], "facets": {"status": dict(groups(rows))}}

    copy = copy_of(app, ["/api/tasks", "/api/tasks?tag=shop", "/api/tasks?limit=2&tag=garden"])
    copy.agrees_on("/api/tasks?limit=3&tag=repair", "/api/tasks?tag=phone")


def test_a_moving_range_that_is_not_explained_gets_its_nearest_recording(copy_of):
    def app(asked):
        return {"load": [asked.number("from") % 977, asked.number("to") % 991]} if asked else TASKS

    ranges = [f"/api/load?from={start}&to={start + 3600}" for start in (1767000000, 1767100000, 1767200000)]
    answer = copy_of(app, ["/api/tasks", *ranges]).ask("/api/load?from=1767100050&to=1767103650")
    assert (answer.source, answer.record) == ("recording", 2)
