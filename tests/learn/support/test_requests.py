"""A call is sure if it is like the recorded ones, doubted if it is not, and refused if its types are wrong."""

import pytest

from tests.support.garden import LOOK, USUAL, WRITES, Garden, copy_of, doubts
from tests.support.har import entry

NEW = WRITES[0][2] | {"name": "Leek"}


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    return copy_of(tmp_path_factory.mktemp("garden"), Garden().record(USUAL))


@pytest.fixture
def copy(learned):
    learned.episode.reset()
    return learned


def test_calls_like_the_recorded_ones_are_right_and_sure(copy):
    garden = Garden()
    for call in [
        ("GET", "/api/plants/104"),
        ("GET", "/api/plants?stage=flowering"),
        ("POST", "/api/plants", NEW),
        ("PATCH", "/api/plants/105", {"name": "Spearmint"}),
        ("GET", "/api/plants?bed_id=32"),
        ("GET", "/api/plants/998"),
    ]:
        answer = copy.answer(*call)
        assert ((answer.response.status, answer.response.body.value), answer.doubts) == (garden(*call), ())


@pytest.mark.parametrize(
    ("call", "reason", "words"),
    [
        (("PATCH", "/api/plants/103", {"price": 1}), "assumed", "sent body.price"),
        (("PATCH", "/api/plants/103", {"name": "Sage", "colour": "grey"}), "assumed", "sent body.colour"),
        (("POST", "/api/plants", {k: v for k, v in NEW.items() if k != "note"}), "assumed", "left out body.note"),
        (("GET", "/api/plants?price=480"), "assumed", "the filter price"),
        (("GET", "/api/beds/999"), "assumed", "worded as on other tools"),
        (("GET", "/api/plants?bed_id=any"), "novel", "bed_id is text"),
        (("GET", "/api/plants?stage=alive"), "novel", "stage has a value"),
        (("PATCH", "/api/plants/103", {"name": ""}), "novel", "body.name is empty"),
        (("PATCH", "/api/plants/103", {"name": None}), "novel", "body.name is null"),
        (("POST", "/api/plants", NEW | {"price": -5}), "novel", "a negative number"),
        (("POST", "/api/plants", NEW | {"stage": "dead"}), "novel", "body.stage has a value"),
        (("POST", "/api/plants", NEW | {"name": "Rose"}), "novel", "the same name as another row"),
        (("DELETE", "/api/beds/31"), "novel", "while plants depended on it"),
        (("DELETE", "/api/beds/31"), "assumed", "what becomes of plants"),
    ],
)
def test_a_call_unlike_any_recorded_says_how(copy, call, reason, words):
    assert any(doubt.reason == reason and words in doubt.note for doubt in copy.answer(*call).doubts)


def test_a_condition_that_the_copy_does_not_test_is_doubted(copy):
    answer = copy.answer("PATCH", "/api/plants/103", {"name": "Clary"}, {"if-match": '"7"'})
    assert doubts(answer).keys() == {"assumed"}


def test_a_parameter_that_had_no_effect_is_sure_only_with_its_recorded_values(tmp_path):
    garden = Garden()
    idle = [entry("GET", f"/api/beds/{bed}?view=short", garden("GET", f"/api/beds/{bed}")[1]) for bed in (31, 32)]
    copy = copy_of(tmp_path, [*idle, *garden.record(USUAL[:2])])
    assert doubts(copy.answer("GET", "/api/beds/33?view=short")) == {}
    assert doubts(copy.answer("GET", "/api/beds/33?view=long")) == {"novel": {""}}


@pytest.mark.parametrize(
    "sent", [{"name": 7}, {"name": ["Sage"]}, {"name": {"en": "Sage"}}, {"price": "1"}, [], "x", 3]
)
def test_the_wrong_type_is_refused_and_changes_nothing(copy, sent):
    answer = copy.answer("PATCH", "/api/plants/103", sent)
    assert (answer.source, answer.reason, answer.response.status) == ("refused", "wrong-type", 400)
    assert copy.episode.state is copy.episode.environment.initial


def test_the_wrong_type_gets_the_applications_own_error_where_one_was_recorded(tmp_path):
    refusal = entry("PATCH", "/api/plants/101", {"error": "name must be a string"}, sent={"name": 4}, status=422)
    copy = copy_of(tmp_path, [*Garden().record(USUAL), refusal])
    assert copy("PATCH", "/api/plants/103", {"name": 7}) == (422, {"error": "name must be a string"})


def test_a_borrowed_error_is_doubted_however_many_tools_word_it_alike(tmp_path):
    missing = [entry("GET", f"/api/{table}/999", {"error": "Not found"}, status=404) for table in ("beds", "plants")]
    copy = copy_of(tmp_path, [*missing, *Garden().record(call for call in USUAL if "999" not in call[1])])
    assert doubts(copy.answer("GET", "/api/plants/998")) == {}
    assert doubts(copy.answer("PATCH", "/api/plants/998", {"name": "Rue"})) == {"assumed": {""}}


@pytest.fixture(scope="module")
def nested(tmp_path_factory):
    """Its plants have a list and an object, and go several at a time."""
    garden = Garden()
    for number, plant in enumerate(garden.tables["plants"], 1):
        plant |= {"tags": [f"Row {number}"], "size": {"width": 10 + number, "height": 40 + number}}
    parts = [{"tags": [f"Tray {n}"], "size": {"width": 20 + n, "height": 70 + n}} for n in (1, 2)]
    creates = [(method, url, sent | part) for (method, url, sent), part in zip(WRITES, parts, strict=False)]
    entries = garden.record([*LOOK, *creates, *LOOK])
    for ids in ([101, 106], [102, 103]):
        garden.tables["plants"] = [plant for plant in garden.tables["plants"] if plant["id"] not in ids]
        entries += [entry("POST", "/api/plants/delete", {"ok": True}, sent={"ids": ids}), *garden.record(LOOK[:2])]
    return copy_of(tmp_path_factory.mktemp("nested"), entries)


@pytest.mark.parametrize(
    ("change", "is_novel"),
    [({}, False), ({"tags": [5]}, True), ({"size": {"width": "x", "height": 3}}, True), ({"price": 1.5}, True)],
)
def test_the_inside_of_a_member_is_held_to_its_recorded_form(nested, change, is_novel):
    nested.episode.reset()
    sent = NEW | {"tags": ["Tray 9"], "size": {"width": 5, "height": 6}} | change
    assert ("novel" in doubts(nested.answer("POST", "/api/plants", sent))) == is_novel


def test_one_id_does_not_pass_for_a_list_of_them(nested):
    nested.episode.reset()
    assert nested.answer("POST", "/api/plants/delete", {"ids": 104}).reason == "wrong-type"
    assert doubts(nested.answer("POST", "/api/plants/delete", {"ids": [104]})) == {}
    assert "novel" in doubts(nested.answer("POST", "/api/plants/delete", {"ids": ["105"]}))


def test_an_action_on_a_row_that_is_already_so_is_doubted(tmp_path):
    garden, entries = Garden(), []
    for plant in (101, 103):
        entries += garden.record(LOOK[1:2])
        rested = garden("PATCH", f"/api/plants/{plant}", {"stage": "dormant"})[1]
        entries.append(entry("POST", f"/api/plants/{plant}/rest", rested))
    copy = copy_of(tmp_path, [*entries, *garden.record(LOOK)])
    assert doubts(copy.answer("POST", "/api/plants/105/rest")) == {}
    assert doubts(copy.answer("POST", "/api/plants/105/rest")) == {"novel": {""}}
