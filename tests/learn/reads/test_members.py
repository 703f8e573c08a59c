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
