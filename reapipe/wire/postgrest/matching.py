"""Test and sort rows as PostgreSQL does. A comparison with null is neither true nor false."""

import fnmatch
import glob
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

from reapipe.jsontext import Json
from reapipe.model.clocks import read_clock
from reapipe.model.functions import FUNCTIONS
from reapipe.model.uuids import UUID
from reapipe.model.values import number, text
from reapipe.wire.dialect import Untranslatable
from reapipe.wire.postgrest.syntax import Condition, Order, Test, items_of

Row: TypeAlias = dict[str, Json]
Kind: TypeAlias = Literal["unknown", "number", "boolean", "uuid", "clock", "text", "json"]

_TRUTHS = dict.fromkeys(("true", "t", "yes", "on", "1"), True) | dict.fromkeys(("false", "f", "no", "off", "0"), False)
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "eq": operator.eq, "neq": operator.ne, "gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le,
}  # fmt: skip
_OPERATORS = {*_COMPARISONS, "in", "is", "isdistinct", "like", "ilike", "cs", "cd", "ov"}


def kind_of(values: Sequence[Json]) -> Kind:
    kinds = {_kind(value) for value in values if value is not None}
    return kinds.pop() if len(kinds) == 1 else "unknown" if not kinds else "json" if "json" in kinds else "text"


def typed(source: str, kind: Kind) -> Json:
    """The value that a filter's text stands for in a column."""
    value: Json = source
    if kind == "number":
        value = number(source)
    elif kind == "boolean":
        value = _TRUTHS.get(source.lower())
    elif kind in ("uuid", "clock"):
        value = (source.lower() if kind == "uuid" else source) if _kind(source) == kind else None
    if value is None:
        raise Untranslatable(f"{source[:100]} does not fit a column of type {kind}.")
    return value


def check(test: Test, kind: Kind) -> None:
    """Refuse what could not be tested, even if there is no row to test."""
    if test.operator not in _OPERATORS:
        raise Untranslatable(f"The copy does not have the operator {test.operator[:100]}.")
    if test.operator in ("in", *_COMPARISONS):
        for source in [test.value] if isinstance(test.value, str) else test.value:
            typed(source, kind)
    elif test.operator.endswith("like") and kind not in ("text", "unknown"):
        raise Untranslatable(f"{test.column} is not text.")


def holds(condition: Condition, row: Row, kinds: Mapping[str, Kind]) -> bool | None:
    if isinstance(condition, Test):
        value = row.get(condition.column)
        kind = kinds.get(condition.column, "unknown")
        truth = _passes(condition, value, kind_of([value]) if kind == "unknown" else kind)
    else:
        truths, decisive = {holds(part, row, kinds) for part in condition.parts}, condition.joiner == "or"
        truth = decisive if decisive in truths else None if None in truths else not decisive
    return truth if truth is None else truth != condition.negated


def in_order(rows: Sequence[Row], orders: Sequence[Order], kinds: Mapping[str, Kind], *, by_bytes: bool) -> list[Row]:
    """Text is compared by its bytes, or else as most locales do: by its letters, whatever their case."""
    rows = list(rows)
    for column, descending, nulls_first in reversed(orders):
        kind = kinds.get(column, "unknown")
        nulls = [row for row in rows if row.get(column) is None]
        others = [(_rank(row[column], kind, by_bytes), row) for row in rows if row.get(column) is not None]
        ranked = [row for _, row in sorted(others, key=operator.itemgetter(0), reverse=descending)]
        rows = nulls + ranked if nulls_first else ranked + nulls
    return rows


def _kind(value: Json) -> Kind:
    if isinstance(value, str):
        is_clock = re.match(r"\d{4}-\d\d-\d\d", value) and read_clock(value)
        return "uuid" if UUID.fullmatch(value) else "clock" if is_clock else "text"
    return "boolean" if isinstance(value, bool) else "json" if isinstance(value, list | dict) else "number"


def _rank(value: Json, kind: Kind, by_bytes: bool = True) -> tuple[Any, ...]:
    if kind == "clock" and (clock := read_clock(value)):
        return 0, clock.seconds
    if isinstance(value, int | float):
        return 0, value
    spelt = text(value)
    return (1, spelt) if by_bytes or kind != "text" else (1, FUNCTIONS["slug"](spelt, "") or spelt, spelt.swapcase())


def _passes(test: Test, value: Json, kind: Kind) -> bool | None:
    wanted = test.value
    if not isinstance(wanted, str):
        return None if value is None and wanted else any(_rank(value, kind) == _wanted(one, kind) for one in wanted)
    if test.operator == "is":
        truths = {"null": value is None, "unknown": value is None, "not_null": value is not None}
        truths |= {"true": value is True, "false": value is False}
        if wanted.lower() not in truths:
            raise Untranslatable("is takes null, not_null, true, false or unknown.")
        return truths[wanted.lower()]
    if test.operator == "isdistinct":
        return value is None or _rank(value, kind) != _wanted(wanted, kind)
    if value is None:
        return None
    if test.operator in _COMPARISONS:
        ours, theirs = _rank(value, kind), _wanted(wanted, kind)
        return _COMPARISONS[test.operator](ours, theirs)
    if test.operator.endswith("like"):
        fold = str.lower if test.operator == "ilike" else str
        return fnmatch.fnmatchcase(fold(text(value)), _glob(fold(wanted)))
    return _overlaps(test.operator, value, wanted)


def _wanted(source: str, kind: Kind) -> tuple[Any, ...]:
    return _rank(typed(source, kind), kind)


def _glob(pattern: str) -> str:
    parts = re.findall(r"\\.|.", pattern, re.S)
    return "".join({"*": "*", "%": "*", "_": "?"}.get(part) or glob.escape(part[-1]) for part in parts)


def _overlaps(name: str, value: Json, source: str) -> bool:
    """`cs`, `cd` and `ov` of an array, and the first two of JSON."""
    if isinstance(value, list) and source.startswith("{"):
        ours, theirs = set(map(text, value)), set(items_of(source))
        return {"cs": ours >= theirs, "cd": ours <= theirs, "ov": bool(ours & theirs)}[name]
    parsed = FUNCTIONS["parse"](source)
    if name == "ov" or not (isinstance(value, list | dict) and isinstance(parsed, list | dict)):
        raise Untranslatable(f"The copy has {name} for arrays and JSON only.")
    return _contains(value, parsed) if name == "cs" else _contains(parsed, value)


def _contains(whole: Json, part: Json) -> bool:
    if isinstance(part, dict):
        return isinstance(whole, dict) and all(name in whole and _contains(whole[name], part[name]) for name in part)
    if isinstance(part, list):
        return isinstance(whole, list) and all(any(_contains(one, item) for one in whole) for item in part)
    return bool(whole == part)
