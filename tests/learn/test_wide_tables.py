"""A wide table is learned whole, in a bounded search. The real caps take a large capture, so tests lower them."""

from importlib import import_module
from random import Random

import pytest

from reapipe.learn.fit import Traffic, fit
from tests.support.har import entry, write_har
from tests.support.learning import Copy
from tests.support.tapes import Tape

ORIGINS = import_module("reapipe.learn.computed.origins")


def noise(rows, columns):
    """Rows whose columns follow from nothing."""
    random = Random(1)
    return [{"id": 100 + row} | {f"m{n}": random.randrange(3, 9) for n in range(columns)} for row in range(rows)]


def pen(number, name):
    return {"id": number, "name": name, "url": f"http://app.test/pens/{number}/{name}"}


@pytest.mark.parametrize(("cap", "steps"), [("STEPS_PER_COLUMN", 100), ("_STEPS_PER_TABLE", 2000)])
def test_a_wide_table_leaves_steps_for_the_next(tmp_path, monkeypatch, cap, steps):
    monkeypatch.setattr(f"reapipe.learn.computed.{cap}", steps)
    pens = [pen(number, name) for number, name in enumerate(("Quill", "Biro", "Marker", "Crayon"), 11)]
    gauges = noise(12, 20)
    calls = (
        entry("GET", "/api/gauges", gauges),
        entry("GET", "/api/gauges/100", gauges[0]),
        entry("GET", "/api/pens", pens),
        entry("PATCH", "/api/pens/11", pen(11, "Swan"), sent={"name": "Swan"}),
        entry("GET", "/api/pens", [pen(11, "Swan"), *pens[1:]]),
    )
    copy = Copy(write_har(tmp_path / "wide.har", *calls), steps=8000)

    assert [table.name for table in copy.model.tables] == ["gauges", "pens"]
    assert copy("PATCH", "/api/pens/12", {"name": "Bic"}) == (200, pen(12, "Bic"))


def test_only_the_cheapest_totals_over_a_wide_table_are_tried(tmp_path, monkeypatch):
    def boxes(notes):
        held = [note["box_id"] for note in notes]
        return [{"id": box, "name": f"Box {'ABCD'[box - 71]}", "note_count": held.count(box)} for box in range(71, 75)]

    def steps(most):
        monkeypatch.setattr(ORIGINS, "_MOST_ORIGINS", most)
        return fit(Traffic(copy.api.plain, copy.tools)).steps

    gauges = [gauge | {"box_id": 71 + gauge["id"] % 4} for gauge in noise(6, 8)]
    notes = [{"id": number, "box_id": box} for number, box in enumerate((71, 71, 71, 72, 72, 73, 71), 501)]
    calls = (
        entry("GET", "/api/boxes", boxes(notes)),
        entry("GET", "/api/gauges", gauges),
        entry("GET", "/api/notes", notes),
        entry("DELETE", "/api/notes/507", status=204),
        entry("GET", "/api/notes", notes[:-1]),
    )
    monkeypatch.setattr(ORIGINS, "_MOST_ORIGINS", 20)
    copy = Copy(write_har(tmp_path / "wide.har", *calls))

    copy("DELETE", "/api/notes/504")

    assert copy("GET", "/api/boxes") == (200, boxes(notes[:3] + notes[4:]))
    assert steps(20) < steps(800)


@pytest.mark.integration
def test_every_member_of_a_wide_row_is_stored_as_it_is_sent(tmp_path):
    def answers(turn):
        random = Random(turn)
        return {f"question_{number}": random.randrange(4) for number in range(520)}

    tape = Tape(tmp_path)
    forms = tape.collection("/forms", {"id": 1} | answers(0))
    forms.create(answers(1), id=2)
    forms.create(answers(2), id=3)
    sent = answers(3)

    assert tape.learn()("POST", "/forms", sent) == (201, {"id": 2} | sent)


def shelved(book, shelf):
    return book | {"shelf_id": shelf["id"], "place": f"{shelf['name']} / {book['title']}"}


@pytest.fixture
def library(tmp_path):
    """A book's place follows from its shelf's name, and a shelf's span from its newest book's title."""
    titles = "Ashes", "Brine", "Comet", "Drift", "Eaves", "Fable", "Gully", "Heron"
    shelves = [{"id": 71 + n, "name": name, "note": ""} for n, name in enumerate(("Attic", "Hall", "Porch", "Study"))]
    books = [shelved({"id": 501 + n, "title": title}, shelves[n % 4]) for n, title in enumerate(titles)]
    shelves = [shelf | {"span": f"Up to {books[4 + n]['title']}"} for n, shelf in enumerate(shelves)]
    return write_har(
        tmp_path / "library.har",
        entry("GET", "/api/shelves", shelves),
        entry("GET", "/api/books", books),
        entry("PATCH", "/api/shelves/71", shelves[0] | {"note": "dusty"}, sent={"note": "dusty"}),
        entry("GET", "/api/shelves/71", shelves[0] | {"note": "dusty"}),
        entry("DELETE", "/api/books/501", status=204),
        entry("GET", "/api/books", books[1:]),
    )


@pytest.mark.parametrize(
    ("write", "path", "column"),
    [
        (("PATCH", "/api/shelves/72", {"note": "damp"}), "/api/books", "books.place"),
        (("DELETE", "/api/books/506"), "/api/shelves", "shelves.span"),
    ],
)
def test_a_formula_that_the_search_did_not_reach_is_named_and_doubted(library, monkeypatch, write, path, column):
    def outcome():
        copy = Copy(library)
        copy(*write)
        doubted = {
            pointer.rpartition("/")[2] for doubt in copy.answer("GET", path).doubts for pointer in doubt.pointers
        }
        return column.partition(".")[2] in doubted, copy.coverage("GET", path).unexplained

    assert outcome() == (False, ())
    monkeypatch.setattr("reapipe.learn.computed.STEPS_PER_COLUMN", 1)
    assert outcome() == (True, (f"the search ran out of steps for {column}",))
