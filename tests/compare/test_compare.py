"""Each case scripts an environment's answers, right or wrong, beside the application's."""

import base64
import hashlib
import itertools
import json

import msgspec
import pytest

from reapipe.capture import read_capture
from reapipe.compare import Report, compare
from reapipe.refusal import Refusal
from tests.support.har import entry, write_har
from tests.support.paths import APPLICATIONS, capture_of, probes_of, shared
from tests.support.scripted import Scripted

SEEDED, THEIRS, OURS, OTHER = "M7pa1XsD9ptwrm0r", "wRQm8tfGJk9RyiOH", "cv4ZP0v7jp9SdPC4", "k0RIBRWp9lCa1EIn"
OLD, THEIR_NOW, OUR_NOW = "2025-06-01T10:00:00Z", "2026-01-02T00:00:05Z", "2026-01-01T00:00:09Z"
RED, BLUE = {"id": 1, "name": "red"}, {"id": 2, "name": "blue"}
CAPTURE = [
    entry("GET", "/api/tags?page=1&cursor=x", [RED, BLUE]),
    entry("POST", "/api/tags", {"id": 3, "name": "green"}, sent={"name": "green"}),
    entry("GET", "/api/tags/1", RED),
    entry("GET", "/api/notes", [{"id": SEEDED, "title": "Plan", "updated_at": OLD}]),
    entry("POST", "/api/notes", {"id": "Nv6RfhUTF1DggYEo"}, sent={"title": "New"}),
    entry("PUT", f"/api/notes/{SEEDED}", {"id": SEEDED}, sent={"title": "Plan"}),
]


def step(line, live, ours, *, sent=None, statuses=(200, 200), headers=(None, None)):
    sides = zip((live, ours), statuses, headers, strict=True)
    return [entry(*line.split(), body, sent=sent, status=status, headers=extra) for body, status, extra in sides]


@pytest.fixture
def run(tmp_path):
    def run(*steps, capture=CAPTURE, drawn=False):
        """With `drawn`, our secrets are the engine's own random tokens and not stand-ins."""
        timed = [{**live, "startedDateTime": f"2026-01-02T00:00:{n:02}Z"} for n, (live, _) in enumerate(steps)]
        scripted = write_har(tmp_path / "ours.har", *(ours for _, ours in steps))
        answers = read_capture(scripted, keep_secrets=drawn).records
        environment = Scripted(read_capture(write_har(tmp_path / "c.har", *capture)), [r.response for r in answers])
        report = compare(environment.served(), {"probe": read_capture(write_har(tmp_path / "probe.har", *timed))})
        return report, environment.requests

    return run


def kinds(report):
    return [[found.kind for found in step.differences] for step in report.probes[0].steps]


def cursor(**members):
    return base64.b64encode(json.dumps(members).encode()).decode()


@pytest.mark.parametrize(
    ("live", "ours"),
    [
        ({"a": 1.0, "b": None}, {"b": None, "a": 1}),
        ({"id": THEIRS, "url": f"/n/{THEIRS}?x=1"}, {"id": OURS, "url": f"/n/{OURS}?x=1"}),
        ({THEIRS: {"n": 1}}, {OURS: {"n": 1}}),
        ({"at": THEIR_NOW, "text": f"Made {THEIR_NOW}."}, {"at": OUR_NOW, "text": f"Made {OUR_NOW}."}),
        ({"at": "2026-01-02T00:00:05.2Z"}, {"at": "2026-01-01T00:00:09.125Z"}),
        ({"created": 1767312005000}, {"created": 1767225609000}),
        ({"expires": "2026-02-01T00:00:05Z"}, {"expires": "2026-01-31T00:00:09Z"}),
        ({"id": f"note_{THEIRS}"}, {"id": f"note_{OURS}"}),
        ({"next": cursor(id=THEIRS, n=2)}, {"next": cursor(id=OURS, n=2)}),
        ({"token": "8813441c03f277c4a853c1777efe0aed"}, {"token": "46a8595caab51314bbb4d1d83c056b65"}),
        ([{"id": THEIRS, "title": "Plan"}], [{"id": SEEDED, "title": "Plan"}]),
        ([{"run_time": 29.630948}], [{"run_time": 6.45538}]),
        ({"rev": "2-baac648df7c8137b838bfec55fc56dfb"}, {"rev": "2-f0ef38ac73d194fd31a24e643cb9c27e"}),
        ({"took": 11, "processingTimeMs": 1}, {"took": 0, "processingTimeMs": 0}),
        ({"job": {"duration": "PT0.007080284S"}}, {"job": {"duration": "PT0.000184715S"}}),
    ],
)
def test_what_the_application_made_up_may_differ(run, live, ours):
    assert kinds(run(step("POST /api/notes", live, ours, sent={}))[0]) == [[]]


@pytest.mark.parametrize(
    ("live", "ours", "kind"),
    [
        ({"a": 1}, {}, "missing-field"),
        ({"a": None}, {}, "missing-field"),
        ({}, {"a": None}, "extra-field"),
        ({"a": 1}, {"a": True}, "value"),
        ({"a": 1}, {"a": "1"}, "value"),
        ({"a": [RED, BLUE]}, {"a": [RED]}, "length"),
        ({"a": [RED, BLUE]}, {"a": [BLUE, RED]}, "order"),
        ({"a": ["x", "y"]}, {"a": ["y", "x"]}, "order"),
        ({"id": SEEDED}, {"id": OURS}, "value"),
        ({"id": THEIRS}, {"id": SEEDED}, "value"),
        ({"id": THEIRS}, {"id": OURS[:12]}, "value"),
        ({"id": THEIRS, "url": f"/n/{THEIRS}"}, {"id": OURS, "url": f"/n/{OTHER}"}, "value"),
        ({"id": THEIRS, "version": OTHER}, {"id": OURS, "version": OURS}, "value"),
        ({"id": "6b2e0e0fd78b311500bada6f"}, {"id": "zb2e0e06934c1314ddbb7eZZ"}, "value"),
        ({"slug": "untitled-2"}, {"slug": "untitled-3"}, "value"),
        ({"state": "archived"}, {"state": "disabled"}, "value"),
        ({"code": "NotFoundError"}, {"code": "BadInputError"}, "value"),
        ({"color": "a1b2c3"}, {"color": "d4e5f6"}, "value"),
        ({"owner_id": "mechanic"}, {"owner_id": "gardener"}, "value"),
        ({"next": cursor(offset=20)}, {"next": cursor(offset=40)}, "value"),
        ({"size": 1500000000}, {"size": 1500000001}, "value"),
        ({"at": THEIR_NOW}, {"at": OLD}, "value"),
        ({"at": OLD}, {"at": OUR_NOW}, "value"),
        ({"due": "2026-03-01T00:00:00Z"}, {"due": "2026-03-02T00:00:00Z"}, "value"),
        ({"at": THEIR_NOW}, {"at": "2026-01-01 00:00:09"}, "clock-format"),
        ({"at": THEIR_NOW}, {"at": 1767225609}, "clock-format"),
        ({"at": THEIR_NOW}, {"at": None}, "value"),
        ({"rev": "2-baac648df7c8137b838bfec55fc56dfb"}, {"rev": "3-f0ef38ac73d194fd31a24e643cb9c27e"}, "value"),
        ({"rev": "2-baac648df7c8137b838bfec55fc56dfb"}, {"rev": "21f0ef38ac73d194fd31a24e643cb9c27e"}, "value"),
        ({"mean_time": 10 / 3, "n": 3}, {"mean_time": 2.5, "n": 3}, "value"),
        ({"latitude": 29.630948}, {"latitude": 6.45538}, "value"),
        ({"took": 11}, {"took": "11"}, "value"),
        ({"laps": [{"elapsed": 11}]}, {"laps": [{"elapsed": 12}]}, "value"),
        ({"duration": "PT30S"}, {"duration": "PT45S"}, "value"),
        ({"duration": "PT0.007080284S"}, {"duration": "0.007080284s"}, "value"),
    ],
)
def test_a_real_difference_is_found(run, live, ours, kind):
    assert kinds(run(step("POST /api/notes", live, ours, sent={}))[0]) == [[kind]]


@pytest.mark.parametrize(
    ("readings", "between", "expected"),
    [
        ((910, 870, 955), [], []),
        ((910, 910, 955), [], ["value"]),
        ((1, 2, 3), [], ["value"]),
        ((910, 870, 955), [CAPTURE[1]], ["value"]),
    ],
    ids=["unsteady", "changed-once", "a-counter", "written-between"],
)
def test_what_equal_reads_did_not_repeat_may_differ(run, readings, between, expected):
    polls = [call for size in readings for call in (entry("GET", "/api/info", {"heap": {"size": size}}), *between)]
    report, _ = run(step("GET /api/info", {"heap": {"size": 700}}, {"heap": {"size": 955}}), capture=CAPTURE + polls)
    assert kinds(report) == [expected]


def test_a_duration_that_the_client_chose_must_come_back(run):
    lap = {"lap": "PT61.250S"}
    assert kinds(run(step("POST /api/notes", lap, {"lap": "PT59.125S"}, sent=lap))[0]) == [["value"]]


def test_a_new_secret_may_have_the_stand_in_of_a_recorded_one(run):
    old, new, ours = ({"link": f"/leave?key={hashlib.sha256(seed).hexdigest()}"} for seed in (b"a", b"b", b"c"))
    capture = [*CAPTURE, entry("GET", "/api/link", old)]
    assert kinds(run(step("POST /api/notes", new, ours, sent={}), capture=capture, drawn=True)[0]) == [[]]


def test_a_value_that_the_client_chose_must_come_back(run):
    assert kinds(run(step("POST /api/notes", {"id": THEIRS}, {"id": OURS}, sent={"id": THEIRS}))[0]) == [["value"]]


def test_later_requests_carry_our_ids_and_the_clock_that_we_showed(run):
    live, ours = {"id": THEIRS, "updated_at": THEIR_NOW}, {"id": OURS, "updated_at": OUR_NOW}
    report, requests = run(
        step("POST /api/notes", live, ours, sent={}),
        step(f"PUT /api/notes/{THEIRS}", live, ours, sent={"updated_at": THEIR_NOW, "see": f"/n/{THEIRS}"}),
    )
    assert report.score.agreement == 100
    assert requests[1].path == f"/api/notes/{OURS}"
    assert requests[1].body.value == {"updated_at": OUR_NOW, "see": f"/n/{OURS}"}


def test_a_counted_id_is_translated_only_where_it_is_that_collection_s_id(run):
    report, requests = run(
        step("POST /api/tags", {"id": 7, "name": "pink"}, {"id": 4, "name": "pink"}, sent={"name": "pink"}),
        step("GET /api/tags/7", {"id": 7, "uses": 7}, {"id": 4, "uses": 4}),
        step("GET /api/tags?page=7", [], []),
        step("POST /api/notes", {}, {}, sent={"tags": [1, 7], "tag_id": 7, "user_id": 7, "rank": 7}),
    )
    assert [(found.pointer, found.application) for found in report.probes[0].steps[1].differences] == [("/uses", "7")]
    assert (requests[1].path, requests[2].query) == ("/api/tags/4", (("page", "7"),))
    assert requests[3].body.value == {"tags": [1, 4], "tag_id": 4, "user_id": 7, "rank": 7}


def test_a_new_row_cannot_have_the_id_of_a_recorded_one(run):
    assert kinds(run(step("POST /api/tags", {"id": 7}, {"id": 1}, sent={}))[0]) == [["value"]]


def test_an_edit_cannot_answer_with_another_id(run):
    assert kinds(run(step("POST /api/tags", {"id": 7}, {"id": 8}, sent={"id": 7}))[0]) == [["value"]]


def test_one_id_cannot_stand_for_two(run):
    creates = (step("POST /api/tags", {"id": live}, {"id": 4}, sent={}) for live in (7, 8))
    assert kinds(run(*creates)[0]) == [[], ["value"]]


def test_a_clock_must_move_when_the_application_s_did(run):
    ours = {"id": SEEDED, "updated_at": OUR_NOW}
    clocks = (THEIR_NOW, "2026-01-02T00:00:07Z")
    edits = (step(f"PUT /api/notes/{SEEDED}", {"id": SEEDED, "updated_at": at}, ours, sent={}) for at in clocks)
    assert kinds(run(*edits)[0]) == [[], ["value"]]


def test_a_list_sorted_by_random_ids_is_aligned_and_no_other(run):
    create = step("POST /api/notes", {"id": "A" + THEIRS[1:]}, {"id": OURS}, sent={})
    live = [{"id": "A" + THEIRS[1:]}, {"id": SEEDED}]
    assert kinds(run(create, step("GET /api/notes", live, [{"id": SEEDED}, {"id": OURS}]))[0]) == [[], []]
    live = [{"id": SEEDED}, {"id": "A" + THEIRS[1:]}, {"id": "N"}]
    report, _ = run(create, step("GET /api/notes", live, [{"id": SEEDED}, {"id": "N"}, {"id": OURS}]))
    assert kinds(report) == [[], ["order"]]
    assert (report.score.agreement, report.score.agreement_ignoring_order) == (50, 100)


def test_rows_with_no_id_may_be_sorted_by_another_random_token(run):
    made, ours, old = ({"digest": token} for token in ("A" + THEIRS[1:], OURS, SEEDED))
    create = step("POST /api/notes", made, ours, sent={})
    assert kinds(run(create, step("GET /api/notes", [made, old], [old, ours]))[0]) == [[], []]


def test_an_application_seeded_again_is_followed_by_its_names(run):
    report, requests = run(
        step("GET /api/tags", [RED | {"id": 11}, BLUE | {"id": 12}], [RED, BLUE]),
        step("GET /api/tags/12", BLUE | {"id": 12}, BLUE),
    )
    assert (report.score.agreement, requests[1].path) == (100, "/api/tags/2")


def test_totals_in_headers_count(run):
    report, _ = run(step("GET /api/tags", [], [], headers=({"X-Total-Count": "3"}, {"X-Total-Count": "2"})))
    (found,) = report.probes[0].steps[0].differences
    assert (found.pointer, found.application, found.environment) == ("header:x-total-count", '"3"', '"2"')


def test_false_successes_include_refusals_under_a_status_of_200(run):
    report, _ = run(
        step("POST /api/tags", {"message": "taken"}, RED, sent={}, statuses=(409, 200)),
        step("POST /api/tags", {"errors": [{"message": "taken"}]}, RED, sent={}),
        step("POST /api/tags", RED, {"message": "taken"}, sent={}, statuses=(200, 409)),
        step("GET /api/tags/1", RED, RED),
    )
    assert [step.false_success for step in report.probes[0].steps] == [True, True, False, False]
    assert (report.score.false_success, report.tools["post_tags"].agreement) == (50, 0)
    assert len(report.shortfalls(at_least=26, false_success=49)) == 2
    assert report.shortfalls(at_least=25, false_success=50) == []
    assert msgspec.json.decode(msgspec.json.encode(report), type=Report) == report


def test_calls_that_no_agent_could_make_count_against_the_environment(run):
    report, requests = run(
        step("POST /api/notes", {"id": THEIRS}, {}, sent={}, statuses=(200, 500)),
        step(f"PUT /api/notes/{THEIRS}", {}, {}, sent={}, statuses=(200, 404)),
        step("GET /api/users", [], []),
        step("GET /api/tags?colour=red", [], []),
        step("GET https://elsewhere.test/api/tags", [], []),
    )
    assert kinds(report) == [["status"], ["unmapped-id", "status"], ["no-tool"], ["refused"]]
    assert (len(requests), report.probes[0].unobserved) == (2, {"other-origin": 1})


def test_a_body_that_was_not_recorded_leaves_the_status(run):
    live, ours = step("GET /api/tags", [RED], [])
    del live["response"]["content"]["text"]
    report, _ = run((live, ours))
    assert (report.score.agreement, report.unobserved_bodies) == (100, 1)


def test_differences_are_bounded(run):
    report, _ = run(step("GET /api/tags", {f"a/{n}": "x" * 500 for n in range(25)}, {}))
    (only,) = report.probes[0].steps
    assert (len(only.differences), only.omitted_differences) == (20, 5)
    assert (only.differences[0].pointer, len(only.differences[0].application)) == ("/a~10", 200)


def test_long_texts_are_shown_where_they_differ(run):
    report, _ = run(step("GET /api/tags", {"text": "x " * 500 + "cat"}, {"text": "x " * 500 + "dog"}))
    (found,) = report.probes[0].steps[0].differences
    assert (found.application[-4:], found.environment[-4:]) == ('cat"', 'dog"')


def test_json_rpc_ids_are_followed(run):
    def rpc(method, params, live, ours):
        sent = {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}
        return step("POST /rpc", {"jsonrpc": "2.0", "id": 7, **live}, ours, sent=sent)

    steps = [
        rpc("createTask", {"title": "A"}, {"result": 7}, {"result": 5}),
        rpc("getTask", {"task_id": 7}, {"result": {"id": 7}}, {"result": {"id": 5}}),
        rpc("getTask", {"task_id": 9}, {"error": {"code": 1}}, {"result": None}),
    ]
    report, requests = run(*steps, capture=[live for live, _ in steps])
    assert requests[1].body.value["params"] == {"task_id": 5}
    assert (report.score.agreed, report.score.false_successes) == (2, 1)


def test_a_probe_with_no_api_call_is_refused(run):
    with pytest.raises(Refusal, match=r"no API call.*non-json \(1\)"):
        run(step("GET /robots.txt", "hello", "hello"))


@pytest.mark.parametrize("application", APPLICATIONS)
def test_the_application_agrees_with_itself_and_is_sent_its_own_ids(application):
    """A twin is the same probe recorded a second time."""
    probe, twin = (read_capture(shared("corpus", application, f"probe-writes{end}.har")) for end in ("", ".twin"))
    environment = Scripted(read_capture(capture_of(application)), [])
    calls = environment.api.wire.plain(twin.records)
    environment.responses = (record.response for record in calls)
    report = compare(environment.served(), {"writes": probe})
    assert [step for step in report.probes[0].steps if not step.agrees] == []
    sent = [(request.path, request.body.value) for request in environment.requests]
    assert sent == [(record.request.path, record.request.body.value) for record in calls]


def test_answers_that_are_one_call_late_do_not_pass():
    probe = read_capture(probes_of("n8n")[-1])
    responses = [record.response for record in probe.records]
    environment = Scripted(read_capture(capture_of("n8n")), responses[:1] + responses)
    steps = compare(environment.served(), {"late": probe}).probes[0].steps
    changed = [step for step, (a, b) in zip(steps[1:], itertools.pairwise(responses), strict=True) if a.body != b.body]
    assert len(changed) > 20
    assert not any(step.agrees for step in changed)
