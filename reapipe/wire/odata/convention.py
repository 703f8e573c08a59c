"""OData's ways to shape an answer and to name a related row. The learner reads its filters, orders and pages.

GET /Books?$select=title&$expand=author&$count=true   →   GET /Books, selecting value.title and value.author
{"author@odata.bind": "Authors(3)"}                   →   {"author_id": 3}
{"@odata.context": "…", "ID": 3}                      →   {"@odata.context": "…", "value": {"ID": 3}}
"""

import re
from collections.abc import Iterator, Sequence
from typing import Self

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Body, Procedure, Record, Request, Response, Selection
from reapipe.model.values import as_list, number
from reapipe.wire.dialect import Dialect, Send, Untranslatable, holding, members_of, without
from reapipe.wire.odata import version2
from reapipe.wire.odata.keys import read_key, shows_odata
from reapipe.wire.odata.options import Shown, shown_by
from reapipe.wire.odata.survey import CONTEXT, COUNT, NEXT, Survey, counted_path, is_control, is_list, wants_count
from reapipe.wire.provenance import combined
from reapipe.wire.rows import Halt, answered, assumed, succeeded, with_parameters, without_parameters

_SHAPING = ("$select", "$expand", "$format")
_COUNTING = ("$count", "$inlinecount")
_PAGING = ("$top", "$skip", "$skiptoken")
_UNREAD = ("$apply", "$compute", "$levels", "$deltatoken")
_ALL = "100000"
_SELECT_LIST = re.compile(r"\((?:[^\W\d]|\*)[^='/-]*\)(?=(/\$entity)?$)")


class OData(Dialect, frozen=True):
    root: str
    """What the path of every call of the service starts with."""
    survey: Survey

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        if not (paths := [record.request.path for record in records if shows_odata(record)]):
            return None
        root = min(paths, key=len)
        while not all(path.startswith(root) for path in paths) or not root.endswith("/"):
            root = root[:-1]
        return cls(root, Survey.of([record for record in records if record.request.path.startswith(root)]))

    def speaks(self, request: Request) -> bool:
        return request.path.startswith(self.root) and not request.path.endswith(("$metadata", "%24metadata"))

    def calls(self, request: Request) -> list[Request]:
        if request.path.endswith(("/$batch", "/%24batch")):
            raise Untranslatable("The copy reads a $batch only if one was recorded: make each call on its own.")
        if unread := [name for name, _ in request.query if name in _UNREAD]:
            raise Untranslatable(f"The copy cannot read {unread[0]}.")
        if self._counts(request) and (listed := counted_path(request)):
            return [self._unpaged(replace(request, path=listed))]
        own = self._own(request)
        call = replace(request, query=tuple(pair for pair in request.query if pair[0] not in own))
        if request.body.kind == "json":
            call = holding(call, _sent(request.body.value))
        shown = shown_by(request.query)
        if not (self.survey.shaped or shown.selected or shown.expanded) or counted_path(request):
            return [call]
        return [replace(call, selection={"value": self._selection(shown)} | dict.fromkeys((CONTEXT, COUNT, NEXT)))]

    def results(self, request: Request, response: Response) -> list[Response]:
        if self._counts(request) and counted_path(request) and succeeded(response):
            return [replace(response, body=Body("unknown", media_type="application/json"))]  # The rows are not shown.
        if not (succeeded(response) and (body := members_of(response))):
            return [response]
        plain = dict(version2.unwrapped(body) if version2.is_wrapped(body) else body)
        if not is_list(plain):
            plain = {name: plain.pop(name) for name in [CONTEXT] if name in plain} | {"value": plain}
        if isinstance(context := plain.get(CONTEXT), str):
            plain[CONTEXT] = _SELECT_LIST.sub("", context)
        if isinstance(link := plain.get(NEXT), str):
            plain[NEXT] = without_parameters(link, self._own(request).__contains__)
        return [holding(response, without(plain, COUNT) if self._counts(request) else plain)]

    def decoded(self, record: Record) -> list[Record]:
        if self.speaks(record.request) and (verbatim := self._verbatim(record.request)):
            return [replace(record, request=verbatim)]
        return Dialect.decoded(self, record)

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        if not (succeeded(results[0]) and (body := dict(members_of(results[0])))):
            return results[0]
        shown = shown_by(request.query)
        if isinstance(context := body.get(CONTEXT), str) and (listed := self.survey.select_list(shown)):
            body[CONTEXT] = re.sub(r"(/\$entity)?$", lambda end: f"({listed}){end[0]}", context, count=1)
        if isinstance(link := body.get(NEXT), str):
            own = tuple(pair for pair in request.query if pair[0] in self._own(request))
            body[NEXT] = with_parameters(link, own, request, sort=False, safe=self.survey.unescaped)
        if body.get("value", ()) is None:
            return Response(204, results[0].headers)
        if isinstance(body.get("value"), dict):
            body = without(body, "value") | body["value"]
        if self.survey.version == 2:
            return holding(results[0], version2.wrapped(body, shown, self.survey.deferred))
        return holding(results[0], body)

    def answer(self, request: Request, send: Send) -> Answer:
        if verbatim := self._verbatim(request):
            answer = send(verbatim)
            if answer.source != "refused":
                return answer
        return answered(lambda: self._answer(request, send))

    def _answer(self, request: Request, send: Send) -> Answer:
        calls, doubts = self.calls(request), list(self._doubts(request))
        if self._counts(request) and counted_path(request):
            count, counted = _count(calls[0], send)
            headers = counted.response.headers
            return combined(Response(200, headers, Body("text", str(count), "text/plain")), [counted], *doubts)
        answers = [_unless_refused(send(calls[0]))]
        result = answers[0].response
        if succeeded(result) and (body := members_of(result)):
            _check(shown_by(request.query), as_list(body.get("value")))
            if wants_count(request) and self._counts(request) and isinstance(body.get("value"), list):
                count, counted = _count(self._unpaged(request), send)
                result, answers = holding(result, without(body, "value") | {COUNT: count} | body), [*answers, counted]
        return combined(self.response(request, [result]), answers, *doubts)

    def _unpaged(self, request: Request) -> Request:
        """A read of the same rows on one page, with none of their properties."""
        query = tuple(pair for pair in request.query if pair[0] not in (*_SHAPING, *_COUNTING, *_PAGING))
        query += (("$skip", "0"),) if "$skip" in dict(request.query) else ()
        query += (("$top", _ALL),) if request.path in self.survey.always_paged else ()
        return replace(request, query=query, selection={"value": {CONTEXT: None}, NEXT: None})

    def _verbatim(self, request: Request) -> Request | None:
        """A read that cannot be translated is an operation of its own, so that nothing else learns from it."""
        try:
            self.calls(request)
        except Untranslatable:
            words = [f"{name}={value}" for name, value in request.query] or [str(request.body.value)]
            return replace(request, procedure=Procedure("verbatim", ("verbatim", *words)))
        return None

    def _counts(self, request: Request) -> bool:
        """Whether the state holds the rows to count. Where the capture counts more than it shows, the model does."""
        return (counted_path(request) or request.path) not in self.survey.partial

    def _own(self, request: Request) -> tuple[str, ...]:
        return _SHAPING + _COUNTING * self._counts(request)

    def _selection(self, shown: Shown) -> Selection:
        chosen: Selection = dict.fromkeys(self.survey.properties if shown.is_whole else self.survey.always)
        chosen |= {name: {} for name in shown.selected if name != "*" and name not in self.survey.navigations}
        return chosen | {name: self._selection(inner) for name, inner in shown.expanded.items()}

    def _doubts(self, request: Request) -> Iterator[Doubt]:
        options = {name for name, _ in request.query} | ({"/$count"} if counted_path(request) else set())
        for option in sorted(options & {"$select", *_COUNTING, "/$count"} - {*self.survey.options}):
            yield assumed(f"no recorded call sent {option}, and services differ in how they answer it")
        if dict(request.query).get("$format", "json").partition(";")[0] not in ("json", "application/json"):
            raise Untranslatable("The copy answers in JSON only.")
        for name in _unknown(shown_by(request.query), self.survey):
            raise Untranslatable(f"The capture shows no property {name[:100]}.")


def _unknown(shown: Shown, survey: Survey) -> Iterator[str]:
    known = {"*", *survey.properties, *survey.navigations}
    yield from (name for name in (*shown.selected, *shown.expanded) if name not in known)
    for inner in shown.expanded.values():
        yield from _unknown(inner, survey)


def _check(shown: Shown, rows: list[Json]) -> None:
    """Refuse to leave out what was asked for by name."""
    rows = [row for row in rows if isinstance(row, dict)]
    for name in (*shown.expanded, *shown.selected) if rows else ():
        if (
            name != "*"
            and not any(name in row for row in rows)
            and (name in shown.expanded or "__metadata" not in rows[0])
        ):
            raise Untranslatable(f"The capture never shows {name[:100]} on these entities.")
    for name, inner in shown.expanded.items():
        _check(inner, [one for row in rows for one in as_list(row.get(name))])


def _count(call: Request, send: Send) -> tuple[int, Answer]:
    answer = _unless_refused(send(call))
    if not succeeded(answer.response):
        raise Halt(answer)
    body = members_of(answer.response)
    if not isinstance(body.get("value"), list) or body.get(NEXT):
        raise Untranslatable("The copy cannot count this list.")
    return len(body["value"]), answer


def _unless_refused(answer: Answer) -> Answer:
    if answer.source == "refused":
        raise Halt(answer)
    return answer


def _sent(value: Json) -> Json:
    """A body with a key for each bound entity, and without the annotations that only describe it."""
    if not isinstance(value, dict):
        return [_sent(item) for item in value] if isinstance(value, list) else value
    plain = {}
    for name, member in value.items():
        if name.endswith("@odata.bind"):
            suffix = "_ids" if isinstance(member, list) else "_id"
            plain[name.removesuffix("@odata.bind") + suffix] = _bound(member)
        elif name == "@odata.type" or not is_control(name):
            plain[name] = _sent(member)
    return plain


def _bound(address: Json) -> Json:
    if not isinstance(address, str):
        return [_bound(one) for one in address] if isinstance(address, list) else address
    if not (found := read_key(address.rpartition("/")[2])) or len(found[1]) > 1:
        raise Untranslatable(f"Cannot read {address[:100]} as an entity with a key of one value.")
    part, value = found[1][0]
    return value if part.quote or number(value) is None else number(value)
