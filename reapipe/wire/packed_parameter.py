"""A whole structure in one query parameter, as JSON, as Rison, or as JSON in base64.

`q=(filters:!((col:name,opr:ct,value:a)),page:2)` becomes `filters=[{"col":"name","opr":"ct","value":"a"}]&page=2`.
"""

import base64
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, Self, TypeAlias
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from reapipe import jsontext
from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.exchange import Record, Request
from reapipe.model.values import is_scalar, text
from reapipe.model.words import normal, stems
from reapipe.wire.dialect import Dialect, Untranslatable
from reapipe.wire.routes import nearest_route, route_of

Spelling: TypeAlias = Literal["json", "rison", "base64"]

_OPENINGS: dict[Spelling, tuple[str, ...]] = {"json": ("{", "["), "rison": ("(", "!("), "base64": ("ey", "e30", "W")}
_LONGEST = 65536
_CLAUSES = lexicon.QUERY_CLAUSES | {"filter", "pagesize", "perpage"}


class Packing(Struct, frozen=True, array_like=True):
    spelling: Spelling
    spread: bool
    """Whether each member is a parameter. If not, the structure is one value, such as a filter."""


class PackedParameter(Dialect, frozen=True):
    routes: dict[str, dict[str, Packing]]

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        sent: dict[tuple[str, str], list[str]] = defaultdict(list)
        for record in records:
            for name, value in record.request.query:
                if value and record.response.status < 400:
                    sent[route_of(record.request), name].append(value)
        found = {
            place: spelling
            for place, values in sent.items()
            if (spelling := _spelling(values)) and not (spelling == "base64" and _is_token(place[1], values, records))
        }
        queries = {
            name
            for (route, name), spelling in found.items()
            if any(_is_query(_unpacked(value, spelling)) for value in sent[route, name])
        }
        routes: dict[str, dict[str, Packing]] = defaultdict(dict)
        for (route, name), spelling in found.items():
            if name in queries or spelling != "json":
                routes[route][name] = Packing(spelling, name in queries)
        return cls(dict(routes)) if routes else None

    def speaks(self, request: Request) -> bool:
        return bool(request.query) and nearest_route(request, self.routes) is not None

    def calls(self, request: Request) -> list[Request]:
        packings = self.routes[nearest_route(request, self.routes) or ""]
        beside = {name for name, _ in request.query} - packings.keys()
        query: list[tuple[str, str]] = []
        for name, value in request.query:
            if name not in packings:
                query.append((name, value))
            elif value:
                query += _parameters(name, value, packings[name], beside)
        return [replace(request, query=tuple(query))]


def _parameters(name: str, packed: str, packing: Packing, beside: set[str]) -> Iterator[tuple[str, str]]:
    """A tool may be given the structure itself, which reaches the query as JSON."""
    value = _unpacked(packed, "json" if packed.startswith(_OPENINGS["json"]) else packing.spelling)
    if value is None:
        raise Untranslatable(f"{name} must hold an object or a list, as {packing.spelling}.")
    members = value if packing.spread and isinstance(value, dict) else {name: value}
    if clashes := beside & members.keys():
        raise Untranslatable(f"{min(clashes)} is given both within {name} and beside it.")
    for member, part in members.items():
        if isinstance(part, list) and member == name and all(map(is_scalar, part)) and part:
            yield from ((member, text(item)) for item in part)
        elif part is not None:
            yield member, text(part)


def _spelling(values: Sequence[str]) -> Spelling | None:
    return next((each for each in _OPENINGS if all(_unpacked(value, each) is not None for value in values)), None)


def _unpacked(packed: str, spelling: Spelling) -> Json:
    """The object or list that a text spells, or None."""
    if not packed.startswith(_OPENINGS[spelling]) or len(packed) > _LONGEST:
        return None
    try:
        if spelling == "rison":
            return jsontext.loads(jsontext.dumps(_rison(packed)))
        data = packed.encode()
        if spelling == "base64":
            data = base64.b64decode(packed.replace(" ", "+").rstrip("=") + "=" * (-len(packed.rstrip("=")) % 4), b"-_")
        return value if isinstance(value := jsontext.loads(data), dict | list) else None
    except (ValueError, TypeError, LookupError, RecursionError):
        return None


def _rison(packed: str) -> Json:
    from prison.decoder import ParserException, loads  # type: ignore[import-untyped]

    try:
        return loads(packed)
    except ParserException as error:
        raise ValueError(str(error)) from error


def _is_query(value: Json) -> bool:
    return isinstance(value, dict) and not _CLAUSES.isdisjoint(map(normal, value))


def _is_token(name: str, values: Sequence[str], records: Sequence[Record]) -> bool:
    """Whether it is a cursor or the like, which the application made and the client only hands back."""
    if lexicon.CURSORS.intersection(stems(name)):
        return True
    answers = (unquote(f"{record.response.headers}{text(record.response.body.value)}") for record in records)
    return any(values[0] in answer for answer in answers)
