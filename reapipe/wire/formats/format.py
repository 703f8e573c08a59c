"""What all formats share: which bodies to translate, and how `Accept` chooses between a format and JSON.

A decoded body keeps its media type. The model gives that back with the answer, and so says what to encode.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import ClassVar, Self

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Body, Procedure, Record, Request, Response
from reapipe.model.values import scalars
from reapipe.wire.dialect import Dialect, Send, Untranslatable, json_body
from reapipe.wire.failures import Failure
from reapipe.wire.formats.accept import ACCEPT, preferences
from reapipe.wire.formats.uses import Route, Shown, Wish, unwrapped
from reapipe.wire.routes import nearest_route, route_of


class Format(Dialect, frozen=True):
    NAME: ClassVar[str]
    MEDIA_TYPE: ClassVar[str]

    routes: dict[str, Route] = {}
    malformed: Failure | None = None

    @classmethod
    def is_named(cls, media_type: str) -> bool:
        return media_type == cls.MEDIA_TYPE

    @classmethod
    def holds(cls, body: Body) -> bool:
        return body.kind == "text" and cls.is_named(body.media_type)

    @classmethod
    def is_answer(cls, request: Request, response: Response) -> bool:
        return cls.holds(response.body)

    @classmethod
    def learned(cls, sent: Sequence[str], answered: Sequence[str], records: Sequence[Record]) -> Self:
        """How the application writes the format."""
        raise NotImplementedError

    def parse(self, text: str, *, sent: bool) -> Json:
        """Raises Untranslatable."""
        raise NotImplementedError

    def write(self, value: Json, route: Route, *, sent: bool) -> str:
        """Raises Untranslatable."""
        raise NotImplementedError

    def columns_in(self, text: str) -> tuple[str, ...]:
        return ()

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        sent = [record for record in records if cls.holds(record.request.body)]
        answered = [record for record in records if cls.is_answer(record.request, record.response)]
        if not (successes := [record for record in (*sent, *answered) if record.response.status < 400]):
            return None
        texts = [record.request.body.value for record in sent], [record.response.body.value for record in answered]
        plain, by_route = cls.learned(*texts, records), defaultdict(list)
        for record in records:
            by_route[route_of(record.request)].append(record)
        uploads = [record.request.body.value for record in records if record.request.body.kind == "multipart"]
        uploaded = any(cls.is_named(str(value)) for value in scalars(uploads))
        routes = {
            name: Route.of(list(map(plain._shown, by_route[name])), may_be_file=uploaded and "*" in name)
            for name in dict.fromkeys(route_of(record.request) for record in successes)
        }
        dialect = replace(plain, routes=routes)
        if all(dialect.decoded(record) == [record] for record in successes):
            return None
        return replace(dialect, malformed=Failure.of([record for record in sent if dialect._is_malformed(record)]))

    @property
    def headers(self) -> tuple[str, ...]:
        return (ACCEPT.name,) if any(route.use in ("shared", "apart") for route in self.routes.values()) else ()

    def calls(self, request: Request) -> list[Request]:
        """An `Accept` that names something else is left for another dialect."""
        route, call = self._taken(request), request
        if self.headers and (self._wish(request) == "format" or preferences(request)[:1] in ([], ["application/json"])):
            call = ACCEPT.removed(call)
        if route.use == "apart" and self._is_chosen(request, route):
            call = replace(call, procedure=Procedure(self.NAME, reads=request.method == "GET" or None))
        if route.use != "never" and self.holds(request.body):
            call = replace(call, body=self._decoded(request.body, route, route.sent_root, sent=True))
        return [call]

    def results(self, request: Request, response: Response) -> list[Response]:
        route = self._taken(request)
        if route.use == "never" or not self.is_answer(request, response):
            return [response]
        root = route.root if response.status < 400 else route.error_root or ""
        return [replace(response, body=self._decoded(response.body, route, root, sent=False))]

    def read(self, records: Sequence[Record]) -> Iterator[Record]:
        return super().read([record for record in records if not self._is_malformed(record)])

    def request(self, call: Request) -> Request:
        route = self._taken(call)
        if route.use == "apart":
            apart = call.procedure is not None and call.procedure.name == self.NAME
            call = ACCEPT.filled(replace(call, procedure=None), route.media_type) if apart else call
        if route.by_default and not ACCEPT.value(call):
            call = ACCEPT.filled(call, "application/json")
        try:
            return replace(call, body=self._encoded(call.body, route, sent=True))
        except Untranslatable:
            return call

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        """A result that the format cannot hold stays JSON, as the tool gave it."""
        try:
            return self._response(request, results[0])
        except Untranslatable:
            return results[0]

    def answer(self, request: Request, send: Send) -> Answer:
        try:
            (call,) = self.calls(request)
        except Untranslatable as error:
            return self.malformed.answer() if self.malformed else error.refusal()
        if (answer := send(call)).source == "refused":
            return answer
        try:
            response = self._response(request, answer.response)
        except Untranslatable as error:
            return error.refusal()
        doubts, wish = answer.doubts, self._wish(request)
        if response.body is not answer.response.body:
            doubts = tuple(dict.fromkeys(replace(doubt, pointers=doubt.pointers and ("",)) for doubt in doubts))
        given = "format" if self.holds(response.body) else "json" if response.body.kind == "json" else wish
        if self.headers and response.status < 400 and wish not in ("any", given, *self._taken(request).wishes):
            doubts += (Doubt("novel", "no recorded call of this route accepted this format", ("",)),)
        return replace(answer, response=response, doubts=doubts)

    def _response(self, request: Request, result: Response) -> Response:
        route, body = self._taken(request), result.body
        root = route.root if result.status < 400 else route.error_root
        if route.use == "shared" and body.kind == "json" and root is not None and self._is_chosen(request, route):
            body = Body("json", {root: body.value} if root else body.value, route.media_type)
        return replace(result, body=self._encoded(body, route, sent=False))

    def _encoded(self, body: Body, route: Route, *, sent: bool) -> Body:
        if body.kind != "json" or not self.is_named(body.media_type):
            return body
        return Body("text", self.write(body.value, route, sent=sent), body.media_type)

    def _decoded(self, body: Body, route: Route, root: str, *, sent: bool) -> Body:
        value = self.parse(body.value, sent=sent)
        if route.use == "shared":
            return json_body(unwrapped(value) if root else value)
        return Body("json", value, self._label(body))

    def _label(self, body: Body) -> str:
        return body.media_type if self.is_named(body.media_type) else self.MEDIA_TYPE

    def _taken(self, request: Request) -> Route:
        return self.routes.get(nearest_route(request, self.routes) or "") or Route()

    def _wish(self, request: Request) -> Wish:
        for media_type in preferences(request):
            if self.is_named(media_type) or media_type.endswith("json"):
                return "format" if self.is_named(media_type) else "json"
        return "any"

    def _is_chosen(self, request: Request, route: Route) -> bool:
        return (wish := self._wish(request)) == "format" or (wish == "any" and route.by_default)

    def _is_malformed(self, record: Record) -> bool:
        return record.response.status >= 400 and self.holds(record.request.body) and not self._value(record, sent=True)

    def _value(self, record: Record, *, sent: bool = False) -> list[Json]:
        """The JSON equal of one of a record's bodies, if it has one."""
        body = record.request.body if sent else record.response.body
        try:
            return [self.parse(body.value, sent=sent)] if self.holds(body) else []
        except Untranslatable:
            return []

    def _shown(self, record: Record) -> Shown:
        body, is_ours = record.response.body, self.is_answer(record.request, record.response)
        answer = self._value(record) if is_ours else []
        label, columns = (self._label(body), self.columns_in(body.value)) if answer else ("", ())
        return Shown(record, self._wish(record.request), self._value(record, sent=True), answer, label, columns)
