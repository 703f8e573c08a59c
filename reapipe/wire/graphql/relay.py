"""Relay's cursors, where they are positions in a list: `after` becomes `offset`, and no row holds a cursor.

A cursor that is made of its row's own values needs no dialect, since it is a column like any other.
"""

import base64
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Self

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Record, Request, Response, Selection
from reapipe.model.values import as_list, pick, text
from reapipe.wire.dialect import Dialect, Send, Untranslatable, holding, members_of, without
from reapipe.wire.provenance import combined
from reapipe.wire.sightings import id_of

_ENDS = ("startCursor", "endCursor")


class Relay(Dialect, frozen=True):
    prefix: str
    """A cursor is this and a position, in base64."""
    first: int = 0
    """The position of a list's first row."""
    padded: bool = True
    may_be_ids: bool = False
    """Whether each recorded row stood at the position that is its id, so that a cursor could be either."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        """It must print every recorded cursor."""
        paged = [record for record in records if _is_forward(record.request)]
        cursors = [cursor for record in paged for cursor in _cursors(pick(record.response.body.value, ("result",)))]
        if not cursors or (parts := _parts(cursors[0])) is None:
            return None
        padded = all(len(cursor) % 4 == 0 for cursor in cursors)
        for relay in (cls(parts[0], first, padded) for first in (0, 1)):
            if all(map(relay._fits, paged)):
                counts = [relay._counts_ids(record.request, record.response) for record in paged]
                return replace(relay, may_be_ids=True in counts and False not in counts)
        return None

    def speaks(self, request: Request) -> bool:
        return _is_forward(request)

    def calls(self, request: Request) -> list[Request]:
        assert request.selection
        params = without(members_of(request)["params"], "after")
        if offset := self._offset(request):
            params["offset"] = offset
        return [replace(holding(request, {"params": params}), selection=_without_cursors(request.selection))]

    def results(self, request: Request, response: Response) -> list[Response]:
        return [holding(response, _without_cursors(response.body.value)) if members_of(response) else response]

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        if "result" not in (plain := members_of(results[0])):
            return results[0]
        result = self._with_cursors(plain["result"], pick(request.selection, ("result",)), self._offset(request))
        return holding(results[0], plain | {"result": result})

    def answer(self, request: Request, send: Send) -> Answer:
        answer = Dialect.answer(self, request, send)
        has_cursors = answer.source != "refused" and any(_cursors(pick(answer.response.body.value, ("result",))))
        if self.may_be_ids and has_cursors and not self._counts_ids(request, answer.response):
            doubt = Doubt("assumed", "a cursor is taken for a position, though in the capture it could be an id", ("",))
            return combined(answer.response, [answer], doubt)
        return answer

    def _counts_ids(self, request: Request, response: Response) -> bool | None:
        """Whether the rows of a page stand at the positions that are their ids. None if it shows no id."""
        result = pick(response.body.value, ("result",))
        rows = as_list(pick(result, ("edges", "*", "node"))) or as_list(pick(result, ("nodes",)))
        if not (ids := [key for row in rows if isinstance(row, dict) and (key := id_of(row)) is not None]):
            return None
        return all(text(key) == str(place) for place, key in enumerate(ids, self.first + self._offset(request)))

    def _fits(self, record: Record) -> bool:
        request, response = record.request, record.response
        with suppress(Untranslatable):
            return self.response(request, self.results(request, response)).body == response.body
        return "error" in members_of(response)

    def _offset(self, request: Request) -> int:
        if not (after := members_of(request)["params"].get("after")):
            return int(members_of(request)["params"].get("offset") or 0) if _has_offset(request) else 0
        if (parts := _parts(text(after))) is None or parts[0] != self.prefix:
            raise Untranslatable("after must be a cursor that an answer gave.")
        return parts[1] - self.first + 1

    def _cursor(self, position: int) -> str:
        cursor = base64.b64encode(f"{self.prefix}{position + self.first}".encode()).decode()
        return cursor if self.padded else cursor.rstrip("=")

    def _with_cursors(self, value: Json, selection: Selection | None, offset: int = 0) -> Json:
        if isinstance(value, list):
            return [self._with_cursors(item, selection) for item in value]
        if not (selection and isinstance(value, dict)):
            return value
        value = {name: self._with_cursors(member, selection.get(name)) for name, member in value.items()}
        if not isinstance(rows := value.get("edges", value.get("nodes")), list):
            return value
        cursors = [self._cursor(offset + place) for place in range(len(rows))]
        if "cursor" in selection.get("edges", ()):
            value["edges"] = [edge and edge | {"cursor": cursor} for edge, cursor in zip(rows, cursors, strict=True)]
        ends = dict(zip(_ENDS, (cursors[0], cursors[-1]) if cursors else (None, None), strict=True))
        if wanted := {name: cursor for name, cursor in ends.items() if name in selection.get("pageInfo", ())}:
            value["pageInfo"] = (value.get("pageInfo") or {}) | wanted
        return value


def _is_forward(request: Request) -> bool:
    params = pick(request.body.value, ("params",))
    return (
        request.selection is not None and isinstance(params, dict) and not (params.get("last") or params.get("before"))
    )


def _has_offset(request: Request) -> bool:
    return type(pick(request.body.value, ("params", "offset"))) is int


def _cursors(connection: Json) -> Iterator[str]:
    found = [*as_list(pick(connection, ("edges", "*", "cursor"))), *(pick(connection, ("pageInfo", e)) for e in _ENDS)]
    return (cursor for cursor in found if cursor and isinstance(cursor, str))


def _parts(cursor: str) -> tuple[str, int] | None:
    with suppress(ValueError):
        if found := re.fullmatch(r"(\D*)(\d{1,9})", base64.b64decode(cursor + "==").decode()):
            return found[1], int(found[2])
    return None


def _without_cursors(value: Json, name: str = "") -> Json:
    """An answer or a selection without its cursors, and without a `pageInfo` that held nothing else."""
    if isinstance(value, list):
        return [_without_cursors(item, name) for item in value]
    if not isinstance(value, dict):
        return value
    cursors = {"edges": ("cursor",), "pageInfo": _ENDS}.get(name, ())
    kept = {key: _without_cursors(member, key) for key, member in value.items() if key not in cursors}
    return without(kept, "pageInfo") if kept.get("pageInfo") == {} else kept
