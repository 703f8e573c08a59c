"""A named place in a request that holds one text: a header, a query parameter or a member of the body."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from reapipe.model.exchange import Body, Request
from reapipe.wire.dialect import json_body, members_of, without


class Slot(Struct, frozen=True, order=True, array_like=True):
    place: Literal["header", "query", "body"]
    name: str

    def value(self, request: Request) -> str | None:
        if self.place == "body":
            return value if isinstance(value := members_of(request).get(self.name), str) else None
        pairs = request.headers if self.place == "header" else request.query
        return next((value for name, value in pairs if name == self.name), None)

    def removed(self, request: Request) -> Request:
        """The request without it. A body that held nothing else goes too."""
        if self.place == "header":
            return replace(request, headers=tuple(pair for pair in request.headers if pair[0] != self.name))
        if self.place == "query":
            return replace(request, query=tuple(pair for pair in request.query if pair[0] != self.name))
        rest = without(members_of(request), self.name)
        return replace(request, body=replace(request.body, value=rest) if rest else Body())

    def filled(self, request: Request, value: str) -> Request:
        if self.place == "header":
            return replace(request, headers=((self.name, value), *request.headers))
        if self.place == "query":
            return replace(request, query=((self.name, value), *request.query))
        body = request.body if members_of(request) else json_body({})
        return replace(request, body=replace(body, value={self.name: value} | body.value))


def slots_of(request: Request) -> Iterator[tuple[Slot, str]]:
    """Each slot that a request fills, with its text."""
    yield from ((Slot("header", name), value) for name, value in request.headers)
    yield from ((Slot("query", name), value) for name, value in request.query)
    yield from ((Slot("body", name), value) for name, value in members_of(request).items() if isinstance(value, str))
