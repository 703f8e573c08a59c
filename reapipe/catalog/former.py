"""The tools that a dialect has replaced. Each makes a request as it travelled, which the dialects then decode."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from reapipe.catalog.arguments import InvalidArguments, Signature
from reapipe.jsontext import Json
from reapipe.manifest.api import Api
from reapipe.model.exchange import USER, Record, Request


class FormerTools:
    def __init__(self, api: Api, admitted: Mapping[str, Signature]) -> None:
        """A former tool is served if one of the `admitted` tools makes any of its recorded calls."""
        self._api, self._admitted, self._tools = api, admitted, {tool.name: tool for tool in api.former}
        makers = defaultdict(list)
        for tool in (tool for tool in api.tools if api.former and tool.name in admitted):
            for ordinal in tool.records:
                makers[int(ordinal)].append(tool.name)
        found = {tool.name: [name for one in tool.records for name in makers[int(one)]] for tool in api.former}
        self.successors = {name: list(dict.fromkeys(tools)) for name, tools in found.items() if tools}
        """The tools that make each one's calls now."""
        self._signatures: dict[str, Signature] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.successors

    def records(self, name: str) -> list[Record]:
        cited = set(self._tools[name].records)
        records = (record for record in self._api.exchanges if record.ordinal in cited)
        return [replace(record, request=self._with_tool_headers(record.request)) for record in records]

    def signature(self, name: str) -> Signature:
        """It also takes the query parameters of its successors, which may have been recorded for another tenant."""
        if name not in self._signatures:
            learned = [key for successor in self.successors[name] for key in self._admitted[successor].query_keys]
            chosen = self._api.wire.chosen_headers
            self._signatures[name] = Signature(self._tools[name], self.records(name), {}, learned, chosen)
        return self._signatures[name]

    def call_of(self, name: str, arguments: Mapping[str, Json]) -> Request | None:
        """What the transports make of a former tool's call, if that is one call."""
        try:
            calls = self._api.wire.transport.calls(self.signature(name).request(arguments)[0]) if name in self else []
        except InvalidArguments:
            return None
        return calls[0] if len(calls) == 1 else None

    def _with_tool_headers(self, request: Request) -> Request:
        """Keep only the headers that a tool may take: not the user, nor any that no dialect reads."""
        headers = self._api.wire.heard(request).headers
        return replace(request, headers=tuple(pair for pair in headers if pair[0] != USER))
