"""JSON in and out, with every digit of an integer kept."""

import json
from typing import Any, TypeAlias

import orjson

Json: TypeAlias = Any

_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")


def loads(data: bytes) -> Json:
    """Parse JSON, or raise ValueError."""
    if b"0" * 19 in data.translate(_DIGITS_AS_ZERO):
        return json.loads(data)
    return orjson.loads(data)


def dumps(value: Json) -> bytes:
    """Write compact UTF-8 JSON, with members in their given order."""
    try:
        return orjson.dumps(value)
    except TypeError:
        return json.dumps(value, separators=(",", ":")).encode()
