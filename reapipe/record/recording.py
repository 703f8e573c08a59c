"""Where every recorder puts what it saw: redacted, as HAR entries, on disk at once."""

import base64
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import msgspec
from msgspec.structs import replace

from reapipe.capture.downloads import Downloads
from reapipe.capture.echoes import Echoes
from reapipe.capture.entry import INVENTED, Entry
from reapipe.capture.limits import Limits
from reapipe.jsontext import Json
from reapipe.model.exchange import Pairs
from reapipe.model.statuses import PHRASES
from reapipe.record.exchange import MAX_BODY_BYTES, Exchange, Message
from reapipe.record.journal import Journal
from reapipe.record.redaction import Redactor
from reapipe.refusal import Refusal, file_refusal

STATIC = re.compile(r"(image|font|audio|video)/.*|text/css|.*(javascript|ecmascript|wasm|font-woff2?)")
TRAFFIC = {
    "request",
    "response",
    "url",
    "headers",
    "queryString",
    "value",
    "postData",
    "content",
    "text",
    "redirectURL",
}
"""The members of a HAR entry that hold, or lead to, what was sent and received."""


class Recording:
    """A HAR that is being recorded."""

    def __init__(self, journal: Journal, redactor: Redactor, max_body_bytes: int, stage: str) -> None:
        self.path, self._stage = journal.path, stage
        self.redactor = redactor
        self.max_body_bytes = max_body_bytes
        self.omissions = Counter[str]()
        """What the file lacks, by reason."""
        self._journal, self._downloads, self._echoes = journal, Downloads(Limits()), Echoes()

    @property
    def entries(self) -> int:
        return self._journal.entries

    @property
    def whereabouts(self) -> str:
        """For the end of a refusal."""
        return f"What was recorded so far is in {self.path}." if self.entries else "Nothing was recorded."

    def add(self, seen: Exchange) -> None:
        """Save an exchange. Recorders call this before they let the client have its answer."""
        if seen.method == "GET" and STATIC.fullmatch(seen.response.media_type) and not self._is_download(seen):
            return
        if "json" in seen.response.media_type:
            self._downloads.note_json(*urlsplit(seen.url)[1:3])
        bounded = replace(seen, request=self._bounded(seen.request), response=self._bounded(seen.response))
        entry = har_entry(self.redactor.exchange(self._with_echoes(bounded)))
        if self.redactor.late:
            self._redact_again()
        self.redactor.late = False
        with _writing(self._stage, self.path, self.whereabouts):
            self._journal.append(entry)

    def truncate(self, entries: int) -> None:
        """Keep only so many of the first entries."""
        if entries < self.entries:
            with _writing(self._stage, self.path, self.whereabouts):
                self._journal.truncate(entries)

    def _with_echoes(self, seen: Exchange) -> Exchange:
        """Say where each CSRF token came from, which cannot be told once it is blanked."""
        entry = Entry(har_entry(seen))
        echoes = self._echoes.headers_for(entry, entry.sent.read(Limits())[0])
        self._echoes.overhear(entry)
        return replace(seen, request=replace(seen.request, headers=seen.request.headers + echoes))

    def _is_download(self, seen: Exchange) -> bool:
        is_attached = seen.response.header("content-disposition").lower().startswith("attachment")
        is_media = seen.response.media_type.startswith(("image/", "audio/", "video/"))
        return is_attached or (is_media and self._downloads.is_beneath_rows(*urlsplit(seen.url)[1:3]))

    def keep_out(self, secret: str) -> None:
        """Take a value for a secret from now on, and take it out of what is already saved."""
        self.redactor.declare(secret)
        self._redact_again()

    def _redact_again(self) -> None:
        if self.entries:
            with _writing(
                self._stage, self.path, f"{self.whereabouts} It may hold a secret that was recognised only now."
            ):
                self._journal.rewrite(self._redacted)

    def _redacted(self, part: Json) -> Json:
        if isinstance(part, dict):
            return {key: self._redacted(member) if key in TRAFFIC else member for key, member in part.items()}
        return self.redactor.text(part) if isinstance(part, str) else list(map(self._redacted, part))

    def _bounded(self, message: Message) -> Message:
        if message.body is not None and len(message.body) <= self.max_body_bytes:
            return message
        self.omissions["body-not-kept" if message.body is None else "body-over-limit"] += 1
        return replace(message, body=None)


@contextmanager
def open_recording(
    path: Path, redactor: Redactor, *, max_body_bytes: int | None = None, force: bool = False, stage: str = "record"
) -> Iterator[Recording]:
    """Start a HAR at `path`."""
    with _writing(stage, path):
        if path.exists() and not (force and path.is_file()):
            raise Refusal(stage, "invalid_request", f"{path} already exists.", "Name another file, or pass --force.")
        journal = Journal(path)
    try:
        yield Recording(journal, redactor, max_body_bytes or MAX_BODY_BYTES, stage)
    finally:
        journal.close()


@contextmanager
def _writing(stage: str, path: Path, aftermath: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = "Record into a folder that exists."
        raise file_refusal(stage, f"Cannot write {path}", error, advice, aftermath) from error


def har_entry(seen: Exchange) -> Json:
    milliseconds = round(seen.seconds * 1000, 3)
    request = _message(seen.request) | {
        "method": seen.method,
        "url": seen.url,
        "queryString": _named(tuple(parse_qsl(urlsplit(seen.url).query, keep_blank_values=True))),
    }
    if seen.request.body:
        request["postData"] = _content(seen.request)
    response = _message(seen.response) | {
        "status": seen.status,
        "statusText": PHRASES.get(seen.status, ""),
        "content": {"size": _size(seen.response)} | _content(seen.response),
        "redirectURL": seen.response.header("location"),
    }
    return {
        "startedDateTime": datetime.fromtimestamp(seen.started, UTC).isoformat(timespec="microseconds"),
        "time": milliseconds,
        "request": request,
        "response": response,
        "cache": {},
        "timings": {"send": 0, "wait": milliseconds, "receive": 0},
    } | ({INVENTED: msgspec.to_builtins(seen.invented)} if seen.invented else {})


def _message(message: Message) -> dict[str, Json]:
    return {
        "httpVersion": "HTTP/1.1",
        "cookies": [],
        "headers": _named(message.headers),
        "headersSize": -1,
        "bodySize": _size(message),
    }


def _size(message: Message) -> int:
    """A positive size beside no text is how a HAR says that a body is missing, and not empty."""
    if message.body is not None:
        return len(message.body)
    declared = message.header("content-length")
    return max(int(declared), 1) if declared.isdecimal() else 1


def _content(message: Message) -> dict[str, Json]:
    content = {"mimeType": message.header("content-type")}
    if message.body is None:
        return content
    try:
        return content | {"text": message.body.decode()}
    except UnicodeDecodeError:
        return content | {"text": base64.b64encode(message.body).decode(), "encoding": "base64"}


def _named(pairs: Pairs) -> Json:
    return [{"name": name, "value": value} for name, value in pairs]
