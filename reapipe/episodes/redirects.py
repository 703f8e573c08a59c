"""Recorded redirects. No tool makes a hop, but a client of the application's own routes may start with one."""

from collections.abc import Hashable, Iterable
from urllib.parse import urljoin, urlsplit

from msgspec.structs import replace

from reapipe.capture.bodies import split_query
from reapipe.engine.answer import Answer
from reapipe.model.exchange import Record, Request


class Redirects:
    def __init__(self, records: Iterable[Record], origin: str) -> None:
        self._hops: dict[Hashable, Record] = {}
        for record in records:
            if record.origin == origin and _leads_away(record):
                self._hops.setdefault(_line(record.request), record)

    def find(self, request: Request) -> Answer | None:
        """The hop recorded for this path and query. Only a read is replayed exactly: a write's effect is unknown."""
        if (hop := self._hops.get(_line(request))) is None:
            return None
        response = hop.response
        if (location := dict(response.headers)["location"]).startswith("//"):
            absolute = {"location": urljoin(hop.origin, location)}
            response = replace(response, headers=tuple((dict(response.headers) | absolute).items()))
        return Answer(response, "recording", reason="redirect", record=hop.ordinal, exact=request.method == "GET")


def _line(request: Request) -> Hashable:
    return request.method, request.path, frozenset(request.query)


def _leads_away(record: Record) -> bool:
    """A read that led to itself set a cookie, and without cookies a client would go round for ever."""
    request, location = record.request, dict(record.response.headers).get("location")
    if not (300 <= record.response.status < 400 and location):
        return False
    try:
        target = urlsplit(urljoin(record.origin + request.path, location))
    except ValueError:
        return False
    there = (f"{target.scheme}://{target.netloc}", target.path, split_query(target.query))
    return request.method != "GET" or there != (record.origin, request.path, request.query)
