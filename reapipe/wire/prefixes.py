"""A tenant or a locale near the start of every path, as in `/acme/api/books` and `/api/de/books`, becomes a header."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import ClassVar, Self
from urllib.parse import quote, unquote

from msgspec.structs import replace

from reapipe.model import lexicon
from reapipe.model.exchange import Record, Request
from reapipe.model.words import normal, singular
from reapipe.wire.dialect import Dialect
from reapipe.wire.sightings import are_different_rows, reads_by_value, shared_base
from reapipe.wire.slots import Slot

_LOCALE = re.compile(r"[a-z]{2}([-_][A-Za-z]{2,4})?")
_BASE = re.compile(r"(/~[^/]*)?(/(api|rest|v\d+(\.\d+)*)(?=/))*", re.IGNORECASE)
"""What may stand before the prefix: another host's label, and the words that only say which API this is."""


class _Prefix(Dialect, frozen=True):
    slot: ClassVar[Slot]

    base: str
    """The path before it."""
    values: tuple[str, ...]
    """The commonest first."""
    routes: tuple[str, ...]
    """The segments that were seen to follow it."""
    fixed: tuple[str, ...] = ()
    """Other segments that were recorded in its place."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        for base in _bases([record.request.path for record in records]):
            split = [(record, *parts) for record in records if (parts := _split(record.request.path, base))]
            candidates = [(record, value, rest) for record, value, rest in split if cls._could_be(value)]
            bare = [(value, replace(r, request=replace(r.request, path=rest))) for r, value, rest in candidates]
            if values := cls._alike(bare):
                counts = Counter(value for _, value, _ in split)
                routes = {rest.split("/")[1] for _, value, rest in split if value in values}
                ordered = tuple(value for value, _ in counts.most_common() if value in values)
                return cls(base, ordered, tuple(sorted(routes)), tuple(sorted(counts.keys() - values)))
        return None

    @classmethod
    def _could_be(cls, segment: str) -> bool:
        raise NotImplementedError

    @classmethod
    def _alike(cls, records: Sequence[tuple[str, Record]]) -> set[str]:
        """The segments beneath which one API stands, given each record without its segment."""
        raise NotImplementedError

    def speaks(self, request: Request) -> bool:
        if (parts := _split(request.path, self.base)) is None:
            return False
        value, rest = parts
        is_new = value not in self.fixed and self._could_be(value) and rest.split("/")[1] in self.routes
        return value in self.values or is_new

    def calls(self, request: Request) -> list[Request]:
        value, rest = _split(request.path, self.base) or ("", "")
        return [self.slot.filled(replace(self.slot.removed(request), path=self.base + rest), unquote(value))]

    def request(self, call: Request) -> Request:
        rest = call.path.removeprefix(self.base)
        if not call.path.startswith(self.base + "/") or rest.split("/")[1] not in self.routes:
            return call
        value = quote(self.slot.value(call) or unquote(self.values[0]), safe="", errors="replace")
        return replace(self.slot.removed(call), path=f"{self.base}/{value}{rest}")


class LocalePrefix(_Prefix, frozen=True):
    slot = Slot("header", "locale")

    @classmethod
    def _could_be(cls, segment: str) -> bool:
        return bool(_LOCALE.fullmatch(segment)) and segment[:2] in lexicon.LANGUAGES

    @classmethod
    def _alike(cls, records: Sequence[tuple[str, Record]]) -> set[str]:
        """Some read was made beneath two of them, and none gave each its own rows, as countries would have."""
        pairs = [pair for answers in reads_by_value(records).values() for pair in combinations(answers.values(), 2)]
        shared = pairs and not any(are_different_rows(*pair) for pair in pairs)
        return {value for value, _ in records} if shared else set()


class TenantPrefix(_Prefix, frozen=True):
    slot = Slot("header", "tenant")

    @classmethod
    def _could_be(cls, segment: str) -> bool:
        return normal(segment) not in lexicon.FILLERS and not _BASE.fullmatch(f"/{segment}") and segment[:1] != "~"

    @classmethod
    def _alike(cls, records: Sequence[tuple[str, Record]]) -> set[str]:
        """Each has its own rows of one form in some list, and two have another route in common as well."""
        tenants: set[str] = set()
        for (path, _), answers in reads_by_value(records).items():
            if singular(last := path.rstrip("/").rpartition("/")[2]) != last and not path.split("/")[1].isdigit():
                pairs = (pair for pair in combinations(answers, 2) if are_different_rows(*map(answers.get, pair)))
                tenants.update(value for pair in pairs for value in pair)
        routes = defaultdict(set)
        for value, record in records:
            routes[value].add((record.request.method, record.request.path.count("/")))
        has_twins = any(len(routes[one] & routes[other]) > 1 for one, other in combinations(tenants, 2))
        return tenants if has_twins else set()


def _bases(paths: Sequence[str]) -> list[str]:
    """What may stand before a prefix: words that only say which API it is, or that every path starts with."""
    starts = [*dict.fromkeys(found[0] for path in paths if (found := _BASE.match(path))), shared_base(paths)]
    parts = (start.split("/") for start in starts)
    return list(dict.fromkeys("/".join(segments[: end + 1]) for segments in parts for end in range(len(segments))))


def _split(path: str, base: str) -> tuple[str, str] | None:
    """The segment after a base, and the rest of the path."""
    value, slash, rest = path.removeprefix(base + "/").partition("/")
    return (value, slash + rest) if path.startswith(base + "/") and value and rest else None
