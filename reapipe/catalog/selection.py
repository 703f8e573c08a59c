"""Take part of a large answer by JSON pointer, and outline what there is to take."""

import re
from itertools import islice

from reapipe import jsontext
from reapipe.catalog.samples import json_type
from reapipe.jsontext import Json
from reapipe.model.values import read_pointer, write_pointer

_INDEX = re.compile(r"0|[1-9][0-9]{0,17}")
_RANGE = re.compile(r"([0-9]{0,18}):([0-9]{0,18})")
_PARTS = 40
_NAME_CHARACTERS = 200


def select(value: Json, pointer: str) -> Json:
    """The value at a JSON pointer, or raise LookupError. A token `10:20` takes a range of items, members or text."""
    for token in read_pointer(pointer):
        if isinstance(value, dict) and token in value:
            value = value[token]
        elif isinstance(value, list) and _INDEX.fullmatch(token):
            value = value[int(token)]
        elif isinstance(value, dict | list | str) and (bounds := _RANGE.fullmatch(token)):
            start, stop = (int(bound) if bound else None for bound in bounds.groups())
            value = dict(islice(value.items(), start, stop)) if isinstance(value, dict) else value[start:stop]
        else:
            raise LookupError(pointer)
    return value


def outline(value: Json, pointer: str = "") -> dict[str, Json]:
    """The type and size of a value and of its first parts, each with the pointer that selects it."""
    parts: list[tuple[str, Json]] = []
    if isinstance(value, dict):
        names = islice((name for name in value if len(name) <= _NAME_CHARACTERS), _PARTS)
        parts = [(name, value[name]) for name in names]
    elif isinstance(value, list) and value:
        parts = [("0", value[0])]
    return _measure(value, pointer) | {"parts": [_measure(part, pointer + write_pointer(step)) for step, part in parts]}


def _measure(value: Json, pointer: str) -> dict[str, Json]:
    length = {"length": len(value)} if isinstance(value, dict | list | str) else {}
    return {"pointer": pointer, "type": json_type(value), "bytes": len(jsontext.dumps(value)), **length}
