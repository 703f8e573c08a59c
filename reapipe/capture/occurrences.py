"""Finding known values inside texts, also where they were escaped on the way in."""

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, quote_plus

_ANCHOR = 6
"""Values are looked up by this many first characters, so none may be shorter."""
_UNMISTAKABLE = 16
"""A shorter value is not recognised in the middle of a word."""
_ESCAPE = re.compile(r"%[0-9A-F]{2}")
_WORD_GOES_ON = re.compile(r"(?<=[^\W_])(?<!%[0-9A-Fa-f]{2})(?<!\\[nrt])[^\W_]")


class Occurrence(NamedTuple):
    start: int
    end: int
    value: str


class Finder:
    """Searches for any number of values at about the cost of searching for one."""

    def __init__(self, values: Iterable[str]) -> None:
        values = [value for value in values if len(value) >= _ANCHOR]
        self._values = {spelling: value for value in values for spelling in _spellings(value)} | {v: v for v in values}
        self._lengths: dict[str, dict[int, None]] = {}
        for spelling in sorted(self._values, key=len, reverse=True):
            self._lengths.setdefault(spelling[:_ANCHOR], {})[len(spelling)] = None
        classes = (f"[{re.escape(''.join(sorted(set(column))))}]" for column in zip(*self._lengths, strict=True))
        self._anchors = re.compile("".join(classes) or "(?!)")
        """Matches wherever each character is one that some value has in that position."""

    def find(self, text: str) -> Iterator[Occurrence]:
        at = 0
        while found := self._anchors.search(text, at):
            start, at = found.start(), found.start() + 1
            for length in self._lengths.get(found[0], ()):
                value = (end := start + length) <= len(text) and self._values.get(text[start:end])
                if value and (len(value) >= _UNMISTAKABLE or _is_apart(text, start, end)):
                    yield Occurrence(start, end, value)
                    at = end
                    break


def substituted(text: str, occurrences: Iterable[Occurrence], replacement: Callable[[str], str]) -> str:
    """The text with each value replaced, and percent-encoded if the value was. Of two that overlap, the first wins."""
    pieces, at = [], 0
    for start, end, value in sorted(occurrences, key=lambda found: (found.start, -found.end)):
        if start >= at:
            new, spelling = replacement(value), text[start:end]
            pieces += [text[at:start], quote(new, safe="") if spelling != value and "%" in spelling else new]
        at = max(at, end)
    return "".join(pieces) + text[at:]


def _spellings(value: str) -> set[str]:
    if value.isascii() and value.isalnum():
        return {value}
    encoded = {quote(value), quote(value, safe=""), quote(value, safe="!'()*"), quote_plus(value)}
    in_json = {json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1]}
    return {
        html.escape(value),
        *encoded,
        *(quote(text, safe="") for text in encoded),
        *(_ESCAPE.sub(lambda escape: escape[0].lower(), text) for text in encoded),
        *in_json,
        *(text.replace("/", "\\/") for text in in_json),
    }


def _is_apart(text: str, start: int, end: int) -> bool:
    return not _WORD_GOES_ON.match(text, start) and not _WORD_GOES_ON.match(text, end)
