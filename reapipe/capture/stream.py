"""The entries of a HAR, parsed one at a time so that memory follows the largest entry and not the file."""

import json
import re
from collections.abc import Iterator

from reapipe import textfile
from reapipe.capture.container import Container
from reapipe.capture.limits import Limits, exceeded, unreadable
from reapipe.jsontext import Json
from reapipe.refusal import Refusal

_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"[ \t\n]*")
_LONGEST_TOKEN = 16
"""A fault nearer than this to the end of the window may be a literal or an escape that the window cut."""


def entries(container: Container, limits: Limits) -> Iterator[Json]:
    """Each item of `log.entries`. The rest of the file is checked, and passed over."""
    cursor = _Cursor(container, limits)
    if not (first := cursor.peek()):
        raise unreadable(f"{container.path} is empty")
    if first != "{":
        raise unreadable(f"{container.path} is not a HAR: it is not a JSON object")
    count = None
    for _ in cursor.member("log", "{"):
        for _ in cursor.member("entries", "["):
            count = count or 0
            for _ in cursor.items("[", "]"):
                if (count := count + 1) > limits.entries:
                    raise exceeded(f"{container.path} has more than the limit of {limits.entries:,} entries")
                yield cursor.value()
    if cursor.peek():
        raise cursor.fault("More follows the end of the HAR")
    if count is None:
        raise unreadable(f"{container.path} is JSON but not a HAR: it has no list at log.entries")
    if not count:
        raise unreadable(f"{container.path} has no entries", "Start recording before using the application.")


class _Cursor:
    """A position in a JSON text, seen through a moving window.

    The window holds UTF-8 bytes as Latin-1 characters. The standard parser can then find where a value ends, while a
    single emoji does not make the whole window four times as large.
    """

    def __init__(self, container: Container, limits: Limits) -> None:
        self._path, self._chunks, self._limit = container.path, container.text(), limits.entry_bytes
        self._window = ""
        self._at = self._passed = 0

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end of the file."""
        start = self._passed + self._at
        while True:
            if space := _SPACE.match(self._window, self._at):
                self._at = space.end()
            if self._passed + self._at - start > self._limit:
                raise self._too_large()
            if self._at < len(self._window) or not self._widen():
                return self._window[self._at : self._at + 1]

    def member(self, name: str, opening: str) -> Iterator[None]:
        """Walk an object, stopping before the value of this name if it opens as expected."""
        for _ in self.items("{", "}"):
            found = self.value()
            self._take(":")
            if found == name and self.peek() == opening:
                yield
            else:
                self.value()

    def items(self, opening: str, closing: str) -> Iterator[None]:
        """Walk an array or object, stopping before each item for the caller to read it."""
        self._take(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._take(",")
        self._take(closing)

    def value(self) -> Json:
        self.peek()
        while (parsed := self._parse()) is None:
            if not self._widen():
                raise self._cut_short()
        value, end = parsed
        start, self._at = self._at, end
        if end - start > self._limit:
            raise self._too_large()
        if self._window.isascii() or self._window[start:end].isascii():
            return value
        del parsed, value
        return _DECODER.decode(textfile.from_utf8(self._window[start:end].encode("latin-1")))

    def fault(self, what: str, at: int | None = None) -> Refusal:
        byte = self._passed + (self._at if at is None else at)
        return unreadable(f"{self._path} is not valid JSON: {what.removesuffix(' at')} at byte {byte:,}")

    def _parse(self) -> tuple[Json, int] | None:
        """The next value and its end, or None if it may go on beyond the window."""
        try:
            value, end = _DECODER.raw_decode(self._window, self._at)
        except json.JSONDecodeError as error:
            if error.msg.startswith("Unterminated") or len(self._window) - error.pos < _LONGEST_TOKEN:
                return None
            raise self.fault(error.msg, error.pos) from None
        except RecursionError:
            raise exceeded(f"{self._path} is nested too deeply to be read") from None
        except ValueError:
            raise self.fault("A number has too many digits") from None
        if isinstance(value, int | float) and len(self._window) - end < _LONGEST_TOKEN and self._widen():
            return self._parse()
        return value, end

    def _take(self, character: str) -> None:
        if (found := self.peek()) != character:
            raise self.fault(f"Expecting {character!r}") if found else self._cut_short()
        self._at += 1

    def _widen(self) -> bool:
        """Drop what was read and at least double what is left. False at the end of the file."""
        left = len(self._window) - self._at
        if left > self._limit:
            raise self._too_large()
        more = bytearray()
        for chunk in self._chunks:
            more += chunk
            if len(more) > left:
                break
        if more:
            self._window = self._window[self._at :] + more.decode("latin-1")
            self._passed, self._at = self._passed + self._at, 0
        return bool(more)

    def _cut_short(self) -> Refusal:
        return unreadable(
            f"{self._path} is cut short: its JSON breaks off at byte {self._passed + len(self._window):,}"
        )

    def _too_large(self) -> Refusal:
        return exceeded(f"{self._path} has an entry larger than the limit of {self._limit:,} bytes")
