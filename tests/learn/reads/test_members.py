import pytest

from tests.support.lists import TASKS, USERS, keep


def only(row, names):
    return {name: value for name, value in row.items() if name in names}


@pytest.mark.parametrize(
    "spell",
    [
        lambda *names: "fields=" + ",".join(names),
        lambda *names: "&".join(f"fields[{n}]={name}" for n, name in enumerate(names)),
    ],
)
def test_selected_members_and_those_that_always_stay(copy_of, spell):
    def app(asked):
        names = ",".join(asked.values()).split(",")
        return [only(row, ["id", *names]) for row in TASKS] if asked else TASKS

    copy = copy_of(app, ["/api/tasks", f"/api/tasks?{spell('title', 'status')}"])
    copy.agrees_on(f"/api/tasks?{spell('minutes')}", f"/api/tasks?{spell('notes', 'owner')}")


def test_excluded_members(copy_of):
    def app(asked):
        return [only(row, row.keys() - set(asked.get("exclude", "").split(","))) for row in TASKS]

    copy_of(app, ["/api/tasks", "/api/tasks?exclude=notes"]).agrees_on("/api/tasks?exclude=tags,due")


def test_a_reference_that_is_expanded_when_asked(copy_of):
    def app(asked):
        rows = keep(asked, status=lambda row, status: row["status"] == status)
        return [row if asked.get("expand") == "owner" else row | {"owner": row["owner"]["id"]} for row in rows]

    copy = copy_of(app, ["/api/tasks", "/api/tasks?expand=owner", "/api/tasks?status=done"])
    copy.agrees_on("/api/tasks?status=late&expand=owner", "/api/tasks?status=late")


def test_a_filter_is_not_taken_for_a_switch_of_the_member_that_it_names(copy_of):
    def app(asked):
        rows = keep(
            asked,
            has_due=lambda row, flag: bool(row["due"]) == (flag == "true"),
            tag=lambda row, tag: tag in row["tags"],
        )
        return [{name: value for name, value in row.items() if value is not None} for row in rows]

    copy = copy_of(app, ["/api/tasks", "/api/tasks?has_due=false", "/api/tasks?tag=shop"])
    copy.agrees_on("/api/tasks?has_due=true", "/api/tasks?has_due=false&tag=garden")


def test_rows_that_are_loaded_beside_the_page(copy_of):
    def app(asked):
        rows = keep(asked, tag=lambda row, tag: tag in row["tags"])
        tasks = [only(row, ["id", "title", "tags"]) | {"user_id": row["owner"]["id"]} for row in rows]
        return {"tasks": tasks, "users": [user for user in USERS if any(row["owner"] == user for row in rows)]}

    copy = copy_of(app, ["/api/tasks", "/api/tasks?tag=shop", "/api/tasks?tag=kitchen"])
    copy.agrees_on("/api/tasks?tag=phone", "/api/tasks?tag=daily")


def test_a_member_that_only_selected_rows_had_is_shown_without_a_selector_too(copy_of):
    rows = [row | ({"price": 3 * row["id"]} if row["status"] == "done" else {}) for row in TASKS]

    def app(asked):
        found = keep(asked, rows, status=lambda row, status: row["status"] == status)
        return [only(row, asked["fields"].split(",")) for row in found] if "fields" in asked else found

    asked = ["status=open", "status=late", "status=open&fields=id,title", "status=done&fields=id,price"]
    copy = copy_of(app, [f"/api/tasks?{query}" for query in asked])
    assert [row["price"] for row in copy.ask("/api/tasks?status=done").response.body.value] == [6, 18, 30]


def test_rows_that_were_embedded_in_one_row_follow_their_reference_in_the_others(copy_of):
    tasks = [only(row, ["id", "title"]) | {"userId": row["owner"]["id"]} for row in TASKS]

    def app(asked):
        if asked.path == "/tasks":
            return tasks
        users = [user | {"tasks": [task for task in tasks if task["userId"] == user["id"]]} for user in USERS]
        shown = users if asked else USERS
        return shown if asked.path == "/users" else shown[int(asked.path[-1]) - 1]

    copy = copy_of(app, ["/tasks", "/users", "/users/21", "/users/22", "/users/22?_embed=tasks"])
    copy.agrees_on("/users/23?_embed=tasks", "/users?_embed=tasks")
