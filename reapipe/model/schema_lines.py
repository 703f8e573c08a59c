"""The lines of a schema file: what was inferred about an application's structure, or what the user says of it."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from reapipe.jsontext import Json

Place = tuple[str, ...]
"""The keys that lead to a line: `("tables", "books", "key")`, or `("tables", "books", "columns", "isbn", "unique")`."""


class Line(Struct, frozen=True, omit_defaults=True):
    place: Place
    value: Json
    note: str = ""
    """What speaks for an inferred value, and what came next."""
    declared: bool = False
    against: str = ""
    """What the capture shows against a declared value."""
    number: int | None = None
    """Where such a line stands in the user's file."""


class Section(Struct, frozen=True, omit_defaults=True):
    """The lines about one table or tool, or about its columns or members."""

    place: Place
    note: str = ""
    lines: tuple[Line, ...] = ()


def contradictions(sections: Iterable[Section]) -> Iterator[str]:
    """A sentence for each of the user's lines that the capture speaks against."""
    for line in (line for section in sections for line in section.lines if line.against):
        where = f"Line {line.number} of the schema" if line.number else "`keys`"
        yield f"{where} ({'.'.join(line.place)}) is followed, but {line.against}."
