"""What a browser sends and receives, taken from the DevTools protocol.

Each answer is held while it is saved. So a page never acts on an answer that is not on disk, and a body is not lost
when the page navigates away at once, as it is to a listener that asks for the body afterwards.
"""

import asyncio
import base64
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from playwright.async_api import CDPSession, Error, Page

from reapipe.jsontext import Json
from reapipe.record.exchange import Exchange, Message
from reapipe.record.recording import Recording
from reapipe.record.session import SessionWatch
from reapipe.refusal import Refusal

CALLS = ("Document", "XHR", "Fetch")
"""Scripts, styles, images and fonts are no part of an API, and pass untouched unless the interface is kept."""
BLANK_PAGE = "/.reapipe-blank-page"
"""A path that opens an empty page on any origin, with no call to the application."""
_AT_REST = 0.1


class Traffic:
    def __init__(
        self, devtools: CDPSession, recording: Recording, narrow: Callable[[Exchange], Exchange] | None
    ) -> None:
        self.answered: list[Exchange] | None = None
        """While this is a list, it collects the exchanges, unredacted."""
        self._devtools, self._recording, self._narrow = devtools, recording, narrow
        self._in_flight: dict[str, float] = {}
        self._last_activity = 0.0
        self._failure: Refusal | None = None
        self._session = SessionWatch(recording)

    async def start(self) -> None:
        self._devtools.on("Fetch.requestPaused", self._paused)
        kinds = [{}] if self._recording.ui else [{"resourceType": kind} for kind in CALLS]
        patterns = [{"requestStage": at, **kind} for kind in kinds for at in ("Request", "Response")]
        await self._devtools.send("Fetch.enable", {"patterns": patterns})

    async def settle(self, quiet: float, patience: float = 3.0) -> None:
        """Wait for `quiet` seconds with no call. One open for longer than `patience` is taken for a long poll."""
        began = time.time()
        while (now := time.time()) < began + patience:
            waiting = any(now - started < patience for started in self._in_flight.values())
            if not waiting and now - max(began, self._last_activity) >= quiet:
                break
            await asyncio.sleep(0.02)
        self.check()

    async def note_session(self, page: Page) -> None:
        """If the interface is kept and the page is at rest, save what a sign-in has left in the browser."""
        if self._recording.ui and time.time() - self._last_activity >= _AT_REST:
            await self._session.note(page)

    def check(self) -> None:
        """Raise what stopped the recording from being written, if anything has."""
        if self._failure:
            raise self._failure

    async def _paused(self, event: Json) -> None:
        call = event["requestId"]
        if urlsplit(event["request"]["url"]).path == BLANK_PAGE:
            page = {"responseCode": 200, "responseHeaders": [{"name": "Content-Type", "value": "text/html"}]}
            body = base64.b64encode(b'<link rel="icon" href="data:,">').decode()
            await self._devtools.send("Fetch.fulfillRequest", {"requestId": call, "body": body, **page})
            return
        if "responseStatusCode" in event:
            await self._save(event, self._in_flight.get(call, time.time()))
            self._in_flight.pop(call, None)
        elif "responseErrorReason" in event:
            self._recording.omissions["no-answer"] += 1
            self._in_flight.pop(call, None)
        else:
            self._in_flight[call] = time.time()
        self._last_activity = time.time()
        with suppress(Error):  # the page has gone, or has given up on the call
            await self._devtools.send("Fetch.continueRequest", {"requestId": call})

    async def _save(self, event: Json, started: float) -> None:
        request, status = event["request"], event["responseStatusCode"]
        if not request["url"].startswith(("http://", "https://")):
            return
        headers = tuple((header["name"], header["value"]) for header in event.get("responseHeaders", ()))
        body = None if Message(headers, None).is_stream else await self._body(event["requestId"], status)
        # Chromium has inflated the body already.
        answer = Message(tuple(pair for pair in headers if pair[0].lower() != "content-encoding"), body)
        seen = Exchange(
            request["method"], request["url"], _sent(request), status, answer, started, time.time() - started
        )
        try:
            self._recording.add(self._narrow(seen) if self._narrow else seen)
        except Refusal as refusal:
            self._failure = refusal
        self._session.overhear(seen)
        if self.answered is not None:
            self.answered.append(seen)

    async def _body(self, call: str, status: int) -> bytes | None:
        if status in (204, 301, 302, 303, 304, 307, 308):
            return b""
        try:
            held = await self._devtools.send("Fetch.getResponseBody", {"requestId": call})
        except Error:
            return None
        return base64.b64decode(held["body"]) if held["base64Encoded"] else str(held["body"]).encode()


def _sent(request: Json) -> Message:
    """Chromium shows no bytes for a file or a stream in a request's body. A form is of use without them."""
    parts, sent = request.get("postDataEntries", ()), Message(tuple(request["headers"].items()), None)
    whole = all("bytes" in part for part in parts) and bool(parts or not request.get("hasPostData"))
    body = b"".join(base64.b64decode(part.get("bytes", "")) for part in parts)
    return Message(sent.headers, body) if whole or (body and sent.media_type == "multipart/form-data") else sent
