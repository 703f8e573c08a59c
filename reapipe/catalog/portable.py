"""JSON that every MCP client can read.

Some clients wait for ever on a lone surrogate or on very deep nesting, and a capture may hold both.
"""

import math

import orjson

from reapipe import jsontext
from reapipe.jsontext import Json

MAX_DEPTH = 100
_ORJSON_DEPTH = 254


def encode(value: Json) -> bytes:
    """Compact JSON, with U+FFFD for a lone surrogate and with JSON text for whatever is nested too deeply."""
    try:
        data = orjson.dumps(value)
    except TypeError:
        return jsontext.dumps(_tamed(value, MAX_DEPTH))
    return data if is_shallow(value, data) else jsontext.dumps(_tamed(value, MAX_DEPTH))


def is_shallow(value: Json, data: bytes) -> bool:
    """Whether `value`, whose JSON is `data`, nests no deeper than MAX_DEPTH and can be written by orjson."""
    if data.count(b"{") + data.count(b"[") <= MAX_DEPTH:
        return True
    for _ in range(_ORJSON_DEPTH - MAX_DEPTH):  # orjson then finds the depth far faster than a walk would
        value = [value]
    try:
        orjson.dumps(value)
    except TypeError:
        return False
    return True


def _tamed(value: Json, levels: int) -> Json:
    if isinstance(value, str):
        return value if value.isascii() else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, dict | list) and not levels:
        return jsontext.dumps(value).decode()
    if isinstance(value, dict):
        return {_tamed(name, levels): _tamed(member, levels - 1) for name, member in value.items()}
    if isinstance(value, list):
        return [_tamed(item, levels - 1) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
