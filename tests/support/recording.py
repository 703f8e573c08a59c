"""A small web application to record, and the recorder as a user runs it."""

import gzip
import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from importlib.util import find_spec
from shutil import which
from urllib.parse import parse_qsl, urlsplit

from tests.support.loopback_server import serving
from tests.support.needs import need

RECORD = [sys.executable, "-m", "reapipe", "record"]
PASSWORD = 'correct "horse" & bättery'
SESSION, CSRF, TOKEN = "s9Xk2LmQ7vRt4WzB8nYc", "c3Hj8KpW1qZx6VbN0mTd", "t5Gf0JsA9eUy2OiL7rEw"
SIGN_IN = """<!doctype html><meta charset=utf-8><form method=post action=/sign-in>
<label>User <input name=user></label><input type=password name=word><button>Go</button></form>"""
NOTES = f"""<!doctype html><meta charset=utf-8><script src=/app.js></script>
<input placeholder=Title autofocus><select><option>low<option>high</select><input type=checkbox data-testid=pinned>
<button onclick="add()">Add</button><button onclick="add().then(() => location = '/')">Add and leave</button><ul></ul>
<a href=/api/notes/40 target=_blank>New tab</a>
<script>localStorage.auth = JSON.stringify({{access: "{TOKEN}"}}); list()</script>"""
SCRIPT = """
const $ = selector => document.querySelector(selector);
const list = async () => {
  $("ul").innerHTML = (await (await fetch("/api/notes")).json()).map(note => `<li>${note.title}`).join("");
};
const add = () => fetch("/api/notes", {method: "POST", headers: {"Content-Type": "application/json"},
  body: JSON.stringify({title: $("input").value, rank: $("select").value, pinned: $("[type=checkbox]").checked})});
addEventListener("keydown", event => event.key == "Enter" && add().then(list));
"""
WORKER = """
addEventListener("activate", event => event.waitUntil(clients.claim()));
addEventListener("fetch", event => event.respondWith(fetch(event.request)));
"""


class Notes(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url, notes = urlsplit(self.path), self.server.notes
        self.server.seen.append((self.command, self.path, self.headers, body))
        match self.command, url.path.split("/")[1:]:
            case "GET", [""]:
                self.send(200, SIGN_IN, "text/html")
            case "POST", ["sign-in"] if dict(parse_qsl(body.decode())).get("word") == PASSWORD:
                cookies = [("Set-Cookie", f"sid={SESSION}; Secure; HttpOnly"), ("Set-Cookie", f"csrftoken={CSRF}")]
                self.send(303, "", "text/html", ("Location", f"{self.server.url}/notes"), *cookies)
            case "GET", ["notes"]:
                self.send(200, NOTES, "text/html")
            case "GET", ["offline"]:
                self.send(
                    200, "<!doctype html><script>navigator.serviceWorker.register('/worker.js')</script>", "text/html"
                )
            case "GET", ["worker.js"]:
                self.send(200, WORKER, "text/javascript")
            case "GET", ["app.js"]:
                self.send(200, SCRIPT, "text/javascript")
            case "GET", ["api", "notes"]:
                self.send(200, list(notes.values()))
            case "POST", ["api", "notes"]:
                key = str(max(map(int, notes), default=40) + 1)
                notes[key] = {"id": int(key), **json.loads(body)}
                self.send(201, notes[key])
            case "GET", ["api", "notes", key] if key in notes:
                self.send(200, notes[key])
            case "DELETE", ["api", "notes", key] if notes.pop(key, None):
                self.send(204, "")
            case _, ["echo", *_]:
                self.send(200, body, self.headers.get("Content-Type", "application/json"))
            case "GET", ["large", size]:
                self.send(200, {"filler": "x " * (int(size) // 2)})
            case "GET", ["compressed"]:
                self.send(200, gzip.compress(b'{"packed":true}'), "application/json", ("Content-Encoding", "gzip"))
            case "GET", ["events"]:
                self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: first\n\n")
                self.rfile.read()
            case "GET", ["socket"]:
                self.wfile.write(b"HTTP/1.1 101 Switching\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
                self.wfile.write(self.rfile.readline().upper())
            case _:
                self.send(404, {"error": "not found"})

    do_GET = do_POST = do_PUT = do_DELETE = answer

    def send(self, status, body, media_type="application/json", *headers):
        body = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in (("Content-Type", media_type), ("Content-Length", len(body)), *headers):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def notes_application(tls=None):
    with serving(Notes, tls) as server:
        server.notes, server.seen = {"40": {"id": 40, "title": "Water the plants"}}, []
        yield server


@contextmanager
def recorder(*arguments, **options):
    """A running `reapipe record`, which gets a Ctrl-C at the end. Its `url` is the proxy's, and its `report` stdout."""
    command = [*RECORD, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            first = process.stderr.readline()
            assert first.startswith("Recording."), first + process.stderr.read()
            process.url = (re.search(r"http\S+", first) or [None])[0]
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            process.report, process.complaints = process.communicate(timeout=120)


def record(*arguments, **options):
    return subprocess.run([*RECORD, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)


def entries(har):
    return json.loads(har.read_bytes())["log"]["entries"]


def calls(har):
    return [
        (entry["request"]["method"], urlsplit(entry["request"]["url"]).path, entry["response"]["status"])
        for entry in entries(har)
    ]


def need_chromium():
    need(find_spec("playwright"), "Playwright is not installed: pip install '.[record]'")
    return need(which("chromium"), "Chromium is not installed: see .ci/install.d/browser.sh")
