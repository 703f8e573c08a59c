"""An episode's calls, and their form as a HAR."""

import base64
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TypeAlias
from urllib.parse import urlencode

from msgspec import Struct

from reapipe import jsontext
from reapipe.capture.bodies import content_of
from reapipe.catalog.doubts import json_of
from reapipe.episodes.http import media_type_of, provenance_of
from reapipe.episodes.loading import Served
from reapipe.jsontext import Json
from reapipe.model.answer import Answer
from reapipe.model.exchange import Body, Pairs, Request, Response
from reapipe.model.files import plain_text
from reapipe.model.statuses import PHRASES
from reapipe.version import installed_version


class Call(Struct, frozen=True):
    tool: str | None
    """None for an HTTP request that no tool makes."""
    arguments: dict[str, Json]
    request: Request | None
    """None, like the answer, for a call that never reached the application."""
    answer: Answer | None
    faithful: bool
    writes: int
    """How many calls had changed the state before it, which gives its time."""
    by_route: bool = False
    """Whether it came as HTTP, so that its request and its answer are as they travelled."""

    def size(self) -> int:
        bodies = [self.request and self.request.body.value, self.answer and self.answer.response.body.value]
        return len(jsontext.dumps([self.tool, self.arguments or (self.request and self.request.path), bodies]))


Log: TypeAlias = "tuple[Call, Log] | None"
"""The last call and those before it. Forks share what they have in common."""


def calls_of(log: Log) -> list[Call]:
    calls = []
    while log:
        call, log = log
        calls.append(call)
    return calls[::-1]


def as_har(served: Served, calls: Iterable[Call]) -> dict[str, Json]:
    model = served.environment.model
    entries = [
        {
            "startedDateTime": datetime.fromtimestamp((model.clock if model else 0) + call.writes + 1, UTC).isoformat(),
            "time": 0,
            "request": _request(served.origin, request),
            "response": _response(response),
            "cache": {},
            "timings": {"send": 0, "wait": 0, "receive": 0},
            "_reapipe": _provenance(call, call.answer),
        }
        for call in calls
        if call.request and call.answer
        for logged in [(call.request, call.answer.response)]
        for request, response in [logged if call.by_route else served.wire.transport.exchange(*logged)]
    ]
    creator = {"name": "reapipe", "version": installed_version()}
    return {"log": {"version": "1.2", "creator": creator, "entries": entries}}


def _provenance(call: Call, answer: Answer) -> dict[str, Json]:
    facts: dict[str, Json] = {"tool": call.tool, "source": provenance_of(answer), "faithful": call.faithful}
    return facts | {"doubt": json_of(answer.doubts)} if answer.doubts else facts


def _request(origin: str, request: Request) -> dict[str, Json]:
    query = "?" + urlencode(request.query, errors="replace") if request.query else ""
    line = {"method": request.method, "url": origin + request.path + query, "queryString": _named(request.query)}
    sent = {} if request.body.kind in ("empty", "unknown") else {"postData": _content(request.body)}
    return line | _message(request.headers, request.body) | sent


def _response(response: Response) -> dict[str, Json]:
    line = {"status": response.status, "statusText": PHRASES.get(response.status, "")}
    content = _content(response.body) | {"size": len(content_of(response.body))}
    target = dict(response.headers).get("location", "")
    return line | _message(response.headers, response.body) | {"content": content, "redirectURL": target}


def _message(headers: Pairs, body: Body) -> dict[str, Json]:
    if body.kind not in ("empty", "unknown"):
        headers = (
            *(header for header in headers if header[0] != "content-type"),
            ("content-type", media_type_of(body)),
        )
    size = len(content_of(body))
    return {"httpVersion": "HTTP/1.1", "cookies": [], "headers": _named(headers), "headersSize": -1, "bodySize": size}


def _content(body: Body) -> dict[str, Json]:
    data = content_of(body)
    if body.kind == "binary" or (body.kind == "multipart" and plain_text(data) is None):
        return {"mimeType": media_type_of(body), "text": base64.b64encode(data).decode(), "encoding": "base64"}
    return {"mimeType": media_type_of(body), "text": data.decode()}


def _named(pairs: Pairs) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in pairs]
