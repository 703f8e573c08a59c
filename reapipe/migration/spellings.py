"""Give saved columns the names that a dialect gives them: `attributes.title` is `title` once JSON:API is decoded."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.migration.cells import is_hidden, member_of, overlap
from reapipe.migration.placing import homes_of
from reapipe.migration.recorded import Recorded
from reapipe.migration.saved import SavedRow, SavedTable
from reapipe.model.program import Table
from reapipe.model.values import REST, Row, text

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def respelt(recorded: Recorded, source: SavedTable) -> SavedTable:
    """The table with each column under this build's name for it, where just one column of each build fits the other."""
    if not (recorded.is_decoded and (homes := homes_of(recorded, source))):
        return source
    table = recorded.tables[homes[0]]
    saved = {path for row in source.rows for path in row.likeness | (row.cells or {})}
    wrapping = {path for row in source.rows for path, value in row.likeness.items() if isinstance(value, dict)}
    spare = saved - {*table.stored, *table.computed}
    pairs = [
        (path, column)
        for column in table.stored
        if column != REST and column not in saved and not any(overlap(column, path) for path in wrapping)
        for path in spare
        if _is_rewrapped(table, path, column) or _is_key(recorded, source, table, path, column)
    ]
    names = {path: column for path, column in pairs if sum(path == p or column == c for p, c in pairs) == 1}
    if not names:
        return source
    numeric = {c for c in table.key if any(type(row.get(c)) is int for row in recorded.rows[table.name].values())}

    def cell(path: str, value: Json) -> Json:
        return int(value) if names.get(path) in numeric and isinstance(value, str) and value.isdecimal() else value

    def row(saved: SavedRow) -> SavedRow:
        cells, before = (
            one and _renamed({path: cell(path, value) for path, value in one.items()}, names)
            for one in (saved.cells, saved.before)
        )
        return replace(saved, cells=cells, before=before, doubted=_renamed(saved.doubted, names))

    return replace(source, rows=list(map(row, source.rows)), twins=list(map(row, source.twins)))


def _is_rewrapped(table: Table, path: str, column: str) -> bool:
    """Whether a path is the column with a wrapper more or less. `relationships.team.data` is the link `team_id`."""
    if column in table.references and re.sub(r"_?[iI]ds?$", "", column) in path.split(".")[1:]:
        return True
    return path.endswith(f".{column}") or (column == f"{path}.{member_of(path)}")


def _is_key(recorded: Recorded, source: SavedTable, table: Table, path: str, column: str) -> bool:
    """Whether the saved build took from URLs the ids that this build finds in rows, as it does in HAL's links."""
    if not (table.stable and column == table.key[0] and is_hidden(path)):
        return False
    rows = [row for row in source.rows if row.likeness]
    forms = {_form(identity) for identity in recorded.rows[table.name]}
    return all(text(row.likeness.get(path)) == row.id and _form(row.id) in forms for row in rows)


def _form(key: str) -> str:
    return "number" if key.isdecimal() else "uuid" if _UUID.fullmatch(key) else "name"


def _renamed(cells: Row, names: Mapping[str, str]) -> Row:
    return {names.get(path, path): value for path, value in cells.items()}
