"""A prior can be switched off, says where it applied, and is measured by a command."""

import subprocess
import sys

import pytest

from tests.support.har import entry, write_har
from tests.support.learning import Copy
from tests.support.paths import ROOT
from tests.support.tapes import Tape, named


@pytest.fixture
def har(tmp_path):
    """Only a missing book was asked for."""
    tape = Tape(tmp_path)
    tape.collection("/shelves", *named("Top", "Middle", "Bottom"))
    tape.collection("/books", *named("Emma", "Dracula", "Kim"))
    tape("GET", "/books/9", {"error": "No such book"}, status=404)
    return write_har(tape.path, *tape.entries)


def test_a_prior_marks_what_it_assumed(har):
    call = Copy(har)
    answer = call.answer("GET", "/shelves/9")

    assert answer.response.body.value == {"error": "No such shelf"}
    assert [doubt.reason for doubt in answer.doubts] == ["assumed"]
    assert "priors: sibling_errors" in call.coverage("GET", "/shelves/{id}").assumed


def test_a_written_value_is_doubted_only_where_a_prior_changed_it(tmp_path):
    trips = [{"id": 1, "stops": ["Bergen", "Oslo"]}, {"id": 2, "stops": ["Lyon", "Nice"]}, {"id": 3, "stops": ["Cork"]}]
    longer = trips[2] | {"stops": ["Cork", "Galway"]}
    entries = (
        entry("GET", "/trips", trips),
        entry("PATCH", "/trips/3", longer, sent={"stops": longer["stops"]}),
        entry("GET", "/trips", [*trips[:2], longer]),
    )
    call = Copy(write_har(tmp_path / "trips.har", *entries))

    as_sent, reordered = (
        call.answer("PATCH", "/trips/1", {"stops": s}) for s in (["Graz", "Linz"], ["Oslo", "Bergen"])
    )

    assert not as_sent.doubts
    assert [(doubt.reason, doubt.pointers) for doubt in reordered.doubts] == [("assumed", ("/stops",))]


def test_without_it_nothing_is_assumed(har):
    call = Copy(har, without=["sibling_errors"])

    assert call.answer("GET", "/shelves/9").source == "refused"
    assert call("GET", "/books/8") == (404, {"error": "No such book"})


@pytest.mark.integration
def test_the_command_says_what_each_prior_earns():
    command = [sys.executable, "-m", "tests.scores.priors", "mailpit"]
    lines = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines()
    rows = {name: (int(applies), int(earns)) for name, applies, earns, *_ in map(str.split, lines[1:])}

    assert rows["sorted_lists"][0] == 1
    assert rows["sorted_lists"][1] > 0
    assert rows["default_documents"] == (0, 0)


def test_the_command_refuses_a_name_that_it_does_not_know():
    done = subprocess.run([sys.executable, "-m", "tests.scores.priors", "jupiter"], cwd=ROOT, capture_output=True)

    assert done.returncode != 0
    assert not done.stdout
