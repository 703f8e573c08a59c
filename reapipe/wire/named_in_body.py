"""How a manifest of reapipe 0.1.0 tells operations apart: by the one GraphQL document or RPC method in a body."""

from collections.abc import Sequence

from reapipe.model.exchange import Request, Response
from reapipe.wire.dialect import Dialect, members_of
from reapipe.wire.graphql.over_http import GraphQLOverHttp
from reapipe.wire.json_rpc import JsonRpcFraming


class NamedInBody(Dialect, frozen=True):
    """It never bids."""

    paths: tuple[str, ...]

    def speaks(self, request: Request) -> bool:
        return request.body.kind == "json" and bool(members_of(request)) and self._of(request).speaks(request)

    def calls(self, request: Request) -> list[Request]:
        return self._of(request).calls(request)

    def results(self, request: Request, response: Response) -> list[Response]:
        return self._of(request).results(request, response)

    def request(self, call: Request) -> Request:
        return self._of(call).request(call)

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        return self._of(request).response(request, results)

    def _of(self, request: Request) -> Dialect:
        sent = members_of(request)
        is_rpc = "method" in sent and not sent.keys() & {"query", "operationName"}
        return JsonRpcFraming(self.paths) if is_rpc else GraphQLOverHttp(self.paths)
