"""The same bytes get the same bytes back, with the shortcut and with uvicorn's own protocol."""

import asyncio
import json
from functools import partial

import pytest
import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.server import ServerState

from reapipe.limits import MAX_REQUEST_BYTES
from reapipe.serve.app import App
from reapipe.serve.dispatcher import Dispatcher
from reapipe.serve.options import Options
from reapipe.serve.shortcut import Shortcut
from reapipe.serve.wire import Reply
from tests.support.serving import rpc

pytestmark = pytest.mark.anyio


class Line(asyncio.Transport):
    """A connection with no socket. What the server writes also goes to `log`, which several may share."""

    def __init__(self, protocol, routes, log=None, **options):
        super().__init__()
        self.written, self.is_closed, self.log = b"", False, [] if log is None else log
        self.state = ServerState()
        self.state.default_headers = [(b"date", b"today")]
        self.protocol = protocol(
            uvicorn.Config(App(routes), ws="none", log_config=None, access_log=False, **options), self.state, {}
        )
        self.protocol.connection_made(self)

    def write(self, data):
        if not self.is_closed:
            self.written += data
            self.log.append(self)

    def close(self):
        self.is_closed = True

    def is_closing(self):
        return self.is_closed

    def pause_reading(self):
        pass

    def resume_reading(self):
        pass

    async def play(self, *steps):
        """What the client sees after each step, which is some bytes or the name of an event."""
        seen = []
        for step in steps:
            self.protocol.data_received(step) if isinstance(step, bytes) else getattr(self.protocol, step)()
            for _ in range(200):
                await asyncio.sleep(0)
            seen.append((self.written, self.is_closed, self.protocol.timeout_keep_alive_task is not None))
        return seen


def request(line, *headers, body=None, host="localhost"):
    content = b"" if body is None else json.dumps(body).encode()
    if content:
        headers += ("Content-Type: application/json", "Accept: application/json", f"Content-Length: {len(content)}")
    line += " HTTP/1.1" * ("HTTP/" not in line)
    return "\r\n".join([line, f"Host: {host}", *headers, "", ""]).encode() + content


def hub(shop):
    return Dispatcher([shop], Options(http=True, admin_token="key"), asyncio.Event())


READ, LIST = request("GET /api/items/1"), request("GET /api/items?page=1")
CREATE = request("POST /api/items", body={"name": "nib"})
RESET = request("POST /agentenv", "Reapipe-Admin-Token: key", body=rpc("data/reset"))
CHUNKED = request("POST /api/items", "Content-Type: application/json", "Transfer-Encoding: chunked")
AT_ONCE = {
    "a read": READ,
    "a query": LIST,
    "a write": CREATE,
    "HEAD": request("HEAD /api/items/1"),
    "no content": request("DELETE /api/items/1"),
    "an escape": request("GET /api/items/%31"),
    "a whole URL": request("GET http://localhost/api/items/1"),
    "an origin": request("GET /api/items/1", "Origin: http://localhost:3000"),
    "a wrong method": request("GET /mcp"),
    "no token": request("POST /agentenv", body=rpc("data/reset")),
    "a tool": request("POST /mcp", body=rpc("tools/call", {"name": "get_items", "arguments": {}})),
    "a named episode": request("GET /api/items", "Reapipe-Admin-Token: key", "Reapipe-Episode: one"),
}
PLAYS = {name: [sent, LIST] for name, sent in AT_ONCE.items()} | {
    "a route that waits": [CREATE, RESET, LIST],
    "the SDK": [request("POST /mcp", body=rpc("ping")), READ],
    "in pieces": [CREATE[:9], CREATE[9:-9], CREATE[-9:-3], CREATE[-3:], RESET[:-5], RESET[-5:]],
    "pipelined": [CREATE + LIST + RESET + LIST + CREATE, LIST],
    "pipelined behind a wait": [RESET + CREATE + LIST],
    "pipelined, with a late body": [READ + CREATE[:-3], CREATE[-3:]],
    "chunks": [CHUNKED, b'c\r\n{"name":"a"}\r\n0\r\n\r\n', LIST],
    "a large body": [request("POST /api/items", body={"name": "x" * 70_000}), READ],
    "too large a body": [request("POST /api/items", f"Content-Length: {MAX_REQUEST_BYTES + 1}")],
    "100-continue": [request("POST /api/items", "Expect: 100-continue", "Content-Length: 2"), b"{}"],
    "a foreign host, before its body": [request("POST /mcp", "Content-Length: 2", host="other.test"), b"{}", READ],
    "a foreign origin": [request("GET /api/items/1", "Origin: https://other.test")],
    "close": [request("GET /api/items/1", "Connection: close")],
    "HTTP/1.0": [request("GET /api/items/1 HTTP/1.0", "Connection: keep-alive")],
    "an upgrade": [request("GET /api/items/1", "Connection: upgrade", "Upgrade: h2c")],
    "no HTTP": [READ, b"nonsense\r\n\r\n"],
    "a path that is not ASCII": [request("GET /api/é")],
    "a client that does not read": ["pause_writing", READ + LIST, "resume_writing", READ],
    "shutdown when idle": [READ, "shutdown"],
    "shutdown in a body": [CREATE[:-3], "shutdown", CREATE[-3:]],
}


@pytest.mark.parametrize("steps", PLAYS.values(), ids=PLAYS)
async def test_a_client_cannot_tell_which_way_its_request_went(shop, steps):
    ours, theirs = [await Line(protocol, hub(shop)).play(*steps) for protocol in (Shortcut, HttpToolsProtocol)]
    assert ours == theirs
    assert ours[-1][0].startswith(b"HTTP/1.1 ")


@pytest.mark.parametrize("sent", AT_ONCE.values(), ids=AT_ONCE)
async def test_an_ordinary_request_is_answered_in_one_write_and_with_no_task(shop, sent):
    line = Line(Shortcut, hub(shop))
    line.protocol.data_received(sent)
    assert (len(line.log), line.state.tasks) == (1, set())


@pytest.mark.parametrize(
    "route",
    [lambda: 1 / 0, partial(Reply, 999), partial(Reply, 200, b"", [(b"a", b"b\r\nc: d")])],
    ids=["an exception", "no such status", "a broken header"],
)
async def test_a_faulty_route_ends_alike(route):
    ours, theirs = [await Line(kind, lambda _: route()).play(READ) for kind in (Shortcut, HttpToolsProtocol)]
    assert ours == theirs
    assert b"200" not in ours[0][0][:12]


async def test_an_idle_connection_is_closed(shop):
    line = Line(Shortcut, hub(shop), timeout_keep_alive=0)
    line.protocol.data_received(READ)
    assert not line.is_closed
    await line.play("resume_writing")
    assert line.is_closed


async def test_a_long_pipeline_lets_another_connection_through(shop):
    routes, log = hub(shop), []
    busy, other = Line(Shortcut, routes, log), Line(Shortcut, routes, log)
    asyncio.get_running_loop().call_soon(other.protocol.data_received, READ)
    await busy.play(READ * 20)
    assert log.index(other) == 1
    assert busy.written.count(b"HTTP/1.1 200") == 20
