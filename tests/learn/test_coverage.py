"""Coverage names each gap, and recording what its hint asks for closes it."""

import pytest

from tests.support.har import entry, write_har
from tests.support.learning import Copy

NOTES = [{"id": 1, "title": "Buy flour"}, {"id": 2, "title": "Call the bank"}, {"id": 3, "title": "Mend the fence"}]
NEW, NEWER = {"id": 4, "title": "Wash up"}, {"id": 5, "title": "Feed the cat"}
RENAMED = {"id": 2, "title": "Ring the bank"}
LIST, ITEM = "/api/notes", "/api/notes/{id}"


def listing(*notes):
    return entry("GET", LIST, list(notes))


def create(note):
    return entry("POST", LIST, note, sent={"title": note["title"]}, status=201)


def show(note):
    return entry("GET", f"{LIST}/{note['id']}", note)


def rename(note):
    return entry("PATCH", f"{LIST}/{note['id']}", note, sent={"title": note["title"]})


def lost(call):
    call["request"] |= {"bodySize": 19, "postData": {"mimeType": "application/json"}}
    return call


def star(number):
    return entry("POST", f"{LIST}/{number}/star", status=204)


def starred(*numbers):
    return listing(*(note | {"starred": note["id"] in numbers} for note in NOTES))


def weather(city, degrees):
    return entry("GET", f"/api/cities/{city}/days/{city + 20}", {"degrees": degrees, "sky": "clear"})


def theme(name):
    return entry("GET", "/api/settings", {"theme": name, "language": "en"})


def set_theme(name):
    return entry("PUT", "/api/settings", sent={"theme": name}, status=204)


def text_of(note):
    return entry("GET", f"{LIST}/{note['id']}/text", ["A kilo", "Before noon", "By the gate"][note["id"] - 1])


CITIES = entry("GET", "/api/cities", [{"id": 7, "name": "Oslo"}, {"id": 8, "name": "Lima"}])

GAPS = {
    "no-call": (
        ("POST", LIST, "withheld", f"then GET {LIST}"),
        [listing(*NOTES), entry("POST", LIST, {"message": "title is required"}, sent={}, status=422)],
        [create(NEW), listing(*NOTES, NEW)],
    ),
    "body-unusable": (
        ("POST", LIST, "withheld", f"lacks the request bodies of POST {LIST}"),
        [listing(*NOTES), lost(create(NEW))],
        [create(NEWER), listing(*NOTES, NEW, NEWER)],
    ),
    "unconfirmed": (
        ("POST", LIST, "inferred", f"Record POST {LIST} again, then GET {LIST}."),
        [listing(*NOTES), create(NEW)],
        [create(NEWER), listing(*NOTES, NEW, NEWER)],
    ),
    "contradicted": (
        ("PATCH", ITEM, "withheld", f"GET {ITEM}"),
        [listing(*NOTES), show(NOTES[1]), rename(RENAMED), show(NOTES[1])],
        [rename(RENAMED), show(RENAMED), rename(NEW | {"id": 3}), show(NEW | {"id": 3})],
    ),
    "no-observation": (
        ("POST", f"{ITEM}/star", "withheld", f"Record GET {LIST}, then POST {ITEM}/star"),
        [starred(1), star(1), starred(1)],
        [starred(1), star(2), starred(1, 2)],
    ),
    "no-state-target": (
        ("PUT", "/api/settings", "withheld", "Record a read of what it writes, then PUT /api/settings"),
        [listing(*NOTES), set_theme("dark")],
        [theme("dark"), set_theme("light"), theme("light")],
    ),
    "path-varies": (
        ("GET", "/api/cities/{city_id}/days/{id}", "recorded", "{id} names, then GET"),
        [listing(*NOTES), weather(7, 4), weather(8, 21)],
        [CITIES, weather(7, 4), weather(8, 21)],
    ),
    "own-text": (
        ("GET", f"{ITEM}/text", "recorded", "for each row"),
        [listing(*NOTES), text_of(NOTES[0]), text_of(NOTES[1])],
        [text_of(NOTES[2])],
    ),
}


@pytest.fixture
def learned(tmp_path):
    return lambda *entries, **options: Copy(write_har(tmp_path / "capture.har", *entries), **options)


@pytest.mark.parametrize("reason", GAPS)
def test_following_a_hint_closes_its_gap(learned, reason):
    (method, template, source, advice), capture, more = GAPS[reason]
    gap = learned(*capture).coverage(method, template)
    assert (gap.source, gap.reason) == (source, reason)
    assert advice in gap.hint
    closed = learned(*capture, *more).coverage(method, template)
    standing = ("inexact", "differs") if reason == "contradicted" else ("state", None)  # That record is still there.
    assert (closed.source, closed.reason, closed.hint) == (*standing, None)


@pytest.mark.parametrize(
    ("method", "template", "calls"),
    [
        ("PATCH", ITEM, [rename(RENAMED), show(NOTES[1])]),
        ("DELETE", ITEM, [entry("DELETE", f"{LIST}/2", status=204), show(NOTES[1])]),
        ("POST", LIST, [create(NEW), entry("GET", f"{LIST}/4", {"message": "Not found"}, status=404)]),
    ],
)
def test_a_write_that_does_not_last_names_the_read_that_shows_it(learned, method, template, calls):
    gap = learned(listing(*NOTES), show(NOTES[1]), *calls).coverage(method, template)
    assert (gap.source, gap.reason, gap.contradicted_by) == ("withheld", "contradicted", 3)


def test_a_read_that_leaves_out_the_changed_column_confirms_nothing(learned):
    def detail(text):
        return NOTES[1] | {"text": text}

    edit = entry("PATCH", f"{LIST}/2", detail("Ask about the loan"), sent={"text": "Ask about the loan"})
    copy = learned(listing(*NOTES), show(detail("Before noon")), edit, listing(*NOTES))
    assert copy.coverage("PATCH", ITEM).source == "inferred"


def test_a_recorded_read_answers_the_values_that_were_recorded(learned):
    def convert(amount, result):
        return entry("GET", f"/api/convert?amount={amount}", {"result": result})

    capture = [listing(*NOTES), convert(3, "three"), convert(8, "eight")]
    gap = learned(*capture).coverage("GET", "/api/convert")
    assert (gap.source, gap.reason) == ("recorded", "query-varies")
    assert learned(*capture, convert(5, "five"))("GET", "/api/convert?amount=5") == (200, {"result": "five"})


def test_a_recorded_search_answers_the_bodies_that_were_recorded(learned):
    def search(place, distance):
        return entry("POST", "/api/search", {"distance": distance, "unit": "km"}, sent={"place": place})

    capture = [listing(*NOTES), search("far", 31), search("near", 7)]
    assert learned(*capture).coverage("POST", "/api/search").reason == "query-body"
    assert learned(*capture, search("mid", 12))("POST", "/api/search", {"place": "mid"})[1]["distance"] == 12


def test_borrowed_errors_are_listed_as_assumed(learned):
    missing = entry("GET", f"{LIST}/9", {"message": "Not found"}, status=404)
    copy = learned(listing(*NOTES), rename(RENAMED), show(RENAMED), missing)
    assert "errors worded as on other tools: missing-row" in copy.coverage("PATCH", ITEM).assumed
    assert copy.coverage("GET", ITEM).assumed == ()


def test_running_out_of_steps_is_reported(learned):
    capture = [listing(*NOTES), create(NEW), listing(*NOTES, NEW)]
    assert "the search ran out of steps" in learned(*capture, steps=1).coverage("POST", LIST).unexplained
    assert learned(*capture).coverage("POST", LIST).unexplained == ()
