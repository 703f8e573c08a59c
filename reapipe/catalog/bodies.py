"""Describe a request body from examples of it, and turn an argument back into one.

The schemas name members but constrain nothing: a wrong body is the application's to refuse, in its own words.
"""

import re
from collections.abc import Sequence

from reapipe import jsontext
from reapipe.catalog.samples import json_type, sample
from reapipe.jsontext import Json
from reapipe.model.exchange import Body
from reapipe.model.values import read_pointer
from reapipe.model.values import text as as_text

PORTABLE_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_LEVELS = 6
_MEMBERS = 100
_LARGEST_EXACT_DOUBLE = 2**53
_LONG_INTEGER = re.compile(r"-?[1-9]\d{15,40}")


def outline_schema(examples: Sequence[Json], levels: int = _LEVELS) -> dict[str, Json]:
    """A schema that any value passes, and that tells of the examples' types, members and items."""
    description = " or ".join(dict.fromkeys(map(json_type, examples)))
    if scalars := [value for value in examples if isinstance(value, str | int | float) and value != ""]:
        description += f", such as {sample(scalars[:1], 320)}"
    if any(map(_is_long, examples)):
        description += "; its digits may be sent as a string"
    schema: dict[str, Json] = {"description": description}
    if levels and (members := members_of(examples)):
        named = [name for name in members if PORTABLE_NAME.fullmatch(name)][:_MEMBERS]
        schema["properties"] = {name: outline_schema(members[name], levels - 1) for name in named}
        if others := [name for name in members if name not in schema["properties"]]:
            schema["description"] += f", also with members {sample(others, 400)}"
    if levels and (items := _items_of(examples)):
        schema["items"] = outline_schema(items, levels - 1)
    return schema


def members_of(examples: Sequence[Json]) -> dict[str, list[Json]]:
    members: dict[str, list[Json]] = {}
    for example in examples:
        if isinstance(example, dict):
            for name, value in example.items():
                members.setdefault(name, []).append(value)
    return members


def example_at(pointer: str, value: Json) -> Json:
    """The smallest body that holds `value` at a JSON pointer."""
    for token in reversed(read_pointer(pointer)):
        is_item = token.isdecimal() or token in ("-", "*")
        value = [value] if is_item else {token: value}
    return value


def holds_long_integers(examples: Sequence[Json], levels: int = _LEVELS) -> bool:
    inner = [*_items_of(examples), *(value for values in members_of(examples).values() for value in values)]
    return any(map(_is_long, examples)) or bool(levels and inner and holds_long_integers(inner, levels - 1))


def with_long_integers(value: Json, examples: Sequence[Json]) -> Json:
    """Digit strings as numbers, wherever the examples hold a number that JavaScript would round."""
    if isinstance(value, dict) and (members := members_of(examples)):
        return {name: with_long_integers(member, members.get(name, ())) for name, member in value.items()}
    if isinstance(value, list) and (items := _items_of(examples)):
        return [with_long_integers(item, items) for item in value]
    if isinstance(value, str) and _LONG_INTEGER.fullmatch(value) and any(map(_is_long, examples)):
        return int(value)
    return value


def body_like(usual: Body, value: Json) -> Body:
    """An argument as a body of the tool's usual kind, if it can be one."""
    if usual.kind in ("text", "binary"):
        return Body(usual.kind, as_text(value), usual.media_type)
    if isinstance(value, str):
        value = parsed(value)
    if isinstance(value, str):
        return Body("text", value, usual.media_type)
    if usual.kind in ("form", "multipart") and isinstance(value, dict):
        return Body(usual.kind, {name: _field(field) for name, field in value.items()}, usual.media_type)
    return Body("json", value, usual.media_type if usual.kind == "json" else "application/json")


def parsed(text: str) -> Json:
    """The object or array that a string spells, or else the string."""
    try:
        return jsontext.loads(text.encode()) if text.lstrip().startswith(("{", "[")) else text
    except (ValueError, RecursionError):
        return text


def _field(value: Json) -> Json:
    if isinstance(value, list):
        return [as_text(item) for item in value] if len(value) != 1 else as_text(value[0])
    return as_text(value)


def _items_of(examples: Sequence[Json]) -> list[Json]:
    return [item for example in examples if isinstance(example, list) for item in example]


def _is_long(value: Json) -> bool:
    return isinstance(value, int) and abs(value) >= _LARGEST_EXACT_DOUBLE
