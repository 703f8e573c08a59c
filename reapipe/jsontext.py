"""JSON in and out, with every digit of an integer kept."""

import json
import math
import re
from typing import Any, TypeAlias

import msgspec
import orjson

Json: TypeAlias = Any

_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")
_SURROGATE = re.compile("[\ud800-\udfff]")


def loads(data: bytes) -> Json:
    """Parse JSON, or raise ValueError."""
    if b"0" * 19 not in data.translate(_DIGITS_AS_ZERO):
        return orjson.loads(data)
    try:
        return msgspec.json.decode(data)  # orjson would round an integer beyond 64 bits
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from error


def loads_leniently(data: bytes) -> Json:
    """Parse what applications send as JSON, or raise ValueError.

    Raw control characters are accepted, NaN and infinities become null, and a lone surrogate becomes U+FFFD.
    """
    try:
        return loads(data)
    except ValueError:
        pass
    try:
        return _mended(json.loads(data.decode(errors="replace"), strict=False))
    except RecursionError as error:
        raise ValueError("nested too deeply") from error


def dumps(value: Json) -> bytes:
    """Write compact, valid UTF-8 JSON, with members in their given order."""
    try:
        return orjson.dumps(value)
    except TypeError:
        return msgspec.json.encode(_mended(value))


def well_formed(text: str) -> str:
    """The text with U+FFFD for each lone surrogate, which UTF-8 cannot carry."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _mended(value: Json) -> Json:
    match value:
        case str():
            return well_formed(value)
        case float() if not math.isfinite(value):
            return None
        case list() | tuple():
            return [_mended(item) for item in value]
        case dict():
            return {_mended(name): _mended(item) for name, item in value.items()}
    return value
