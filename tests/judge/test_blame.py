"""The judge names the expression behind a difference, and tells a cause from its consequences."""

import pytest

from reapipe.capture import read_capture
from reapipe.judge import Judge, judge
from reapipe.model.addresses import part_at
from reapipe.model.printing import spell
from tests.support.garden import LOOK, USUAL, WRITES, Garden, copy_of, doubts, with_tax
from tests.support.har import write_har

ROSE, PLANTS = ("GET", "/api/plants/101"), ("GET", "/api/plants")


@pytest.fixture
def copy(tmp_path):
    return copy_of(tmp_path, Garden().record(USUAL))


@pytest.fixture
def verdicts(copy, tmp_path):
    """On some calls of an application that is not quite the one that was copied."""

    def play(garden, *calls):
        probe = read_capture(write_har(tmp_path / "probe.har", *garden.record(calls)))
        return Judge(copy.episode.environment)(probe.records).verdicts

    return play


def changed(method, tweak):
    """A garden that tweaks its data after each call with some method."""

    class Changed(Garden):
        def __call__(self, *call):
            status, body = super().__call__(*call)
            if call[0] == method:
                tweak(self.tables)
            return status, body

    return Changed()


def test_a_copy_that_is_right_reproduces_its_capture_without_a_break(copy):
    verdicts = judge(copy.episode.environment).verdicts
    assert [verdict.agrees for verdict in verdicts] == [True] * len(USUAL)
    assert {entry.source for entry in copy.model.coverage} == {"state"}


def test_a_wrong_cell_is_blamed_on_the_assignment_that_wrote_it(copy, verdicts):
    shouts = changed("PATCH", lambda tables: tables["plants"][0].update(name="DOG ROSE"))
    write, cause, consequence = verdicts(shouts, ("PATCH", ROSE[1], {"name": "Dog rose"}), ROSE, PLANTS)

    (difference,), (later,) = cause.differences, consequence.differences
    blame = difference.blame
    assert (difference.pointer, difference.application, difference.environment) == ("/name", '"DOG ROSE"', '"Dog rose"')
    assert (blame.record, blame.tool, blame.cell) == (write.ordinal, write.tool, ("plants", "101", "name"))
    assert blame.expression == spell(part_at(copy.model, blame.address)) == "body.name ?? row.name"
    assert (cause.is_consequence, consequence.is_consequence) == (False, True)
    assert (later.pointer, later.follows, later.blame) == ("/0/name", cause.ordinal, blame)


def test_a_cell_that_should_have_changed_is_blamed_on_the_write_that_left_it(verdicts):
    wakes = changed("PATCH", lambda tables: tables["plants"][0].update(stage="dormant"))
    _, write, read = verdicts(wakes, ROSE, ("PATCH", ROSE[1], {"name": "Dog rose"}), ROSE)
    blame = read.differences[0].blame
    assert (blame.record, blame.fault) == (write.ordinal, "it left plants.stage as it was")


def test_other_rows_are_blamed_on_the_query_and_not_on_their_cells(verdicts):
    garden = Garden()
    garden.tables["plants"].reverse()
    (verdict,) = verdicts(garden, PLANTS)
    assert [(each.kind, each.blame.expression) for each in verdict.differences] == [("order", "query(plants)")]


def test_what_follows_from_a_write_that_only_one_side_made_is_its_consequence(verdicts):
    refused, listed, other = verdicts(Garden(), ("PATCH", ROSE[1], {"name": 5}), PLANTS, ("GET", "/api/beds"))
    assert (refused.differences[0].kind, listed.differences[0].follows, other.agrees) == ("refused", 0, True)
    assert [verdict.in_step for verdict in (refused, listed)] == [True, False]


def test_a_tool_that_gets_its_own_recordings_wrong_is_inexact_and_its_readers_are_not(tmp_path):
    creates = [(*WRITES[0][:2], WRITES[0][2] | {"name": f"Dill {n}", "price": 150 + 37 * n}) for n in range(5)]
    copy = copy_of(tmp_path, Garden(with_tax).record([*LOOK, *creates, *LOOK]))
    sources = [copy.coverage(method, "/api/plants").source for method in ("POST", "GET")]
    assert sources == ["inexact", "state"]
    assert not any(verdict.is_sure and not verdict.agrees for verdict in judge(copy.episode.environment).verdicts)


def test_a_part_that_a_recording_contradicts_is_doubted_with_that_record(tmp_path):
    garden = Garden()
    entries = garden.record(USUAL)
    garden.tables["plants"].insert(2, garden.tables["plants"].pop(0))
    copy = copy_of(tmp_path, [*entries, *garden.record([PLANTS])])
    copy.answer("PATCH", ROSE[1], {"name": "Dog rose"})

    answer = copy.answer(*PLANTS)
    assert (doubts(answer), answer.doubts[0].records) == ({"contradicted": {""}}, (len(USUAL),))
    assert doubts(copy.answer(*ROSE)) == {}
