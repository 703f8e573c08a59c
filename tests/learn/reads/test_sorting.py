import pytest

from tests.support.lists import TASKS, Asked, keep, ordered

SPELLINGS = {
    "minus": lambda field, down: f"ordering={'-' * down}{field}",
    "two parameters": lambda field, down: f"order={field}&direction={'desc' if down else 'asc'}",
    "dot": lambda field, down: f"order={field}.{'desc' if down else 'asc'}",
    "numbered": lambda field, down: f"sort[0]={field}:{'desc' if down else 'asc'}",
    "flag": lambda field, down: f"sort_by={field}&reverse={str(down).lower()}",
    "ascending flag": lambda field, down: f"sort={field}&ascending={str(not down).lower()}",
    "constant": lambda field, down: f"sort={field.upper()}_{'DESC' if down else 'ASC'}",
    "json": lambda field, down: f'sort=["{field}","{"DESC" if down else "ASC"}"]',
    "brackets": lambda field, down: f"order[{field}]={'desc' if down else 'asc'}",
    "signs in brackets": lambda field, down: f"$sort[{field}]={-1 if down else 1}",
    "one parameter": lambda field, down: f"sort={field},{'desc' if down else 'asc'}",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_order_carries_over_to_other_fields_and_the_other_direction(copy_of, spelling):
    wishes = [("minutes", False), ("created_at", True), ("minutes", True), ("updated_at", False), ("id", True)]
    calls = [f"/api/tasks?{SPELLINGS[spelling](*wish)}" for wish in wishes]
    asked_for = {Asked(call).url: wish for call, wish in zip(calls, wishes, strict=True)}
    copy = copy_of(lambda asked: ordered(TASKS, *asked_for.get(asked.url, ["id"])), ["/api/tasks", *calls[:2]])
    copy.agrees_on(*calls[2:])


def test_collation_and_nulls_are_the_applications_own(copy_of):
    def app(asked):
        field = asked.get("sort", "id").lstrip("-")
        filled = [row for row in TASKS if row[field] is not None]
        rows = sorted(filled, key=lambda row: str(row[field]).lower().zfill(3), reverse="-" in asked.get("sort", ""))
        return rows + [row for row in TASKS if row[field] is None]

    copy = copy_of(app, [f"/api/tasks?{query}" for query in ("", "sort=title", "sort=due", "sort=-due")])
    copy.agrees_on("/api/tasks?sort=-title", "/api/tasks?sort=notes")


def test_names_that_are_no_fields_and_ranked_values(copy_of):
    orders = {
        "recentupdate": lambda rows: ordered(rows, "updated_at", True),
        "quickest": lambda rows: ordered(rows, "minutes"),
        "urgency": lambda rows: sorted(rows, key=lambda row: ["late", "open", "done"].index(row["status"])),
    }

    def app(asked):
        return orders.get(asked.get("sort"), list)(keep(asked, tag=lambda row, tag: tag in row["tags"]))

    copy = copy_of(app, ["/api/tasks?tag=shop", *(f"/api/tasks?sort={name}" for name in orders)])
    copy.agrees_on(*(f"/api/tasks?sort={name}&tag=repair" for name in orders))
    assert copy.ask("/api/tasks?sort=funniest").reason == "unknown-order"


def test_a_default_order_of_several_keys(copy_of):
    def app(asked):
        rows = ordered(ordered(TASKS, "updated_at", True), "starred", True)
        return keep(asked, rows, status=lambda row, status: row["status"] == status)

    copy_of(app, ["/api/tasks", "/api/tasks?status=done"]).agrees_on("/api/tasks?status=open")


def test_a_direction_alone_turns_the_default_order(copy_of):
    def app(asked):
        return ordered(TASKS, "updated_at", asked.get("direction") == "desc")[: asked.number("limit")]

    copy = copy_of(app, ["/api/tasks?direction=desc", "/api/tasks?direction=asc&limit=3"])
    copy.agrees_on("/api/tasks?direction=asc", "/api/tasks?direction=desc&limit=4")


def test_keys_and_directions_in_two_lists(copy_of):
    def app(asked):
        rows, ways = TASKS, asked.get("_order", "asc").split(",")
        for field, way in reversed(list(zip(asked.get("_sort", "id").split(","), ways, strict=True))):
            rows = ordered(rows, field, way == "desc")
        return rows

    copy = copy_of(app, ["/tasks", "/tasks?_sort=minutes&_order=desc"])
    copy.agrees_on("/tasks?_sort=status,minutes&_order=asc,desc")


def test_a_search_that_ranks_its_finds_leaves_the_default_order_alone(copy_of):
    def app(asked):
        rows = keep(asked, ordered(TASKS, "updated_at"), status=lambda row, status: row["status"] == status)
        found = keep(asked, rows, q=lambda row, part: part in row["title"])
        return sorted(found, key=lambda row: row["title"].index(asked["q"])) if "q" in asked else rows

    copy_of(app, ["/api/tasks", "/api/tasks?q=the", "/api/tasks?status=done"]).agrees_on("/api/tasks?status=open")
