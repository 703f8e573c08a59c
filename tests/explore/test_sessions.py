"""A session that a real browser saved, for an application that goes by a cookie and a CSRF token."""

import json
import secrets
import socket
import threading
from contextlib import contextmanager
from http.cookies import SimpleCookie
from http.server import ThreadingHTTPServer
from urllib.parse import quote

import pytest

from tests.explore.office import CASUAL, TOKEN, Office
from tests.support.commands import reapipe
from tests.support.live_target import Reply, application
from tests.support.recording import need_chromium

pytestmark = pytest.mark.integration

SIGN_IN = "<!doctype html><form method=post action=/sign-in><button>Sign in</button></form>"
HOME = '<!doctype html><meta name="csrf-token" content="{}"><h1>Office</h1>'
CALL = """async ([method, path, body]) => {
  const headers = {"Content-Type": "application/json"};
  if (method != "GET") headers["X-CSRF-Token"] = document.querySelector("[name=csrf-token]").content;
  await (await fetch(`/api/${path}`, {method, headers, body: JSON.stringify(body)})).text();
}"""


class GuardedOffice(Office):
    """Each sign-in gets a session and a token of its own, and each answer of the API renews the cookie."""

    def __init__(self, origin):
        super().__init__()
        self.origin, self.tokens, self.refused = origin, {}, []

    def __call__(self, seen):
        cookie = SimpleCookie(seen.headers.get("Cookie", "")).get("sid")
        session = cookie and cookie.value
        if seen.path == "/sign-in":
            session = quote(f"s:{secrets.token_urlsafe(18)}")
            self.tokens[session] = secrets.token_urlsafe(24)
            return Reply(303, "", {"Location": "/", **_cookie(session)})
        if not seen.path.startswith("/api/"):
            return Reply(200, HOME.format(self.tokens[session]) if session in self.tokens else SIGN_IN)
        proof = seen.headers["X-CSRF-Token"], seen.headers["Origin"]
        if session not in self.tokens or (seen.method != "GET" and proof != (self.tokens[session], self.origin)):
            self.refused.append(seen)
            return Reply(403, {"error": "forbidden"})
        seen.headers["Authorization"] = f"Bearer {TOKEN}"
        return self.answer(seen)._replace(headers=_cookie(session))


def _cookie(session):
    return {"Set-Cookie": f"sid={session}; Path=/; HttpOnly; SameSite=Lax; Max-Age=600"}


class IPv6Server(ThreadingHTTPServer):
    address_family = socket.AF_INET6


@contextmanager
def application_on_ipv6():
    with application() as usual, IPv6Server(("::1", 0), usual.RequestHandlerClass) as server:
        server.url, server.seen, server.script = f"http://[::1]:{server.server_port}", [], []
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


def sign_in(context, url):
    page = context.new_page()
    page.goto(url)
    page.get_by_role("button").click()
    page.get_by_role("heading").wait_for()
    return page


def record_and_save_session(url, folder):
    """The session is not the one that was recorded."""
    chromium = need_chromium()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        with browser.new_context(record_har_path=folder / "office.har") as context:
            page = sign_in(context, url)
            for call in CASUAL:
                page.evaluate(CALL, list(call))
        with browser.new_context() as context:
            sign_in(context, url)
            context.storage_state(path=folder / "state.json")


@pytest.mark.parametrize(
    "serve",
    [application, pytest.param(application_on_ipv6, marks=pytest.mark.skipif(not has_ipv6(), reason="IPv6 is off"))],
)
def test_a_browsers_session_lets_writes_in_and_is_written_nowhere(serve, tmp_path):
    with serve() as server:
        office = server.answer = GuardedOffice(server.url)
        record_and_save_session(server.url, tmp_path)
        before = office.rows()
        access = ("--target", server.url, "--session", "state.json", "--rate", 1e6)
        done = reapipe("explore", "office.har", *access, "--allow-writes", "--calls", 60, cwd=tmp_path)

    explored = (tmp_path / "explored.har").read_text()
    answers = {(one["request"]["method"], one["response"]["status"]) for one in json.loads(explored)["log"]["entries"]}
    assert {("POST", 201), ("DELETE", 200)} <= answers
    assert not office.refused
    assert office.rows() == before
    credentials = [*(session.removeprefix("s%3A") for session in office.tokens), *office.tokens.values()]
    assert not [one for one in credentials if one in explored + done.stdout + done.stderr]
