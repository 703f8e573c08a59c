"""Read from a HAR what inspection leaves out: the assets, the streams and the signs of a session."""

import math
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from reapipe.capture import loose
from reapipe.capture.bodies import split_query
from reapipe.capture.document import Capture, Reason
from reapipe.capture.entry import Entry
from reapipe.capture.har import LIMITS, read_calls
from reapipe.capture.scrubbing import Scrubber
from reapipe.capture.storage import Storage
from reapipe.model.exchange import Pairs
from reapipe.ui.concealing import Concealer
from reapipe.ui.document import LONG_POLL_SECONDS, Asset
from reapipe.ui.fetched import Fetched, is_document
from reapipe.ui.sign_in import SignIn


class Frontend(NamedTuple):
    """One recording's, without its secrets."""

    capture: Capture
    signed_in_at: float
    fetched: list[Fetched]
    storage: list[Storage]
    token: str
    streams: list[str]
    long_polls: list[tuple[str, ...]]
    unanswered: list[str]
    """The parameters with which a path that otherwise answers was twice left without an answer."""
    doubtful: dict[str, str]
    """The random tokens that pages still hold, each with a page's path."""


def read_frontend(
    path: Path, *, keep_secrets: bool, secret: Collection[str], not_secret: Collection[str], anonymise: bool
) -> Frontend:
    """A secret gets the stand-in that inspection gives it, so a token in a page still matches that in a call."""
    scrubber, listener = Scrubber(secret, not_secret), _Listener()
    raw = read_calls(path, scrubber, overhear=listener.overhear)
    capture = scrubber.scrub(raw, keep_secrets=keep_secrets)
    concealer = Concealer(scrubber, keep_secrets=keep_secrets, keep_claims=not anonymise)
    signed_in_at, storage, token = listener.sign_in.found(raw.records)
    concealer.survey(listener.fetched, storage, token)
    fetched = list(map(concealer.asset, listener.fetched))
    return Frontend(
        capture,
        signed_in_at,
        fetched,
        [each.changed(concealer.stored) for each in storage],
        concealer.stored(token),
        list(map(concealer.text, listener.streams)),
        [tuple(map(concealer.text, poll)) for poll, count in listener.slow.items() if count > 1],
        [name for name, count in listener.unanswered.items() if count > 1],
        concealer.doubtful(fetched),
    )


class _Listener:
    def __init__(self) -> None:
        self.fetched: list[Fetched] = []
        self.streams: dict[str, None] = {}
        self.slow = Counter[tuple[str, ...]]()
        self.unanswered = Counter[str]()
        self.sign_in = SignIn()
        self._answered: set[str] = set()
        self._bodies: dict[bytes | None, bytes | None] = {}
        """Each once, however often the page was loaded."""

    def overhear(self, entry: Entry, reason: Reason | None) -> None:
        self.sign_in.overhear(entry)
        if entry.method != "GET":
            return
        query = split_query(entry.url.query)
        if reason == "ui-page-or-asset":
            self.fetched.append(self._asset(entry, query))
        elif entry.answer.media_type == "text/event-stream" and not entry.answer.whole(LIMITS):
            self.streams[entry.path] = None
        elif entry.seconds >= LONG_POLL_SECONDS:
            self.slow[entry.path, *sorted(dict(query))] += 1
        if reason is None:
            self._answered.add(entry.path)
        elif reason == "no-response" and entry.path in self._answered:
            self.unanswered.update(dict(query).keys())

    def _asset(self, entry: Entry, query: Pairs) -> Fetched:
        """A body that the browser took from its cache, or only a part of, is missing."""
        asked, answered = dict(entry.request_headers), dict(entry.response_headers)
        status = 200 if entry.status in (206, 304) else entry.status
        body = entry.answer.whole(LIMITS) if status < 300 else b""
        is_part = entry.status == 206 and not answered.get("content-range", "").endswith(f"/{len(body or b'')}")
        body = None if is_part or (entry.status == 304 and not body) else self._bodies.setdefault(body, body)
        location = loose.url(entry.origin + entry.path, answered.get("location", "")) if 300 <= status < 400 else ""
        asset = Asset(entry.origin, entry.path, query, "GET", status, entry.answer.media_type, location)
        if body and _is_page(asked, asset.media_type, body):
            asset = replace(asset, kind="page")
        return Fetched(asset, body, math.inf if entry.started is None else entry.started)


def _is_page(asked: dict[str, str], media_type: str, body: bytes) -> bool:
    """Whether a window opened it, by the surest sign that the recorder kept."""
    if destination := asked.get("sec-fetch-dest"):
        return destination == "document" and "html" in media_type
    accepted = asked.get("accept", "html")
    return ("xhtml" in accepted and "html" in media_type) or ("html" in accepted and is_document(media_type, body))
