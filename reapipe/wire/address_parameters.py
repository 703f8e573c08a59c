"""Parameters that do a path's work: to the model, `/data.php?what=van&id=4` is `/data.php/van/4`.

One says which table a call is about. Another names a row, and turns the answer from a list into that row.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Self
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.exchange import Record, Request
from reapipe.model.values import is_list, leaves, text
from reapipe.model.words import normal, snake
from reapipe.wire.dialect import Dialect
from reapipe.wire.routes import route_of
from reapipe.wire.sightings import is_read, rows_in
from reapipe.wire.slots import Slot, slots_of

_PAGE_SIZES = lexicon.LIMITS - {"n", "num"}
"""An answer often repeats one, as the key of its page's last row."""
_MOST_SHARED = 0.5
"""The share of their members that two forms of answer may have in common."""


class Addressing(Struct, frozen=True, omit_defaults=True):
    """How calls to one path say what they are about."""

    table: Slot | None = None
    tables: tuple[str, ...] = ()
    row: Slot | None = None


class AddressParameters(Dialect, frozen=True):
    paths: dict[str, Addressing]

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        by_path = defaultdict(list)
        for record in records:
            if not record.request.procedure and "*" not in route_of(record.request):
                by_path[record.request.path].append(record)
        found = {path: _addressing(calls) for path, calls in by_path.items()}
        paths = {path: addressing for path, addressing in found.items() if addressing.table or addressing.row}
        return cls(paths) if paths else None

    @property
    def templates(self) -> tuple[str, ...]:
        routes: list[str] = []
        for path, each in self.paths.items():
            lists = [_joined(path, table) for table in each.tables] or [path]
            routes += lists + [f"{route.rstrip('/')}/{{{snake(each.row.name)}}}" for route in lists if each.row]
        return tuple(routes)

    def speaks(self, request: Request) -> bool:
        return request.path in self.paths and not request.procedure

    def calls(self, request: Request) -> list[Request]:
        addressing = self.paths[request.path]
        for slot in filter(None, (addressing.table, addressing.row)):
            if value := slot.value(request):
                request = replace(slot.removed(request), path=_joined(request.path, value))
        return [request]


def _joined(path: str, segment: str) -> str:
    return f"{path.rstrip('/')}/{quote(segment, safe='', errors='replace')}"


def _addressing(calls: Sequence[Record]) -> Addressing:
    reads = [call for call in calls if is_read(call) and call.response.status < 300]
    slots = dict.fromkeys(slot for call in reads for slot, _ in slots_of(call.request) if slot.place != "header")
    table = next((slot for slot in slots if _names_tables(slot, calls, reads)), None)
    asking = (slot for slot in slots if slot.place == "query" and normal(slot.name) not in _PAGE_SIZES)
    row = next((slot for slot in asking if slot != table and _names_rows(slot, reads)), None)
    tables = {value for call in calls if table and call.response.status < 300 and (value := table.value(call.request))}
    return Addressing(table, tuple(sorted(tables)), row)


def _names_tables(slot: Slot, calls: Sequence[Record], reads: Sequence[Record]) -> bool:
    """Whether every call sends it, and each of its values brings rows with members of their own, not just itself."""
    members: dict[str | None, set[str]] = defaultdict(set)
    for read in reads:
        for row in rows_in(read.response.body.value):
            members[slot.value(read.request)].update(row)
    is_word = all((slot.value(call.request) or "").replace("-", "_").isidentifier() for call in calls)
    chooses = all(value in names for value, names in members.items())
    return (
        is_word and not chooses and len(members) > 1 and all(_differ(*two) for two in combinations(members.values(), 2))
    )


def _names_rows(slot: Slot, reads: Sequence[Record]) -> bool:
    """Whether answers hold its value outside any list, and are lists when it is not sent."""
    sent = [(value, read.response.body.value) for read in reads if (value := slot.value(read.request))]
    others = [read.response.body.value for read in reads if not slot.value(read.request)]
    if not all(value in (text(leaf) for _, leaf in _outside_lists(answer)) for value, answer in sent):
        return False
    are_lists = all(any(isinstance(leaf, list) for _, leaf in _outside_lists(answer)) for answer in others)
    ours, theirs = (
        {at for answer in some for at, _ in _outside_lists(answer)} for some in ([a for _, a in sent], others)
    )
    return bool(sent and others) and are_lists and _differ(set(map(str, ours)), set(map(str, theirs)))


def _outside_lists(answer: Json) -> Iterator[tuple[object, Json]]:
    return leaves(answer, keep_whole=is_list)


def _differ(one: set[str], other: set[str]) -> bool:
    return bool(one - other and other - one) and len(one & other) < _MOST_SHARED * len(one | other)
