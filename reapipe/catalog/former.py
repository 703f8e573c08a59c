"""The tools that a dialect has replaced. Each makes a request as it travelled, which the dialects then decode."""

from collections.abc import Callable, Mapping
from functools import partial

from msgspec.structs import replace

from reapipe.catalog.admission import Admission
from reapipe.catalog.arguments import InvalidArguments, Signature
from reapipe.jsontext import Json
from reapipe.manifest.api import Api
from reapipe.model.exchange import USER, Record, Request
from reapipe.model.tools import Tool


class FormerTools:
    def __init__(self, api: Api, admission: Admission, signature_of: Callable[[Tool], Signature]) -> None:
        """A former tool is served if any of its recorded calls is admitted."""
        self._api, self._signature_of, self._tools = api, signature_of, {tool.name: tool for tool in api.former}
        self.successors = {
            name: sorted(tools, key=partial(_first_shared_record, self._tools[name]))
            for name, tools in admission.successors.items()
            if name in self._tools
        }
        """The tools that make each one's calls now, in the order of the recording."""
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
            learned = [key for tool in self.successors.get(name, ()) for key in self._signature_of(tool).query_keys]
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


def _first_shared_record(former: Tool, tool: Tool) -> int:
    return min(set(map(int, former.records)).intersection(map(int, tool.records)))
