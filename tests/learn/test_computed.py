"""Columns that follow from others keep up with writes that the capture never made."""

import pytest

from tests.support.har import entry, write_har
from tests.support.learning import Copy
from tests.support.tapes import Tape, named

PROJECTS = {11: "Apollo", 12: "Borealis", 13: "Cassini", 14: "Dawn"}
TASKS = [
    (101, 11, "Order the bolts", "open", 3),
    (102, 11, "Paint", "closed", 5),
    (103, 11, "Weigh the hull twice", "open", 9),
    (104, 12, "Test the radio", "closed", 7),
    (105, 12, "Write it all up", "open", 4),
    (106, 13, "Book a crane", "closed", 6),
]
NOTES = [(501, 101, 20), (502, 101, 35), (503, 103, 15), (504, 104, 45), (505, 105, 50), (506, 106, 25)]


def task(number, project, title, state, hours):
    links = {"url": f"http://app.test/projects/{project}/tasks/{number}", "heading": title.upper()}
    return {"id": number, "project_id": project, "title": title, "state": state, "hours": hours, **links}


def note(number, task_id, minutes):
    return {"id": number, "task_id": task_id, "minutes": minutes}


def projects(tasks, notes):
    listed = []
    for number, name in PROJECTS.items():
        own = {t["id"]: t for t in tasks if t["project_id"] == number}
        totals = {
            "task_count": len(own),
            "open_tasks": sum(t["state"] == "open" for t in own.values()),
            "total_hours": sum(t["hours"] for t in own.values()),
            "spent_minutes": sum(n["minutes"] for n in notes if n["task_id"] in own),
        }
        listed.append({"id": number, "name": name, **totals})
    return listed


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    tasks, notes = [task(*row) for row in TASKS], [note(*row) for row in NOTES]

    def reads():
        lists = {"/projects": projects(tasks, notes), "/tasks": tasks, "/notes": notes}
        return [entry("GET", path, rows) for path, rows in lists.items()]

    calls = reads()
    for made in (task(107, 13, "Fuel up", "open", 2), task(108, 12, "Sweep the floor", "closed", 8)):
        tasks.append(made)
        sent = {name: made[name] for name in ("project_id", "title", "state", "hours")}
        calls += [entry("POST", "/tasks", made, sent=sent, status=201), *reads()]
    notes.append(note(507, 102, 40))
    calls += [entry("POST", "/notes", notes[-1], sent={"task_id": 102, "minutes": 40}, status=201), *reads()]
    calls += [entry("DELETE", f"/tasks/{tasks.pop()['id']}", status=204), *reads()]
    return write_har(tmp_path_factory.mktemp("computed") / "tasks.har", *calls)


NEW_TASK = {"project_id": 14, "title": "Light the fuse", "state": "open", "hours": 13}


def project(copy, number):
    return next(row for row in copy("GET", "/projects")[1] if row["id"] == number)


def test_totals_follow_new_rows(capture):
    copy = Copy(capture)
    copy("POST", "/tasks", NEW_TASK)
    copy("POST", "/tasks", NEW_TASK | {"state": "closed", "hours": 4})
    totals = {"task_count": 2, "open_tasks": 1, "total_hours": 17, "spent_minutes": 0}
    assert project(copy, 14) == {"id": 14, "name": "Dawn", **totals}


def test_totals_follow_a_deletion(capture):
    copy = Copy(capture)
    copy("DELETE", "/tasks/103")
    assert project(copy, 11).items() >= {"task_count": 2, "open_tasks": 1, "total_hours": 8}.items()


def test_a_total_is_taken_through_two_references(capture):
    copy = Copy(capture)
    copy("POST", "/notes", {"task_id": 106, "minutes": 11})
    assert [project(copy, number)["spent_minutes"] for number in PROJECTS] == [70, 95, 36, 0]


def test_a_new_row_gets_its_own_link_and_respelling(capture):
    status, made = Copy(capture)("POST", "/tasks", NEW_TASK)
    assert (status, made) == (201, task(107, 14, "Light the fuse", "open", 13))


def test_a_row_that_breaks_a_rule_keeps_its_value_and_the_others_follow_it(tmp_path):
    names = ("ada", "bert", "cleo", "dora", "emil", "finn", "gus", "hana", "ivo", "juno")

    def user(number, login):
        return {"id": number, "login": login, "page": f"http://app.test/people/{login}"}

    users = [user(number, login) for number, login in enumerate(names, 11)]
    users[0]["page"] = "http://elsewhere.test/home"
    renamed = user(12, "berta")
    calls = (
        entry("GET", "/users", users),
        entry("PATCH", "/users/12", renamed, sent={"login": "berta"}),
        *(entry("GET", f"/users/{shown['id']}", shown) for shown in (renamed, users[3])),
    )
    copy = Copy(write_har(tmp_path / "users.har", *calls))
    copy("PATCH", "/users/13", {"login": "clea"})
    assert copy("GET", "/users")[1][:3] == [*users[:2], user(13, "clea")]


def test_with_no_budget_values_are_still_copied_and_nothing_is_combined(capture):
    copy = Copy(capture, steps=0)
    assert copy("POST", "/tasks", NEW_TASK)[1].items() >= NEW_TASK.items()
    (tasks,) = (table for table in copy.model.tables if table.name == "tasks")
    assert {"url", "heading"} <= set(tasks.stored)


@pytest.mark.parametrize("third", [lambda row: 1.2, lambda row: row["crew"]], ids=["a rate", "a column"])
def test_a_rounded_product_of_three_numbers_follows_each_of_them(tmp_path, third):
    def priced(row):
        return row | {"charge": round(row["hours"] * row["price"] * third(row), 2)}

    numbers = {
        "hours": [1.2, 3.4, 7.75, 2.25, 0.75, 5.5],
        "price": [31.99, 18.45, 22.37, 44.13, 27.71, 12.83],
        "crew": [2, 3, 1, 5, 3, 4],
    }
    tape = Tape(tmp_path)
    jobs = tape.collection("/jobs", *map(priced, named("Gate", "Barn", "Press", "Roof", "Well", "Shed", **numbers)))
    jobs.update(1, {"name": "Fence"})

    changed = {"hours": 4.25, "price": 19.99, "crew": 7}
    assert tape.learn()("PATCH", "/jobs/3", changed) == (200, priced(jobs.rows[3] | changed))


def test_numbers_whose_product_overflows_are_learned_as_they_are(tmp_path):
    tape, limits = Tape(tmp_path), {"low": -1.7e308, "high": 1.7e308}
    stars = tape.collection("/stars", {"id": 1, "name": "Vega", "score": 0.5} | limits)
    for key, score in enumerate([8.5, 3.5, 13.5, 6.5, 12.5], 2):
        stars.create({"name": f"Star {score}"} | limits, id=key, score=score)

    assert tape.learn()("GET", "/stars/1") == (200, stars.rows[1])
