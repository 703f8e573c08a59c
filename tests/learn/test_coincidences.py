"""What fits a capture only by chance is not taken for a rule."""

from datetime import timedelta
from random import Random

import pytest

from tests.support.har import START, entry, write_har
from tests.support.learning import Copy
from tests.support.tapes import LONG_AGO, Tape, named

PENS = [{"id": number, "name": name} for number, name in enumerate(("Quill", "Biro", "Marker", "Crayon"), 1)]


@pytest.fixture
def learn(tmp_path):
    return lambda *entries: Copy(write_har(tmp_path / "capture.har", *entries))


def test_a_count_that_is_named_for_a_table_is_no_reference(learn):
    pens = [pen | {"spare_pens": spare} for pen, spare in zip(PENS, (2, 4, 1, 2), strict=True)]
    app = learn(
        entry("GET", "/api/pens", pens),
        entry("DELETE", "/api/pens/3", status=204),
        entry("GET", "/api/pens", [*pens[:2], pens[3]]),
    )

    app("DELETE", "/api/pens/2")

    assert app("GET", "/api/pens") == (200, [pens[0], *pens[2:]])


def test_a_sent_time_that_was_close_to_now_is_stored_as_sent(learn):
    def booked(number):
        moment = (START + timedelta(seconds=number - 1)).strftime("%Y-%m-%dT%H:%M:%S")
        return {"id": number, "due": f"{moment}Z"}, {"due": f"{moment}.000Z"}

    (first, one), (second, other) = booked(1), booked(2)
    app = learn(
        entry("GET", "/api/visits", []),
        entry("POST", "/api/visits", first, sent=one, status=201),
        entry("POST", "/api/visits", second, sent=other, status=201),
        entry("GET", "/api/visits", [first, second]),
    )

    assert app("POST", "/api/visits", {"due": "2031-05-04T09:30:00.000Z"})[1]["due"] == "2031-05-04T09:30:00Z"


def test_one_row_that_moved_later_does_not_make_a_create_move_them_all(learn):
    old, new = {"id": 71, "name": "Drawer"}, {"id": 72, "name": "Satchel"}
    pens = [pen | {"box_id": 71} for pen in PENS]
    app = learn(
        entry("GET", "/api/boxes", [old]),
        entry("GET", "/api/pens", pens),
        entry("POST", "/api/boxes", new, sent={"name": "Satchel"}, status=201),
        entry("GET", "/api/boxes", [old, new]),
        entry("GET", "/api/pens/2", pens[1] | {"box_id": 72}),
    )

    app("POST", "/api/boxes", {"name": "Tin"})

    assert app("GET", "/api/pens") == (200, pens)


def test_an_empty_answer_for_any_parent_is_not_how_a_missing_row_is_answered(learn):
    pens = [{"name": name, "ink": "blue"} for name in ("quill", "biro", "marker")]
    app = learn(
        entry("GET", "/api/pens", pens),
        *(entry("GET", f"/api/pens/{pen['name']}", pen) for pen in pens[:2]),
        *(entry("GET", f"/api/pens/{key}/leaks?open=1", {"leaks": [], "total": 0}) for key in ("quill", "biro", "~")),
    )

    assert app("GET", "/api/pens/crayon")[0] == 404


def test_a_key_that_rose_past_its_parents_rows_is_still_new_to_the_table(learn):
    boxes = [{"id": 71, "name": "Drawer"}, {"id": 72, "name": "Satchel"}]
    pens = [pen | {"box_id": box} for pen, box in zip(PENS, (71, 71, 72, 72), strict=True)]
    pens[3]["id"] = 9
    made = {"id": 3, "name": "Fude", "box_id": 71}
    app = learn(
        entry("GET", "/api/boxes", boxes),
        entry("GET", "/api/pens", [*pens[:2], pens[3]]),
        entry("POST", "/api/pens", made, sent={"name": "Fude", "box_id": 71}, status=201),
        entry("GET", "/api/pens", [*pens[:2], made, pens[3]]),
    )

    made = [app("POST", "/api/pens", {"name": f"Pen {number}", "box_id": 71}) for number in range(8)]

    assert {status for status, _ in made} == {201}


def test_a_default_that_matched_a_document_is_doubted_once_they_differ(learn):
    shop, pens = {"name": "Inkwell", "currency": "EUR"}, [pen | {"currency": "EUR"} for pen in PENS]
    app = learn(
        entry("GET", "/api/shop", shop),
        entry("GET", "/api/pens", pens[:2]),
        *(entry("POST", "/api/pens", pen, sent={"name": pen["name"]}, status=201) for pen in pens[2:]),
        entry("GET", "/api/pens", pens),
        entry("PATCH", "/api/shop", shop | {"currency": "USD"}, sent={"currency": "USD"}),
        entry("GET", "/api/shop", shop | {"currency": "USD"}),
    )

    before = app.answer("POST", "/api/pens", {"name": "Fude"})
    app("PATCH", "/api/shop", {"currency": "GBP"})
    after = app.answer("POST", "/api/pens", {"name": "Brush"})

    assert not before.doubts
    assert after.response.body.value["currency"] == "EUR" or after.doubts


def with_an_edit(pens, **sent):
    edited = pens[0] | sent
    return (
        entry("GET", "/api/pens", pens),
        entry("PATCH", "/api/pens/1", edited, sent=sent),
        entry("GET", "/api/pens", [edited, *pens[1:]]),
    )


def test_a_small_number_that_is_near_a_share_of_another_does_not_follow_it(learn):
    figures = (12, 1), (31, 3), (39, 4), (21, 2)
    pens = [pen | {"price": price, "stars": stars} for pen, (price, stars) in zip(PENS, figures, strict=True)]
    app = learn(*with_an_edit(pens, price=13))

    assert app("PATCH", "/api/pens/2", {"price": 90}) == (200, pens[1] | {"price": 90})


def test_one_rows_sentence_does_not_come_with_the_flag_that_only_it_had(learn):
    pens = [pen | {"spare": False, "caption": pen["name"]} for pen in [*PENS, {"id": 5, "name": "Fude"}]]
    pens[2] |= {"spare": True, "caption": "Lent to the front desk"}
    app = learn(*with_an_edit(pens, spare=False))

    assert app("PATCH", "/api/pens/2", {"spare": True}) == (200, pens[1] | {"spare": True})


def test_one_new_rows_sentence_does_not_come_with_the_word_that_only_its_call_sent(learn):
    inks = "red", "blue", "blue", "gold", "red"
    pens = [pen | {"ink": ink, "note": ""} for pen, ink in zip([*PENS, {"id": 5, "name": "Fude"}], inks, strict=True)]
    pens[3]["note"] = "Lent to the front desk"
    app = learn(
        entry("GET", "/api/pens", pens[:2]),
        *(entry("POST", "/api/pens", p, sent={"name": p["name"], "ink": p["ink"]}, status=201) for p in pens[2:]),
        entry("GET", "/api/pens", pens),
    )

    assert app("POST", "/api/pens", {"name": "Brush", "ink": "gold"})[1]["note"] == ""


def test_a_rows_own_name_is_no_reference_to_a_table_that_has_only_some_of_them(learn):
    users = [{"user_id": f"u-{name.lower()}", "name": name} for name in ("Ada", "Bert", "Cleo", "Dora")]
    names = "u-ada", "u-bert", "u-cleo", "u-zed"
    staff = [{"id": number, "user_id": name, "desk": number + 10} for number, name in enumerate(names, 10)]
    app = learn(
        entry("GET", "/api/users", users),
        entry("GET", "/api/staff", staff),
        entry("DELETE", "/api/users/u-dora", status=204),
        entry("GET", "/api/users", users[:3]),
    )

    assert app("DELETE", "/api/users/u-ada")[0] == 204
    assert app("GET", "/api/staff") == (200, staff)


def test_a_page_number_is_no_cursor_where_the_capture_skipped_a_page(learn):
    pens = [{"id": number, "name": f"Pen {letter}"} for number, letter in enumerate("ABCDEFGH", 1)]
    url = "/api/pens?per_page=2&page="
    app = learn(*(entry("GET", f"{url}{page}", pens[2 * page - 2 : 2 * page]) for page in (1, 2, 4)))

    assert app("GET", f"{url}2") == (200, pens[2:4])
    assert app("GET", f"{url}5") == (200, [])
    assert app.answer("GET", f"{url}3").doubts


def test_a_page_number_is_no_offset_where_the_capture_skipped_a_page(learn):
    pens = [{"id": number, "name": f"Pen {letter}"} for number, letter in enumerate("ABCDEF", 1)]
    url = "/api/pens?per_page=2&page="
    app = learn(*(entry("GET", f"{url}{page}", pens[2 * page - 2 : 2 * page]) for page in (1, 3)))

    assert app("GET", f"{url}1") == (200, pens[:2])
    assert app.answer("GET", f"{url}2").doubts


def test_a_parameter_called_page_is_an_offset_where_the_capture_shows_that(learn):
    pens = [{"id": number, "name": f"Pen {letter}"} for number, letter in enumerate("ABCDEFGHI", 1)]
    url = "/api/pens?limit=3&page="
    app = learn(*(entry("GET", f"{url}{start}", pens[start : start + 3]) for start in (0, 3, 6)))

    assert app("GET", f"{url}4") == (200, pens[4:7])


def test_a_new_id_is_not_taken_from_a_number_that_happened_to_equal_it(learn):
    rooms = [{"id": key, "name": name, "beds": key} for key, name in enumerate(("Attic", "Loft", "Barn", "Hall"), 1)]
    creates = (
        entry("POST", "/api/rooms", room, sent={"name": room["name"], "beds": room["beds"]}, status=201)
        for room in rooms[2:]
    )
    start = [room | {"beds": 6} for room in rooms[:2]]
    app = learn(entry("GET", "/api/rooms", start), *creates, entry("GET", "/api/rooms", start + rooms[2:]))

    assert app("POST", "/api/rooms", {"name": "Yurt", "beds": 9}) == (201, {"id": 3, "name": "Yurt", "beds": 9})


@pytest.mark.parametrize("count", [6, 8, 10, 20])
def test_flags_that_agree_by_chance_stay_apart(learn, count):
    random = Random(count)
    flags = ["is_red", "is_tan", "is_odd", "is_wet", "is_lit", *(f"is_{letter}" for letter in "bcdefghjklm")]
    pens = [{"id": number} | {flag: random.random() < 0.5 for flag in flags} for number in range(1, count + 1)]
    for pen in pens:
        pen["is_lit"] = not pen["is_tan"] if count < 20 or pen["is_odd"] else pen["is_wet"]
    listing = entry("GET", "/api/pens", pens)
    pens[0] |= (sent := {"is_red": not pens[0]["is_red"]})
    app = learn(listing, entry("PATCH", "/api/pens/1", pens[0], sent=sent), entry("GET", "/api/pens/1", pens[0]))

    for flag in flags:
        pens[1] |= (sent := {flag: not pens[1][flag]})
        assert app("PATCH", "/api/pens/2", sent) == (200, pens[1])


def test_a_row_that_was_made_in_the_same_second_as_its_parent_has_a_clock_of_its_own(tmp_path):
    tape = Tape(tmp_path)
    boxes = tape.collection("/boxes", *named("Drawer", "Satchel", first=71, created_at=[LONG_AGO] * 2))
    pens = tape.collection("/pens", *named("Quill", "Biro", "Marker", box_id=[71, 72, 71], created_at=[LONG_AGO] * 3))
    boxes.create({"name": "Tin"}, id=73, created_at=(now := tape.now))
    pens.create({"name": "Crayon", "box_id": 73}, id=4, created_at=now)
    tape.entries[-1]["startedDateTime"] = now
    copy = tape.learn()

    assert copy("POST", "/pens", {"name": "Chalk", "box_id": 71})[1]["created_at"] > now


def test_a_row_that_was_first_seen_after_its_parent_was_renamed_had_that_parent_all_along(tmp_path):
    tape = Tape(tmp_path)
    boxes = tape.collection("/boxes", *named("Drawer", "Satchel", "Tin", first=71))
    boxes.update(72, {"name": "Bag"})
    pens = tape.collection("/pens", *named("Quill", "Biro", "Marker", box=[{"id": id} for id in (71, 72, 73)]))

    copy = tape.learn()

    copy("PATCH", "/boxes/73", {"name": "Case"})
    assert copy("GET", "/pens") == (200, list(pens.rows.values()))
