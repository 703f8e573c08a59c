"""Keys and tables are told by the data, whatever the names and the layout."""

from random import Random

import pytest

from tests.support.tapes import Tape, named

PRINTS = ["9f3a07c1e5b2d846", "41d8e6b0a97c3f25", "c72b5e19f0d4a683"]


@pytest.fixture
def tape(tmp_path):
    return Tape(tmp_path)


def tables(call):
    return {table.name: table for table in call.model.tables if table.key}


def test_a_key_may_have_any_name(tape):
    rows = [{"wug": key, "name": "Twin", "size": size} for size, key in enumerate(PRINTS)]
    tape.collection("/things", *rows, key="wug")
    call = tape.learn()

    assert tables(call)["things"].key == ("wug",)
    assert call("GET", f"/things/{PRINTS[2]}") == (200, rows[2])


def test_an_id_that_changes_while_its_row_stays_is_no_key(tape):
    titles = ["Grafting pears", "A late frost", "Harvest fair"]
    rows = [{"id": 1 + place, "ref": PRINTS[place], "title": title} for place, title in enumerate(titles)]
    pages = tape.collection("/pages", *rows, key="ref")
    for place, key in enumerate(PRINTS[:2]):
        pages.get(key)
        pages.act(key, "publish", id=4 + place)
    call = tape.learn()

    assert call("POST", f"/pages/{PRINTS[2]}/publish")[1]["title"] == titles[2]
    assert tables(call)["pages"].key == ("ref",)
    assert [row["title"] for row in call("GET", "/pages")[1]] == titles


def test_an_id_stays_the_key_where_a_name_is_used_again(tape):
    rows = named("orchard-plans", "cider-notes", "van-rota", about=["Plans for spring", "How to press", "Who drives"])
    repos = tape.collection("/repos", *rows, key="name")
    for place, row in enumerate(rows[:2]):
        repos.get(row["name"])
        repos.delete(row["name"])
        repos.create({"name": row["name"], "about": row["about"]}, id=4 + place)
        repos.get(row["name"])

    assert tables(tape.learn())["repos"].key == ("id",)


def test_rows_that_are_made_under_a_parents_token_are_no_versions_of_one_row(tape):
    tape.collection("/carts", *({"id": key, "owner": name} for key, name in zip(PRINTS, "ABC", strict=True)))
    for number, cart in enumerate(PRINTS[:2] * 2, 101):
        line = {"id": number, "cart_id": cart, "status": "pending", "currency": "euros", "depot": "Leeds"}
        tape("POST", f"/carts/{cart}/lines", line, sent={}, status=201)
        tape("GET", f"/lines/{number}", line)

    assert tables(tape.learn())["lines"].key == ("id",)


def test_a_row_that_is_read_by_two_names_keeps_its_key_though_each_read_counts(tape):
    slugs = ["baked-pears", "green-tea", "rye-bread", "plum-jam"]
    rows = [{"number": 101 + place, "slug": slug, "views": 7 * place} for place, slug in enumerate(slugs)]
    tape("GET", "/posts", rows)
    for row, name in ((row, name) for row in rows[:3] for name in ("number", "slug")):
        tape("GET", f"/posts/{row[name]}", row | {"views": row["views"] + 1 + (name == "slug")})

    assert tape.learn()("GET", "/posts/104")[1]["slug"] == "plum-jam"


def test_two_tables_may_be_keyed_by_the_same_paths(tape):
    paths = ["docs/a.md", "docs/b.md", "src/x/c.py", "src/d.py"]
    files = tape.collection("/api/files", *({"path": path, "text": f"About {path[-4]}"} for path in paths), key="path")
    locks = tape.collection("/api/locks", *({"path": path, "holder": "Ann"} for path in paths[:3]), key="path")
    for collection in (files, locks):
        collection.get(paths[2])
    locks.delete(paths[0])
    call = tape.learn()

    call("DELETE", f"/api/locks/{paths[1]}")

    assert [row["path"] for row in call("GET", "/api/locks")[1]] == [paths[0], paths[2]]
    assert len(call("GET", "/api/files")[1]) == len(paths)


def test_numbered_entries_of_an_item_are_rows_if_a_route_takes_their_numbers(tape):
    polls = {
        key: {"title": title, "options": {str(n): {"label": f"{title} {n}", "votes": key * n} for n in (1, 2)}}
        for key, title in ((11, "Hats"), (12, "Cars"), (13, "Cups"))
    }
    for key, poll in polls.items():
        tape("GET", f"/polls/{key}", poll)
    for key, number, label in ((11, "1", "Teal"), (12, "2", "Plum")):
        polls[key]["options"][number]["label"] = label
        tape("PATCH", f"/polls/{key}/options/{number}", polls[key]["options"][number], sent={"label": label})
        tape("GET", f"/polls/{key}", polls[key])

    assert tape.learn()("PATCH", "/polls/13/options/2", {"label": "Moss"}) == (200, {"label": "Moss", "votes": 26})


def test_a_host_and_a_name_are_a_key_together(tape):
    places = [("shop", "orders"), ("shop", "mail"), ("depot", "orders"), ("depot", "vans")]
    rows = [{"host": host, "name": name, "depth": 10 + place} for place, (host, name) in enumerate(places)]
    tape("GET", "/queues", rows)
    for row in (rows[0], rows[3]):
        tape("GET", f"/queues/{row['host']}/{row['name']}", row)

    assert tape.learn()("GET", "/queues/depot/orders") == (200, rows[2])


def test_link_rows_under_a_parameter_have_no_id_of_their_own(tape):
    rows = [
        {"team_id": team, "user_id": user, "role": role}
        for team, user, role in [(1, 5, "lead"), (1, 6, "guest"), (2, 5, "guest"), (2, 7, "lead")]
    ]
    for team in (1, 2):
        tape("GET", f"/members.list?team_id={team}", [row for row in rows if row["team_id"] == team])
    for row in (rows[0], rows[3]):
        tape("GET", f"/members.get?team_id={row['team_id']}&user_id={row['user_id']}", row)

    assert tape.learn()("GET", "/members.get?team_id=2&user_id=5") == (200, rows[2])


def test_rows_in_an_object_keyed_by_id_are_one_table(tape):
    rows = {key: {"name": name, "crates": len(name)} for key, name in zip(PRINTS, ["Ann", "Bo", "Cyril"], strict=True)}
    tape("GET", "/growers", rows)
    tape("GET", f"/growers/{PRINTS[0]}", rows[PRINTS[0]] | {"id": PRINTS[0]})
    tape("DELETE", f"/growers/{PRINTS[0]}", status=204)
    tape("GET", "/growers", {key: rows[key] for key in PRINTS[1:]})
    call = tape.learn()

    call("DELETE", f"/growers/{PRINTS[1]}")

    assert list(tables(call)) == ["growers"]
    assert call("GET", "/growers")[1] == {key: rows[key] for key in PRINTS[::2]}


def test_ids_may_stand_in_a_parallel_list_and_beside_the_row(tape):
    rows = {key: {"title": title, "pages": 90 + key} for key, title in ((7, "Emma"), (4, "Dracula"), (9, "Kim"))}
    tape("GET", "/books", {"ids": list(rows), "result": list(rows.values())})
    tape("GET", "/books/7", {"id": 7, "result": rows[7]})
    tape("DELETE", "/books/7", status=204)
    tape("GET", "/books", {"ids": [4, 9], "result": [rows[4], rows[9]]})
    call = tape.learn()

    call("DELETE", "/books/4")

    assert call("GET", "/books/9")[1] == {"id": 9, "result": rows[9]}
    assert call("GET", "/books")[1] == {"ids": [7, 9], "result": [rows[7], rows[9]]}


def test_an_envelope_that_tables_share_is_no_row(tape):
    rows = {
        "pens": named("Quill", "Biro", ink=["red", "blue"]),
        "jars": named("Kilner", "Mason", litres=[1, 2]),
        "vans": named("Transit", "Vito", seats=[3, 2]),
    }
    for place, (name, listed) in enumerate(rows.items()):
        tape("GET", f"/{name}", {"id": PRINTS[place], "took": 3, "data": {"items": listed}})
        tape("GET", f"/{name}/1", {"id": PRINTS[place][::-1], "took": 3, "data": listed[0]})
    call = tape.learn()

    assert set(tables(call)) == set(rows)
    assert call("GET", "/jars/2")[1]["data"] == rows["jars"][1]


def test_references_under_other_names_lead_to_one_table_and_a_status_to_none(tape):
    users = named("Ann Reed", "Bo Stone", "Cy Larch", login=["ann", "bo", "cy"], status=[1, 3, 1])
    tape.collection("/users", *users)
    tape.collection("/issue_statuses", *named("New", "Open", "Shut"))
    brief = [{"id": user["id"], "name": user["name"]} for user in users]
    tape.collection("/issues", *named("Gate", "Barn", "Press", author=brief, assigned_to=brief[::-1]))
    found = tables(tape.learn())

    assert {column: each.table for column, each in found["issues"].references.items()} == {
        "author": "users",
        "assigned_to": "users",
    }
    assert found["users"].references == {}


def test_a_table_may_be_called_states(tape):
    states = tape.collection("/states", *named("Ohio", "Utah", "Iowa"))
    states.update(1, {"name": "Idaho"})
    states.delete(2)
    call = tape.learn()

    assert call("PATCH", "/states/3", {"name": "Maine"}) == (200, {"id": 3, "name": "Maine"})


@pytest.mark.parametrize("seed", range(5))
def test_no_independent_flag_is_taken_for_a_formula_of_the_others(tape, seed):
    random = Random(seed)
    flags = {f"flag_{letter}": [random.random() < 0.5 for _ in range(20)] for letter in "abcdefghijkl"}
    tape.collection("/switches", *named(*(f"Switch {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"), **flags))

    assert tables(tape.learn())["switches"].computed == {}
