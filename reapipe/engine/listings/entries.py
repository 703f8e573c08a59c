"""A sorted list that never changes. A changed copy shares all but a few chunks with it."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice
from operator import itemgetter
from typing import Any, TypeAlias

Entry: TypeAlias = tuple[Any, ...]

_CHUNK = 512


class Entries:
    __slots__ = ("_chunks", "_lasts", "_starts")

    def __init__(self, chunks: list[list[Entry]]) -> None:
        self._chunks, self._lasts = chunks, [*map(itemgetter(-1), chunks)]
        self._starts = [0, *accumulate(map(len, chunks))]

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> "Entries":
        return cls(_chunked(sorted(entries)))

    def __len__(self) -> int:
        return self._starts[-1]

    def place(self, entry: Entry) -> int:
        """How many entries sort before this one."""
        at = bisect_left(self._lasts, entry)
        return self._starts[at] + (bisect_left(self._chunks[at], entry) if at < len(self._chunks) else 0)

    def between(self, start: int, end: int) -> Iterator[Entry]:
        first, last = bisect_right(self._starts, start) - 1, bisect_left(self._starts, end)
        skipped = self._starts[first]
        return islice(chain.from_iterable(self._chunks[first:last]), start - skipped, end - skipped)

    def first(self, *beginning: Any) -> Entry | None:
        """The first entry that begins with these items."""
        at = self.place(beginning)
        return next((entry for entry in self.between(at, at + 1) if entry[: len(beginning)] == beginning), None)

    def changed(self, removed: Iterable[Entry], added: Iterable[Entry]) -> "Entries":
        chunks, copied = self._chunks.copy() or [[]], set[int]()

        def chunk_for(entry: Entry) -> list[Entry]:
            if (at := min(bisect_left(self._lasts, entry), len(chunks) - 1)) not in copied:
                copied.add(at)
                chunks[at] = chunks[at].copy()
            return chunks[at]

        for entry in removed:
            chunk = chunk_for(entry)
            del chunk[bisect_left(chunk, entry)]
        for entry in added:
            insort(chunk_for(entry), entry)
        for at in sorted(copied, reverse=True):
            if not 0 < len(chunks[at]) < 2 * _CHUNK:
                chunks[at : at + 1] = _chunked(chunks[at])
        return Entries(chunks) if copied else self


def _chunked(entries: list[Entry]) -> list[list[Entry]]:
    return [entries[start : start + _CHUNK] for start in range(0, len(entries), _CHUNK)]
