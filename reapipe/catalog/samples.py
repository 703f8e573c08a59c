"""Show captured values within a budget, and quoted, so that they cannot read as our own words."""

import json
from collections.abc import Iterable

from reapipe.jsontext import Json

_VALUE_CHARACTERS = 48


def quoted(value: Json, limit: int = _VALUE_CHARACTERS) -> str:
    """A scalar as JSON. A long string is a prefix, marked outside its quotes."""
    if isinstance(value, str) and len(value) > limit:
        return quoted(value[:limit], limit) + "…"
    text = repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)


def sample(values: Iterable[Json], budget: int = 120) -> str:
    """The first distinct values that fit in `budget` characters, and how many more there are."""
    distinct = list(dict.fromkeys(map(quoted, values)))
    shown = 0
    while shown < len(distinct) and (budget := budget - len(distinct[shown]) - 2) >= 0:
        shown += 1
    omitted = len(distinct) - shown
    return ", ".join(distinct[:shown]) + (f" (+{omitted} more)" if omitted else "")


def json_type(value: Json) -> str:
    names = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer"}
    return "number" if isinstance(value, float) else names.get(type(value), "null")
