"""Make a tool of a route that a rule adds, in the dialects that the application speaks."""

import inspect
from typing import NamedTuple

from msgspec.structs import replace

from reapipe.manifest.api import Api
from reapipe.manifest.grouping import calling, unmounted
from reapipe.manifest.naming import SAFE_NAME
from reapipe.manifest.overrides import parse_template
from reapipe.model.exchange import Body, Request
from reapipe.model.program import Operation
from reapipe.model.routing import Router, path_for
from reapipe.model.tools import Tool
from reapipe.model.values import write_pointer
from reapipe.refusal import Refusal
from reapipe.rules.calls import Misuse
from reapipe.rules.registry import RouteRule
from reapipe.rules.state import as_json


class Route(NamedTuple):
    tool: Tool
    """What agents call."""
    plain: Tool
    """What the engine is asked, once conventions have respelt the call."""
    operation: Operation


def route_of(declared: RouteRule, api: Api) -> Route:
    tool, body = _tool(declared), as_json(declared.body)
    path = path_for(tool, {parameter.name: f"{{{parameter.name}}}" for parameter in tool.parameters})
    example = Request(tool.method, path, body=Body() if body is None else Body("json", body, "application/json"))
    calls = api.wire.transport.calls(example)
    plain = [one for call in calls for one in api.wire.conventions.calls(call)]
    routes = [(one.method, unmounted(one.path, api.wire.mounts)[1]) for one in (*calls, *plain)]
    if routes != [(example.method, example.path)] * 2:
        dialects = ", ".join(api.wire.dialects)
        raise Misuse(f"The dialects ({dialects}) respell this route. Write it as `reapipe manifest` shows others.")
    route = Route(_for(tool, calls[0], api), _for(tool, plain[0], api), Operation(tool.name, ()))
    for tools, request, own in ((api.tools, calls[0], route.tool), (api.operations, plain[0], route.plain)):
        if tool.name in ("submit_answer", *(one.name for one in tools)):
            raise Misuse(f"There is a tool {tool.name} already. Give the function another name.")
        if (match := Router(tools).match(request)) and _literals(match.tool) == _literals(own):
            raise Misuse(f'{match.tool.name} has this route. Write @rules.tool("{match.tool.name}").')
    members = calls[0].body.value if isinstance(calls[0].body.value, dict) else {}
    return route._replace(
        operation=replace(route.operation, members={write_pointer(name): value for name, value in members.items()})
    )


def _for(tool: Tool, request: Request, api: Api) -> Tool:
    """The tool under the procedure, and any tenant or user, that the dialects have found in a request."""
    mount, _ = unmounted(request.path, api.wire.mounts)
    return calling(replace(tool, segments=mount + tool.segments), request)


def _tool(declared: RouteRule) -> Tool:
    name = declared.rule.name
    if not declared.rule.takes(2):
        raise Misuse(f"{name} must take (call, state).")
    if not SAFE_NAME.fullmatch(name):
        raise Misuse(f"{name!r} cannot name a tool. Use at most 40 lower-case letters, digits and underscores.")
    try:
        tool = parse_template(declared.route)
    except Refusal as refusal:
        raise Misuse(f"{refusal.cause} {refusal.advice}") from None
    if not tool.method.isalpha():
        raise Misuse(f'Begin the route with its method, as in "GET {tool.template}".')
    description = " ".join((inspect.getdoc(declared.rule.function) or "").split()) or None
    return replace(tool, name=name, description=description)


def _literals(tool: Tool) -> list[str | None]:
    return [part if isinstance(part, str) else part.suffix or None for part in tool.segments]
