"""Read a folder's JSON and CSV files as entries: the cells that the user gave each row, and where they stand."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, NoReturn

from reapipe import jsontext
from reapipe.engine.documents import MAX_DEPTH, InvalidState, depth
from reapipe.jsontext import Json
from reapipe.mistakes import Mistake, Place, located, reading, refusal_at, text_of, unknown
from reapipe.model.values import ABSENT, HIDDEN, REST, VARIANT, Row, pick, write_pointer
from reapipe.model.words import normal
from reapipe.start_data.cells import AS_TEXT, Cells
from reapipe.start_data.profiles import Profile

STAGE = "start"

_SUFFIXES = (".csv", ".json")
_SEPARATOR_HINT = re.compile(r"\Asep=.(?=\n)")
"""A first line that some exports write for Excel."""
_LONGEST_CELL = 2**31 - 1


class Entry(NamedTuple):
    file: Path | None
    """None for a state document that was given as a value."""
    at: int | Place
    """Its line in a CSV file, or its place in a JSON file."""
    row: Row
    """Its stored columns. References are as the user spelt them."""
    shown: dict[str, Json]
    """All its members, computed ones too."""

    def refuse(self, cause: str, member: str | None = None) -> NoReturn:
        if isinstance(self.at, int):
            raise refusal_at(STAGE, str(self.file), self.at, cause)
        place = (*self.at, *([member] if member else []))
        if self.file is None:
            raise InvalidState(write_pointer(*place), cause)
        with located(STAGE, self.file):
            raise Mistake(place, cause)


def table_files(folder: Path) -> list[Path]:
    """A folder's tables. Hidden files, and the lock files of office programs, are none."""
    with reading(STAGE, folder):
        files = sorted(folder.iterdir())
    return [file for file in files if file.suffix.lower() in _SUFFIXES and not file.name.startswith((".", "~$"))]


def read_folder(folder: Path, profiles: Mapping[str, Profile]) -> dict[str, list[Entry]]:
    """The entries of each table that has a file."""
    files: dict[str, Path] = {}
    for file in table_files(folder):
        named = [name for name in profiles if normal(name) == normal(file.stem)]
        if (name := file.stem if file.stem in profiles else next(iter(named), None)) is None:
            raise refusal_at(STAGE, file, None, unknown("table", file.stem, profiles))
        if files.setdefault(name, file) != file:
            raise refusal_at(STAGE, file, None, f"{files[name].name} already holds the rows of {name}.")
    if not files:
        raise refusal_at(STAGE, folder, None, "It has no .csv or .json file.", "`reapipe data` writes some to edit.")
    readers = {".csv": _csv_entries, ".json": _json_entries}
    return {name: list(readers[file.suffix.lower()](file, profiles[name])) for name, file in files.items()}


def json_of(file: Path) -> Json:
    content = text_of(STAGE, file)
    try:
        return json.loads(content, parse_float=jsontext.decimal, parse_constant=_no_json)
    except json.JSONDecodeError as error:
        raise refusal_at(STAGE, file, error.lineno, f"It is not JSON: {error.msg}.") from error
    except (ValueError, RecursionError) as error:
        raise refusal_at(STAGE, file, None, f"It is not JSON: {error}.") from error


def heading_of(profile: Profile, column: str) -> str:
    """What a file may call a column: `repo` for `@repo`, unless a member has that name."""
    bare = column.removeprefix(HIDDEN)
    return column if bare in profile.layout.members else bare


def _no_json(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is no number")


def _json_entries(file: Path, profile: Profile) -> Iterator[Entry]:
    """A list of objects, alone or in the envelope of an answer. A document is one object."""
    content, cells = json_of(file), cache(partial(Cells, profile))
    lists = [(name,) for name in content if isinstance(content[name], list)] if isinstance(content, dict) else []
    at: Place = lists[0] if len(lists) == 1 and profile.table.key else ()
    if isinstance(items := pick(content, at), dict) and not profile.table.key:
        found = [(at, items)]
    elif isinstance(items, list):
        found = [((*at, place), item) for place, item in enumerate(items)]
    else:
        Entry(file, (), {}, {}).refuse(f"It must be a list with an object for each row of {profile.table.name}.")
    for place, item in found:
        entry = Entry(file, place, {}, {})
        if not isinstance(item, dict) or depth(item) > MAX_DEPTH:
            entry.refuse(f"A row must be an object, nested at most {MAX_DEPTH} deep.")
        entry.shown.update({_member(entry, profile, name): value for name, value in item.items()})
        for column, value in stored_columns(profile, entry.shown).items():
            try:
                entry.row[column] = value if column == REST else cells(column).checked(value)
            except ValueError as error:
                entry.refuse(str(error), column)
        yield entry


def _csv_entries(file: Path, profile: Profile) -> Iterator[Entry]:
    content, delimiter = _SEPARATOR_HINT.sub("", text_of(STAGE, file)), ","
    with suppress(csv.Error):  # A single column has no delimiter.
        delimiter = csv.Sniffer().sniff(content.lstrip().partition("\n")[0], ",;\t").delimiter
    lines = _lines(file, content, delimiter)
    first, headings = next(lines, (1, []))
    header = Entry(file, first, {}, {})
    if not headings:
        header.refuse("It is empty. For a table with no rows, keep the line of headings.")
    names = [
        heading.strip() and _member(header, profile, heading.strip().removeprefix(AS_TEXT)) for heading in headings
    ]
    if repeated := [name for name in names if name and names.count(name) > 1]:
        header.refuse(f"The column {repeated[0]} occurs twice.")
    columns = {place: Cells(profile, name) for place, name in enumerate(names) if name}
    rows = dict(lines)
    for at, one in columns.items() if delimiter != "," else ():
        if unclear := one.unclear_comma({line: cells[at].strip() for line, cells in rows.items() if at < len(cells)}):
            raise refusal_at(STAGE, file, *unclear)
    for line, cells in rows.items():
        entry = Entry(file, line, {}, {})
        if stray := [cell for place, cell in enumerate(cells) if cell.strip() and place not in columns]:
            entry.refuse(f"The cell {stray[0][:60]!r} is under no heading. Put a text with {delimiter!r} in quotes.")
        try:
            read = (
                (one, one.read(cells[at], decimal_comma=delimiter != ","))
                for at, one in columns.items()
                if at < len(cells)
            )
            entry.shown.update({column.column: value for column, value in read})
        except ValueError as error:
            entry.refuse(str(error))
        entry.row.update(stored_columns(profile, entry.shown))
        yield entry


def _lines(file: Path, content: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that has a cell, with the line on which it begins."""
    csv.field_size_limit(_LONGEST_CELL)
    reader, line = csv.reader(io.StringIO(content), delimiter=delimiter, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise refusal_at(STAGE, file, line, f"It is not CSV: {error}.", "Check the quotes.") from error


def _member(entry: Entry, profile: Profile, name: str) -> str:
    """The member that a name stands for. Case and separators do not count, and `repo_id` may stand for `repo`."""
    layout = profile.layout
    if name in layout.members or name in profile.table.computed:
        return name
    if HIDDEN + name in layout.members:
        return HIDDEN + name
    if REST in profile.table.stored:
        return name
    alike = [column for column in layout.columns if normal(column) == normal(name)]
    alike = alike or [column for column in profile.references if normal(f"{column} id") == normal(name)]
    if len(alike) != 1:
        entry.refuse(unknown("column", name, (heading_of(profile, member) for member in layout.members)), name)
    return alike[0]


def stored_columns(profile: Profile, members: dict[str, Json]) -> Row:
    """The stored columns among some members. A member that is itself a column fills no other, but for its variants."""
    layout = profile.layout
    row = {column: members[column] for column in layout.columns if column in members}
    others = {name: value for name, value in members.items() if name not in row}
    for column in (column for column in layout.columns if column not in row):
        row[column] = layout.given(members if VARIANT in column else others, column)
    row = {column: value for column, value in row.items() if value is not ABSENT}
    rest = {name: value for name, value in members.items() if name not in layout.members and value is not ABSENT}
    return row | {REST: rest} if rest and REST in profile.table.stored else row
