"""A call is sure if it is like the recorded ones, doubted if it is not, and refused if its types are wrong."""

import pytest

from tests.support.garden import USUAL, WRITES, Garden, copy_of, doubts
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


def test_an_error_that_every_tool_words_alike_is_sure_on_another(tmp_path):
    missing = [entry("GET", f"/api/{table}/999", {"error": "Not found"}, status=404) for table in ("beds", "plants")]
    copy = copy_of(tmp_path, [*missing, *Garden().record(call for call in USUAL if "999" not in call[1])])
    assert doubts(copy.answer("PATCH", "/api/plants/998", {"name": "Rue"})) == {}
    assert doubts(copy.answer("DELETE", "/api/beds/998")) == {"assumed": {""}}  # Many a delete succeeds all the same.
