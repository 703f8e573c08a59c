"""A reverse proxy that notes every request on its way to an application. It shares no code with reapipe."""

import json
import re
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from tests.support.loopback_server import serving

HOP_HEADERS = {"connection", "keep-alive", "transfer-encoding", "content-length"}
STRING_OR_COMMENT = re.compile(r'""".*?"""|"(?:\\.|[^"\\])*"|#[^\n]*', re.DOTALL)
MUTATION = re.compile(r"(^|})[\s,]*mutation\b")


class Request(NamedTuple):
    method: str
    path: str
    """With its query."""
    body: bytes

    @property
    def documents(self):
        """The GraphQL documents in its query and its body, which may be a batch."""
        url = urlsplit(self.path)
        if "graphql" not in url.path:
            return []
        try:
            body = json.loads(self.body or "[]")
        except ValueError:
            body = {"query": self.body.decode(errors="replace")}
        calls = body if isinstance(body, list) else [body]
        sent = [call["query"] for call in calls if isinstance(call, dict) and isinstance(call.get("query"), str)]
        return sent + parse_qs(url.query).get("query", [])

    @property
    def is_mutation(self):
        return any(MUTATION.search(STRING_OR_COMMENT.sub("", document)) for document in self.documents)

    @property
    def is_write(self):
        """By its form alone: a GET that changes something does not count."""
        return self.is_mutation if self.documents else self.method not in ("GET", "HEAD", "OPTIONS")


class Forwarder(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self.forward
        raise AttributeError(name)

    def forward(self):
        body = self.read_body()
        self.server.requests.append(Request(self.command, self.path, body))
        try:
            with closing(HTTPConnection("127.0.0.1", self.server.application_port, timeout=60)) as connection:
                headers = {name: value for name, value in self.headers.items() if name.lower() not in HOP_HEADERS}
                connection.request(self.command, self.path, body or None, headers)
                response = connection.getresponse()
                content = response.read()
        except (OSError, HTTPException):
            self.send_error(502)
            return
        self.send_response_only(response.status, response.reason)
        for name, value in response.getheaders():
            if name.lower() not in HOP_HEADERS:
                self.send_header(name, value)
        if response.status not in (204, 304) and self.command != "HEAD":
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def read_body(self):
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def log_message(self, *_):
        pass


@contextmanager
def logging_proxy(port):
    """A running server with a list of `requests`. Set its `application_port` before the first one."""
    with serving(Forwarder, port=port) as server:
        server.requests = []
        yield server
