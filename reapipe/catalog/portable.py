"""JSON that every MCP client can read. Some wait for ever on very deep nesting, which a write can put in the state."""

import orjson

from reapipe import jsontext
from reapipe.jsontext import Json

MAX_DEPTH = 120
_ORJSON_DEPTH = 254


def encode(value: Json) -> bytes:
    """Valid JSON, with whatever is nested deeper than MAX_DEPTH as a string of JSON text."""
    data = jsontext.dumps(value)
    return data if is_shallow(value, data) else jsontext.dumps(_flattened(value, MAX_DEPTH))


def is_shallow(value: Json, data: bytes) -> bool:
    """Whether `value`, whose JSON is within `data`, surely nests no deeper than MAX_DEPTH."""
    if len(data) <= 2 * MAX_DEPTH or _openings(data) <= MAX_DEPTH:
        return True
    for _ in range(_ORJSON_DEPTH - MAX_DEPTH):  # orjson then finds the depth far faster than a walk would
        value = [value]
    try:
        orjson.dumps(value)
    except TypeError:
        return False
    return True


def _openings(data: bytes) -> int:
    """`replace` leaps from one to the next, where `count` would take four times as long over every byte."""
    return len(data) - len(data.replace(b"{", b"").replace(b"[", b""))


def _flattened(value: Json, levels: int) -> Json:
    if isinstance(value, dict | list) and not levels:
        return jsontext.dumps(value).decode()
    if isinstance(value, dict):
        return {name: _flattened(member, levels - 1) for name, member in value.items()}
    return [_flattened(item, levels - 1) for item in value] if isinstance(value, list) else value
