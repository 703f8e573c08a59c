"""Show captured values within a budget, and quoted, so that they cannot read as our own words."""

import json
from collections.abc import Iterable, Sequence

from reapipe.jsontext import Json

_VALUE_CHARACTERS, _SAMPLE_CHARACTERS, _SYNTAX_CHARACTERS = 48, 120, 160


def quoted(value: Json, limit: int = _VALUE_CHARACTERS) -> str:
    """A scalar as JSON. A long string is a prefix, marked outside its quotes."""
    if isinstance(value, str) and len(value) > limit:
        return quoted(value[:limit], limit) + "…"
    text = repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)


def sample(values: Iterable[Json], budget: int = _SAMPLE_CHARACTERS, limit: int = _VALUE_CHARACTERS) -> str:
    """The first distinct values that fit in `budget` characters, and how many more there are."""
    distinct = list(dict.fromkeys(quoted(value, limit) for value in values))
    shown = 0
    while shown < len(distinct) and (budget := budget - len(distinct[shown]) - 2) >= 0:
        shown += 1
    omitted = len(distinct) - shown
    return ", ".join(distinct[:shown]) + (f" (+{omitted} more)" if omitted else "")


def syntax_sample(values: Sequence[Json]) -> str:
    """As `sample`, with room for a few long values in full: a filter that is cut short does not show its syntax."""
    longest = min(max((len(str(value)) for value in values), default=0), _SYNTAX_CHARACTERS)
    return sample(values, max(_SAMPLE_CHARACTERS, 3 * longest + 12), _SYNTAX_CHARACTERS)


def json_type(value: Json) -> str:
    names = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer"}
    return "number" if isinstance(value, float) else names.get(type(value), "null")
