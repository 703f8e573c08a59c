"""Orders that no run of plain keys gives."""

from tests.support.tapes import Tape


def test_a_tree_is_listed_from_the_top_down(tmp_path):
    parents = {"Barn": None, "Loft": "Barn", "Stalls": "Barn", "Yard": None, "Coop": "Yard", "Perch": "Coop"}
    parents |= {"Pump": "Yard", "Zone": None, "Alley": "Zone", "Gate": "Zone", "Hinge": "Gate"}
    keys = {name: key for key, name in enumerate(sorted(parents, key=lambda name: name[::-1]), 1)}
    rows = [{"id": keys[name], "name": name, "parent_id": keys.get(parent)} for name, parent in parents.items()]
    tape = Tape(tmp_path)
    places = tape.collection("/places", *rows)
    places.create({"name": "Track", "parent_id": keys["Zone"]}, id=12)
    call = tape.learn()

    call("POST", "/places", {"name": "Manger", "parent_id": keys["Barn"]})

    assert [row["name"] for row in call("GET", "/places")[1][:5]] == ["Barn", "Loft", "Manger", "Stalls", "Yard"]


def test_each_state_has_an_order_of_its_own(tmp_path):
    """Open jobs come first, the nearest first. Done ones follow, the latest first."""
    days = [("open", day) for day in (3, 8, 11, 19, 24, 27)] + [("done", day) for day in (28, 21, 14, 9, 5, 2)]
    keys = [7, 2, 11, 4, 9, 1, 5, 12, 3, 10, 6, 8]
    rows = [{"id": k, "state": state, "due": f"2026-03-{day:02}"} for k, (state, day) in zip(keys, days, strict=True)]
    tape = Tape(tmp_path)
    tape.collection("/jobs", *rows).update(1, {"due": "2026-03-26"})
    call = tape.learn()

    call("PATCH", "/jobs/7", {"due": "2026-03-20"})
    call("PATCH", "/jobs/8", {"due": "2026-03-22"})

    assert [row["id"] for row in call("GET", "/jobs")[1]] == [2, 11, 4, 7, 9, 1, 5, 8, 12, 3, 10, 6]
