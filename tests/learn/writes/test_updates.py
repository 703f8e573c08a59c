"""What an update changes, and what it leaves."""

import pytest

from tests.support.tapes import LONG_AGO, named


def test_a_patch_keeps_what_it_is_not_sent_and_takes_members_that_no_call_sent(tape):
    books = tape.collection(
        "/books", *named("Emma", "Dune", "Ulysses", pages=[474, 412, 730], updated_at=[LONG_AGO] * 3)
    )
    books.update(1, {"name": "Persuasion"}, updated_at=tape.now)
    books.update(2, {"name": "Solaris"}, updated_at=tape.now)

    _, book = tape.learn()("PATCH", "/books/3", {"pages": 732})

    assert (book["name"], book["pages"]) == ("Ulysses", 732)
    assert book["updated_at"].startswith("2026-01-01T")


def test_a_replacement_resets_what_it_is_not_sent(tape):
    columns = {"city": ["Oslo", "Lima", "Pune", None], "phone": ["555-01", "555-02", "555-03", None]}
    people = tape.collection("/people", *named("Ana", "Bo", "Cleo", "Dev", **columns))
    people.update(1, {"name": "Anna", "city": "Bern", "phone": "555-09"}, "PUT")
    people.update(2, {"name": "Bob", "phone": "555-08"}, "PUT", city=None)

    assert tape.learn()("PUT", "/people/3", {"name": "Clio"})[1] == {
        "id": 3,
        "name": "Clio",
        "city": None,
        "phone": None,
    }


@pytest.mark.parametrize("deep", [False, True])
def test_an_object_is_merged_as_deeply_as_the_capture_shows(tape, deep):
    def merged(old, sent):
        return old | {name: old[name] | part if deep else part for name, part in sent.items()}

    prefs = [
        {"mail": {"daily": "on", "ads": "off"}, "zone": "UTC"},
        {"view": {"rows": 20, "font": "serif"}, "lang": "fr"},
    ]
    prefs.append({"keys": {"save": "F2", "quit": "F4"}, "theme": "dark"})
    users = tape.collection("/users", *named("Ana", "Bo", "Cleo", prefs=prefs))
    for key, sent in ((1, {"mail": {"ads": "weekly"}}), (2, {"view": {"rows": 50}})):
        users.update(key, {"prefs": sent}, prefs=merged(prefs[key - 1], sent))

    _, user = tape.learn()("PATCH", "/users/3", {"prefs": {"keys": {"quit": "Esc"}}})

    assert user["prefs"] == {"keys": {"save": "F2", "quit": "Esc"} if deep else {"quit": "Esc"}, "theme": "dark"}


def test_a_key_and_value_is_added_or_replaced(tape):
    def tags(**values):
        return [{"key": key, "value": value} for key, value in values.items()]

    runs = tape.collection(
        "/runs", *named("Fit", "Tune", "Test", tags=[tags(team="red"), tags(gpu="big"), tags(os="bsd")])
    )
    runs.act(1, "set-tag", {"key": "stage", "value": "early"}, tags=tags(team="red", stage="early"))
    runs.act(2, "set-tag", {"key": "gpu", "value": "small"}, tags=tags(gpu="small"))
    call = tape.learn()

    call("POST", "/runs/3/set-tag", {"key": "seed", "value": "odd"})
    call("POST", "/runs/3/set-tag", {"key": "os", "value": "plan9"})

    assert call("GET", "/runs/3")[1]["tags"] == tags(os="plan9", seed="odd")


def test_a_renamed_row_answers_to_its_new_key_only(tape):
    rows = [{"name": name, "size": size} for name, size in (("alpha", 310), ("bravo", 520), ("delta", 740))]
    models = tape.collection("/models", *rows, key="name")
    tape("GET", "/models/zulu", {"error": "Not found"}, status=404)
    models.update("alpha", {"name": "omega"})
    models.update("bravo", {"name": "sigma"})
    models.list()
    call = tape.learn()

    call("PATCH", "/models/delta", {"name": "gamma"})

    assert call("GET", "/models/gamma") == (200, {"name": "gamma", "size": 740})
    assert call("GET", "/models/delta")[0] == 404


def test_a_closing_time_follows_the_state(tape):
    columns = {"state": ["open", "open", "open", "closed"], "closed_at": [None, None, None, LONG_AGO]}
    bugs = tape.collection("/bugs", *named("Crash", "Typo", "Leak", "Hang", **columns))
    bugs.update(1, {"state": "closed"}, closed_at=tape.now)
    bugs.update(2, {"name": "Typos"})
    call = tape.learn()

    assert call("PATCH", "/bugs/3", {"state": "closed"})[1]["closed_at"].startswith("2026-01-01T")
    assert call("PATCH", "/bugs/4", {"name": "Hangs"})[1]["closed_at"] == LONG_AGO
    assert call("PATCH", "/bugs/4", {"state": "open"})[1]["closed_at"] is None


def test_an_action_counts(tape):
    songs = tape.collection("/songs", *named("Help", "Rain", "Girl", plays=[17, 40, 93]))
    songs.act(1, "play", plays=18)
    songs.act(2, "play", plays=41)

    assert tape.learn()("POST", "/songs/3/play")[1]["plays"] == 94


def test_a_history_row_is_written_only_for_a_change(tape):
    def event(key, job, state):
        return {"id": key, "job_id": job, "new_state": state}

    jobs = tape.collection("/jobs", *named("Mow", "Weed", "Sow", first=11, state=["queued", "running", "queued"]))
    events = tape.collection("/events", event(101, 12, "queued"), event(102, 12, "running"))
    for key, job, state in ((103, 11, "running"), (104, 12, "finished")):
        jobs.update(job, {"state": state})
        events.rows[key] = event(key, job, state)
        events.list()
    jobs.update(13, {"name": "Reap"})
    events.list()
    call = tape.learn()

    for sent in ({"name": "Dig"}, {"state": "queued"}, {"state": "finished"}):
        call("PATCH", "/jobs/13", sent)

    assert call("GET", "/events")[1][2:] == [event(103, 13, "finished")]


def test_a_closing_time_follows_a_state_that_is_another_row(tape):
    stages = named("Fresh", "Busy", "Fixed", "Dropped", first=21, is_closed=[False, False, True, True])
    tape.collection("/stages", *stages)
    columns = {"stage_id": [21, 22, 22, 24], "closed_at": [None, None, None, LONG_AGO]}
    bugs = tape.collection("/bugs", *named("Crash", "Typo", "Leak", "Hang", **columns))
    bugs.update(1, {"stage_id": 23}, closed_at=tape.now)
    bugs.update(2, {"stage_id": 21})
    call = tape.learn()

    assert call("PATCH", "/bugs/3", {"stage_id": 24})[1]["closed_at"].startswith("2026-01-01T")
    assert call("PATCH", "/bugs/4", {"stage_id": 22})[1]["closed_at"] is None


@pytest.mark.parametrize(("action", "recorded"), [("toggle", [1]), ("star", [1, 2])])
def test_a_flag_is_turned_round(tape, action, recorded):
    notes = tape.collection("/notes", *named("Milk", "Bread", "Eggs", starred=[False, True, True]))
    for key in recorded:
        notes.act(key, action, starred=not notes.rows[key]["starred"])
    call = tape.learn()

    assert [call("POST", f"/notes/3/{action}")[1]["starred"] for _ in range(2)] == [False, True]


def test_a_key_is_removed_from_an_object(tape):
    notes = [{"zone": "east", "colour": "plum"}, {"owner": "ana", "colour": "teal"}, {"colour": "rust", "size": "big"}]
    cards = tape.collection("/cards", *named("Plan", "Ship", "Test", notes=notes))
    cards.act(1, "unset", {"key": "zone"}, notes={"colour": "plum"})
    cards.act(2, "unset", {"key": "owner"}, notes={"colour": "teal"})

    assert tape.learn()("POST", "/cards/3/unset", {"key": "colour"})[1]["notes"] == {"size": "big"}
