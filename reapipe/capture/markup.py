"""Where the parts of an HTML page lie in its text, so that a page can be changed without being printed anew."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from html.parser import HTMLParser
from itertools import accumulate
from typing import Literal, NamedTuple

_UNSEEN = frozenset(("script", "style", "template", "noscript", "title", "svg"))
_ATTRIBUTE = re.compile(r"""(?<=[\s"'/])([^\s"'/=>]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]++))""")
_HOLDS_CODE = re.compile(r"on|[:@\[(*]|(v|x|ng|data-ng)-|data-bind|hx-on", re.IGNORECASE)
"""How the name of a handler, or of a framework's binding, begins."""


class Part(NamedTuple):
    kind: Literal["tag", "text", "code", "style"]
    """`tag` is a tag's own syntax. An attribute's value is `text` or `code`, and a comment is `text`."""
    span: range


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
        self.parts = [Part("tag", range(0))]
        """In order. What lies between two is markup."""
        self.shown: list[str] = []
        """The texts that a browser displays."""
        self._lines = [0, *accumulate(len(line) + 1 for line in page.split("\n"))]
        self._page, self._unseen = page, list[str]()
        self.feed(page)
        self.close()

    @property
    def code(self) -> str:
        """All its scripts and handlers together."""
        return " ".join(self._page[span.start : span.stop] for kind, span in self.parts if kind == "code")

    def part_at(self, position: int) -> Part:
        part = self.parts[bisect_right(self.parts, position, key=lambda part: part.span.start) - 1]
        return part if position in part.span else Part("tag", range(position, position))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        span = self._span(self.get_starttag_text() or "")
        self.tags.append(Tag(tag, {name: value or "" for name, value in attrs}, span.start, span.stop))
        for found in _ATTRIBUTE.finditer(self._page, span.start, span.stop):
            value = range(*found.span(found.lastindex or 0))
            self.parts.append(Part("code" if _HOLDS_CODE.match(found[1]) else "text", value))
        if tag in _UNSEEN:
            self._unseen.append(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in self._unseen:
            del self._unseen[self._unseen.index(tag) :]

    def handle_data(self, data: str) -> None:
        within = "".join(self._unseen[-1:])
        self._add(Part("code" if within == "script" else "style" if within == "style" else "text", self._span(data)))
        if not within and data.strip():
            self.shown.append(data.strip())

    def handle_entityref(self, name: str) -> None:
        self._add_reference(f"&{name}")

    def handle_charref(self, name: str) -> None:
        self._add_reference(f"&#{name}")

    def handle_comment(self, data: str) -> None:
        start = self._page.find(data, self._span("<!").stop)
        self.parts.append(Part("text", range(start, start + len(data))))

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """A browser takes `<![…]>` for a comment, where the library would raise."""
        return self.parse_bogus_comment(i)

    def _add_reference(self, opening: str) -> None:
        span = self._span(opening)
        self._add(Part("text", range(span.start, span.stop + self._page.startswith(";", span.stop))))

    def _add(self, part: Part) -> None:
        """The parser gives a text in pieces."""
        if (last := self.parts[-1]).kind == part.kind and last.span.stop == part.span.start:
            part = Part(part.kind, range(self.parts.pop().span.start, part.span.stop))
        self.parts.append(part)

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
