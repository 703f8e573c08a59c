"""Values that the capture does not explain, or never showed, are doubted where they are used and nowhere else."""

import hashlib

import pytest

from tests.support.garden import BEDS, LOOK, PLANTS, USUAL, WRITES, Garden, copy_of, doubts, with_tax
from tests.support.har import entry

NEW = WRITES[0][2] | {"name": "Leek", "price": 222}
REPRICING = [("PATCH", "/api/plants/103", {"price": 350}), ("PATCH", "/api/plants/104", {"price": 870}), LOOK[1]]


@pytest.mark.parametrize("recorded", [[], REPRICING[1:], REPRICING], ids=["never", "once", "twice"])
def test_a_price_with_tax_is_doubted_once_the_price_has_changed(tmp_path, recorded):
    copy = copy_of(tmp_path, Garden(with_tax).record([*USUAL, *recorded]))
    assert doubts(copy.answer("GET", "/api/plants/105")) == {}

    assert "/price_with_tax" in set().union(*doubts(copy.answer("PATCH", "/api/plants/105", {"price": 20})).values())
    assert "/price_with_tax" in set().union(*doubts(copy.answer("GET", "/api/plants/105")).values())
    assert doubts(copy.answer("GET", "/api/plants/102")) == {}


def test_equal_steps_of_a_price_do_not_make_a_rule_of_its_tax(tmp_path):
    garden = Garden(lambda plant: {"gross": plant["price"] * 119 // 100})
    raises = [("PATCH", f"/api/plants/{plant['id']}", {"price": plant["price"] + 100}) for plant in PLANTS[:2]]
    copy = copy_of(tmp_path, garden.record([*LOOK, *raises, *LOOK]))
    assert "/gross" in doubts(copy.answer("PATCH", "/api/plants/105", {"price": 9000}))["unexplained"]


def test_a_parents_unexplained_number_is_doubted_once_one_of_its_rows_is_written(tmp_path):
    class Priced(Garden):
        def shown(self, table, row):
            prices = [plant["price"] for plant in self.tables["plants"] if plant["bed_id"] == row["id"]]
            return row | ({"dearest": max(prices, default=0) // 7} if table == "beds" else {})

    copy = copy_of(tmp_path, Priced().record(USUAL))
    assert doubts(copy.answer("POST", "/api/plants", NEW | {"price": 9000})) == {"assumed": set()}
    assert doubts(copy.answer("GET", "/api/beds")) == {"inherited": {"/0/dearest"}}
    copy.answer("PATCH", "/api/plants/102", {"bed_id": 33})
    assert doubts(copy.answer("GET", "/api/beds")) == {"inherited": {"/0/dearest", "/1/dearest", "/2/dearest"}}


def test_a_change_that_was_seen_to_leave_such_a_value_alone_is_sure(tmp_path):
    copy = copy_of(tmp_path, Garden(with_tax).record(USUAL))
    assert doubts(copy.answer("PATCH", "/api/plants/105", {"name": "Spearmint"})) == {}


@pytest.mark.parametrize("creates", [1, 2])
def test_such_a_value_is_doubted_in_a_new_row(tmp_path, creates):
    copy = copy_of(tmp_path, Garden(with_tax).record([*LOOK, *WRITES[:creates], *LOOK]))
    made = copy.answer("POST", "/api/plants", NEW)
    assert set().union(*doubts(made).values()) == {"/price_with_tax"}
    assert set().union(*doubts(copy.answer("GET", "/api/plants")).values()) == {"/5/price_with_tax"}


def test_a_member_whose_column_was_learned_as_a_formula_is_doubted_when_it_is_not_shown(tmp_path):
    def labelled(plant):
        return {"label": plant.get("label", plant["name"].upper())}

    copy = copy_of(tmp_path, Garden(labelled).record(USUAL))
    written = copy.answer("PATCH", "/api/plants/103", {"label": "herb"})

    assert written.response.body.value["label"] == "SAGE"
    assert "/label" in doubts(written)["assumed"]
    assert doubts(copy.answer("GET", "/api/plants/103")) == {"inherited": {"/label"}}


def test_a_flag_that_fits_a_formula_by_chance_is_doubted_once_the_formula_moves_it(tmp_path):
    lamps = [{"id": n, "name": f"Lamp {n}", "lit": n % 2 == 0, "dimmed": n % 2 == 1} for n in range(1, 21)]
    new = {"id": 21, "name": "Lamp 21", "lit": True, "dimmed": False}
    edits = [entry("PATCH", "/api/lamps/2", lamps[1] | sent, sent=sent) for sent in ({"lit": True}, {"name": "Desk"})]
    listed = [lamps[0], lamps[1] | {"name": "Desk"}, *lamps[2:], new]
    copy = copy_of(tmp_path, [entry("GET", "/api/lamps", [*lamps, new]), *edits, entry("GET", "/api/lamps", listed)])
    (flag,) = copy.model.tables[0].computed
    (other,) = {"lit", "dimmed"} - {flag}

    assert doubts(copy.answer("PATCH", "/api/lamps/3", {"name": "Hall"})) == {}
    assert f"/{flag}" in doubts(copy.answer("PATCH", "/api/lamps/3", {other: not lamps[2][other]}))["unexplained"]


def test_a_new_token_that_could_be_a_digest_is_doubted(tmp_path):
    def fingerprinted(plant):
        return {"checksum": hashlib.md5(f"salt{plant['id']}".encode()).hexdigest()}

    copy = copy_of(tmp_path, Garden(fingerprinted).record(USUAL))
    assert doubts(copy.answer("POST", "/api/plants", NEW)) == {"unexplained": {"/checksum"}}


def test_a_cell_first_seen_after_a_write_set_it_is_a_guess_at_the_start(tmp_path):
    brief = [{"id": plant["id"], "name": plant["name"]} for plant in PLANTS]
    calls = [("GET", "/api/plants/101"), ("PATCH", "/api/plants/102", {"price": 2}), ("GET", "/api/plants/102")]
    copy = copy_of(tmp_path, [entry("GET", "/api/plants", brief), *Garden().record(calls)])
    assert copy.answer("GET", "/api/plants/102").guessed == ("plants/102/price",)


def test_a_list_is_doubted_under_a_parent_for_which_it_was_never_recorded(tmp_path):
    lists = [entry("GET", f"/api/beds/{n}/plants", [p for p in PLANTS if p["bed_id"] == n]) for n in (31, 32)]
    copy = copy_of(tmp_path, [entry("GET", "/api/beds", BEDS), *lists])
    assert doubts(copy.answer("GET", "/api/beds/32/plants")) == {}
    assert doubts(copy.answer("GET", "/api/beds/33/plants")) == {"assumed": {""}}


def test_a_row_is_not_surely_missing_from_a_table_that_was_never_listed(tmp_path):
    copy = copy_of(tmp_path, Garden().record(("GET", f"/api/plants/{n}") for n in (101, 102, 999)))
    answer = copy.answer("GET", "/api/plants/103")
    assert (answer.response.status, doubts(answer)) == (404, {"assumed": {""}})
