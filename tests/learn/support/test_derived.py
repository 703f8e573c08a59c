"""A value that the application works out is right or doubted after a write, whatever fits its few examples."""

import pytest

from tests.support.garden import LOOK, WRITES, Garden, copy_of, doubts

DERIVED = {
    "gross": lambda plant: round(plant["price"] * 1.19 + 3, 2),
    "rounded": lambda plant: round(plant["price"] / 400),
    "band": lambda plant: "dear" if plant["price"] > 400 else "cheap",
    "code": lambda plant: f"{plant['name'][-3:].upper()}-{plant['price'] // 7}",
    "premium": lambda plant: plant["price"] > 1000,
    "middling": lambda plant: 400 < plant["price"] < 1000,
    "tier": lambda plant: "top" if plant["price"] > 1000 else "plain",
    "badge": lambda plant: "Top pick" if plant["price"] > 1000 else None,
    "odd": lambda plant: plant["price"] % 2,
    "left_over": lambda plant: plant["price"] % 3,
    "discount": lambda plant: plant["price"] // 10 if plant["stage"] == "dormant" else 0,
    "asleep": lambda plant: plant["stage"] == "dormant",
}


def edit(plant, **sent):
    return "PATCH", f"/api/plants/{plant}", sent


def create(name, price, stage="dormant"):
    return "POST", "/api/plants", WRITES[0][2] | {"name": name, "price": price, "stage": stage}


RECORDED = {
    "two prices among other edits": [
        edit(101, price=700),
        edit(102, price=90),
        *(edit(plant, note=f"Moved to row {plant}") for plant in (103, 104, 105)),
    ],
    "a price only beside a stage": [edit(102, price=90, stage="flowering"), edit(103, note="Dry it")],
    "each row edited twice": [
        edit(101, note="Feed it"),
        edit(102, price=90, stage="flowering"),
        edit(103, price=968),
        edit(104, note="Split it", stage="flowering"),
        *(edit(plant, note=f"Moved to row {plant}") for plant in (101, 102, 101, 102)),
    ],
    "changes too small to show": [edit(101, price=1251), edit(104, price=906), edit(103, name="Red Sage")],
    "new rows of one price": [create("Dill", 150), create("Kale", 150, "flowering")],
    "new rows told apart by their stage": [create("Dill", 410), create("Kale", 820, "flowering")],
}
TRIED = [
    edit(105, price=2000),
    edit(101, price=20),
    edit(102, price=1999, stage="dormant"),
    edit(103, note="Cut back"),
    edit(105, name="Thyme"),
    create("Leek", 1700),
    create("Rue", 30, "flowering"),
]


@pytest.mark.parametrize("recorded", RECORDED)
@pytest.mark.parametrize("name", DERIVED)
def test_it_is_right_or_doubted_after_a_write(tmp_path, name, recorded):
    calls = [*LOOK, *(call for write in RECORDED[recorded] for call in (write, LOOK[1]))]
    copy = copy_of(tmp_path, Garden(lambda plant: {name: DERIVED[name](plant)}).record(calls))
    for call in (call for call in TRIED if call[0] == RECORDED[recorded][0][0]):
        copy.episode.reset()
        written = copy.answer(*call)
        for answer in (written, copy.answer("GET", f"/api/plants/{written.response.body.value['id']}")):
            plant, pointers = answer.response.body.value, set().union(*doubts(answer).values())
            assert plant[name] == DERIVED[name](plant) or pointers & {"", f"/{name}"}, call


def test_the_rest_of_the_row_stays_sure(tmp_path):
    calls = [*LOOK, *RECORDED["two prices among other edits"], *LOOK]
    copy = copy_of(tmp_path, Garden(lambda plant: {"gross": DERIVED["gross"](plant)}).record(calls))
    assert set().union(*doubts(copy.answer(*edit(103, price=500))).values()) == {"/gross"}


def test_a_flag_that_may_follow_a_price_stays_sure_while_the_price_does(tmp_path):
    calls = [*LOOK, *(call for write in RECORDED["each row edited twice"] for call in (write, LOOK[1]))]
    copy = copy_of(tmp_path, Garden(lambda plant: {"premium": DERIVED["premium"](plant)}).record(calls))
    assert not copy.answer(*edit(105, note="Cut back")).doubts
