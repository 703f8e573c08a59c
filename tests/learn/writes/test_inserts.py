"""What a new row is given."""

import re

from tests.support.tapes import LONG_AGO, named


def test_a_new_row_gets_the_next_id_the_time_and_the_defaults(tape):
    notes = tape.collection("/notes", *named("Milk", "Bread", pinned=[True, False], created_at=[LONG_AGO] * 2))
    notes.create({"name": "Eggs"}, id=3, pinned=False, created_at=tape.now)
    notes.create({"name": "Rice"}, id=4, pinned=False, created_at=tape.now)
    ended, call = tape.now, tape.learn()

    status, note = call("POST", "/notes", {"name": "Tea"})

    assert (status, note["id"], note["name"], note["pinned"]) == (201, 3, "Tea", False)
    assert re.fullmatch(r"2026-01-01T00:0\d:\d\dZ", note["created_at"])
    assert note["created_at"] >= ended
    assert call("GET", "/notes/3") == (200, note)
    assert call("POST", "/notes", {"name": "Jam", "pinned": True})[1]["pinned"] is True


def test_ids_are_made_in_the_format_of_the_application(tape):
    users = tape.collection(
        "/users", {"id": "usr_9f3a61c07be2", "name": "Ana"}, {"id": "usr_1b7e40d9a3c5", "name": "Bo"}
    )
    users.create({"name": "Cleo"}, id="usr_c2d84f1e6a07")
    call = tape.learn()

    first, second = (call("POST", "/users", {"name": name})[1]["id"] for name in ("Dev", "Eli"))

    assert re.fullmatch("usr_[0-9a-f]{12}", first)
    assert first != second
    assert call("GET", f"/users/{second}")[1]["name"] == "Eli"


def test_the_client_may_choose_the_id(tape):
    rooms = tape.collection("/rooms", {"id": "attic", "seats": 4}, {"id": "cellar", "seats": 9})
    rooms.create({"id": "porch", "seats": 6})
    rooms.create({"id": "study", "seats": 3})
    call = tape.learn()

    call("POST", "/rooms", {"id": "hall", "seats": 40})

    assert call("GET", "/rooms/hall") == (200, {"id": "hall", "seats": 40})


def test_tables_may_share_a_sequence(tape):
    cats = tape.collection("/cats", *named("Tom", "Kit", first=11, lives=[9, 7]))
    dogs = tape.collection("/dogs", *named("Rex", "Fido", first=13, breed=["pug", "collie"]))
    cats.create({"name": "Puss", "lives": 8}, id=15)
    dogs.create({"name": "Spot", "breed": "boxer"}, id=16)
    cats.create({"name": "Luna", "lives": 5}, id=17)
    dogs.create({"name": "Max", "breed": "husky"}, id=18)
    call = tape.learn()

    assert call("POST", "/cats", {"name": "Moth", "lives": 3})[1]["id"] == 15
    assert call("POST", "/cats", {"name": "Ash", "lives": 3})[1]["id"] == 16
    assert call("POST", "/dogs", {"name": "Bolt", "breed": "pug"})[1]["id"] == 17


def test_each_parent_numbers_its_rows_and_gives_them_its_default(tape):
    tape.collection("/shops", *named("North", "South", "West", first=71, currency=["NOK", "ZAR", "CAD"]))
    columns = {"shop_id": [71, 71, 72], "number": [1, 2, 1], "currency": ["NOK", "NOK", "ZAR"]}
    orders = tape.collection("/orders", *named("Nails", "Glue", "Rope", first=501, **columns))
    orders.create({"name": "Paint", "shop_id": 71}, id=504, number=3, currency="NOK")
    orders.create({"name": "Wire", "shop_id": 72}, id=505, number=2, currency="ZAR")
    orders.create({"name": "Tape", "shop_id": 71}, id=506, number=4, currency="NOK")
    call = tape.learn()

    west, north = (call("POST", "/orders", {"name": "Saw", "shop_id": shop})[1] for shop in (73, 71))

    assert (west["number"], west["currency"]) == (1, "CAD")
    assert (north["number"], north["currency"]) == (3, "NOK")


def test_a_copy_takes_the_columns_of_its_original(tape):
    plans = tape.collection("/plans", *named("Basic", "Team", "Firm", seats=[15, 25, 90], tier=["low", "low", "top"]))
    for original, new in ((1, 4), (2, 5)):
        plans.rows[new] = plans.rows[original] | {"id": new, "name": plans.rows[original]["name"] + " (copy)"}
        tape("POST", f"/plans/{original}/duplicate", plans.rows[new], status=201)
    plans.list()

    assert tape.learn()("POST", "/plans/3/duplicate") == (
        201,
        {"id": 4, "name": "Firm (copy)", "seats": 90, "tier": "top"},
    )


def test_a_batch_makes_a_row_of_each_item(tape):
    parts = tape.collection("/parts", *named("Bolt", "Nut", stock=[40, 55]))
    made = named("Washer", "Rivet", first=3, stock=[70, 85])
    tape("POST", "/parts/batch", made, sent=[{"name": row["name"], "stock": row["stock"]} for row in made], status=201)
    parts.rows |= {row["id"]: row for row in made}
    parts.list()
    call = tape.learn()

    call("POST", "/parts/batch", [{"name": name, "stock": 7} for name in ("Pin", "Clip", "Hook")])

    assert call("GET", "/parts")[1][2:] == named("Pin", "Clip", "Hook", first=3, stock=[7] * 3)


def test_children_are_written_through_their_parent(tape):
    carts = tape.collection("/carts", *named("Ana", "Bo", first=11))
    lines = tape.collection("/lines", *named("Figs", "Oats", first=101, amount=[7, 3], cart_id=[11, 12]))
    sent = [{"name": "Leeks", "amount": 6}, {"name": "Miso", "amount": 4}, {"name": "Limes", "amount": 9}]
    lines.rows |= {103 + n: {"id": 103 + n, **sent[n], "cart_id": cart} for n, cart in enumerate((13, 13, 14))}
    for key, name, items in ((13, "Cleo", sent[:2]), (14, "Dev", sent[2:])):
        carts.rows[key] = {"id": key, "name": name}
        tape("POST", "/carts", carts.rows[key], sent={"name": name, "lines": items}, status=201)
    call = tape.learn()

    call("POST", "/carts", {"name": "Eli", "lines": [{"name": "Dill", "amount": 2}, {"name": "Rye", "amount": 5}]})

    assert call("GET", "/lines")[1][2:] == named("Dill", "Rye", first=103, amount=[2, 5], cart_id=[13, 13])


def test_one_call_creates_or_updates(tape):
    flags = tape.collection("/flags", {"key": "beta", "note": "For staff"}, {"key": "dark", "note": "New"}, key="key")
    flags.get("dark")
    flags.update("beta", {"note": "For all"}, "PUT")
    for key, note in (("chat", "On trial"), ("maps", "Paid for")):
        flags.rows[key] = {"key": key, "note": note}
        tape("PUT", f"/flags/{key}", flags.rows[key], sent={"note": note}, status=201)
    flags.list()
    call = tape.learn()

    assert call("PUT", "/flags/sync", {"note": "Soon"}) == (201, {"key": "sync", "note": "Soon"})
    assert call("PUT", "/flags/sync", {"note": "Now"}) == (200, {"key": "sync", "note": "Now"})
    assert [flag["key"] for flag in call("GET", "/flags")[1]] == ["beta", "dark", "sync"]


def test_numbers_that_repeat_among_parents_are_counted_for_each_though_the_fullest_got_the_new_row(tape):
    tape.collection("/boards", *named("Work", "Home", first=71))
    cards = tape.collection(
        "/cards", *named("Ash", "Elm", "Oak", "Yew", first=31, board_id=[71, 72, 71, 71], number=[1, 1, 2, 3])
    )
    cards.create({"name": "Fir", "board_id": 71}, id=35, number=4)

    assert tape.learn()("POST", "/cards", {"name": "Bay", "board_id": 72})[1]["number"] == 2


def test_a_new_row_does_not_take_its_state_from_a_parent_that_had_the_same(tape):
    tape.collection("/sprints", *named("Spring", "Autumn", "Winter", first=71, state=["open", "closed", "open"]))
    cards = tape.collection("/cards", *named("Ash", "Elm", sprint_id=[71, 72], state=["closed", "open"]))
    cards.create({"name": "Fir", "sprint_id": 71}, id=3, state="open")

    assert tape.learn()("POST", "/cards", {"name": "Bay", "sprint_id": 72})[1]["state"] == "open"


def test_what_a_create_does_to_its_siblings_it_does_not_do_to_the_new_row(tape):
    tape.collection("/people", *named("Ann", "Bob", "Cyd", first=71))
    homes = tape.collection("/homes", *named("Flat", "Barn", "Loft", person_id=[71, 72, 73], label=["current"] * 3))
    for id, (name, person) in enumerate([("Villa", 71), ("Cabin", 72)], 4):
        homes.create({"name": name, "person_id": person}, id=id, label="current")
        homes.rows[id - 3]["label"] = "former"
        homes.list()
    call = tape.learn()

    call("POST", "/homes", {"name": "Tent", "person_id": 73})
    assert [home["label"] for home in call("GET", "/homes")[1]] == ["current", "current", "former", "current"]
