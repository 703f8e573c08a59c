"""Types for the values of a format in which everything is text."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, TypeAlias

from reapipe import jsontext
from reapipe.jsontext import Json
from reapipe.model.exchange import Record
from reapipe.model.inputs import name_of
from reapipe.model.values import leaves

Kind: TypeAlias = Literal["number", "decimal", "boolean", "optional"] | int
"""A `decimal` always has a point, and an integer stands for a number with that many places. An empty cell of any
kind is null, and an `optional` one is otherwise text."""

Kinds: TypeAlias = Mapping[str, Kind]
"""By name, such as `pages`, or by `/book/pages` where the name alone does not say."""

_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,30})(\.[0-9]{1,15})?")


def kinds_of(cells: Iterable[tuple[str, str]], records: Sequence[Record]) -> dict[str, Kind]:
    """Each cell is a path and a text. A name that some JSON answer gives a string holds no numbers."""
    texts: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for path, cell in cells:
        texts[_name(path)][_place(path)] |= {cell} - {""}
    in_json: dict[str, set[str | None]] = defaultdict(set)
    for record in records:
        for pointer, value in leaves(record.response.body.value) if record.response.body.kind == "json" else ():
            if value is None or isinstance(value, str):
                in_json[name_of(pointer)].add(value and "text")
    kinds: dict[str, Kind] = {}
    for name, places in texts.items():
        found = {place: kind for place, cells in places.items() if (kind := _kind(cells))}
        others = [cell for place, cells in places.items() if place not in found for cell in cells]
        if "text" not in in_json[name] and (kind := _kind(set().union(*places.values()))):
            kinds[name] = kind
        elif "text" not in in_json[name] and found and not any(map(_NUMBER.fullmatch, others)):
            kinds |= found
        elif None in in_json[name] and "" not in in_json[name]:
            kinds[name] = "optional"
    return kinds


def typed(path: str, cell: str, kinds: Kinds) -> Json:
    """A text that is not of its kind stays a text, for the application's own error."""
    kind = kinds.get(_name(path)) or kinds.get(_place(path))
    if kind and not cell:
        return None
    if kind == "boolean":
        return {"true": True, "false": False}.get(cell, cell)
    if kind in (None, "optional") or not _NUMBER.fullmatch(cell):
        return cell
    return float(cell) if "." in cell else int(cell)


def spelt(path: str, value: Json, kinds: Kinds) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return _spelt(value, kinds.get(_name(path)) or kinds.get(_place(path)))


def _spelt(value: Json, kind: Kind | None) -> str:
    if type(value) is int and (kind == "decimal" or isinstance(kind, int)):
        return f"{value}." + "0" * (kind if isinstance(kind, int) else 1)
    return f"{value:.{kind}f}" if type(value) is float and isinstance(kind, int) else jsontext.dumps(value).decode()


def _kind(cells: Collection[str]) -> Kind | None:
    """Only one that writes each cell back as it came: `007` is a text."""
    if cells and all(cell in ("true", "false") for cell in cells):
        return "boolean"
    if not cells or not all(map(_NUMBER.fullmatch, cells)):
        return None
    values = {cell: float(cell) if "." in cell else int(cell) for cell in cells}
    places = len(next(iter(cells)).partition(".")[2])
    options: tuple[Kind, ...] = ("decimal", "number", places or "number")
    return next((kind for kind in options if all(_spelt(values[cell], kind) == cell for cell in cells)), None)


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _place(path: str) -> str:
    return "/" + "/".join(path.split("/")[-2:])
