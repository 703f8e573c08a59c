"""CSV (RFC 4180) with a line of headings, and its kin with semicolons or tabs: a list of objects."""

import csv
import io
from collections.abc import Sequence
from contextlib import suppress
from typing import ClassVar, Self

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.exchange import Record
from reapipe.model.values import as_list, number
from reapipe.wire.dialect import Untranslatable
from reapipe.wire.formats.cells import Kind, kinds_of, spelt, typed
from reapipe.wire.formats.format import Format
from reapipe.wire.formats.uses import Route


class Csv(Format, frozen=True):
    NAME: ClassVar[str] = "csv"
    MEDIA_TYPE: ClassVar[str] = "text/csv"

    delimiter: str = ","
    newline: str = "\r\n"
    ends_line: bool = True
    quotes: str = "needed"
    """Or `all`, or `texts`."""
    kinds: dict[str, Kind] = {}

    @classmethod
    def is_named(cls, media_type: str) -> bool:
        return media_type in ("text/csv", "application/csv", "text/tab-separated-values")

    @classmethod
    def learned(cls, sent: Sequence[str], answered: Sequence[str], records: Sequence[Record]) -> Self:
        example = max(answered or sent, key=len)
        headings = example.partition("\n")[0]
        plain = cls(
            delimiter=max(",;\t", key=headings.count),
            newline="\r\n" if headings.endswith("\r") else "\n",
            ends_line=example.endswith("\n"),
        )
        rows = []
        for text in (*sent, *answered):
            with suppress(Untranslatable):
                rows += plain.parse(text, sent=False)
        plain = replace(plain, kinds=kinds_of((cell for row in rows for cell in row.items()), records))
        for dialect in (replace(plain, quotes=quotes) for quotes in ("needed", "all", "texts")):
            with suppress(Untranslatable):
                if dialect.write(dialect.parse(example, sent=False), Route(), sent=False) == example:
                    return dialect
        return plain

    def columns_in(self, text: str) -> tuple[str, ...]:
        return tuple(self._table(text)[0])

    def parse(self, text: str, *, sent: bool) -> Json:
        names, *lines = self._table(text)
        if len(set(names)) < len(names) or any(number(name) is not None for name in names):
            raise Untranslatable("The first line must give each column a name of its own.")
        if any(len(line) != len(names) for line in lines):
            raise Untranslatable(f"Each line must have {len(names)} cells, as the first has.")
        return [{name: typed(name, cell, self.kinds) for name, cell in zip(names, line, strict=True)} for line in lines]

    def write(self, value: Json, route: Route, *, sent: bool) -> str:
        if not all(isinstance(row, dict) for row in as_list(value)):
            raise Untranslatable("The answer is not a list of rows.")
        names = list(dict.fromkeys(name for row in as_list(value) for name in row))
        if not sent and (not names or set(names) == set(route.columns)):
            names = list(route.columns)
        lines = [names, *([row.get(name) for name in names] for row in as_list(value))]
        text = "".join(self.delimiter.join(map(self._cell, names, line)) + self.newline for line in lines)
        return text if self.ends_line else text.removesuffix(self.newline)

    def _cell(self, name: str, value: Json) -> str:
        text = spelt(name, value, self.kinds)
        always = self.quotes == "all" or (self.quotes == "texts" and isinstance(value, str))
        needed = any(mark in text for mark in (self.delimiter, '"', "\r", "\n"))
        return '"' + text.replace('"', '""') + '"' if always or needed else text

    def _table(self, text: str) -> list[list[str]]:
        try:
            lines = csv.reader(io.StringIO(text, newline=""), delimiter=self.delimiter, strict=True)
            return [line for line in lines if line] or [[]]
        except csv.Error as error:
            raise Untranslatable(f"The body is not CSV: {error}.") from error
