"""JSON Lines, or NDJSON: a list with one item on each line."""

from collections.abc import Sequence
from typing import ClassVar, Self

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.exchange import Body, Record, Request, Response
from reapipe.model.values import as_list
from reapipe.wire.dialect import Untranslatable
from reapipe.wire.formats.format import Format
from reapipe.wire.formats.json_style import JsonStyle, structure_in
from reapipe.wire.formats.uses import Route


class JsonLines(Format, frozen=True):
    NAME: ClassVar[str] = "ndjson"
    MEDIA_TYPE: ClassVar[str] = "application/x-ndjson"

    style: JsonStyle = JsonStyle()
    newline: str = "\n"
    ends_line: bool = True

    @classmethod
    def is_named(cls, media_type: str) -> bool:
        return media_type.endswith(("ndjson", "jsonl", "jsonlines", "json-lines", "stream+json"))

    @classmethod
    def learned(cls, sent: Sequence[str], answered: Sequence[str], records: Sequence[Record]) -> Self:
        texts = answered or sent
        style = JsonStyle.of([line for text in texts for line in _lines(text)])
        return cls(style=style, newline="\r\n" if "\r\n" in texts[0] else "\n", ends_line=texts[0].endswith("\n"))

    def results(self, request: Request, response: Response) -> list[Response]:
        """A list of nothing has no bytes, and so no media type either."""
        route = self._taken(request)
        if route.media_type and response.status == 200 and response.body.kind == "empty" and request.method != "HEAD":
            response = replace(response, body=Body("text", "", route.media_type))
        return super().results(request, response)

    def parse(self, text: str, *, sent: bool) -> Json:
        items = list(map(structure_in, _lines(text)))
        if None in items:
            raise Untranslatable(f"Line {items.index(None) + 1} is not a JSON object or list.")
        return items

    def write(self, value: Json, route: Route, *, sent: bool) -> str:
        text = "".join(self.style.line(item) + self.newline for item in as_list(value))
        return text if self.ends_line else text.removesuffix(self.newline)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]
