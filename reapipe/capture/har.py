"""From a HAR file to a capture."""

import math
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from msgspec.structs import replace

from reapipe.capture.caches import settled
from reapipe.capture.calls import Call
from reapipe.capture.container import open_container
from reapipe.capture.credentials import is_credential_header, scheme_of
from reapipe.capture.document import Capture, Notice, Reason
from reapipe.capture.downloads import Downloads
from reapipe.capture.echoes import Echoes
from reapipe.capture.entry import Entry, LeftOut
from reapipe.capture.limits import Limits
from reapipe.capture.scrubbing import Scrubber
from reapipe.capture.stream import entries
from reapipe.capture.survey import Tally
from reapipe.capture.users import Users
from reapipe.capture.workers import without_twins
from reapipe.model.exchange import Body, Pairs, Record

LIMITS = Limits()

_NO_CACHE = 'Tick "Disable cache" in the Network panel, and record again.'
_WARNINGS = {
    "websocket": "WebSocket connections left out: {}. Socket traffic is not simulated.",
    "binary-rpc": "Calls left out because they are binary (Protobuf or the like): {}. "
    "Record calls to the application's JSON API instead.",
    "attachment-missing": "Calls whose body is in an attached file that is not beside the HAR: {}. "
    'Keep the files together, or embed the bodies (in Playwright, record_har_content="embed").',
    "request-body-unknown": "Requests whose body is missing, cut short or over a limit: {}. "
    "Nothing is learned from those calls. Export with request bodies (postData), or use `reapipe record`.",
    "response-body-unknown": "Answers whose body is missing, cut short or over a limit: {}. They count as unknown, "
    "not as empty. Export with content; in Firefox, first set devtools.netmonitor.responseBodyLimit to 0, "
    "and in Chrome, export before the page reloads. `reapipe record` keeps every body.",
    "cached-without-body": "Calls left out because the browser answered them from its cache, and the HAR has no body "
    f"for them: {{}}. {_NO_CACHE}",
    "cached-answers": "Answers that are known only from the browser's cache: {}. They may be stale, and count as the "
    f"oldest calls. {_NO_CACHE}",
}


def read_capture(
    path: str | os.PathLike[str],
    *,
    keep_secrets: bool = False,
    secret: Collection[str] = (),
    not_secret: Collection[str] = (),
    anonymise: bool = False,
    limits: Limits = LIMITS,
    checkpoint: Callable[[], None] = lambda: None,
) -> Capture:
    """Read a HAR, in any of the forms that docs/captures.md lists, and replace its secrets with stand-ins.

    `secret` and `not_secret` name members, parameters or headers whose values are always or never secrets.
    `anonymise` also replaces people's names, e-mail addresses and phone numbers.
    `checkpoint` is called between entries; it stops the reading by raising.
    """
    capture = read_calls(Path(path), scrubber := Scrubber(secret, not_secret), limits, checkpoint)
    capture = scrubber.scrub(capture, keep_secrets=keep_secrets)
    if anonymise:
        from reapipe.capture.anonymising import Anonymiser

        return Anonymiser().anonymised(capture)
    return capture


def read_calls(
    path: Path,
    scrubber: Scrubber,
    limits: Limits = LIMITS,
    checkpoint: Callable[[], None] = lambda: None,
    overhear: Callable[[Entry, Reason | None], None] = lambda entry, reason: None,
) -> Capture:
    """A capture that `scrubber` has yet to scrub. `overhear` gets each entry, with any reason to leave it out."""
    calls: list[Call] = []
    skipped: Counter[str] = Counter()
    origins: Counter[str] = Counter()
    users, echoes = Users(), Echoes()
    tally, downloads = Tally(path, limits, checkpoint), Downloads(limits)
    with open_container(path, limits) as container:
        for raw in entries(container, limits):
            checkpoint()
            entry = Entry(raw, container)
            origins[entry.origin] += 1
            scrubber.overhear(entry)
            try:
                call = entry.call(limits, downloads)
                record = _with_headers(call.record, echoes.headers_for(entry, call.record.request.body))
                record = users.attributed(record, entry.request_headers, entry.response_headers)
                calls.append(replace(call, record=record))
                tally.add(call)
                overhear(entry, None)
            except LeftOut as left_out:
                skipped[left_out.reason] += 1
                overhear(entry, left_out.reason)
            echoes.overhear(entry)
            del raw, entry  # or a large asset would stay in memory while the next is parsed
    single = without_twins(_in_order(calls))
    skipped += Counter({"service-worker-twin": len(calls) - len(single)})
    calls = _with_lost_bodies(settled(single, skipped))
    records = tuple(replace(call.record, ordinal=ordinal) for ordinal, call in enumerate(calls))
    checkpoint()
    return Capture(
        sha256=container.sha256,
        entries=origins.total(),
        records=users.finished(records),
        skipped=dict(sorted(skipped.items())),
        warnings=_warnings(calls, skipped),
        origins={origin: count for origin, count in origins.most_common() if origin},
    )


def attachments(path: str | os.PathLike[str]) -> list[Path]:
    """The files beside a HAR that it names as bodies, and that exist. A zip holds its own."""
    with open_container(Path(path), LIMITS) as container:
        if not _mentions(container.text(), b'"_file"'):
            return []
    with open_container(Path(path), LIMITS) as container:
        found = (Entry(raw, container) for raw in entries(container, LIMITS))
        names = {content.attached for entry in found for content in (entry.sent, entry.answer) if content.attached}
        return sorted({file for name in names if (file := container.beside(name))})


def credential_headers(path: str | os.PathLike[str], origin: str) -> Counter[tuple[str, str]]:
    """How often the requests to an origin sent each header that holds a credential, with its scheme or none."""
    with open_container(Path(path), LIMITS) as container:
        found = (Entry(raw, container) for raw in entries(container, LIMITS))
        sent = (pair for entry in found if entry.origin == origin for pair in entry.request_headers)
        return Counter(
            (name, scheme_of(name, value)) for name, value in sent if name == "cookie" or is_credential_header(name)
        )


def _with_headers(record: Record, headers: Pairs) -> Record:
    if not headers:
        return record
    return replace(record, request=replace(record.request, headers=record.request.headers + headers))


def _mentions(chunks: Iterator[bytes], word: bytes) -> bool:
    window = b""
    for chunk in chunks:
        window = window[-len(word) :] + chunk
        if word in window:
            return True
    return False


def _in_order(calls: list[Call]) -> list[Call]:
    """By starting time. A call with none stays behind the one before it in the file."""
    instants = [-math.inf]
    for call in calls:
        instants.append(instants[-1] if call.record.started is None else call.record.started)
    return [call for _, call in sorted(zip(instants[1:], calls, strict=True), key=lambda pair: pair[0])]


def _with_lost_bodies(calls: list[Call]) -> list[Call]:
    """Some exports drop every request's body and leave no trace. A create or an edit that sends nothing shows that."""
    read = {call.record.request.path for call in calls if call.record.request.method == "GET"}

    def is_silent(call: Call) -> bool:
        request = call.record.request
        return request.method in ("POST", "PUT", "PATCH") and request.body.kind == "empty" and not call.said_empty

    def needs_body(call: Call) -> bool:
        request, response = call.record.request, call.record.response
        is_write = response.status == 201 or (request.method == "PATCH" and response.status == 200)
        return is_write and request.path in read and not request.query and bool(response.body.value)

    if any(call.has_request_body for call in calls) or not any(is_silent(c) and needs_body(c) for c in calls):
        return calls
    return [
        replace(call, record=replace(call.record, request=replace(call.record.request, body=Body("unknown"))))
        if is_silent(call)
        else call
        for call in calls
    ]


def _warnings(calls: list[Call], skipped: Counter[str]) -> tuple[Notice, ...]:
    records = [call.record for call in calls]
    counts = skipped + Counter(
        {
            "attachment-missing": sum(call.detached for call in calls),
            "cached-answers": sum(call.cached for call in calls),
            "request-body-unknown": sum(record.request.body.kind == "unknown" for record in records),
            "response-body-unknown": sum(record.response.body.kind == "unknown" for record in records),
        }
    )
    return tuple(Notice(code, message.format(counts[code])) for code, message in _WARNINGS.items() if counts[code])
