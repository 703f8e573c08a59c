"""A key that names several rows, one after the other."""

import pytest

from reapipe.engine.environment import Environment
from reapipe.judge import judge
from reapipe.judge.playing import Judge
from tests.support.har import write_har
from tests.support.learning import Copy
from tests.support.tapes import Tape, named

NAMES = ("Eggs", "Rice", "Salt", "Leeks", "Honey", "Flour")


def environment_of(copy):
    return Environment(copy.tools, copy.api.plain, copy.model)


def differing(judgement):
    return [(verdict.request, verdict.differences) for verdict in judgement.verdicts if verdict.differences]


def churn(tape, ids, *, answer=None):
    """Make a note under each id in turn and delete it again."""
    notes = tape.collection("/notes", *named("Milk", "Bread"))
    for key, name in zip(ids, NAMES, strict=False):
        notes.create({"name": name}, id=key)
        if answer == "id":
            tape.entries.pop()
            tape("POST", "/notes", {"id": key}, sent={"name": name}, status=201)
        notes.get(key)
        notes.update(key, {"name": f"More {name}"})
        notes.list()
        row = notes.rows[key]
        notes.delete(key)
        if answer == "deleted row":
            tape.entries.pop()
            tape("DELETE", f"/notes/{key}", row | {"deleted": True})
        notes.list()
    return notes


@pytest.mark.parametrize("answer", [None, "id", "deleted row"])
def test_the_last_id_is_given_out_again_and_again(tmp_path, answer):
    churn(tape := Tape(tmp_path), [3, 3, 3, 3], answer=answer)
    call = tape.learn()

    assert differing(judge(environment_of(call))) == []
    for name in ("Tea", "Jam"):
        assert call("POST", "/notes", {"name": name})[1]["id"] == 3
        assert call("GET", "/notes/3") == (200, {"id": 3, "name": name})
        assert call("DELETE", "/notes/3")[0] < 300
        assert call("GET", "/notes")[1] == named("Milk", "Bread")


@pytest.mark.parametrize("is_kept", [False, True])
def test_an_id_is_reused_in_each_of_several_captures(tmp_path, is_kept):
    first, second = Tape(tmp_path), Tape(tmp_path)
    notes = churn(first, [3, 3])
    if is_kept:
        notes.create({"name": "Pears"}, id=3)
        second.collection("/notes", *notes.rows.values()).delete(3)
    churn(second, [3, 3, 3])
    call = Copy(write_har(tmp_path / "1.har", *first.entries), write_har(tmp_path / "2.har", *second.entries))

    assert differing(judge(environment_of(call))) == []
    assert call("GET", "/notes")[1] == named("Milk", "Bread")


def test_a_name_is_deleted_and_created_again_and_again(tmp_path):
    tape = Tape(tmp_path)
    rooms = tape.collection("/rooms", {"name": "attic", "seats": 4}, {"name": "cellar", "seats": 9}, key="name")
    for seats in (6, 3, 12):
        rooms.delete("attic")
        rooms.list()
        rooms.create({"name": "attic", "seats": seats})
        rooms.get("attic")
    call = tape.learn()

    assert differing(judge(environment_of(call))) == []
    assert call("DELETE", "/rooms/cellar")[0] == 204
    assert call("GET", "/rooms")[1] == [{"name": "attic", "seats": 4}]


def test_the_id_of_a_row_that_went_with_its_parent_is_reused(tmp_path):
    tape = Tape(tmp_path)
    shops = tape.collection("/shops", *named("Dairy", "Bakery", first=11, town=["Ely", "Rye"]))
    notes = tape.collection("/notes", *named("Milk", "Bread", "Buns", shop_id=[11, 12, 12]))
    for name in NAMES[:3]:
        shops.create({"name": f"{name} and more", "town": "Ely"}, id=13)
        notes.create({"name": name, "shop_id": 13}, id=4)
        notes.list()
        shops.delete(13)
        del notes.rows[4]
        notes.list()
    call = tape.learn()

    assert differing(judge(environment_of(call))) == []
    call("DELETE", "/shops/12")
    assert call("POST", "/notes", {"name": "Tea", "shop_id": 11})[1]["id"] == 2


@pytest.mark.parametrize(("learned", "probed"), [([3, 4, 5], [3, 3, 3]), ([3, 3, 3], [3, 4, 5])])
def test_the_judge_pairs_an_id_anew_once_its_row_is_deleted(tmp_path, learned, probed):
    churn(capture := Tape(tmp_path), learned)
    environment = environment_of(capture.learn())
    churn(probe := Tape(tmp_path), probed)

    assert differing(Judge(environment)(probe.learn().api.plain)) == []
