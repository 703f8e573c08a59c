import pytest

from tests.support.lists import TASKS, keep

NOTES = [{"id": 100 + n, "text": f"Note number {n * 7 % 15}", "pinned": n % 4 == 0} for n in range(1, 15)]


def rows_at(asked):
    return TASKS if asked.path.endswith("tasks") else NOTES


def without(row, member):
    return {name: value for name, value in row.items() if name != member}


def paged_or_sliced(asked):
    rows = rows_at(asked)
    if not asked:
        return rows
    size = asked.number("_limit", 10)
    start = asked.number("_start", (asked.number("_page", 1) - 1) * size)
    return rows[start : asked.number("_end", start + size)], {"x-total-count": len(rows)}


@pytest.mark.parametrize("query", ["", "?_page=2&_limit=3", "?_page=2", "?_start=7&_end=10", "?_limit=14"])
def test_pages_slices_and_their_total_header_carry_over(copy_of, query):
    asked = ["", "?_page=1&_limit=4", "?_page=2&_limit=3", "?_page=2", "?_start=5&_end=8"]
    copy = copy_of(paged_or_sliced, ["/notes", *(f"/tasks{one}" for one in asked)])
    copy.agrees_on(f"/notes{query}", f"/tasks{query}")


def test_a_total_that_is_stated_only_when_asked(copy_of):
    def app(asked):
        rows = keep(asked, rows_at(asked), status=lambda row, status: row["status"] == status)
        return {"results": rows[: asked.number("limit")]} | ({"count": len(rows)} if "count" in asked else {})

    asked = ["", "?limit=5", "?count=1&limit=0", "?status=done"]
    copy = copy_of(app, ["/api/notes", *(f"/api/tasks{one}" for one in asked)])
    copy.agrees_on("/api/tasks?status=open&count=1&limit=2", "/api/notes?count=1&limit=0", "/api/notes?limit=3")


def test_a_selector_of_members_carries_over_to_another_table(copy_of):
    def app(asked):
        names = ["id", *asked.get("keys", "").split(",")]
        return [{name: row[name] for name in row if name in names or not asked} for row in rows_at(asked)]

    copy = copy_of(app, ["/api/notes", "/api/tasks", "/api/tasks?keys=title,status"])
    copy.agrees_on("/api/notes?keys=pinned", "/api/notes")


def test_a_list_takes_the_expansion_that_was_recorded_on_one_row(copy_of):
    def app(asked):
        rows = [without(row, "" if asked else "owner") | {"owner_id": row["owner"]["id"]} for row in TASKS]
        return rows if asked.path.endswith("tasks") else rows[int(asked.path.rpartition("/")[2]) - 1]

    copy = copy_of(app, ["/api/tasks", "/api/tasks/1", *(f"/api/tasks/{n}?expand=owner" for n in (1, 2, 3, 4))])
    copy.agrees_on("/api/tasks?expand=owner")


def test_a_count_that_was_recorded_without_filters_takes_those_of_its_list(copy_of):
    def app(asked):
        rows = keep(asked, status=lambda row, status: row["status"] == status)
        return {"count": len(rows)} if asked.path.endswith("count") else rows

    copy = copy_of(app, ["/api/tasks", "/api/tasks?status=done", "/api/tasks/count"])
    copy.agrees_on("/api/tasks/count?status=open")
