"""JSON in and out, with every digit of a number kept."""

import json
import math
import re
from decimal import Decimal
from typing import Any, Self, TypeAlias

import msgspec
import orjson

Json: TypeAlias = Any

_DIGITS_AS_ZERO = bytes.maketrans(b"123456789.", b"0000000000")
_SURROGATE = re.compile("[\ud800-\udfff]")


class LongDecimal(float):
    """A number with more digits than a float holds, such as 0.1234567890123456789. It is written as it was read.

    In arithmetic and in order it is the nearest float, which it also equals. Two of them differ by any digit.
    """

    __slots__ = ("spelling",)
    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.spelling,)

    def __repr__(self) -> str:
        return self.spelling

    def __eq__(self, other: object) -> bool:
        if isinstance(other, LongDecimal):
            return Decimal(self.spelling) == Decimal(other.spelling)
        return float(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = float.__hash__


NUMBERS = (int, float, LongDecimal)
"""The types of a JSON number."""


def decimal(spelling: str) -> float:
    """The number that JSON spells with a point or an exponent."""
    if not math.isfinite(nearest := float(spelling)):
        raise ValueError("a number is out of range")
    try:
        is_exact = (shortest := repr(nearest)) == spelling or Decimal(shortest) == Decimal(spelling)
    except ArithmeticError:
        raise ValueError("a number is out of range") from None
    return nearest if is_exact else LongDecimal(spelling)


def spelt(value: object) -> msgspec.Raw:
    """The `enc_hook` that lets msgspec write a long decimal. To read one, its `float_hook` is `decimal`."""
    if not isinstance(value, LongDecimal):
        raise TypeError(f"A {type(value).__name__} is not JSON")
    return msgspec.Raw(value.spelling)


encode = msgspec.json.Encoder(enc_hook=spelt).encode
"""Write JSON that may hold Structs."""
_decode = msgspec.json.Decoder(float_hook=decimal).decode


def to_builtins(value: object) -> Json:
    """A deep copy, with each Struct as an object."""
    return msgspec.to_builtins(value, builtin_types=(LongDecimal,))


def loads(data: bytes) -> Json:
    """Parse JSON, or raise ValueError. orjson is quicker, but would round a long number."""
    return loads_exactly(data) if b"0" * 17 in data.translate(_DIGITS_AS_ZERO) else orjson.loads(data)


def loads_exactly(data: bytes) -> Json:
    """As `loads`, but even a number too small for a float is kept."""
    try:
        return _decode(data)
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
        return _mended(json.loads(data.decode(errors="replace"), strict=False, parse_float=_decimal_or_null))
    except RecursionError as error:
        raise ValueError("nested too deeply") from error


def dumps(value: Json) -> bytes:
    """Write compact, valid UTF-8 JSON, with members in their given order."""
    try:
        return orjson.dumps(value, default=_fragment)
    except TypeError:
        return encode(_mended(value))


def well_formed(text: str) -> str:
    """The text with U+FFFD for each lone surrogate, which UTF-8 cannot carry."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _fragment(value: object) -> orjson.Fragment:
    return orjson.Fragment(bytes(spelt(value)))


def _decimal_or_null(spelling: str) -> float | None:
    try:
        return decimal(spelling)
    except ValueError:
        return None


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
