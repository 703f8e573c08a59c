"""Downloads from a local HTTPS server, and what waits behind them."""

import asyncio
import json
import signal
import ssl
from contextlib import suppress

import httpx
import pytest
import trustme
from msgspec.structs import replace

from reapipe import limits
from tests.support.serving import client_of, rpc, serving

pytestmark = pytest.mark.anyio


class Files:
    """Serves one state document, in the way that each path names."""

    def __init__(self, document):
        self.document, self.asked = document, []
        self.stalled, self.release, self.abandoned = asyncio.Event(), asyncio.Event(), asyncio.Event()

    def add(self, path):
        return rpc("data/add", {"parts": [{"kind": "file", "file": {"uri": f"https://127.0.0.1:{self.port}{path}"}}]})

    async def answer(self, reader, writer):
        with suppress(OSError, EOFError):
            path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
            self.asked.append(path)
            head = {
                "/missing": b"404 Not Found\r\ncontent-length: 0",
                "/moved": b"302 Found\r\nlocation: /state\r\ncontent-length: 0",
                "/huge": b"200 OK\r\ncontent-length: 999999999",
            }.get(path, b"200 OK")
            writer.write(b"HTTP/1.1 %b\r\n\r\n%b" % (head, self.document[:5] * (head == b"200 OK")))
            if path == "/stalled":
                self.stalled.set()
                waits = [asyncio.ensure_future(wait) for wait in (self.release.wait(), self.watch(reader))]
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
                for wait in waits:
                    wait.cancel()
            if head == b"200 OK":
                writer.write(self.document[5:] + b" " * 5000 * (path == "/long"))
        writer.close()

    async def watch(self, reader):
        with suppress(OSError):
            await reader.read()
        self.abandoned.set()


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
async def files(shop, authority, tmp_path, monkeypatch):
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    monkeypatch.setenv("no_proxy", "*")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    files = Files(json.dumps(shop.environment.start().dump()).replace('"pen"', '"quill"').encode())
    server = await asyncio.start_server(files.answer, "127.0.0.1", 0, ssl=context)
    files.port = server.sockets[0].getsockname()[1]
    yield files
    files.release.set()
    server.close()


async def send(client, message):
    return (await client.post("/agentenv", json=message)).json()


async def started(client, message):
    """A call that has reached the server in this process."""
    call = asyncio.ensure_future(send(client, message))
    for _ in range(20):
        await asyncio.sleep(0)
    return call


async def test_a_download_replaces_the_state(shop, files):
    async with client_of(shop) as client:
        loaded, state = await send(client, [files.add("/state"), rpc("data/get")])
    assert loaded["result"] == {} and "quill" in json.dumps(state)


@pytest.mark.parametrize(
    ("path", "code", "reason"),
    [
        ("/missing", -32000, "http-status"),
        ("/moved", -32000, "network"),
        ("/huge", -32602, "too-large"),
        ("/long", -32602, "too-large"),
    ],
)
async def test_a_failed_download_gives_a_category(shop, files, path, code, reason):
    async with client_of(replace(shop, max_state_bytes=4000)) as client:
        error = (await send(client, files.add(path)))["error"]
    assert (error["code"], error["data"]) == (code, {"reason": reason})
    assert files.asked == [path] and path not in error["message"]


async def test_the_time_limit_covers_the_body(shop, files, monkeypatch):
    monkeypatch.setattr(limits, "DOWNLOAD_SECONDS", 0.3)
    async with client_of(shop) as client:
        assert (await send(client, files.add("/stalled")))["error"]["data"] == {"reason": "timeout"}


async def test_a_certificate_that_is_not_trusted_fails(shop, files, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "authority.pem")
    async with client_of(shop) as client:
        assert (await send(client, files.add("/state")))["error"]["data"] == {"reason": "network"}
    assert files.asked == []


async def test_calls_wait_their_turn_and_none_splits_a_batch(shop, files):
    async with client_of(shop) as client:
        batch = await started(client, [files.add("/stalled"), rpc("data/get")])
        await files.stalled.wait()
        before, reset, after = [await started(client, rpc(name)) for name in ("data/get", "data/reset", "data/get")]
        assert not reset.done()
        files.release.set()
        assert ["quill" in json.dumps(await call) for call in (batch, before, after)] == [True, True, False]


async def test_stopping_cancels_the_download_and_the_calls_behind_it(shop, files):
    stopping, episode = asyncio.Event(), shop.environment.start()
    async with client_of(shop, episode=episode, stopping=stopping) as client:
        calls = [await started(client, files.add(path)) for path in ("/stalled", "/state")]
        await files.stalled.wait()
        stopping.set()
        assert [(await call)["error"]["data"] for call in calls] == [{"reason": "cancelled"}] * 2
    assert files.asked == ["/stalled"] and episode.dump() == shop.environment.start().dump()


async def test_a_real_server_waits_neither_for_a_caller_who_left_nor_to_stop(shop_har, files):
    with serving(shop_har) as server:
        async with asyncio.timeout(20), httpx.AsyncClient(base_url=server.url) as client:
            call = await started(client, [files.add("/stalled"), files.add("/state")])
            await files.stalled.wait()
            call.cancel()
            await files.abandoned.wait()
            assert "quill" not in json.dumps(await send(client, rpc("data/get")))

            files.stalled.clear()
            call = await started(client, files.add("/stalled"))
            await files.stalled.wait()
            status, _ = await asyncio.to_thread(server.stop, signal.SIGTERM)
            assert (status, (await call)["error"]["data"]) == (143, {"reason": "cancelled"})
    assert files.asked == ["/stalled", "/stalled"]
