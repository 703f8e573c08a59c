"""Where two answers to one call differ."""

import base64
import re
from collections.abc import Iterator
from itertools import takewhile

from reapipe import jsontext
from reapipe.jsontext import Json
from reapipe.judge import rows, spelling
from reapipe.judge.alignment import align
from reapipe.judge.correspondence import Correspondence
from reapipe.judge.translation import Translation
from reapipe.judge.verdicts import Difference, Kind
from reapipe.model.exchange import Body, Response
from reapipe.model.tools import Tool
from reapipe.model.values import is_scalar, read_pointer, same, write_pointer

_SHOWN_CHARACTERS = 200
_SHOWN_IN_ORDER = 2
"""How many items are shown before the first that is out of place."""
_TOTALS = re.compile(r"total|count$|content-range|^x-(page|next-page|has-?more)")
_ABSENT = object()


def difference(kind: Kind, pointer: str, live: Json = _ABSENT, ours: Json = _ABSENT) -> Difference:
    """Two long texts are shown from near where they part."""
    if isinstance(live, str) and isinstance(ours, str):
        start = sum(1 for _ in takewhile(bool, map(str.__eq__, live, ours))) - _SHOWN_CHARACTERS // 4
        if start > _SHOWN_CHARACTERS // 2:
            live, ours = "…" + live[start:], "…" + ours[start:]
    return Difference(kind, pointer, _shown(live), _shown(ours))


def is_refusal(response: Response) -> bool:
    """A procedure may refuse in the body, under a status of success."""
    body = response.body.value if isinstance(response.body.value, dict) else {}
    is_reply = body.keys() <= {"jsonrpc", "id", "result", "error", "data"}
    return response.status >= 400 or bool(body.get("errors")) or (is_reply and bool(body.get("error")))


class Comparison:
    """One step's two answers, whose statuses are equal. Reading the differences pairs the values that they mint."""

    def __init__(self, pairs: Correspondence, live: Response, ours: Response, tool: Tool) -> None:
        self._pairs, self._live, self._ours = pairs, live, ours
        self._tool, self._collection = tool.name, rows.collection_of(tool)
        self._refusal = is_refusal(live)
        self._moved: dict[str, int] = {}
        """Where our list has the item that lies at each pointer of the application's answer."""

    def ours_at(self, pointer: str) -> list[str]:
        """The steps into our body that match a pointer into the application's."""
        steps = read_pointer(pointer)
        return [str(self._moved.get(write_pointer(*steps[: end + 1]), step)) for end, step in enumerate(steps)]

    def differences(self) -> list[Difference]:
        live, ours = self._live.body, self._ours.body
        if live.kind == "unknown":
            return list(self._headers())
        if "binary" in (live.kind, ours.kind):
            found = [] if _bytes(live) == _bytes(ours) else [difference("value", "", live.value, ours.value)]
        else:
            self._pair_rows(live.value, ours.value, self._collection)
            found = list(self._values(live.value, ours.value, "", "", self._collection))
        return found + list(self._headers())

    def _headers(self) -> Iterator[Difference]:
        """Totals count. The other headers are read only for the values that a client may send back."""
        live, ours = dict(self._live.headers), dict(self._ours.headers)
        for name in live | ours:
            theirs, mine = live.get(name, _ABSENT), ours.get(name, _ABSENT)
            if theirs != mine and _TOTALS.search(name):
                yield difference(_kind_of(theirs, mine), f"header:{name}", theirs, mine)
            elif theirs != mine and name in live and name in ours:
                self._pairs.judge(live[name], ours[name], "")

    def _pair_rows(self, live: Json, ours: Json, collection: str) -> None:
        """Pair ids before comparing anything, since a reference may come before its row."""
        if live == ours:
            return
        if isinstance(live, dict) and isinstance(ours, dict):
            self._pairs.pair_rows(collection, live, ours)
            own = rows.id_member(live, collection)
            for name, value in live.items():
                if isinstance(value, dict | list):
                    self._pair_rows(value, ours.get(name), _collection_at(name, value, own, collection))
        elif isinstance(live, list) and isinstance(ours, list):
            for theirs, mine in self._aligned(live, ours, "", collection):
                self._pair_rows(live[theirs], ours[mine], collection)

    def _values(self, live: Json, ours: Json, at: str, member: str, collection: str) -> Iterator[Difference]:
        if isinstance(live, dict | list) and live == ours and jsontext.dumps(live) == jsontext.dumps(ours):
            self._note_clocks(live, collection)
        elif isinstance(live, dict) and isinstance(ours, dict):
            yield from self._objects(live, ours, at, collection)
        elif isinstance(live, list) and isinstance(ours, list):
            yield from self._lists(live, ours, at, member, collection)
        elif type(live) is not type(ours) and not (spelling.is_number(live) and spelling.is_number(ours)):
            both_clocks = spelling.instant(str(live)) and spelling.instant(str(ours))
            yield difference("clock-format" if both_clocks else _kind_of(live, ours), at, live, ours)
        elif live != ours and not self._pairs.is_measured((self._tool, at), live, ours):
            kind = self._pairs.judge(str(live), str(ours), member or "/", refusal=self._refusal)
            if kind:
                yield difference(kind, at, live, ours)

    def _note_clocks(self, shared: dict[str, Json] | list[Json], collection: str) -> None:
        """Of a part that both sides have alike, only the clocks of its rows matter to later calls."""
        if isinstance(shared, list):
            for item in shared:
                if type(item) in (dict, list):
                    self._note_clocks(item, collection)
            return
        own = rows.id_member(shared, collection)
        for name, value in shared.items():
            if type(value) in (dict, list):
                self._note_clocks(value, _collection_at(name, value, own, collection))
            elif own and spelling.instant(reading := str(value)):
                self._pairs.clocks.note((collection, str(shared[own]), name), reading, reading)

    def _objects(self, live: dict[str, Json], ours: dict[str, Json], at: str, collection: str) -> Iterator[Difference]:
        spare = [name for name in ours if name not in live]
        own = rows.id_member(live, collection)
        for name, value in live.items():
            mine = ours[name] if name in ours else self._renamed(name, ours, spare)
            found: list[Difference] = []
            if isinstance(value, dict | list) or not same(value, mine):
                inner = _collection_at(name, value, own, collection)
                found += self._values(value, mine, at + write_pointer(name), name, inner)
            if own and not found and is_scalar(value) and spelling.instant(str(value)):
                cell = collection, str(live[own]), name
                if self._pairs.clocks.stood_still(cell, str(value), str(mine)):
                    found.append(difference("value", at + write_pointer(name), value, mine))
            yield from found
        for name in spare:
            yield difference("extra-field", at + write_pointer(name), ours=ours[name])

    def _renamed(self, name: str, ours: dict[str, Json], spare: list[str]) -> Json:
        """Our member for one that the application named after a value it minted."""
        for other in spare:
            if not self._pairs.judge(name, other, ""):
                spare.remove(other)
                return ours[other]
        return _ABSENT

    def _lists(self, live: list[Json], ours: list[Json], at: str, member: str, collection: str) -> Iterator[Difference]:
        if len(live) != len(ours):
            yield difference("length", at, len(live), len(ours))
        aligned = self._aligned(live, ours, member, collection)
        for theirs, mine in aligned:
            self._moved[f"{at}/{theirs}"] = mine
            yield from self._values(live[theirs], ours[mine], f"{at}/{theirs}", member, collection)
        order = [mine for _, mine in aligned]
        if order != sorted(order) and not self._sorted_by_chance(live, ours, collection):
            alike = max(0, next(place for place, mine in enumerate(order) if mine != place) - _SHOWN_IN_ORDER)
            shown = (["…"] * bool(alike) + _ids(side[alike:], collection) for side in (live, ours))
            yield difference("order", at, *shown)

    def _aligned(self, live: list[Json], ours: list[Json], member: str, collection: str) -> list[tuple[int, int]]:
        translation = Translation(self._pairs)
        return align(live, ours, lambda item: translation.value(item, member, collection))

    def _sorted_by_chance(self, live: list[Json], ours: list[Json], collection: str) -> bool:
        """Whether both lists are in the order of random ids or, for rows with no id, of another random member."""
        are_unnamed = all(isinstance(item, dict) and not rows.id_member(item, collection) for item in (*live, *ours))
        members = live[0] if are_unnamed else ()
        columns = (
            [_ids(side, collection) for side in (live, ours)],
            *([[item.get(name) for item in side] for side in (live, ours)] for name in members),
        )
        drawn = (sides for sides in columns if any(str(key) in self._pairs.tokens for key in sides[0]))
        return any(_are_sorted([list(map(str, side)) for side in sides]) for sides in drawn)


def _are_sorted(lists: list[list[str]]) -> bool:
    """Whether all go the same way."""
    spellings = lists, [[key.lower() for key in keys] for keys in lists]
    return any(
        all(keys == sorted(keys, reverse=back) for keys in sides) for sides in spellings for back in (False, True)
    )


def _collection_at(member: str, value: Json, holders_id: str | None, collection: str) -> str:
    """A row's member is a collection of its own. A wrapper's member is still the tool's."""
    is_nested = holders_id and isinstance(value, dict | list) and not spelling.is_id_name(member)
    return rows.noun(member) if is_nested else collection


def _ids(items: list[Json], collection: str) -> list[Json]:
    return [item[member] if (member := rows.id_member(item, collection)) else item for item in items]


def _kind_of(live: Json, ours: Json) -> Kind:
    return "missing-field" if ours is _ABSENT else "extra-field" if live is _ABSENT else "value"


def _bytes(body: Body) -> bytes:
    if body.kind == "binary":
        return base64.b64decode(body.value)
    return body.value.encode(errors="replace") if body.kind == "text" else jsontext.dumps(body.value)


def _shown(value: Json) -> str | None:
    if value is _ABSENT:
        return None
    text = jsontext.dumps(value).decode()
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"
