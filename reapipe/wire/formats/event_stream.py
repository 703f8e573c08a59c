"""Server-sent events, once the stream has ended: a list such as `[{"event": "created", "data": {"id": 7}}]`."""

import re
from collections.abc import Iterator, Sequence
from typing import ClassVar, Self

from reapipe.jsontext import Json
from reapipe.model.exchange import Record, Request, Response
from reapipe.model.values import Row, as_list
from reapipe.wire.dialect import Untranslatable
from reapipe.wire.formats.format import Format
from reapipe.wire.formats.json_style import JsonStyle, structure_in
from reapipe.wire.formats.uses import Route

_LINE_END = re.compile(r"\r\n|\r|\n")
_FIELDS = ("event", "id", "retry", "data")
_LAST_WORD = re.compile(r"(?<![a-z])(done|end|ended|complete|completed|finish|finished|close|stop)(?![a-z])", re.I)


class EventStream(Format, frozen=True):
    NAME: ClassVar[str] = "stream"
    MEDIA_TYPE: ClassVar[str] = "text/event-stream"

    style: JsonStyle = JsonStyle()
    newline: str = "\n"
    colon: str = ": "

    @classmethod
    def is_answer(cls, request: Request, response: Response) -> bool:
        """A GET is a subscription that the recorder cut short, unless its last event says that it is the last."""
        if not cls.holds(response.body) or not (events := list(_events(response.body.value))):
            return False
        last = events[-1].get("event") or events[-1].get("data", "")[:40]
        return request.method != "GET" or _LAST_WORD.search(last) is not None

    @classmethod
    def learned(cls, sent: Sequence[str], answered: Sequence[str], records: Sequence[Record]) -> Self:
        text = "".join(answered)
        style = JsonStyle.of([event.get("data", "") for event in _events(text)])
        return cls(style=style, newline="\r\n" if "\r\n" in text else "\n", colon=": " if "data: " in text else ":")

    def parse(self, text: str, *, sent: bool) -> Json:
        return [{name: _value(name, value) for name, value in event.items()} for event in _events(text)]

    def write(self, value: Json, route: Route, *, sent: bool) -> str:
        lines = []
        for event in as_list(value):
            if not isinstance(event, dict) or event.keys() - _FIELDS:
                raise Untranslatable("The answer is not a list of events.")
            for name, part in event.items():
                text = part if isinstance(part, str) else self.style.line(part)
                pieces = _LINE_END.split(text) if name == "data" else [_LINE_END.sub(" ", text)]
                lines += [name + (": " if piece.startswith(" ") else self.colon) + piece for piece in pieces]
            lines.append("")
        return "".join(line + self.newline for line in lines)


def _events(text: str) -> Iterator[Row]:
    """Comments and unknown fields are passed over, as a browser would."""
    event: Row = {}
    for line in (*_LINE_END.split(text), ""):
        name, _, value = line.partition(":")
        value = value.removeprefix(" ")
        if name in _FIELDS:
            event[name] = f"{event[name]}\n{value}" if name == "data" and name in event else value
        elif event and not line:
            yield event
            event = {}


def _value(name: str, text: str) -> Json:
    return structure if name == "data" and (structure := structure_in(text)) is not None else text
