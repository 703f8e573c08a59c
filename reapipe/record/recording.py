"""Where every recorder puts what it saw: redacted, as HAR entries, on disk at once."""

import base64
from collections import Counter
from collections.abc import Callable, Iterator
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
from reapipe.capture.storage import STORAGE, Storage
from reapipe.jsontext import Json
from reapipe.model.exchange import Pairs
from reapipe.model.statuses import PHRASES
from reapipe.record.exchange import MAX_BODY_BYTES, STATIC, Exchange, Message
from reapipe.record.journal import Journal
from reapipe.record.redaction import Redactor
from reapipe.refusal import Refusal, file_refusal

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

    def __init__(self, journal: Journal, redactor: Redactor, max_body_bytes: int, stage: str, *, ui: bool) -> None:
        """`ui` keeps the scripts, styles, images and fonts too."""
        self.path, self._stage = journal.path, stage
        self.redactor, self.ui = redactor, ui
        self.on_asset: Callable[[Exchange], None] = lambda seen: None
        self._assets: set[tuple[str, int]] = set()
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
        is_asset = self._is_asset(seen)
        if is_asset and not (self.ui and self._is_new(seen)):
            return
        if "json" in seen.response.media_type and not is_asset:
            self._downloads.note_json(*urlsplit(seen.url)[1:3])
        limit = self.limit_for(seen.response)
        bounded = replace(
            seen, request=self._bounded(seen.request, limit), response=self._bounded(seen.response, limit)
        )
        entry = har_entry(self.redactor.exchange(self._with_echoes(bounded), is_asset=is_asset))
        self._redact_late_secrets()
        with _writing(self._stage, self.path, self.whereabouts):
            self._journal.append(entry)
        if is_asset:
            self.on_asset(seen)

    def limit_for(self, answer: Message) -> int:
        """The largest body that is kept. A front end's main script may be larger than any answer of its API."""
        is_needed = self.ui and ("script" in answer.media_type or answer.header("accept-ranges") == "bytes")
        return max(self.max_body_bytes, Limits().body_bytes) if is_needed else self.max_body_bytes

    def note_storage(self, storage: Storage) -> None:
        """Save what the browser holds, beside the last call."""
        noted = {STORAGE: msgspec.to_builtins(self.redactor.storage(storage))}
        with _writing(self._stage, self.path, self.whereabouts):
            self._journal.amend(noted)
        self._redact_late_secrets()

    def truncate(self, entries: int) -> None:
        """Keep only so many of the first entries."""
        if entries < self.entries:
            with _writing(self._stage, self.path, self.whereabouts):
                self._journal.truncate(entries)

    def _is_new(self, asset: Exchange) -> bool:
        """Each load of a page asks for the same files."""
        key, known = (asset.url, hash(asset.response.body)), len(self._assets)
        self._assets.add(key)
        return len(self._assets) > known and asset.status != 304

    def _with_echoes(self, seen: Exchange) -> Exchange:
        """Say where each CSRF token came from, which cannot be told once it is blanked."""
        entry = Entry(har_entry(seen))
        echoes = self._echoes.headers_for(entry, entry.sent.read(Limits())[0])
        self._echoes.overhear(entry)
        return replace(seen, request=replace(seen.request, headers=seen.request.headers + echoes))

    def _is_asset(self, seen: Exchange) -> bool:
        headers = {name.lower(): value for name, value in seen.response.headers}
        is_static = self._downloads.is_static(*urlsplit(seen.url)[1:3], headers, _size(seen.response))
        is_asset = is_static or STATIC.fullmatch(seen.response.media_type)
        return seen.method == "GET" and bool(is_asset) and not self._is_download(seen)

    def _is_download(self, seen: Exchange) -> bool:
        is_attached = seen.response.header("content-disposition").lower().startswith("attachment")
        is_media = seen.response.media_type.startswith(("image/", "audio/", "video/"))
        return is_attached or (is_media and self._downloads.is_beneath_rows(*urlsplit(seen.url)[1:3]))

    def keep_out(self, secret: str) -> None:
        """Take a value for a secret from now on, and take it out of what is already saved."""
        self.redactor.declare(secret)
        self._redact_again()

    def _redact_late_secrets(self) -> None:
        if self.redactor.late:
            self._redact_again()
        self.redactor.late = False

    def _redact_again(self) -> None:
        if self.entries:
            with _writing(
                self._stage, self.path, f"{self.whereabouts} It may hold a secret that was recognised only now."
            ):
                self._journal.rewrite(self._redacted)

    def _redacted(self, part: Json) -> Json:
        if isinstance(part, dict):
            redacted = {key: self._redacted(member) if key in TRAFFIC else member for key, member in part.items()}
            if STORAGE in part:
                storage = msgspec.convert(part[STORAGE], Storage).changed(self.redactor.text)
                redacted[STORAGE] = msgspec.to_builtins(storage)
            return redacted
        return self.redactor.text(part) if isinstance(part, str) else list(map(self._redacted, part))

    def _bounded(self, message: Message, limit: int) -> Message:
        if message.body is not None and len(message.body) <= limit:
            return message
        self.omissions["body-not-kept" if message.body is None else "body-over-limit"] += 1
        return replace(message, body=None)


@contextmanager
def open_recording(
    path: Path,
    redactor: Redactor,
    *,
    max_body_bytes: int | None = None,
    force: bool = False,
    stage: str = "record",
    ui: bool = False,
) -> Iterator[Recording]:
    """Start a HAR at `path`."""
    with _writing(stage, path):
        if path.exists() and not (force and path.is_file()):
            raise Refusal(stage, "invalid_request", f"{path} already exists.", "Name another file, or pass --force.")
        journal = Journal(path)
    try:
        yield Recording(journal, redactor, max_body_bytes or MAX_BODY_BYTES, stage, ui=ui)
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
