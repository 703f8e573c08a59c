import base64
import json
import os
import signal
import subprocess
import time
from shutil import which

import pytest

from reapipe.capture import read_capture
from tests.support.needs import need
from tests.support.recording import CSRF, PASSWORD, RECORD, SESSION, TOKEN, calls, need_chromium, record, recorder

pytestmark = pytest.mark.integration

PASSWORD_FIELD = {"kind": "css", "selector": "input[type=password]"}
SIGN_IN = [
    {
        "action": "fill",
        "locator": {"kind": "label", "value": "User"},
        "value": {"source": "literal", "value": "${mara}"},
    },
    {"action": "fill", "locator": PASSWORD_FIELD, "value": {"source": "secret", "secret_id": "word"}},
    {"step_id": "sign-in", "action": "press", "locator": PASSWORD_FIELD, "key": "Enter"},
    {"action": "wait_for", "locator": {"kind": "text", "value": "Water the plants"}},
]


@pytest.fixture(autouse=True)
def chromium(monkeypatch):
    monkeypatch.setenv("NOTES_WORD", PASSWORD)
    return need_chromium()


@pytest.fixture
def scenario(application, tmp_path):
    def write(*actions, **members):
        document = {
            "start_url": {"url": application.url, "query": []},
            "secrets": [{"secret_id": "word", "environment_variable": "NOTES_WORD"}],
            "actions": [*SIGN_IN, *actions],
        }
        (tmp_path / "scenario.json").write_text(json.dumps(document | members))
        return tmp_path / "scenario.json"

    return write


@pytest.fixture
def display():
    need(which("Xvfb") and which("xdotool"), "Xvfb and xdotool are not installed: see .ci/install.d/browser.sh")
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True) as screen:
        yield os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
        screen.terminate()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_scenario_clicks_calls_saves_values_and_keeps_its_secrets(application, scenario, har, chromium):
    headers = {
        "X-Guard": {"source": "cookie", "name": "csrftoken"},
        "X-Caller": {"source": "local_storage", "name": "auth", "json_pointer": "/access", "prefix": "Key "},
    }
    file = scenario(
        {"action": "fill", "locator": {"kind": "placeholder", "value": "Title"}, "value": "Café"},
        {"action": "select_option", "locator": "select", "value": "high"},
        {"action": "check", "locator": {"kind": "test_id", "value": "pinned"}},
        {
            "action": "click",
            "locator": {"kind": "role", "role": "button", "name": "Add and leave"},
            "awaits": "POST /api/*",
            "expected_status": 201,
            "save": {"first": "/id"},
        },
        {"action": "goto", "destination": "/notes"},
        {
            "action": "request",
            "method": "POST",
            "path": "/api/notes",
            "headers": headers,
            "json": {"title": "After ${first}", "parent": "${first}"},
            "expected_status": [200, 201],
            "save": {"second": "/id"},
        },
        {"action": "wait_for_timeout", "duration_ms": 1100},
        {"action": "request", "method": "DELETE", "path": "/api/notes/${second}"},
        {"action": "request", "path": "/api/notes/${second}", "query": {"why": "a&b"}, "expected_status": 404},
        {"action": "request", "path": "/large/9000"},
        browser={"mode": "launch", "executable_path": chromium},
        capture={"events": ["network"], "limits": {"max_network_body_bytes": 5000, "max_event_allocation_bytes": 9}},
    )
    result = record(file, "-o", har, "--json")
    assert result.returncode == 0, result.stderr

    sent = next(headers for _, _, headers, body in application.seen if b"After" in body)
    assert (sent["X-Guard"], sent["X-Caller"], SESSION in sent["Cookie"]) == (CSRF, f"Key {TOKEN}", True)
    assert [secret for secret in ("horse", SESSION, CSRF, TOKEN) if secret in har.read_text() + result.stdout] == []

    clicked, posted, deleted, missing, large = (
        one
        for one in read_capture(har).records
        if one.request.path not in ("/", "/sign-in", "/notes", "/api/notes") or one.response.status == 201
    )
    assert clicked.response.body.value == {"id": 41, "title": "Café", "rank": "high", "pinned": True}
    assert posted.request.body.value == {"title": "After 41", "parent": 41}
    assert (deleted.request.path, missing.request.query) == ("/api/notes/42", (("why", "a&b"),))
    assert deleted.started >= posted.started + posted.seconds + 1.1
    assert large.response.body.kind == "unknown"
    report = json.loads(result.stdout)
    assert report["omissions"] == {"body-over-limit": 1}
    assert "post_notes" in [tool["tool"] for tool in report["coverage"]["tools"]]


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"action": "request", "path": "/api/notes/7", "expected_status": 200}, "expected status 200, got 404"),
        ({"action": "request", "path": "/api/notes", "save": {"id": "/3/id"}}, "no JSON at /3/id"),
        (
            {"action": "request", "path": "/", "headers": {"X": {"source": "cookie", "name": "gone"}}},
            "no cookie 'gone'",
        ),
        ({"action": "request", "path": "/events", "timeout_ms": 500}, "no answer to GET /events"),
        ({"action": "click", "locator": "#absent", "timeout_ms": 500}, "Timeout 500ms"),
    ],
)
def test_a_failed_step_names_itself_and_the_recording_is_kept(scenario, har, step, cause):
    result = record(scenario(step | {"step_id": "doomed"}, {"action": "request", "path": "/echo"}), "-o", har)
    assert result.returncode == 1
    assert "failed at step 5 (doomed)" in result.stderr
    assert cause in result.stderr
    assert ("GET", "/api/notes", 200) in calls(har)
    assert ("GET", "/echo", 200) not in calls(har)


def test_a_scenario_can_leave_out_bodies_and_header_values(scenario, har):
    network = {"request_body": False, "response_body": True, "header_values": False}
    post = {"action": "request", "method": "POST", "path": "/api/notes", "json": {"title": "Quiet"}}
    assert record(scenario(post, capture={"network": network}), "-o", har, "--no-coverage").returncode == 0
    last = read_capture(har).records[-1]
    assert (last.request.body.kind, last.response.body.value["title"]) == ("unknown", "Quiet")
    assert "User-Agent" not in har.read_text()


def test_a_new_tab_is_recorded_from_its_first_call(scenario, har):
    link = {"action": "click", "locator": "a", "awaits": "GET /api/notes/40"}
    assert record(scenario(link), "-o", har, "--no-coverage").returncode == 0
    assert ("GET", "/api/notes/40", 200) in calls(har)


def test_ctrl_c_in_a_scenario_keeps_what_was_recorded(scenario, har):
    command = [*RECORD, scenario({"action": "wait_for_timeout", "duration_ms": 600_000}), "-o", har]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        next(line for line in process.stderr if line.startswith("step 5"))
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        assert "cancelled" in process.stderr.read()
    assert process.returncode == 130
    assert ("GET", "/api/notes", 200) in calls(har)


@pytest.mark.parametrize("ending", ["ctrl-c", "kill", "close"])
def test_what_a_person_does_in_the_window_is_recorded(application, har, display, ending):
    def keyboard(*words):
        subprocess.run(["xdotool", *words], env=display, check=True)

    with recorder(f"{application.url}/notes", "-o", har, env=display, start_new_session=True) as process:
        wait_until(lambda: ("GET", "/api/notes", 200) in calls(har))
        while len(application.notes) == 1:  # until the window takes keys
            keyboard("mousemove", "400", "400", "click", "1", "key", "Return", "sleep", "1")
        wait_until(lambda: [seen[:2] for seen in application.seen].count(("GET", "/api/notes")) > 1)
        if ending == "close":
            keyboard("key", "ctrl+w")
        elif ending == "kill":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGINT)
        process.wait(60)
    assert ("POST", "/api/notes", 201) in calls(har)
    assert ending == "kill" or (process.returncode, "post_notes" in process.report) == (0, True)


def test_without_a_display_the_refusal_says_what_else_to_use(application, har, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    result = record(application.url, "-o", har)
    assert (result.returncode, "use a scenario or --proxy" in result.stderr, har.exists()) == (1, True, False)


def test_a_scenario_in_rea_s_spelling_starts_with_its_storage_and_sends_what_it_saved(application, scenario, har):
    def literal(text):
        return {"source": "literal", "value": text}

    def stored(text):
        return [{"origin": application.url, "entries": [{"name": "held", "value": literal(text)}]}]

    word, flags = {"source": "secret", "secret_id": "word"}, {"http_only": True, "secure": False, "same_site": "Lax"}
    storage = {
        "cookies": [{"name": "theme", "value": literal("dark"), "destination": {"url": application.url}, **flags}],
        "local_storage": stored("local"),
        "session_storage": stored("session"),
    }
    headers = [
        {"name": "Authorization", "value": {"source": "basic_credentials", "parts": [literal("mara"), word]}},
        {"name": "X-Local", "value": {"source": "local_storage", "key": "held"}, "prefix": "is "},
        {"name": "X-Session", "value": {"source": "session_storage", "name": "held"}},
        {"name": "X-Title", "value": {"source": "saved", "name": "title"}},
    ]
    saves = [{"name": "title", "json_pointer": "/0/title", "secret": True}]
    added = {"method": "POST", "path": "/api/{*}", "save": [{"name": "note.id", "json_pointer": "/id"}]}
    path = scenario(
        {"action": "request", "method": "GET", "path": "/api/notes", "save": saves},
        {"action": "press", "locator": "input[placeholder]", "key": "Enter", "save_response": added},
        {"action": "request", "method": "GET", "path": "/api/notes/{saved:note.id}", "headers": headers},
        storage=storage,
    )
    done = record(path, "-o", har, "--no-coverage")
    assert done.returncode == 0, done.stderr
    (_, first, opening, _), (_, last, sent, _) = application.seen[0], application.seen[-1]
    assert (first, opening["Cookie"], last) == ("/", "theme=dark", "/api/notes/41")
    basic = base64.b64encode(f"mara:{PASSWORD}".encode()).decode()
    assert [sent[each["name"]] for each in headers] == [f"Basic {basic}", "is local", "session", "Water the plants"]
    assert not any(text in har.read_text() for text in (basic, "Water the plants", "blank-page"))
