"""Errors that take more than a faulty member to bring about, each from a small capture."""

import pytest

from tests.support.har import entry, write_har
from tests.support.learning import Copy

NOTES = [
    {"id": 1, "title": "Buy flour", "status": "open", "version": 3},
    {"id": 2, "title": "Call the bank", "status": "locked", "version": 7},
    {"id": 3, "title": "Mend the fence", "status": "open", "version": 5},
    {"id": 4, "title": "Pay the rent", "status": "locked", "version": 4},
]
EDITED = NOTES[0] | {"title": "Buy rye flour", "version": 4}
READS = (entry("GET", "/api/notes", NOTES), entry("GET", "/api/notes/1", NOTES[0]))
EDIT = (entry("PATCH", "/api/notes/1", EDITED, sent={"title": EDITED["title"]}), entry("GET", "/api/notes/1", EDITED))
NOT_FOUND = entry("GET", "/api/notes/90", {"message": "No note 90"}, status=404)


@pytest.fixture
def learned(tmp_path):
    return lambda *entries: Copy(write_har(tmp_path / "capture.har", *entries))


def test_a_state_stops_a_write_to_every_row_in_it(learned):
    locked = entry("PATCH", "/api/notes/2", {"message": "Note 2 is locked"}, sent={"title": "Ring"}, status=423)
    copy = learned(*READS, *EDIT, locked)
    assert copy("PATCH", "/api/notes/4", {"title": "Pay"}) == (423, {"message": "Note 4 is locked"})
    assert copy("GET", "/api/notes/4") == (200, NOTES[3])
    assert copy("PATCH", "/api/notes/3", {"title": "Mend"})[0] == 200


def test_a_stale_version_is_refused_with_both_versions(learned):
    stale = {"message": "Version conflict: sent 2, but the note is at 7"}
    copy = learned(
        *READS,
        entry("PUT", "/api/notes/1", EDITED, sent={"title": EDITED["title"], "version": 3}),
        entry("GET", "/api/notes/1", EDITED),
        entry("PUT", "/api/notes/2", stale, sent={"title": "Ring", "version": 2}, status=409),
    )
    expected = {"message": "Version conflict: sent 1, but the note is at 5"}
    assert copy("PUT", "/api/notes/3", {"title": "Mend", "version": 1}) == (409, expected)
    assert copy("PUT", "/api/notes/3", {"title": "Mend", "version": 5})[0] == 200


def test_a_stale_header_is_refused(learned):
    def put(number, tag, answer, status):
        sent, headers = {"title": EDITED["title"]}, {"If-Match": f'"{tag}"'}
        return entry("PUT", f"/api/notes/{number}", answer, sent=sent, status=status, request_headers=headers)

    copy = learned(*READS, put(1, 3, EDITED, 200), EDIT[1], put(2, 6, {"message": "Precondition failed"}, 412))
    assert copy("PUT", "/api/notes/3", {"title": "Mend"}, {"if-match": '"4"'})[0] == 412
    assert copy("PUT", "/api/notes/3", {"title": "Mend"}, {"if-match": '"5"'})[0] == 200


def test_an_error_keeps_its_headers(learned):
    copy = learned(*READS, entry("GET", "/api/notes/90", status=404, headers={"X-Error": "no note 90"}))
    assert copy.respond("GET", "/api/notes/55").headers == (("x-error", "no note 55"),)


def test_a_malformed_key_differs_from_a_missing_one(learned):
    malformed = entry("GET", "/api/notes/abc", {"message": "Invalid id: abc"}, status=400)
    copy = learned(*READS, *EDIT, NOT_FOUND, malformed)
    assert copy("PATCH", "/api/notes/xyz", {"title": "Mend"}) == (400, {"message": "Invalid id: xyz"})
    assert copy("PATCH", "/api/notes/55", {"title": "Mend"}) == (404, {"message": "No note 55"})


def test_a_tool_that_never_succeeded_gives_its_errors_and_nothing_else(learned):
    copy = learned(*READS, entry("DELETE", "/api/notes/90", {"message": "Cannot remove 90"}, status=404))
    assert copy("DELETE", "/api/notes/55") == (404, {"message": "Cannot remove 55"})
    assert copy("DELETE", "/api/notes/1")[1]["error"] == "withheld"


def test_an_unexplained_failure_answers_its_own_request_only(learned):
    crash = entry("PATCH", "/api/notes/3", {"message": "Oops"}, sent={"title": "Mend it"}, status=500)
    copy = learned(*READS, *EDIT, crash)
    assert copy("PATCH", "/api/notes/3", {"title": "Mend it"}) == (500, {"message": "Oops"})
    assert copy.answer("PATCH", "/api/notes/3", {"title": "Mend it"}).source == "recording"
    assert copy("PATCH", "/api/notes/3", {"title": "Mend"})[0] == 200
    assert "the 500 of record 4" in copy.coverage("PATCH", "/api/notes/{id}").unexplained


def test_an_unknown_member_is_named(learned):
    unknown = {"message": 'json: unknown field "colour"'}
    copy = learned(*READS, *EDIT, entry("PATCH", "/api/notes/3", unknown, sent={"colour": "red"}, status=400))
    assert copy("PATCH", "/api/notes/3", {"size": 2}) == (400, {"message": 'json: unknown field "size"'})
    assert copy("PATCH", "/api/notes/3", {"status": "locked"})[0] == 200


def test_a_wrong_type_is_named_on_other_members(learned):
    def error(sent, member, wanted):
        return {"message": f"json: cannot unmarshal {sent} into Go struct field .{member} of type {wanted}"}

    wrong = entry("PATCH", "/api/notes/3", error("number", "title", "string"), sent={"title": 5}, status=400)
    copy = learned(*READS, *EDIT, wrong)
    assert copy("PATCH", "/api/notes/3", {"status": ["open"]}) == (400, error("array", "status", "string"))


def test_an_unknown_field_in_a_filter_is_named(learned):
    copy = learned(
        *READS,
        entry("GET", "/api/notes?filter=status='open'", NOTES[::2]),
        entry("GET", "/api/notes?filter=colour='red'", {"message": "Unknown field colour"}, status=400),
    )
    assert copy("GET", "/api/notes?filter=status='open' and size>3") == (400, {"message": "Unknown field size"})
    assert copy("GET", "/api/notes?filter=version>5") == (200, [NOTES[1]])


def test_a_page_past_the_end_is_refused_until_it_has_rows(learned):
    pages = [entry("GET", f"/api/notes?page={n + 1}&per_page=2", NOTES[2 * n : 2 * n + 2]) for n in range(2)]
    copy = learned(
        *READS, *pages, entry("GET", "/api/notes?page=9&per_page=2", {"detail": "Invalid page."}, status=404)
    )
    assert copy("GET", "/api/notes?page=3&per_page=2") == (404, {"detail": "Invalid page."})
    assert copy("GET", "/api/notes?page=3&per_page=1") == (200, [NOTES[2]])


def test_a_sent_word_that_every_error_holds_is_not_filled_in(learned):
    def missing(method, number, **sent):
        return entry(method, f"/api/notes/{number}", {"message": f"not found: {number}"}, status=404, **sent)

    copy = learned(*READS, *EDIT, missing("GET", 90), missing("PATCH", 91, sent={"title": "found"}))
    assert copy("PATCH", "/api/notes/55", {"title": "paid"}) == (404, {"message": "not found: 55"})


def test_a_row_whose_status_is_error_is_no_failure(learned):
    jobs = [{"id": 1, "name": "Backup", "status": "error"}, {"id": 2, "name": "Export", "status": "done"}]
    copy = learned(entry("GET", "/api/jobs", jobs), entry("GET", "/api/jobs/1", jobs[0]))
    assert copy("GET", "/api/jobs/2") == (200, jobs[1])


def test_deleting_a_row_that_no_read_showed_does_not_make_every_delete_succeed(learned):
    deletes = (entry("DELETE", f"/api/notes/{number}", status=204) for number in (3, 2, 6))
    copy = learned(*READS, *deletes, entry("GET", "/api/notes", NOTES[::3]), NOT_FOUND)
    assert copy("DELETE", "/api/notes/55") == (404, {"message": "No note 55"})


def procedure(method, params, number=1):
    return {"jsonrpc": "2.0", "method": method, "id": number, "params": params}


def rpc(method, params, **reply):
    return entry("POST", "/jsonrpc.php", {"jsonrpc": "2.0", "id": 1, **reply}, sent=procedure(method, params))


def test_json_rpc_fails_with_false_null_or_an_error(learned):
    new = {"id": 5, "title": "Wash up", "status": "open", "version": 1}
    invalid = {"code": -32602, "message": "Invalid params", "data": "Missing argument: title"}
    copy = learned(
        rpc("getAllNotes", {}, result=NOTES),
        rpc("getNote", {"note_id": 1}, result=NOTES[0]),
        rpc("createNote", {"title": "Wash up"}, result=5),
        rpc("removeNote", {"note_id": 3}, result=True),
        rpc("getAllNotes", {}, result=[*NOTES[:2], NOTES[3], new]),
        rpc("getNote", {"note_id": 90}, result=None),
        rpc("removeNote", {"note_id": 90}, result=False),
        rpc("createNote", {"title": ""}, result=False),
        rpc("createNote", {}, error=invalid),
    )
    for method, params, reply in (
        ("getNote", {"note_id": 55}, {"result": None}),
        ("removeNote", {"note_id": 55}, {"result": False}),
        ("removeNote", {"note_id": 2}, {"result": True}),
        ("removeNote", {"note_id": 2}, {"result": False}),
        ("createNote", {"title": " "}, {"result": False}),
        ("createNote", {"status": "open"}, {"error": invalid}),
        ("getNote", {}, {"error": invalid | {"data": "Missing argument: note_id"}}),
    ):
        assert copy("POST", "/jsonrpc.php", procedure(method, params, 8)) == (200, {"jsonrpc": "2.0", "id": 8, **reply})


def test_graphql_errors_point_into_the_other_operations_document(learned):
    documents = {
        "notes": "query All { notes { id title status version } }",
        "note": "query One($id: ID!) { note(id: $id) { id title status version } }",
        "editNote": "mutation Edit($id: ID!, $title: String) {\n  editNote(id: $id, title: $title) { id title } }",
    }

    def ask(field, **variables):
        return {"query": documents[field], "variables": variables}

    def call(field, answer, **variables):
        return entry("POST", "/graphql", {"data": {field: answer}}, sent=ask(field, **variables))

    def missing(field, number, line, column):
        error = {"message": f"No note {number}", "locations": [{"line": line, "column": column}], "path": [field]}
        return {"errors": [error], "data": {field: None}}

    copy = learned(
        call("notes", NOTES),
        call("note", NOTES[0], id=1),
        call("editNote", {"id": 1, "title": EDITED["title"]}, id=1, title=EDITED["title"]),
        call("note", EDITED, id=1),
        entry("POST", "/graphql", missing("note", 90, 1, 23), sent=ask("note", id=90)),
    )
    assert copy("POST", "/graphql", ask("editNote", id=55, title="Mend")) == (200, missing("editNote", 55, 2, 3))


def test_a_name_is_unique_under_the_parent_in_the_path(learned):
    def sprints(team, *rows):
        return entry(
            "GET", f"/api/teams/{team}/sprints", [{"id": n, "name": name, "team_id": team} for n, name in rows]
        )

    def create(name, answer, status):
        return entry("POST", "/api/teams/1/sprints", answer, sent={"name": name}, status=status)

    taken = {"errors": ["Name has already been taken"]}
    copy = learned(
        entry("GET", "/api/teams", [{"id": 1, "name": "Billing"}, {"id": 2, "name": "Mobile"}]),
        sprints(1, (11, "Alpha"), (12, "Beta")),
        sprints(2, (13, "Gamma")),
        create("Delta", {"id": 14, "name": "Delta", "team_id": 1}, 201),
        sprints(1, (11, "Alpha"), (12, "Beta"), (14, "Delta")),
        create("Alpha", taken, 422),
    )
    assert copy("POST", "/api/teams/2/sprints", {"name": "Gamma"}) == (422, taken)
    assert copy("POST", "/api/teams/2/sprints", {"name": "Beta"})[0] == 201


NEW = {"id": 5, "title": "Wash up", "status": "open", "version": 1}
CREATE = (entry("POST", "/api/notes", NEW, sent={"title": "Wash up"}, status=201), entry("GET", "/api/notes/5", NEW))


def refused_create(sent, answer, status=400):
    return entry("POST", "/api/notes", answer, sent=sent, status=status)


def test_a_chosen_key_that_is_taken_is_refused(learned):
    copy = learned(*READS, *CREATE, refused_create({"id": 1, "title": "Twin"}, {"message": "duplicate id"}, 500))
    assert copy("POST", "/api/notes", {"id": 3, "title": "Again"}) == (500, {"message": "duplicate id"})
    assert copy("POST", "/api/notes", {"title": "Twin"})[0] == 201


def test_a_badly_spelt_member_does_not_bar_every_new_member(learned):
    copy = learned(*READS, *CREATE, refused_create({"title": "Odd", "_size": 1}, {"reason": "Bad member: _size"}))
    assert copy("POST", "/api/notes", {"title": "Odd", "_rank": 2}) == (400, {"reason": "Bad member: _rank"})
    assert copy("POST", "/api/notes", {"title": "Even", "rank": 2})[0] == 201


def test_a_body_is_sent_back_with_its_defaults(learned):
    def missing(**sent):
        return {"detail": [{"loc": ["body", "title"], "msg": "Field required", "input": sent | {"tags": []}}]}

    copy = learned(*READS, *CREATE, refused_create({"status": "open"}, missing(status="open"), 422))
    assert copy("POST", "/api/notes", {"version": 2}) == (422, missing(version=2))


def test_an_unstated_bound_is_a_usual_one(learned):
    copy = learned(*READS, *CREATE, refused_create({"title": "Odd", "version": 150}, {"message": "Bad version"}))
    assert [copy("POST", "/api/notes", {"title": "Odd", "version": n})[0] for n in (100, 101)] == [201, 400]


def test_a_filter_in_json_may_be_unreadable_or_use_an_unknown_operator(learned):
    copy = learned(
        *READS,
        entry("GET", '/api/notes?where={"version":{"$gt":4}}', NOTES[1:3]),
        entry("GET", "/api/notes?where={oops", {"error": "Internal error"}, status=500),
        entry("GET", '/api/notes?where={"version":{"$near":3}}', {"error": "bad constraint: $near"}, status=400),
    )
    assert copy("GET", "/api/notes?where=[nope") == (500, {"error": "Internal error"})
    assert copy("GET", '/api/notes?where={"id":{"$around":3}}') == (400, {"error": "bad constraint: $around"})
    assert copy("GET", '/api/notes?where={"version":{"$lt":4}}') == (200, [NOTES[0]])


def test_a_protected_row_does_not_protect_its_like(learned):
    refusal = {"message": "You cannot delete this"}
    copy = learned(
        *READS,
        entry("DELETE", "/api/notes/3", status=204),
        entry("GET", "/api/notes", [*NOTES[:2], NOTES[3]]),
        entry("DELETE", "/api/notes/1", refusal, status=400),
    )
    assert copy("DELETE", "/api/notes/1") == (400, refusal)
    assert copy("DELETE", "/api/notes/3")[0] == 204


def test_a_row_that_counts_others_is_in_use(learned):
    boards = [{"id": n, "name": name, "card_count": n % 3} for n, name in enumerate(("Ideas", "Bugs", "Trips"), 1)]
    copy = learned(
        entry("GET", "/api/boards", boards),
        entry("DELETE", "/api/boards/3", status=204),
        entry("GET", "/api/boards", boards[:2]),
        entry("DELETE", "/api/boards/2", {"message": "Board is not empty"}, status=409),
    )
    assert copy("DELETE", "/api/boards/1") == (409, {"message": "Board is not empty"})


def test_an_end_may_not_come_before_its_start(learned):
    def trip(start, end):
        return {"title": f"Trip {start}", "start": f"2026-03-{start}", "end": f"2026-03-{end}"}

    trips = [{"id": number} | trip(10 + number, 20) for number in (1, 2, 3)]
    backwards = {"message": "The end must be after the start"}
    copy = learned(
        entry("GET", "/api/trips", trips[:2]),
        entry("POST", "/api/trips", trips[2], sent=trip(13, 20), status=201),
        entry("GET", "/api/trips", trips),
        entry("POST", "/api/trips", backwards, sent=trip(25, 15), status=400),
    )
    assert copy("POST", "/api/trips", trip(19, 18)) == (400, backwards)
    assert copy("POST", "/api/trips", trip(14, 15))[0] == 201


def test_a_row_may_not_be_its_own_parent(learned):
    def move(number, parent, answer, status):
        return entry("PATCH", f"/api/notes/{number}", answer, sent={"parent_id": parent}, status=status)

    notes = [note | {"parent_id": 1 if note["id"] == 2 else None} for note in NOTES]
    moved, circular = notes[2] | {"parent_id": 2}, {"message": "A note cannot be inside itself"}
    reads = (entry("GET", "/api/notes", notes), entry("GET", "/api/notes/3", moved))
    copy = learned(reads[0], move(3, 2, moved, 200), reads[1], move(1, 1, circular, 400))
    assert copy("PATCH", "/api/notes/4", {"parent_id": 4}) == (400, circular)
    assert copy("PATCH", "/api/notes/4", {"parent_id": 1})[0] == 200


def test_a_body_that_is_no_object_is_refused_by_every_write(learned):
    copy = learned(*READS, *CREATE, *EDIT, refused_create([1], {"message": "Invalid JSON"}))
    assert copy("PATCH", "/api/notes/2", [2]) == (400, {"message": "Invalid JSON"})


def test_a_rare_error_is_learned_among_many_of_another_kind(learned):
    missing = [entry("GET", f"/api/notes/{n}", {"message": f"No note {n}"}, status=404) for n in range(100, 300)]
    malformed = entry("GET", "/api/notes/abc", {"message": "Invalid id: abc"}, status=400)
    assert learned(*READS, *missing, malformed)("GET", "/api/notes/xyz") == (400, {"message": "Invalid id: xyz"})


@pytest.mark.parametrize("message", ["The slot is already in use", "Duplicate slot", "The slot is taken"])
def test_a_value_that_was_in_use_does_not_make_the_accepted_ones_the_only_choices(learned, message):
    pens = [{"id": number, "name": name} for number, name in enumerate(("Quill", "Biro", "Marker"), 1)]
    copy = learned(
        entry("GET", "/api/pens", pens[:1]),
        entry("POST", "/api/pens", pens[1], sent={"name": "Biro", "slot": "left"}, status=201),
        entry("POST", "/api/pens", pens[2], sent={"name": "Marker", "slot": "right"}, status=201),
        entry("POST", "/api/pens", {"error": message}, sent={"name": "Fude", "slot": "top"}, status=400),
        entry("GET", "/api/pens", pens),
    )
    assert copy("POST", "/api/pens", {"name": "Brush", "slot": "back"}) == (201, {"id": 2, "name": "Brush"})
