"""A loaded row's `view_fields`: values that one tool shows in place of the row's own.

    {"#views": {"get_notes": {"title": ["Buy…", "Buy ink"]}}}

Each is held with the cell that it hides, and lapses when a write changes that cell.
"""

from reapipe.jsontext import Json
from reapipe.model.values import VIEWS, Row, same


def hide_cells(row: Row, tool: str, fields: dict[str, Json]) -> None:
    """For a row that is being read."""
    if fields:
        row.setdefault(VIEWS, {})[tool] = {name: [value, row.get(name)] for name, value in fields.items()}


def view_fields(row: Row, tool: str) -> dict[str, Json]:
    held = row[VIEWS].get(tool, {})
    return {name: value for name, (value, hidden) in held.items() if same(row.get(name), hidden)}


def as_viewed(shown: Json, row: Row, tool: str) -> Json:
    return shown | view_fields(row, tool) if isinstance(shown, dict) else shown
