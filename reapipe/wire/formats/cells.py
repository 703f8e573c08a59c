"""Types for the values of a format in which everything is text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypeAlias

from reapipe import jsontext
from reapipe.jsontext import Json
from reapipe.model.exchange import Record
from reapipe.model.inputs import name_of
from reapipe.model.values import leaves

Kind: TypeAlias = Literal["number", "boolean", "optional"]
"""An empty cell of any of these is null. An `optional` one is otherwise text."""

_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,30})(\.[0-9]{1,15})?")


def kinds_of(cells: Iterable[tuple[str, str]], records: Sequence[Record]) -> dict[str, Kind]:
    """A name holds numbers if all its texts are numbers, and no JSON answer gives that name a string."""
    texts: dict[str, set[str]] = defaultdict(set)
    for name, cell in cells:
        texts[name].add(cell)
    in_json: dict[str, set[str | None]] = defaultdict(set)
    for record in records:
        for pointer, value in leaves(record.response.body.value) if record.response.body.kind == "json" else ():
            if value is None or isinstance(value, str):
                in_json[name_of(pointer)].add(value and "text")
    kinds: dict[str, Kind] = {}
    for name, found in texts.items():
        filled = found - {""} if "text" not in in_json[name] else set()
        if filled and all(_number(cell) is not None for cell in filled):
            kinds[name] = "number"
        elif filled and filled <= {"true", "false"}:
            kinds[name] = "boolean"
        elif None in in_json[name] and "" not in in_json[name]:
            kinds[name] = "optional"
    return kinds


def typed(name: str, cell: str, kinds: Mapping[str, Kind]) -> Json:
    """A text that is not of its kind stays a text, for the application's own error."""
    if (kind := kinds.get(name)) and not cell:
        return None
    if kind == "number" and (value := _number(cell)) is not None:
        return value
    return cell == "true" if kind == "boolean" and cell in ("true", "false") else cell


def spelt(value: Json) -> str:
    return value if isinstance(value, str) else "" if value is None else jsontext.dumps(value).decode()


def _number(cell: str) -> int | float | None:
    """Only one that is written back as it came: `007` and `1.50` are texts."""
    if not _NUMBER.fullmatch(cell):
        return None
    value = float(cell) if "." in cell else int(cell)
    return value if spelt(value) == cell else None
