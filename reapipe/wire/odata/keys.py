"""A key in parentheses is a segment of its own for each of its values.

/Orders('a b')/Items(ID=3,Active=true)   ↔   /Orders/a%20b/Items/3/true
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Self
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from reapipe.model.exchange import Record, Request, Response
from reapipe.model.words import singular, snake
from reapipe.wire.dialect import Dialect, Untranslatable, members_of
from reapipe.wire.rows import row_path, split_outside, succeeded

_KEYED = re.compile(r"(?P<set>[A-Za-z_][\w.]*)\((?P<key>.+)\)", re.S)
_PART = re.compile(
    r"\s*(?:(?P<name>\w+)=)?(?:(?P<quote>[a-z]*')(?P<text>(?:[^']|'')+)'|(?P<bare>[\w.:+-]+))\s*", re.S | re.I
)
_ADDRESSES = ("location", "odata-entityid")


class Part(Struct, frozen=True, array_like=True):
    """How one value of a key is written."""

    name: str
    quote: str
    """What opens its text, such as `'` or `guid'`."""

    def spelt(self, value: str) -> str:
        literal = self.quote + value.replace("'", "''") + "'" if self.quote else value
        return f"{self.name}={literal}" if self.name else literal


class ODataKeys(Dialect, frozen=True):
    keys: dict[str, tuple[Part, ...]]
    """By the segment that they follow, as the application first wrote them or else as a caller did."""
    locates: bool = True
    """Whether the application's Location headers have their keys in parentheses."""
    routes: tuple[str, ...] = ()
    """The templates of the paths whose keys might pass for words of the route."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        done = [record for record in records if succeeded(record.response)]
        locations = [value for record in done for name, value in record.response.headers if name in _ADDRESSES]
        paths = [record.request.path for record in done if record.response.status == 204 or members_of(record.response)]
        keys: dict[str, tuple[Part, ...]] = {}
        for segment in (part for path in (*locations, *paths) if _may_have_key(path) for part in path.split("/")):
            with suppress(Untranslatable):
                if found := read_key(segment):
                    keys.setdefault(found[0], tuple(part for part, _ in found[1]))
        is_odata = any(map(shows_odata, records)) or _are_literals(paths)
        if not (keys and is_odata):
            return None
        routes = {_template(record.request.path, keys) for record in records if _may_have_key(record.request.path)}
        return cls(keys, not locations or any(map(_may_have_key, locations)), tuple(sorted(routes - {""})))

    @property
    def templates(self) -> tuple[str, ...]:
        return self.routes

    def calls(self, request: Request) -> list[Request]:
        return [replace(request, path=self._opened(request.path))]

    def results(self, request: Request, response: Response) -> list[Response]:
        return [self._relocated(response, self._opened)]

    def request(self, call: Request) -> Request:
        return replace(call, path=self._closed(call.path))

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        return self._relocated(results[0], self._closed)

    def _relocated(self, response: Response, respell: Callable[[str], str]) -> Response:
        if not (self.locates and response.headers):
            return response
        return replace(response, headers=tuple((n, respell(v) if n in _ADDRESSES else v) for n, v in response.headers))

    def _opened(self, path: str) -> str:
        return "/".join(map(self._segments, path.split("/"))) if _may_have_key(path) else path

    def _segments(self, segment: str) -> str:
        if not (found := read_key(segment)):
            return segment
        name, given = found
        known = self.keys.get(name, [part for part, _ in given])
        values = {part.name: value for part, value in given}
        if len(given) == len(known) == 1 and (given[0][0].name == known[0].name or "" in (*values, known[0].name)):
            return row_path(name, given[0][1])
        if sorted(values) != sorted(part.name for part in known):
            raise Untranslatable(f"The key of {name} is written ({','.join(part.spelt('…') for part in known)}).")
        return row_path(name, *(values[part.name] for part in known))

    def _closed(self, path: str) -> str:
        closed, rest = [], path.split("/")
        while rest:
            name, *rest = rest
            parts = self.keys.get(name, ())
            if parts and len(rest) >= len(parts) and rest[0] and not rest[0].startswith(("$", "%24")):
                key = ",".join(part.spelt(unquote(value)) for part, value in zip(parts, rest, strict=False))
                name, rest = name + row_path("", f"({key})")[1:], rest[len(parts) :]
            closed.append(name)
        return "/".join(closed)


def read_key(segment: str) -> tuple[str, list[tuple[Part, str]]] | None:
    """The name and the key's values in a segment such as `Books(3)`."""
    if not (found := _KEYED.fullmatch(unquote(segment))):
        return None
    values = []
    for source in split_outside(found["key"], ",", "'"):
        if not (part := _PART.fullmatch(source)):
            raise Untranslatable(f"Cannot read {source[:100]} as the value of a key.")
        values.append((Part(part["name"] or "", part["quote"] or ""), part["bare"] or part["text"].replace("''", "'")))
    return found["set"], values


def shows_odata(record: Record) -> bool:
    """Whether an answer has a header or a member that only OData has."""
    body = members_of(record.response)
    return (
        any(name in ("odata-version", "dataserviceversion") for name, _ in record.response.headers)
        or not body.keys().isdisjoint(("@odata.context", "@odata.count", "@odata.nextLink", "odata.metadata"))
        or (list(body) == ["d"] and isinstance(body["d"], dict) and bool(body["d"].keys() & {"results", "__metadata"}))
    )


def _are_literals(paths: Sequence[str]) -> bool:
    """Whether many paths end in a key that is written as only OData would: a number, a GUID or a quoted text."""
    return (
        sum(bool(re.search(r"\w\((\w+=)?('.*'|[\da-f-]*\d[\da-f-]*)\)$", unquote(path))) for path in paths)
        > len(paths) / 4
    )


def _template(path: str, keys: dict[str, tuple[Part, ...]]) -> str:
    """`/Beds(house='a',place=1)` gives `/Beds/{house}/{place}`. A path whose keys are plainly ids gives nothing."""
    segments, is_needed = [], False
    sets = [found["set"] if (found := _KEYED.fullmatch(unquote(segment))) else "" for segment in path.split("/")]
    last = max((place for place, name in enumerate(sets) if name in keys), default=0)
    for place, (segment, name) in enumerate(zip(path.split("/"), sets, strict=True)):
        parts, owner = keys.get(name, ()), f"{snake(singular(name))}_" * (place < last)
        segments += [name or segment, *(f"{{{owner}{snake(part.name) or 'id'}}}" for part in parts)]
        is_needed |= len(parts) > 1 or any(part.quote == "'" for part in parts)
    names = [segment for segment in segments if segment.startswith("{")]
    is_readable = len({*names}) == len(names) and all(re.fullmatch(r"\{\w+\}|[^{}?\s]*", one) for one in segments)
    return "/".join(segments) if is_needed and is_readable else ""


def _may_have_key(path: str) -> bool:
    return "(" in path or "%28" in path
