"""Where the parts of an HTML page lie in its text, so that a page can be changed without being printed anew."""

from collections.abc import Iterable
from html.parser import HTMLParser
from itertools import accumulate
from typing import NamedTuple

_UNSEEN = frozenset(("script", "style", "template", "noscript", "title", "svg"))


class Tag(NamedTuple):
    name: str
    attributes: dict[str, str]
    start: int
    end: int


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Markup(HTMLParser):
    def __init__(self, page: str) -> None:
        super().__init__(convert_charrefs=False)
        self.tags: list[Tag] = []
        """The opening tags."""
        self.scripts: list[range] = []
        """The code of each inline script."""
        self.texts: list[range] = []
        """What stands between tags, other than scripts and styles."""
        self.shown: list[str] = []
        """The texts that a browser displays."""
        self._lines = [0, *accumulate(len(line) + 1 for line in page.split("\n"))]
        self._unseen: list[str] = []
        self.feed(page)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        span = self._span(self.get_starttag_text() or "")
        self.tags.append(Tag(tag, {name: value or "" for name, value in attrs}, span.start, span.stop))
        if tag in _UNSEEN:
            self._unseen.append(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in self._unseen:
            del self._unseen[self._unseen.index(tag) :]

    def handle_data(self, data: str) -> None:
        if self._unseen[-1:] == ["script"]:
            self.scripts.append(self._span(data))
        elif self._unseen[-1:] != ["style"]:
            self.texts.append(self._span(data))
        if not self._unseen and data.strip():
            self.shown.append(data.strip())

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """A browser takes `<![…]>` for a comment, where the library would raise."""
        return self.parse_bogus_comment(i)

    def _span(self, text: str) -> range:
        line, column = self.getpos()
        start = self._lines[line - 1] + column
        return range(start, start + len(text))


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The text after edits that do not overlap."""
    pieces, at = [], 0
    for start, end, new in sorted(edits):
        pieces += [text[at:start], new]
        at = end
    return "".join(pieces) + text[at:]
