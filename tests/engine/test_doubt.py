"""Doubt follows the data: what a doubted write stored is doubted when it is used, until it is written for certain."""

import pytest

from reapipe.engine.environment import Environment
from tests.support.garden import USUAL, WRITES, Garden, copy_of, doubts

UNTRIED = ("PATCH", "/api/plants/103", {"stage": "dormant"})
ODD_PLANT = ("POST", "/api/plants", WRITES[0][2] | {"name": "Leek", "height": 4})


@pytest.fixture
def copy(tmp_path):
    return copy_of(tmp_path, Garden().record(USUAL))


def reasons(copy, *urls):
    return [doubts(copy.answer("GET", f"/api/plants{url}")) for url in urls]


def test_a_cell_is_doubted_where_it_is_shown_and_where_it_decides(copy):
    assert doubts(copy.answer(*UNTRIED)) == {"assumed": {"", "/stage"}}
    shown, listed, filtered, *others = reasons(copy, "/103", "", "?stage=flowering", "/104", "?bed_id=32")
    assert (shown, listed, filtered) == ({"inherited": {"/stage"}}, {"inherited": {"/2/stage"}}, {"inherited": {""}})
    assert others == [{}, {}]


def test_a_second_read_is_as_doubtful_as_the_first(copy):
    copy.answer(*UNTRIED)
    assert reasons(copy, "/103", "/103") == [{"inherited": {"/stage"}}] * 2


def test_a_sure_write_ends_the_doubt_of_its_own_cells_and_of_no_others(copy):
    copy.answer("PATCH", "/api/plants/103", {"name": "", "stage": "dormant"})
    assert reasons(copy, "/103") == [{"inherited": {"/name", "/stage"}}]
    assert doubts(copy.answer("PATCH", "/api/plants/103", {"name": "Clary"})) == {"inherited": {"/stage"}}


def test_a_doubted_row_is_doubted_in_the_lists_that_hold_it(copy):
    copy.answer(*ODD_PLANT)
    assert reasons(copy, "?bed_id=31", "?bed_id=32") == [{"inherited": {"", "/2"}}, {}]


def test_what_a_doubted_delete_removed_is_not_surely_gone(copy):
    copy.answer("DELETE", "/api/beds/31")
    assert copy.answer("GET", "/api/plants/101").response.status == 404
    assert reasons(copy, "/101", "", "/102") == [{"inherited": {""}}, {"inherited": {""}}, {}]


def test_a_write_that_only_doubts_a_cell_does_not_move_the_clock(copy):
    copy.answer("PATCH", "/api/plants/103", {"stage": "flowering"})
    assert (copy.episode.state.writes, reasons(copy, "/103")) == (0, [{"inherited": {"/stage"}}])


def test_doubt_is_part_of_the_state(copy):
    copy.answer(*UNTRIED)
    doubted = copy.episode.state
    copy.episode.reset()
    assert reasons(copy, "/103") == [{}]
    copy.episode.state = doubted
    assert reasons(copy, "/103") == [{"inherited": {"/stage"}}]


def test_a_strict_engine_refuses_a_doubted_call_and_changes_nothing(copy):
    lenient = copy.episode.environment
    copy.episode = Environment(copy.tools, lenient.records, copy.model, strict=True).start()
    answer = copy.answer(*UNTRIED)
    assert (answer.source, answer.reason, list(doubts(answer))) == ("refused", "doubted", ["assumed"])
    assert copy.episode.state is copy.episode.environment.initial
    assert copy("PATCH", "/api/plants/103", {"name": "Clary"})[0] == 200
