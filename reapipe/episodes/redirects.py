"""Replay recorded redirects. They are not tools, but a client of the application's own routes may request one."""

from collections.abc import Hashable, Iterable
from urllib.parse import urljoin, urlsplit

from msgspec.structs import replace

from reapipe.capture.bodies import split_query
from reapipe.model.answer import Answer
from reapipe.model.exchange import Record, Request


class Redirects:
    def __init__(self, records: Iterable[Record], origin: str) -> None:
        self._recorded: dict[Hashable, Record] = {}
        for record in records:
            if record.origin == origin and _redirects_elsewhere(record):
                self._recorded.setdefault(_key(record.request), record)

    def find(self, request: Request) -> Answer | None:
        """The redirect recorded for this request. It is exact only for a GET, since a write's effect is unknown."""
        if (record := self._recorded.get(_key(request))) is None:
            return None
        response = record.response
        if (location := dict(response.headers)["location"]).startswith("//"):
            absolute = {"location": urljoin(record.origin, location)}
            response = replace(response, headers=tuple((dict(response.headers) | absolute).items()))
        return Answer(response, "recording", reason="redirect", record=record.ordinal, exact=request.method == "GET")


def _key(request: Request) -> Hashable:
    return request.method, request.path, frozenset(request.query)


def _redirects_elsewhere(record: Record) -> bool:
    """Whether this is a redirect, other than a GET to itself: without its cookie, that would loop for ever."""
    request, location = record.request, dict(record.response.headers).get("location")
    if not (300 <= record.response.status < 400 and location):
        return False
    try:
        target = urlsplit(urljoin(record.origin + request.path, location))
    except ValueError:
        return False
    there = (f"{target.scheme}://{target.netloc}", target.path, split_query(target.query))
    return request.method != "GET" or there != (record.origin, request.path, request.query)
