"""Actions whose effect shows only in a later read, and members that a write may not change."""

from tests.support.tapes import named


def test_an_action_hides_a_row_until_another_brings_it_back(tape):
    rows = named("Barn", "Yard", "Loft")
    tape("GET", "/places", rows)
    tape("PUT", "/places/2/archive", status=204)
    tape("GET", "/places", rows[::2])
    tape("PUT", "/places/2/unarchive", status=204)
    tape("GET", "/places", rows)
    call = tape.learn()

    call("PUT", "/places/1/archive")
    assert call("GET", "/places")[1] == rows[1:]
    call("PUT", "/places/1/unarchive")
    assert call("GET", "/places")[1] == rows


def test_a_flag_is_followed_through_several_writes_between_two_reads(tape):
    def listed(*starred):
        return named("Barn", "Yard", "Loft", "Coop", starred=[key in starred for key in range(1, 5)])

    tape("GET", "/places", listed(1))
    for method, key in (("POST", 2), ("POST", 3), ("DELETE", 1), ("DELETE", 2)):
        tape(method, f"/places/{key}/star", {"result": "OK"})
    tape("GET", "/places", listed(3))
    call = tape.learn()

    call("POST", "/places/4/star")
    call("DELETE", "/places/1/star")

    assert call("GET", "/places")[1] == listed(4)


def test_a_put_may_repeat_a_fixed_member_and_may_not_change_it(tape):
    def refusal(name, sent, held):
        return {"reason": f"cannot change durable of '{name}': received '{sent}' but it is '{held}'"}

    rows = [{"name": "orders", "durable": "yes"}, {"name": "mail", "durable": "no"}]
    tape("GET", "/queues", rows)
    for name in ("vans", "crates"):
        rows = [*rows, {"name": name, "durable": "no" if name == "vans" else "yes"}]
        tape("PUT", f"/queues/{name}", sent=rows[-1], status=201)
        tape("GET", "/queues", rows)
    tape("PUT", "/queues/orders", refusal("orders", "no", "yes"), sent={"name": "orders", "durable": "no"}, status=400)
    call = tape.learn()

    assert call("PUT", "/queues/orders", {"name": "orders", "durable": "yes"})[0] == 204
    assert call("PUT", "/queues/mail", {"name": "mail", "durable": "yes"}) == (400, refusal("mail", "yes", "no"))


def test_a_long_name_in_an_error_is_no_random_token(tape):
    error = {"code": "theRequestedBookCouldNotBeFoundOnAnyShelf"}
    tape.collection("/books", *named("Emma", "Kim"))
    tape("GET", "/books/9", error, status=404)

    assert tape.learn()("GET", "/books/8") == (404, error)


def test_a_reading_that_drifts_is_no_effect_of_a_write(tape):
    def listed(moment, *names):
        return named(*names, memory=[40_000 + 977 * moment * key % 5000 for key in range(1, 4)])

    for moment in range(3):
        tape("GET", "/queues", listed(moment, "Orders", "Mail", "Vans"))
    for moment, (key, names) in enumerate([(1, ("Sales", "Mail", "Vans")), (2, ("Sales", "Post", "Vans"))], 3):
        tape("PATCH", f"/queues/{key}", status=204, sent={"name": names[key - 1]})
        tape("GET", "/queues", listed(moment, *names))
    call = tape.learn()
    before = call("GET", "/queues")[1]

    call("PATCH", "/queues/3", {"name": "Trucks"})

    assert call("GET", "/queues")[1] == [*before[:2], before[2] | {"name": "Trucks"}]


def test_revoking_a_row_deletes_it(tape):
    rows = named("Laptop", "Phone", "Backup", "Kiosk")
    tape("GET", "/keys", rows)
    tape("POST", "/keys/revoke", {"ok": True}, sent={"id": 2, "reason": "lost"})
    tape("GET", "/keys", [rows[0], *rows[2:]])
    call = tape.learn()

    assert call("POST", "/keys/revoke", {"id": 3, "reason": "lost"}) == (200, {"ok": True})
    assert call("GET", "/keys")[1] == [*rows[:2], rows[3]]
