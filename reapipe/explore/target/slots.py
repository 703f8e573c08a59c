"""The places in a request where a credential may stand."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from reapipe.model.exchange import Body, Pairs, Request
from reapipe.model.values import ABSENT, Pointer, leaves, pick, put, text


class Slot(NamedTuple):
    place: str
    """`header`, `query` or `body`."""
    name: str
    within: Pointer = ()
    """The object of the body that holds it."""

    def is_in(self, request: Request) -> bool:
        if self.place == "body":
            return pick(request.body.value, (*self.within, self.name)) is not ABSENT
        return self.name in dict(request.query if self.place == "query" else request.headers)

    def filled(self, request: Request, value: str) -> Request:
        """The request with this value in the slot, if its body has room for that."""
        if self.place == "header":
            return replace(request, headers=_set(request.headers, self.name, value))
        if self.place == "query":
            return replace(request, query=_set(request.query, self.name, value))
        body = request.body
        if not isinstance(holder := pick(body.value, self.within), dict):
            return request
        return replace(request, body=replace(body, value=put(body.value, self.within, holder | {self.name: value})))

    def fits(self, body: Body) -> bool:
        return self.place != "body" or isinstance(pick(body.value, self.within), dict)


def slots_named(name: str, request: Request) -> Iterator[tuple[Slot, str]]:
    """Each parameter or member of this name, with its value."""
    yield from ((Slot("query", name), value) for key, value in request.query if key == name)
    for pointer, value in leaves(request.body.value):
        if pointer[-1:] == (name,):
            yield Slot("body", name, pointer[:-1]), text(value)


def _set(pairs: Pairs, name: str, value: str) -> Pairs:
    if name not in dict(pairs):
        return (*pairs, (name, value))
    return tuple((key, value if key == name else held) for key, held in pairs)
