"""A column's values as the cells of a CSV file, both ways, and the check that a value suits its column."""

import re
from collections.abc import Mapping
from contextlib import suppress

from reapipe import jsontext
from reapipe.jsontext import Json
from reapipe.model.clocks import read_clock, write_clock
from reapipe.model.values import ABSENT, is_blank, same, text, type_name
from reapipe.start_data.profiles import Profile

AS_TEXT = "'"
"""Before a cell, as in a spreadsheet, it says that the rest is plain text."""
_FORMULA = tuple("=+-@\t\r")
_DECIMAL_COMMA = re.compile(r"-?(0|[1-9]\d*),\d+")
_DECIMAL_POINT = re.compile(r"-?\d+\.\d+")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WANTED = {
    "boolean": "true or false",
    "number": "a number",
    "string": "a text",
    "array": "a list",
    "object": "an object",
}


class Cells:
    """One column. Its types are those that the examples have, and it takes any if they have none."""

    def __init__(self, profile: Profile, column: str) -> None:
        self.column, self._reference = column, profile.references.get(column)
        held = [row.get(column, ABSENT) for row in profile.examples] if column in profile.layout.columns else []
        self._types = {type_name(value) for value in held if value is not None and value is not ABSENT}
        self._clock = profile.clock_format(column) if all(map(read_clock, profile.values(column))) else None
        blanks = [value for value in held if is_blank(value)]
        self._blank = ABSENT if ABSENT in blanks else max(blanks, key=blanks[:50].count, default=ABSENT)
        """What an empty cell stands for. If no example is blank, it is left to be filled."""

    def read(self, cell: str, *, decimal_comma: bool = False) -> Json:
        """The value of a cell. Raises ValueError if it is not of the column's type."""
        if not cell:
            return self._blank
        if cell.startswith(AS_TEXT) and self._needs_escape(cell[1:]):
            return cell[1:]
        bare, parsed = cell.strip(), _parsed(cell)
        if parsed is None:
            return None
        if self._reference:
            if isinstance(parsed, list | dict):
                return parsed
            return [one.strip() for one in re.split("[,;|]", bare) if one.strip()] if self._reference.many else bare
        if (
            parsed is not ABSENT
            and not isinstance(parsed, str)
            and (not self._types or type_name(parsed) in self._types)
        ):
            return self.checked(parsed)
        if "boolean" in self._types and "string" not in self._types and bare.lower() in _FLAGS:
            return _FLAGS[bare.lower()]
        if self._types == {"number"} and decimal_comma and _DECIMAL_COMMA.fullmatch(bare):
            return _parsed(bare.replace(",", "."))
        if self._types == {"array"} and not bare.startswith(("[", "{")):
            return [one.strip() for one in re.split("[,;|]", bare)]
        return self.checked(cell)

    def unclear_comma(self, cells: Mapping[int, str]) -> tuple[int, str] | None:
        """Given all of the column's cells by line, the line and the cause if a comma may be no decimal one."""
        numbers = cells if self._types == {"number"} and not self._reference else {}
        commas = {line: cell for line, cell in numbers.items() if _DECIMAL_COMMA.fullmatch(cell)}
        if not commas:
            return None
        line, cell = next(iter(commas.items()))
        for other, pointed in numbers.items():
            if _DECIMAL_POINT.fullmatch(pointed):
                cause = f"{self.column} mixes {cell} with {pointed} on line {other}."
                return line, f"{cause} Use one decimal mark, and none for thousands."
        if all(map(_THOUSANDS.fullmatch, commas.values())):
            return line, f"{self.column}: {cell} is unclear. Write {cell.replace(',', '')} or {cell.replace(',', '.')}."
        return None

    def write(self, value: Json) -> str:
        """A cell that reads back as the value, and that no spreadsheet takes for a formula."""
        if value is ABSENT or same(value, self._blank):
            return ""
        if not isinstance(value, str):
            return text(value)
        return AS_TEXT + value if self._needs_escape(value) else value

    def checked(self, value: Json) -> Json:
        """The value, with any instant spelt as the column spells it. Raises ValueError if it has another type."""
        if value is None or self._reference:
            return value
        if self._clock and value != "":
            if clock := read_clock(value):
                is_as_usual = clock.format.split("|")[:2] == self._clock.split("|")[:2] and _zoned(
                    clock.format, self._clock
                )
                return value if is_as_usual else write_clock(clock.seconds, self._clock)
            if isinstance(value, str):
                raise ValueError(
                    f"{self.column} takes a time, such as 2024-05-17 or 2024-05-17T09:30:00Z, not {value!r}."
                )
        if self._types and type_name(value) not in self._types:
            wanted = " or ".join(_WANTED[name] for name in sorted(self._types))
            raise ValueError(f"{self.column} takes {wanted}, not {jsontext.dumps(value).decode()[:60]}.")
        return value

    def _needs_escape(self, value: str) -> bool:
        if not value or value.startswith((" ", *_FORMULA)):
            return True
        if value.startswith(AS_TEXT):
            return self._needs_escape(value[1:])
        parsed = _parsed(value)
        is_other = parsed is not ABSENT and not isinstance(parsed, str) and not self._reference
        return parsed is None or (is_other and (not self._types or type_name(parsed) in self._types))


def as_text(heading: str) -> str:
    """A heading that no spreadsheet takes for a formula."""
    return AS_TEXT + heading if heading.startswith(_FORMULA) else heading


def _zoned(given: str, usual: str) -> bool:
    """Whether two formats agree in having a time zone."""
    return given.endswith("|") == usual.endswith("|")


def _parsed(cell: str) -> Json:
    with suppress(ValueError, RecursionError):
        return jsontext.loads(cell.encode())
    return ABSENT
