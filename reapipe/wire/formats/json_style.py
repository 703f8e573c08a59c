"""JSON within a line of text, written as the application writes it."""

import json
from collections.abc import Sequence
from typing import Self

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
        return json.dumps(value, ensure_ascii=self.escaped, separators=(", ", ": ") if self.spaced else (",", ":"))


def structure_in(line: str) -> Json:
    """The object or list that a text spells, or None."""
    try:
        return jsontext.loads(line.encode()) if line.lstrip().startswith(("{", "[")) else None
    except ValueError:
        return None
