"""An application on loopback that answers as a test tells it to, and keeps what it was sent."""

import json
from contextlib import contextmanager
from email.message import Message
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple

from reapipe.model.exchange import Body, Request
from tests.support.loopback_server import serving

LIST = Request("GET", "/api/items")
CREATE = Request("POST", "/api/items", body=Body("json", {"name": "cap"}, "application/json"))
HANG_UP = object()


class Seen(NamedTuple):
    method: str
    path: str
    headers: Message
    body: bytes


class Reply(NamedTuple):
    status: int = 200
    body: object = ()
    """A page if it is a str, and otherwise JSON."""
    headers: dict | None = None


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        seen = Seen(self.command, self.path, self.headers, self.rfile.read(int(self.headers.get("Content-Length", 0))))
        self.server.seen.append(seen)
        reply = self.server.script.pop(0) if self.server.script else self.server.answer(seen)
        if callable(reply):
            reply(self)
        elif reply is not HANG_UP:
            self.send(Reply(reply) if isinstance(reply, int) else reply)

    do_GET = do_POST = do_PUT = do_DELETE = answer

    def send(self, reply):
        is_page = isinstance(reply.body, str)
        body = (reply.body if is_page else json.dumps(reply.body)).encode()
        self.send_response_only(reply.status)
        usual = {"Content-Type": "text/html" if is_page else "application/json", "Content-Length": len(body)}
        for name, value in (usual | (reply.headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def application(tls=None):
    """It gives the replies of its `script` in turn, and then those of `answer`. A reply may be a status alone."""
    with serving(_Handler, tls) as server:
        server.seen, server.script, server.answer = [], [], lambda _: Reply()
        yield server
