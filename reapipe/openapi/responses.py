"""The responses of the copy's own document: what was recorded, and the errors that the model has learned."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reapipe.catalog import Catalog
from reapipe.jsontext import Json
from reapipe.model.exchange import Response
from reapipe.model.statuses import PHRASES
from reapipe.openapi.endpoints import Endpoint
from reapipe.openapi.examples import body_schema, by_media_type, content_of

_TEXT = {"type": "string"}
_SOURCE = {"Reapipe-Source": {"$ref": "#/components/headers/Source"}}
COMPONENTS = {
    "headers": {"Source": {"description": "Where the answer came from, and what is in doubt.", "schema": _TEXT}},
    "responses": {
        "Other": {
            "description": "The copy's own refusal of a call that it cannot answer, or an answer from a rule.",
            "headers": _SOURCE,
            "content": {"application/json": {"schema": {"properties": {"error": _TEXT, "message": _TEXT}}}},
        }
    },
}


class Responses:
    def __init__(self, catalog: Catalog, endpoints: Sequence[Endpoint]) -> None:
        self._catalog = catalog
        self._errors: dict[int, list[Response]] = defaultdict(list)
        """The application's, by the status that the model knows them by. A tool may have borrowed any of them."""
        for exchange in (exchange for endpoint in endpoints for exchange in endpoint.exchanges):
            self._errors[exchange.status] += [exchange.response] * (exchange.status >= 400)

    def of(self, endpoints: Sequence[Endpoint]) -> dict[str, Json]:
        shown: dict[int, list[tuple[str, Response]]] = defaultdict(list)
        faults: dict[int, dict[str, None]] = defaultdict(dict)
        for endpoint in endpoints:
            for fault, response in self._responses(endpoint):
                shown[response.status].append((endpoint.tool.name, response))
                faults[response.status] |= {fault: None} if fault else {}
        listed = {
            str(status): _response(status, shown[status], list(faults[status]))
            for status in sorted(shown)
            if 100 <= status < 600
        }
        return listed | {"default": {"$ref": "#/components/responses/Other"}}

    def _responses(self, endpoint: Endpoint) -> Iterator[tuple[str, Response]]:
        """Each with the fault that it answers, if it is a learned error. A withheld write has no success."""
        tool, operations = endpoint.tool, self._catalog.environment.operations
        if tool.name in self._catalog:
            yield from (("", exchange.response) for exchange in endpoint.exchanges)
        for operation in filter(None, map(operations.get, tool.uses or (tool.name,))):
            for case in (case for case in operation.cases if case.fails):
                status = case.view.status
                own = [exchange.response for exchange in endpoint.exchanges if exchange.status == status]
                like = own if case.records and own else [*own, *self._errors[status]]
                yield from ((case.name, response) for response in like or [Response(status)])


def _response(status: int, shown: Sequence[tuple[str, Response]], faults: Sequence[str]) -> dict[str, Json]:
    by_tool: dict[str, dict[int, Response]] = defaultdict(dict)
    for tool, response in shown:
        by_tool[tool][id(response)] = response
    options = [
        (media_type, body_schema(bodies, {}))
        for responses in by_tool.values()
        for media_type, bodies in by_media_type(response.body for response in responses.values()).items()
    ]
    names = dict.fromkeys(name for _, response in shown for name, _ in response.headers if name != "content-type")
    return {
        "description": PHRASES.get(status, f"Status {status}")
        + f". Learned errors: {', '.join(faults)}" * bool(faults),
        "headers": {name: {"schema": _TEXT} for name in names} | _SOURCE,
        **({"content": content_of(options)} if options else {}),
    }
