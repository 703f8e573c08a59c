"""Conditional requests (RFC 9110, section 13): `ETag`, `If-Match` with 412, and `If-None-Match` with 304."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Self
from urllib.parse import quote, urlsplit

from msgspec.structs import replace

from reapipe import jsontext
from reapipe.model import lexicon
from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Pairs, Record, Request, Response
from reapipe.model.values import is_scalar, scalars, text
from reapipe.wire.dialect import Dialect, Send, members_of
from reapipe.wire.failures import Failure
from reapipe.wire.last_seen import key_in, parent_of, read_beside, row_in
from reapipe.wire.provenance import combined
from reapipe.wire.routes import nearest_route, route_of
from reapipe.wire.slots import Slot

_IF_MATCH, _IF_NONE_MATCH = Slot("header", "if-match"), Slot("header", "if-none-match")
_TAG = re.compile(r'(?:W/)?"[^"]*"|[^\s,]+')
_READS = ("GET", "HEAD")


class EntityTags(Dialect, frozen=True):
    """A tag is a digest of what a GET gives, so it changes when that does, and the model need not know of it."""

    in_rows: bool = False
    """Whether a tag is a member of its row. The model then learns tags and `If-Match`, and only 304 is left."""
    spelling: str = '"{}"'
    digits: int = 16
    recorded: dict[str, str] = {}
    """The tags that recorded calls quoted, by digest, so that those calls can be made again."""
    tagged: dict[str, bool] = {}
    """Whether each route's successes have a tag."""
    by_row: bool = False
    """Whether a row has one tag, whatever a query selects of it."""
    weak_matches: bool = False
    """Whether `If-Match` was seen to accept a weak tag, which the standard forbids."""
    stale: Failure | None = None
    required: dict[str, Failure] = {}
    """The answer to a write without `If-Match`, on the routes that insist on it."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        quoted = {_opaque(tag) for record in records for tag in _quoted(record.request)} - {"*"}
        tagged = [(record, tag) for record in records if quoted and (tag := _tag_of(record.response))]
        if not (shown := [(record, tag) for record, tag in tagged if record.response.body.kind == "json"]):
            return None
        if 2 * sum(_is_member(tag, record.response) for record, tag in shown) >= len(shown):
            return cls(in_rows=True) if any(_cached(record.request) for record in records) else None
        example, guarded = shown[0][1], [record for record in records if _IF_MATCH.value(record.request)]
        unguarded = [r for r in records if r.request.method not in _READS and not _quoted(r.request)]
        return cls(
            spelling=example.replace(_opaque(example), "{}"),
            digits=min(max(len(_opaque(example)), 12), 64),
            recorded={_digest(r.response): tag for r, tag in reversed(shown) if _opaque(tag) in quoted},
            tagged={route_of(r.request): False for r in records if r.response.status < 300}
            | {route_of(record.request): True for record, _ in tagged},
            by_row=_is_by_row(shown),
            weak_matches=any(r.response.status < 300 and "W/" in str(_IF_MATCH.value(r.request)) for r in guarded),
            stale=Failure.of([record for record in guarded if record.response.status == 412])
            or Failure.of(list(_conflicts(records))),
            required={
                route_of(record.request): failure
                for record in unguarded
                if record.response.status == 428 and (failure := Failure.of([record]))
            },
        )

    @property
    def headers(self) -> tuple[str, ...]:
        return (_IF_NONE_MATCH.name,)

    def calls(self, request: Request) -> list[Request]:
        """`If-None-Match: *` on a write asks for a row to be new, which the model learns."""
        if request.method in _READS or _IF_NONE_MATCH.value(request) != "*":
            request = _IF_NONE_MATCH.removed(request)
        return [request if self.in_rows else _IF_MATCH.removed(request)]

    def results(self, request: Request, response: Response) -> list[Response]:
        return [response if self.in_rows else _with_tag(response, None)]

    def read(self, records: Sequence[Record]) -> Iterator[Record]:
        """A call that its condition stopped shows nothing of the rows. A capture holds a 304 as a 200."""
        conflicts = set() if self.in_rows else {record.ordinal for record in _conflicts(records)}
        for record in records:
            request, response = record.request, record.response
            unchanged = _matches(_cached(request), _tag_of(response)) and response.body.kind in ("empty", "unknown")
            stale = (response.status == 412 and _IF_MATCH.value(request)) or record.ordinal in conflicts
            stopped = stale or (response.status == 428 and route_of(request) in self.required)
            if not (unchanged or (stopped and not self.in_rows)):
                yield from self.decoded(record)

    def answer(self, request: Request, send: Send) -> Answer:
        (call,) = self.calls(request)
        if request.method in _READS:
            return self._read(request, send(call), send)
        if self.in_rows:
            return send(call)
        if not _quoted(request) and (route := nearest_route(request, self.required)):
            return self.required[route].answer()
        if call.headers == request.headers:
            return self._written(request, send(call), send)
        before = _current(request, request.path, send)
        doubts = self._doubts(request, before)
        if before and self._fails(request, before.response):
            return self._stale(*doubts)
        answer = self._written(request, send(call), send)
        if before and answer.response.status < 300 and _tag_of(answer.response) == self._tag(before.response):
            doubts.append(_assumed("a write that changes nothing may still change the tag"))
        return answer if answer.source == "refused" else combined(answer.response, [answer], *doubts)

    def _read(self, request: Request, answer: Answer, send: Send) -> Answer:
        response = answer.response
        if answer.source == "refused" or response.status != 200:
            return answer
        if not self.in_rows and self._has_tags(replace(request, method="GET")):
            is_part = self.by_row and request.query and row_in(response.body.value, key_in(request.path))
            whole = send(read_beside(request, request.path)).response if is_part else response
            response = _with_tag(response, self._tag(whole))
            if _IF_MATCH.value(request) and self._fails(_IF_NONE_MATCH.removed(request), whole):
                return self._stale(_assumed("few applications heed If-Match on a read"))
        if _matches(_cached(request), tag := _tag_of(response)):
            response = _with_tag(Response(304), tag)
        return combined(response, [answer])

    def _written(self, request: Request, answer: Answer, send: Send) -> Answer:
        """A write's answer has the tag that a read of its row would."""
        response = answer.response
        if answer.source == "refused" or response.status >= 300 or not self._has_tags(request):
            return answer
        after = _current(request, _row_path(request, response), send)
        shown = after.response if after and after.response.status == 200 else response
        return replace(answer, response=_with_tag(response, self._tag(shown)))

    def _fails(self, request: Request, current: Response) -> bool:
        """Only a PUT could do without its row, so any other write gives its own error for a missing one."""
        wanted = _TAG.findall(_IF_MATCH.value(request) or "")
        if current.status != 200:
            return bool(wanted) and request.method == "PUT"
        tag = self._tag(current)
        return (bool(wanted) and not _matches(wanted, tag)) or _matches(_cached(request), tag)

    def _doubts(self, request: Request, before: Answer | None) -> list[Doubt]:
        if before is None or before.source != "state":
            return [_assumed("no read of the state gives the tag that this call's condition is about")]
        if before.response.status != 200 and request.method == "PUT":
            return [_assumed("applications differ on a conditional PUT of a missing row")]
        if not self.weak_matches and "W/" in (_IF_MATCH.value(request) or ""):
            return [_assumed("applications differ on whether If-Match accepts a weak tag")]
        return []

    def _stale(self, *doubts: Doubt) -> Answer:
        if self.stale:
            return self.stale.answer(*doubts)
        return Failure(Response(412)).answer(*doubts, _assumed("no recorded call failed its condition"))

    def _has_tags(self, request: Request) -> bool:
        route = nearest_route(request, self.tagged)
        return self.tagged[route] if route else request.method != "DELETE"

    def _tag(self, response: Response) -> str:
        digest = _digest(response)
        return self.recorded.get(digest) or self.spelling.replace("{}", digest[: self.digits])


def _conflicts(records: Sequence[Record]) -> Iterator[Record]:
    """The calls that got 409 for quoting a tag which was no longer their path's."""
    latest: dict[str, str] = {}
    for record in records:
        path, wanted = record.request.path, _TAG.findall(_IF_MATCH.value(record.request) or "")
        if record.response.status == 409 and wanted and path in latest and not _matches(wanted, latest[path]):
            yield record
        elif tag := _tag_of(record.response):
            latest[path] = tag


def _current(request: Request, path: str, send: Send) -> Answer | None:
    """A read of a path or, for an action such as `/books/7/publish`, of the row above it."""
    if (answer := send(read_beside(request, path))).source != "refused":
        return answer
    above = send(read_beside(request, parent_of(path)))
    return above if row_in(above.response.body.value, key_in(parent_of(path))) else None


def _is_by_row(tagged: Sequence[tuple[Record, str]]) -> bool:
    queries: dict[tuple[str, str], dict[str, Pairs]] = defaultdict(dict)
    for record, tag in tagged:
        if record.request.method == "GET":
            queries[record.request.path, tag][_digest(record.response)] = record.request.query
    return any(len(set(found.values())) > 1 for found in queries.values())


def _row_path(request: Request, response: Response) -> str:
    if location := dict(response.headers).get("location"):
        return urlsplit(location).path
    key = next(filter(is_scalar, map(members_of(response).get, lexicon.ROW_IDS)), None)
    if request.method == "POST" and key is not None and (segment := quote(text(key))) not in request.path.split("/"):
        return f"{request.path}{segment}/" if request.path.endswith("/") else f"{request.path}/{segment}"
    return request.path


def _quoted(request: Request) -> list[str]:
    return [tag for name, value in request.headers if name.endswith("-match") for tag in _TAG.findall(value)]


def _cached(request: Request) -> list[str]:
    value = _IF_NONE_MATCH.value(request) or ""
    return _TAG.findall(value) if request.method in _READS or value != "*" else []


def _matches(wanted: Sequence[str], tag: str | None) -> bool:
    return tag is not None and any(each == "*" or _opaque(each) == _opaque(tag) for each in wanted)


def _opaque(tag: str) -> str:
    return tag.removeprefix("W/").strip('"')


def _is_member(tag: str, response: Response) -> bool:
    return any(_opaque(text(value)) == _opaque(tag) for value in scalars(response.body.value))


def _tag_of(response: Response) -> str | None:
    return next((value for name, value in response.headers if name == "etag" and _opaque(value)), None)


def _with_tag(response: Response, tag: str | None) -> Response:
    others = tuple(pair for pair in response.headers if pair[0] != "etag")
    return replace(response, headers=(*others, ("etag", tag)) if tag else others)


def _digest(response: Response) -> str:
    return sha256(jsontext.dumps(response.body.value)).hexdigest()


def _assumed(note: str) -> Doubt:
    return Doubt("assumed", note, ("",))
