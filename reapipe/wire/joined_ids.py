"""Ids joined by commas.

`DELETE /books/3,5` is `DELETE /books/3` and `DELETE /books/5`, and `DELETE /books?ids=3,5` is `?ids=3&ids=5`.
In a body, `{"ids": "3,5"}` is `{"ids": ["3", "5"]}`.
The query of a GET needs no translation: the model reads it as a filter with several values.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Self
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Record, Request, Response
from reapipe.model.values import is_list, is_scalar, leaves, scalars, text
from reapipe.model.words import normal, stems
from reapipe.wire.dialect import Dialect, Send, Untranslatable, holding, members_of
from reapipe.wire.last_seen import read_beside
from reapipe.wire.provenance import combined
from reapipe.wire.routes import nearest_route, route_of

_COMMA = re.compile(",|%2[Cc]")
_MOST = 1000


class Joining(Struct, frozen=True, omit_defaults=True):
    """How a route's answer for several ids is made of its answers for each."""

    counts: tuple[str, ...] = ()
    """The members that count the ids."""
    lists_rows: bool = False
    """Whether several ids give a list of what one gives."""
    refuses: bool = False
    """Whether a call with several ids was seen to fail."""


class JoinedIds(Dialect, frozen=True):
    routes: dict[str, Joining] = {}
    """By method and path, with `*` for the ids."""
    parameters: dict[str, tuple[str, ...]] = {}
    """The query parameters, and the members of the body, of each write that hold ids."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        joined = defaultdict(list)
        for record in records:
            if route := _route(record.request):
                joined[route].append(record)
        writes = [r.request for r in records if r.request.method not in ("GET", "HEAD") and r.response.status < 400]
        lists = [(route_of(each), name, value) for each in writes for name, value in _texts(each) if "," in value]
        ids = _ids_in(records) if joined or lists else set()
        parameters: dict[str, tuple[str, ...]] = {}
        for route, name, value in lists:
            if ids.issuperset(value.split(",")) and value not in ids and name not in parameters.get(route, ()):
                parameters[route] = (*parameters.get(route, ()), name)
        routes = {route: joining for route, found in joined.items() if (joining := _joining(found, records, ids))}
        return cls(routes, parameters) if routes or parameters else None

    def speaks(self, request: Request) -> bool:
        return _route(request) in self.routes or nearest_route(request, self.parameters) is not None

    def calls(self, request: Request) -> list[Request]:
        if _route(request) not in self.routes:
            names = self.parameters[nearest_route(request, self.parameters) or ""]
            parts = [(name, value.split(",") if name in names else [value]) for name, value in request.query]
            call = replace(request, query=tuple((name, one) for name, values in parts for one in values))
            joined = {name: sent for name, sent in members_of(call).items() if name in names and isinstance(sent, str)}
            lists = {name: sent.split(",") for name, sent in joined.items()}
            return [replace(call, body=replace(call.body, value=call.body.value | lists)) if lists else call]
        before, ids, after = _split(request)
        if len(ids) > _MOST or not all(ids):
            raise Untranslatable(f"The path must name from 1 to {_MOST} ids, with a comma between each two.")
        return [replace(request, path=before + one + after) for one in ids]

    def results(self, request: Request, response: Response) -> list[Response]:
        joining, size = self.routes.get(_route(request)), len(self.calls(request))
        if joining is None or response.body.kind != "json":
            return [response] * size
        parts = [_part(response.body.value, place, size, joining.counts) for place in range(size)]
        return [holding(response, part[0] if joining.lists_rows else part) for part in parts]

    def decoded(self, record: Record) -> list[Record]:
        """A failure does not say which id it is about."""
        failed = record.response.status >= 400 and _route(record.request) in self.routes
        return [] if failed else super().decoded(record)

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        joining, values = self.routes.get(_route(request)), [result.body.value for result in results]
        if joining is None or results[0].body.kind != "json":
            return results[0]
        return holding(results[0], values if joining.lists_rows else _whole(values, joining.counts))

    def answer(self, request: Request, send: Send) -> Answer:
        """Missing rows go first, so that a write which fails for one of them has changed nothing."""
        if _route(request) not in self.routes:
            return super().answer(request, send)
        calls = list({call.path: call for call in self.calls(request)}.values())
        answers: dict[str, Answer] = {}
        missing = [call for call in calls if call.method != "GET" and _is_missing(call, send)]
        for call in missing + [call for call in calls if call not in missing]:
            answer = send(call)
            if answer.source == "refused":
                return answer
            if answer.response.status >= 400:
                return self._failed(request, answer, wrote=call.method != "GET" and bool(answers))
            answers[call.path] = answer
        ordered = [answers[call.path] for call in calls]
        return combined(self.response(request, [answer.response for answer in ordered]), ordered)

    def _failed(self, request: Request, answer: Answer, *, wrote: bool) -> Answer:
        if wrote:
            return Untranslatable("The call would fail for only some of its ids. Make one call for each.").refusal()
        seen = self.routes[_route(request)].refuses
        note = "the error is that of a call with one id" if seen else "the application may pass over an id that fails"
        return combined(answer.response, [answer], Doubt("assumed", note, ("",)))


def _texts(write: Request) -> list[tuple[str, str]]:
    """A write's query, and the members of its body that are named for ids."""
    named = ((name, sent) for name, sent in members_of(write).items() if set(stems(name)[-1:]) & {*lexicon.KEY_NAMES})
    return [*write.query, *((name, sent) for name, sent in named if isinstance(sent, str))]


def _split(request: Request) -> tuple[str, list[str], str]:
    """The ids of the last segment that has a comma, and what stands before and after them."""
    segments = request.path.split("/")
    place = max(place for place, segment in enumerate(segments) if _COMMA.search(segment))
    ending = found[0] if (found := re.search(r"\.(json|xml|csv)$", segments[place])) else ""
    ids = _COMMA.split(segments[place].removesuffix(ending))
    return "/".join([*segments[:place], ""]), ids, "/".join([ending, *segments[place + 1 :]])


def _route(request: Request) -> str:
    if request.procedure or not _COMMA.search(request.path):
        return ""
    before, _, after = _split(request)
    return re.sub(r"(?<=/)(\d+|[0-9a-f-]{20,})(?=/)", "*", f"{request.method} {before}") + f"*{after}"


def _ids_in(records: Sequence[Record]) -> set[str]:
    return {
        text(value)
        for record in records
        for pointer, value in leaves(record.response.body.value)
        if pointer and is_scalar(value) and normal(str(pointer[-1])) in (*lexicon.KEY_NAMES, *lexicon.NATURAL_KEYS)
    }


def _joining(joined: Sequence[Record], records: Sequence[Record], ids: set[str]) -> Joining | None:
    """None unless the parts are ids of rows, and every answer divides among them."""
    passed = [(record, list(map(unquote, _split(record.request)[1]))) for record in joined]
    passed = [(record, parts) for record, parts in passed if record.response.status < 400]
    if not passed or not all(ids.issuperset(parts) and ",".join(parts) not in ids for _, parts in passed):
        return None
    counted = [
        {str(at[-1]) for at, value in leaves(r.response.body.value, (), is_list) if at and value == len(parts)}
        for r, parts in passed
    ]
    counts = tuple(sorted(name for name in set.intersection(*counted) if normal(name) not in lexicon.KEY_NAMES))
    for record, parts in passed:
        for place, one in enumerate(parts):
            try:
                named = set(map(text, scalars(_part(record.response.body.value, place, len(parts), counts))))
            except Untranslatable:
                return None
            if one not in named and not counts and named.intersection(parts):
                return None
    first = passed[0][0]
    before, _, after = _split(first.request)
    alone = {(first.request.method, before + one + after) for one in ids}
    single = [r.response for r in records if (r.request.method, r.request.path) in alone and r.response.status < 400]
    lists_rows = isinstance(first.response.body.value, list) and any(isinstance(r.body.value, dict) for r in single)
    return Joining(counts, lists_rows, refuses=len(passed) < len(joined))


def _part(value: Json, place: int, size: int, counts: Sequence[str]) -> Json:
    """One id's share of an answer: its item of each list, and 1 of each count."""
    if isinstance(value, dict):
        return {name: 1 if name in counts else _part(member, place, size, counts) for name, member in value.items()}
    if isinstance(value, list) and value and len(value) != size:
        raise Untranslatable("The answer does not have one item for each id.")
    return value[place : place + 1] if isinstance(value, list) else value


def _whole(parts: Sequence[Json], counts: Sequence[str], name: str = "") -> Json:
    if all(isinstance(part, dict) for part in parts):
        return {name: _whole([part[name] for part in parts if name in part], counts, name) for name in parts[0]}
    if all(isinstance(part, list) for part in parts):
        return [item for part in parts for item in part]
    return sum(parts) if name in counts and all(type(part) is int for part in parts) else parts[0]


def _is_missing(call: Request, send: Send) -> bool:
    return send(read_beside(call, call.path)).response.status == 404
