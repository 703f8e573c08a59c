"""The name that a call has when no dialect reads it: `get_acme_books` for a call of `get_books` with that tenant."""

from functools import cached_property

from msgspec.structs import replace

from reapipe.manifest.api import Api
from reapipe.manifest.former import named_in_body
from reapipe.manifest.naming import named
from reapipe.model.exchange import Request
from reapipe.model.routing import Router
from reapipe.model.tools import Tool


class FormerNames:
    def __init__(self, api: Api) -> None:
        self._api, self._in_body = api, named_in_body(api.wire)
        self._former = {tool.name: tool for tool in api.former}

    def of(self, tool: Tool) -> list[str]:
        """The names of a tool's recorded calls. Its own is among them if it makes some without a dialect."""
        return self._by_tool[tool.name]

    def of_request(self, request: Request, tool: Tool | None) -> str | None:
        """The name of a request as it travels, which holds a call of this tool.

        One for a tenant or a key that was not recorded on this route is named as it would have been.
        """
        if self._in_body.speaks(request) or (tool and self.of(tool) == [tool.name]):
            return tool.name if tool else None
        request = self._router.as_routed(request)
        if match := self._router.match(request):
            return match.tool.name
        segments = request.path.split("/")[1:]
        for former in filter(None, map(self._former.get, self.of(tool) if tool else ())):
            if (former.method, len(former.segments)) == (request.method, len(segments)):
                pairs = zip(former.segments, segments, strict=True)
                route = tuple(given if isinstance(part, str) else part for part, given in pairs)
                return named([replace(former, segments=route, locked=None)])[0].name
        return None

    @cached_property
    def _by_tool(self) -> dict[str, list[str]]:
        """A call that no former tool cites had the name of the tool that still has its route."""
        api = self._api
        names = {int(ordinal): tool.name for tool in api.former for ordinal in tool.records}
        if api.wire.transport.dialects:
            origins, router = {call.origin for call in api.calls}, Router(api.tools)
            for record in api.exchanges:
                is_by_route = record.origin in origins and not self._in_body.speaks(record.request)
                if is_by_route and (match := router.match(record.request)):
                    names.setdefault(int(record.ordinal), match.tool.name)
        return {
            tool.name: list(dict.fromkeys(names.get(int(ordinal), tool.name) for ordinal in tool.records))
            for tool in api.tools
        }

    @cached_property
    def _router(self) -> Router:
        kept = (tool for tool in self._api.tools if tool.name in self.of(tool))
        return Router([*self._api.former, *kept])
