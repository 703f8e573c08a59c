"""JSON within a line of text, written as the application writes it."""

import json
import re
from collections.abc import Sequence
from typing import Self

import msgspec
from msgspec import Struct

from reapipe import jsontext
from reapipe.jsontext import Json


class JsonStyle(Struct, frozen=True, omit_defaults=True):
    spaced: bool = False
    escaped: bool = False
    """Whether it is all ASCII."""

    @classmethod
    def of(cls, lines: Sequence[str]) -> Self:
        examples = [(line, value) for line in lines[:200] if (value := structure_in(line)) is not None]
        styles = [cls(), cls(escaped=True), cls(spaced=True, escaped=True), cls(spaced=True)]
        return max(styles, key=lambda style: sum(style.line(value) == line for line, value in examples))

    def line(self, value: Json) -> str:
        text = jsontext.dumps(value).decode()
        text = msgspec.json.format(text, indent=0) if self.spaced else text
        return re.sub(r"[^\x00-\x7f]+", lambda found: json.dumps(found[0])[1:-1], text) if self.escaped else text


def structure_in(line: str) -> Json:
    """The object or list that a text spells, or None."""
    try:
        return jsontext.loads(line.encode()) if line.lstrip().startswith(("{", "[")) else None
    except ValueError:
        return None
