"""The marks of doubt in a document: an entity's `doubt`, and the rows under `doubted_deletes`.

A cell's mark repeats the value that it is about, so that it lapses when somebody edits the field.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from reapipe.engine.documents.checks import MAX_DEPTH, InvalidState, depth, expect, listed
from reapipe.jsontext import Json
from reapipe.model.values import ABSENT, DOUBTED, GUESSED, IDENTITY, REST, Row, same

MarkReason = Literal["inherited", "unexplained", "guessed"]


class Mark(NamedTuple):
    column: str
    """IDENTITY for the row itself."""
    reason: MarkReason
    value: Json = ABSENT
    maybe: Json = ABSENT
    """Every value by which the application might find the row, if there are others than its own."""

    def to_json(self) -> dict[str, Json]:
        named = {"column": ABSENT if self.column == IDENTITY else self.column}
        return {name: part for name, part in (self._asdict() | named).items() if part is not ABSENT}

    def holds_for(self, fields: Row) -> bool:
        """Whether these fields still have the value. The members that no column names share one mark."""
        if self.column == REST and isinstance(self.value, dict) and self.value:
            return any(same(fields.get(name, ABSENT), value) for name, value in self.value.items())
        return self.column in (IDENTITY, REST) or same(fields.get(self.column, ABSENT), self.value)


def read_marks(entity: Json, at: str) -> Iterator[tuple[str, Mark]]:
    """Each mark that an entity lists, with its pointer."""
    for pointer, given in listed(entity, at, "doubt"):
        expect(given, pointer, {"reason"}, {"column", "value", "maybe"})
        mark = Mark(**{"column": IDENTITY} | given)
        if not isinstance(mark.column, str):
            raise InvalidState(f"{pointer}/column", "must be a string")
        reasons = [reason for reason in get_args(MarkReason) if reason != "guessed" or mark.column != IDENTITY]
        if mark.reason not in reasons:
            raise InvalidState(f"{pointer}/reason", f"must be one of {', '.join(reasons)}")
        if "maybe" in given and (mark.column == IDENTITY or not isinstance(mark.maybe, list)):
            raise InvalidState(f"{pointer}/maybe", "must be an array, beside a column")
        if depth(given) > MAX_DEPTH + 2:
            raise InvalidState(pointer, f"may hold values nested at most {MAX_DEPTH} deep")
        yield pointer, mark


def read_delete(entry: Json, at: str) -> Row | None:
    """The fields of an item of `doubted_deletes`, or None if it stands for any row of its table."""
    expect(entry, at, {"table", "doubt"}, {"fields"})
    if not isinstance(fields := entry.get("fields", {}), dict) or depth(fields) > MAX_DEPTH:
        raise InvalidState(f"{at}/fields", f"must be an object nested at most {MAX_DEPTH} deep")
    if not any(mark.column == IDENTITY for _, mark in read_marks(entry, at)):
        raise InvalidState(f"{at}/doubt", "must have a mark with no column, for the row itself")
    return fields if "fields" in entry else None


def put_marks(row: Row, marks: Iterable[Mark]) -> None:
    """Mark a row that is being read."""
    for column, reason, *_ in marks:
        if reason != "guessed":
            row.setdefault(DOUBTED, {})[column] = reason
        elif column not in row.setdefault(GUESSED, []):
            row[GUESSED].append(column)
