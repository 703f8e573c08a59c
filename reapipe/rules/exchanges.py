"""Between the engine's requests and responses, and the calls and replies of rules."""

from collections.abc import Iterable

from msgspec.structs import replace

from reapipe.jsontext import to_builtins
from reapipe.model.exchange import USER, Body, Request, Response
from reapipe.model.inputs import inputs_of
from reapipe.model.routing import Match, path_for
from reapipe.model.tools import CALLER
from reapipe.model.values import as_list, text
from reapipe.rules.calls import Call, Misuse, Reply

_JSON = Body("json", None, "application/json")


def call_of(request: Request, match: Match) -> Call:
    inputs = to_builtins(inputs_of(request, match))
    callers = {part.name: match.path.get(part.name) for part in match.tool.parameters if part.rule == CALLER}
    user, tenant = inputs["header"].get(USER) or callers.get("user"), callers.get("tenant")
    parts = inputs["path"], inputs["query"], inputs.get("body"), inputs["header"]
    return Call(match.tool.name, *parts, request.method, user, tenant)


def request_of(call: Call, request: Request, match: Match) -> tuple[Request, Match]:
    """The request, with whatever a rule has changed in its call."""
    if call == (given := call_of(request, match)):
        return request, match
    if fixed := [name for name in ("tool", "method", "user", "tenant") if getattr(call, name) != getattr(given, name)]:
        raise Misuse(f"`learned` answers the same {fixed[0]}. Only a call's path, query, body and headers can change.")
    path = {name: text(value) for name, value in call.path.items()}
    query = tuple((name, text(one)) for name, value in call.query.items() for one in as_list(value))
    body = (
        Body()
        if call.body is None
        else replace(_JSON if request.body.kind == "empty" else request.body, value=call.body)
    )
    changed = replace(
        request, path=path_for(match.tool, path), query=query, body=body, headers=tuple(call.headers.items())
    )
    return changed, Match(match.tool, path)


def reply_of(response: Response) -> Reply:
    return Reply(response.status, to_builtins(response.body.value), dict(response.headers))


def response_of(reply: Reply, examples: Iterable[Response]) -> Response:
    """A text is sent as one, rather than as JSON, if the reply's `content-type` or an example with its status is."""
    if type(reply.status) is not int or not 200 <= reply.status <= 599:
        raise Misuse(f"{reply.status!r} is no HTTP status.")
    headers = {name.lower(): text(value) for name, value in reply.headers.items()}
    alike = (one.body for one in examples if one.status == reply.status and type(one.body.value) is type(reply.body))
    like = next(alike, Body() if reply.body is None else _JSON)
    if media_type := headers.pop("content-type", ""):
        like = Body("text" if isinstance(reply.body, str) and "json" not in media_type else "json", None, media_type)
    return Response(
        reply.status, tuple(headers.items()), replace(like, value=reply.body) if like.kind != "unknown" else Body()
    )
