"""A reverse proxy on loopback that records what passes through it."""

import asyncio
import re
import ssl
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import h11
import httpx

from reapipe import jsontext
from reapipe.model.exchange import Pairs
from reapipe.record.address import origin_of
from reapipe.record.exchange import Exchange, Message
from reapipe.record.recording import Recording
from reapipe.refusal import Refusal

CHUNK = 2**16
HOP_BY_HOP = {"connection", "keep-alive", "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade"}
# Without these, the application answers in full and uncompressed, and that is what a recording needs.
NOT_FORWARDED = {"host", "expect", "accept-encoding", "if-modified-since", "proxy-authorization"}
INFLATED = {"gzip", "deflate"}
COOKIE_DOMAIN = re.compile(r";\s*domain=[^;]*", re.IGNORECASE)
COOKIE_SECURE = re.compile(r";\s*secure\s*(?=;|$)", re.IGNORECASE)
# A browser drops such a cookie unless it is Secure, and takes loopback for secure. Other clients do neither.
MUST_STAY_SECURE = re.compile(r"^__(host|secure)-|samesite=none", re.IGNORECASE)


async def run_proxy(url: str, recording: Recording, *, port: int, listening: Callable[[str], None]) -> None:
    """Stand in front of `url` until cancelled. `listening` is told the address to use in its place."""
    transport = httpx.AsyncHTTPTransport(verify=ssl.create_default_context(), limits=httpx.Limits(max_connections=None))
    async with transport as application:
        proxy = Proxy(origin_of(url), application, recording)
        try:
            server = await asyncio.start_server(proxy.accept, "127.0.0.1", port)
        except OSError as error:
            cause = f"Cannot listen on port {port}: {error.strerror}."
            raise Refusal("record", "configuration_invalid", cause, "Choose another --port.") from error
        try:
            listening(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}{urlsplit(url).path.rstrip('/')}")
            await proxy.failure
        finally:
            server.close()
            await proxy.hang_up()


class Client:
    """One client's connection."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer
        self.http = h11.Connection(h11.SERVER, max_incomplete_event_size=2**20)

    async def request(self) -> tuple[h11.Request, bytes] | None:
        """The next request and its body, or None once the client has left."""
        head = await self._event()
        if not isinstance(head, h11.Request):
            return None
        if self.http.they_are_waiting_for_100_continue:
            await self.send(h11.InformationalResponse(status_code=100, headers=[]))
        body = bytearray()
        while isinstance(event := await self._event(), h11.Data):
            body += event.data
        return head, bytes(body)

    async def send(self, *events: h11.Event) -> None:
        self.writer.write(b"".join(self.http.send(event) or b"" for event in events))
        await self.writer.drain()

    async def refuse(self, status: int, cause: str) -> None:
        """Answer for the proxy itself. Such an answer is never recorded."""
        if self.http.our_state in (h11.IDLE, h11.SEND_RESPONSE):
            headers = [("Content-Type", "application/json"), ("Connection", "close")]
            await self.send(h11.Response(status_code=status, headers=headers))
            await self.send(h11.Data(jsontext.dumps({"error": f"reapipe record: {cause}"})), h11.EndOfMessage())

    async def _event(self) -> object:
        while (event := self.http.next_event()) is h11.NEED_DATA:
            self.http.receive_data(await self.reader.read(CHUNK))
        return event


class Proxy:
    def __init__(self, origin: str, application: httpx.AsyncHTTPTransport, recording: Recording) -> None:
        self.origin, self.application, self.recording = origin, application, recording
        self.failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._connections: set[asyncio.Task[None]] = set()

    def accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(Client(reader, writer)))
        self._connections.add(task)
        task.add_done_callback(self._connections.discard)

    async def hang_up(self) -> None:
        for task in self._connections:
            task.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    async def _serve(self, client: Client) -> None:
        with suppress(OSError, h11.LocalProtocolError):
            try:
                while request := await client.request():
                    await self._forward(client, *request)
                    if client.http.states != {h11.CLIENT: h11.DONE, h11.SERVER: h11.DONE}:
                        break
                    client.http.start_next_cycle()
            except (h11.RemoteProtocolError, httpx.InvalidURL) as error:
                await client.refuse(400, f"this is not a plain HTTP request ({error}).")
            except httpx.HTTPError as error:
                self.recording.omissions["no-answer"] += 1
                await client.refuse(502, f"{self.origin} did not answer ({error!r}).")
            except Refusal as refusal:
                if not self.failure.done():
                    self.failure.set_exception(refusal)
                await client.refuse(507, f"the application answered, but the call is not recorded. {refusal.cause}")
            finally:
                client.writer.close()

    async def _forward(self, client: Client, head: h11.Request, body: bytes) -> None:
        sent, method = Message(_text(head.headers.raw_items()), body), head.method.decode()
        host = sent.header("host")
        if not head.target.startswith(b"/") or host.partition(":")[0] not in ("127.0.0.1", "localhost"):
            return await client.refuse(400, f"use this address in place of {self.origin}, not as an HTTP proxy.")
        url = httpx.URL(self.origin).copy_with(raw_path=head.target)
        headers = _request_headers(sent, method, f"http://{host}", self.origin)
        started = time.time()
        request = httpx.Request(
            method, url, headers=_raw(headers), content=body, extensions={"timeout": {"connect": 30}}
        )
        response = await self.application.handle_async_request(request)

        def record(answer: Message) -> None:
            asked = Message(headers, None if sent.header("content-encoding") else body)
            seconds = time.time() - started
            self.recording.add(Exchange(method, str(url), asked, response.status_code, answer, started, seconds))

        try:
            if response.status_code == 101:
                self.recording.omissions["websocket"] += 1
                await client.send(h11.InformationalResponse(status_code=101, headers=response.headers.raw))
                await _tunnel(client, response.extensions["network_stream"])
            else:
                await self._relay(client, response, f"http://{host}", record)
        finally:
            await response.aclose()

    async def _relay(
        self, client: Client, response: httpx.Response, own: str, record: Callable[[Message], None]
    ) -> None:
        """Pass an answer on as it arrives, but hold its end back until it is on disk."""
        encoding = response.headers.get("content-encoding", "identity").lower()
        dropped = HOP_BY_HOP | ({"content-encoding", "content-length"} if encoding in INFLATED else set())
        answer = Message(tuple(pair for pair in _text(response.headers.raw) if pair[0].lower() not in dropped), None)
        headers = _raw((name, _for_client(name, value, own, self.origin)) for name, value in answer.headers)
        held: list[h11.Event] = [h11.Response(status_code=response.status_code, headers=headers)]
        if answer.is_stream:
            record(answer)
            await client.send(held.pop())
        kept, received = bytearray(), 0
        async for chunk in response.aiter_bytes() if encoding in INFLATED else response.aiter_raw():
            received += len(chunk)
            if len(kept) <= self.recording.limit_for(answer):
                kept += chunk
            held.append(h11.Data(chunk))
            if str(received) != answer.header("content-length"):
                await client.send(*held)
                held.clear()
        if not answer.is_stream:
            record(Message(answer.headers, bytes(kept) if encoding in {"identity", *INFLATED} else None))
        await client.send(*held, h11.EndOfMessage())


def _request_headers(sent: Message, method: str, own: str, origin: str) -> Pairs:
    dropped = NOT_FORWARDED | HOP_BY_HOP | ({"if-none-match"} if method == "GET" else set())
    if sent.header("upgrade").lower() == "websocket":
        dropped -= {"connection", "upgrade"}
    kept = (
        (name, _moved(value, own, origin) if name.lower() in ("origin", "referer") else value)
        for name, value in sent.headers
        if name.lower() not in dropped
    )
    return (*kept, ("Accept-Encoding", "identity"))


def _for_client(name: str, value: str, own: str, origin: str) -> str:
    """Keep the client on the proxy: redirects and links to the next page lead here, and cookies are set here."""
    if name.lower() != "set-cookie":
        return _moved(value, origin, own)
    return COOKIE_DOMAIN.sub("", value if MUST_STAY_SECURE.search(value) else COOKIE_SECURE.sub("", value))


def _moved(text: str, old: str, new: str) -> str:
    return re.sub(re.escape(old) + r"(?![\w.:-])", lambda _: new, text)


async def _tunnel(client: Client, application: Any) -> None:
    """Carry a WebSocket both ways, unrecorded, until either side leaves."""

    async def upwards() -> None:
        await application.write(client.http.trailing_data[0])
        while data := await client.reader.read(CHUNK):
            await application.write(data)

    async def downwards() -> None:
        while data := await application.read(CHUNK):
            client.writer.write(data)
            await client.writer.drain()

    directions = [asyncio.create_task(upwards()), asyncio.create_task(downwards())]
    try:
        await asyncio.wait(directions, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for direction in directions:
            direction.cancel()
        await asyncio.gather(*directions, return_exceptions=True)


def _text(headers: Iterable[tuple[bytes, bytes]]) -> Pairs:
    return tuple((name.decode("latin-1"), value.decode("latin-1")) for name, value in headers)


def _raw(headers: Iterable[tuple[str, str]]) -> list[tuple[bytes, bytes]]:
    return [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers]
