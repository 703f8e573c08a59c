"""A page's calls to the API, answered from the state. The state holds recorded addresses, and the page the copy's."""

from msgspec.structs import replace

from reapipe.model.exchange import Request
from reapipe.serve import application
from reapipe.serve.ui.addresses import Addresses
from reapipe.serve.ui.misreads import mended
from reapipe.serve.ui.missing import Gap, Missing
from reapipe.serve.ui.policy import UNCACHED
from reapipe.serve.ui.visit import Visit
from reapipe.serve.wire import Reply
from reapipe.ui.fetched import as_bytes, as_text, is_text


class Calls:
    def __init__(self, addresses: Addresses, missing: Missing) -> None:
        self._addresses, self._missing = addresses, missing

    def tool_of(self, visit: Visit) -> str | None:
        """The tool that has this route, if any has."""
        served = visit.session.served
        called = map(served.catalog.arguments, served.wire.transport.calls(self._request(visit)))
        return next((call[0] for call in called if call), None)

    def answer(self, visit: Visit) -> Reply:
        request = self._request(visit)
        given = mended(visit.session, request, visit.session.browse(request))
        url = visit.origin + visit.path
        if given.source == "refused" and given.reason != "episode-over":
            self._missing.note(Gap("call", visit.method, url, given.reason or "", given.tool))
        elif any(doubt.reason == "contradicted" for doubt in given.doubts):
            self._missing.note(Gap("answer", visit.method, url, "contradicted", given.tool))
        response = given.response
        reply = application.reply_of(given, response, lambda _, address: self._pointed(address, visit))
        body = reply.body
        if is_text(response.body.media_type or "json") and "content-disposition" not in dict(response.headers):
            body = as_bytes(self._addresses.pointed(as_text(body), visit.here))
        return Reply(reply.status, body, [*reply.headers, UNCACHED])

    def _request(self, visit: Visit) -> Request:
        """As the recorded host would have got it."""
        incoming, host = visit.incoming, visit.origin.partition("://")[2].encode()
        is_mounted = visit.path != incoming.path
        headers = [(n, host if n == b"host" and is_mounted else value) for n, value in incoming.scope["headers"]]
        there = replace(incoming, scope={**incoming.scope, "headers": headers}, path=visit.path)
        return self._addresses.back(visit.here).request(application.request_of(there, visit.session.served.wire))

    def _pointed(self, address: str, visit: Visit) -> str:
        if address.startswith("/") and not address.startswith("//"):
            return self._addresses.prefixes[visit.origin] + address
        return self._addresses.pointed(address, visit.here)
