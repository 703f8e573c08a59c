"""Each tool's route and recorded calls as they travel over HTTP, with its dialects applied."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from msgspec.structs import replace

from reapipe.catalog.catalog import anonymous
from reapipe.manifest.api import Api
from reapipe.model.exchange import Request, Response
from reapipe.model.routing import path_for
from reapipe.model.tools import Tool
from reapipe.model.words import snake
from reapipe.openapi.samples import samples_of
from reapipe.wire import Wire

_MARK = "70414170414"
"""Stands for a value while the dialects spell a path. It is a number, since some spell those otherwise than texts."""
_MARKED = re.compile(rf"x?{_MARK}(\d\d\d)")


class Exchange(NamedTuple):
    request: Request
    response: Response
    status: int
    """That of the plain call, which tells of a failure even where the application answers it with a 200."""


class Endpoint(NamedTuple):
    """A tool may have several, if its calls travelled in several ways."""

    tool: Tool
    method: str
    path: str
    parameters: dict[str, Sequence[str]]
    """Those of the path, in order, each with its recorded values."""
    exchanges: list[Exchange]


def endpoints_of(api: Api) -> Iterator[Endpoint]:
    """A call travels as the dialects spell it, and also as it was recorded if that was by another method.

    Of the calls that were made up, only the errors are of use.
    """
    samples = samples_of(api)
    for tool in (tool for tool in api.tools if not tool.is_replaced):
        found: dict[tuple[str, str], Endpoint] = {}
        for original, call, plain in samples[tool.name]:
            if call.invented and plain.response.status < 400:
                continue
            request = replace(anonymous(call).request, query=()) if call.invented else anonymous(call).request
            endpoint, status = _endpoint(api.wire, tool, request), plain.response.status
            ways = [Exchange(*api.wire.transport.exchange(request, call.response), status)]
            if original.request.path == ways[0].request.path and original.request.method != endpoint.method:
                ways.append(Exchange(api.wire.heard(anonymous(original).request), original.response, status))
            for way in ways:
                empty = endpoint._replace(method=way.request.method, exchanges=[])
                found.setdefault((empty.method, empty.path), empty).exchanges.append(way)
        yield from found.values() or [_endpoint(api.wire, tool, Request(tool.method, "/"))]


def _endpoint(wire: Wire, tool: Tool, call: Request) -> Endpoint:
    """Have the dialects encode a call whose values are marks, and see where in the path those end up."""
    chosen = {name: [value] for name, value in call.headers if name in wire.chosen_headers}
    slots = [*((parameter.name, parameter.observed) for parameter in tool.parameters), *chosen.items()]
    marks = [
        f"{'' if any(map(str.isdecimal, values)) else 'x'}{_MARK}{index:03}" for index, (_, values) in enumerate(slots)
    ]
    count = len(tool.parameters)
    path = path_for(tool, {parameter.name: mark for parameter, mark in zip(tool.parameters, marks, strict=False)})
    headers = dict(call.headers) | dict(zip(chosen, marks[count:], strict=True))
    sent = wire.transport.request(replace(call, path=path, headers=tuple(headers.items())))
    parameters: dict[str, Sequence[str]] = {}

    def named(found: re.Match[str]) -> str:
        index = int(found[1])
        name, values = slots[index]
        name = name if index < count else snake(name)
        name = f"{name}_{index}" if name in parameters else name
        parameters[name] = values
        return f"{{{name}}}"

    template = _MARKED.sub(named, re.sub("[{}]", lambda brace: quote(brace[0]), sent.path))
    return Endpoint(tool, sent.method, template, parameters, [])
