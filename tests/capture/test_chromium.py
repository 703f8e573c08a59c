"""Captures that Chromium's developer tools saved, with and without a service worker."""

import json

import pytest

from reapipe.capture import read_capture
from tests.support.commands import reapipe
from tests.support.devtools import inspected_page
from tests.support.recording import entries, need_chromium, notes_application, record

pytestmark = pytest.mark.integration

CONTROLLED = "navigator.serviceWorker.controller"
SEND = """async ([method, path, title]) => {
    const body = title && JSON.stringify({title});
    await (await fetch("/api/notes" + path, {method, body, headers: {"Content-Type": "application/json"}})).text();
}"""


def session(*titles):
    yield "GET", "", None
    for number, title in enumerate(titles, 41):
        yield from (("POST", "", title), ("GET", f"/{number}", None), ("GET", "", None))
    yield from (("DELETE", "/41", None), ("GET", "/41", None), ("GET", "", None))


def saved(har, calls, *, worker):
    with notes_application() as application:
        url = application.url + ("/offline" if worker else "/")
        with inspected_page(need_chromium(), url, har, CONTROLLED if worker else "true") as page:
            for call in calls:
                page.evaluate(SEND, list(call))
    return har


def told(har):
    return [(record.request, record.response) for record in read_capture(har).records if "/api/" in record.request.path]


def test_a_capture_under_a_service_worker_scores_as_one_without(tmp_path):
    calls = list(session("Buy ink", "Call Ann", "Mend the gate"))
    plain, doubled = (saved(tmp_path / f"{worker}.har", calls, worker=worker) for worker in (False, True))
    probe = saved(tmp_path / "probe.har", session("Sow beans", "Pay the bill"), worker=False)

    marks = [e["response"]["_fetchedViaServiceWorker"] for e in entries(doubled) if "/api/" in e["request"]["url"]]
    assert (marks.count(True), marks.count(False)) == (len(calls), len(calls))
    assert told(doubled) == told(plain)
    one, other = (
        json.loads(reapipe("compare", har, "--probe", probe, "--json", cwd=tmp_path).stdout)["score"]
        for har in (plain, doubled)
    )
    assert one == other
    assert one["agreed"] == one["steps"] == 10


def test_the_recorder_saves_each_call_of_a_worker_once(tmp_path):
    need_chromium()
    with notes_application() as application:
        actions = [
            {"action": "wait_for_timeout", "duration_ms": 1500},
            {"action": "request", "method": "POST", "path": "/api/notes", "json": {"title": "Buy ink"}},
            {"action": "request", "path": "/api/notes"},
        ]
        (tmp_path / "s.json").write_text(json.dumps({"start_url": application.url + "/offline", "actions": actions}))
        assert record(tmp_path / "s.json", "-o", tmp_path / "s.har", "--no-coverage").returncode == 0
    assert [request.body.value for request, _ in told(tmp_path / "s.har")] == [{"title": "Buy ink"}, None]
