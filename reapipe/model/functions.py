"""The pure functions that an `Apply` may name. Each gives ABSENT, never an error, for a value it cannot take."""

import base64
import hashlib
import html
import json
import math
import mimetypes
import posixpath
import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import filterfalse
from typing import Any
from urllib.parse import quote, urlencode

from reapipe.jsontext import Json, loads
from reapipe.model.clocks import read_clock, write_clock
from reapipe.model.comparisons import TESTS
from reapipe.model.values import (
    ABSENT,
    as_list,
    frozen,
    is_blank,
    is_scalar,
    number,
    pick,
    present,
    put,
    same,
    text,
    type_name,
)
from reapipe.model.words import normal


def _on(kinds: type | tuple[type, ...], function: Callable[..., Json]) -> Callable[..., Json]:
    """Apply a function to one kind of value. Null passes through."""

    def guarded(value: Json, *more: Json) -> Json:
        if isinstance(value, kinds):
            return function(value, *more)
        return None if value is None else ABSENT

    return guarded


def _arithmetic(function: Callable[..., Json]) -> Callable[..., Json]:
    def guarded(*values: Json) -> Json:
        try:
            result = function(*map(number, values))
        except (TypeError, ArithmeticError):
            return ABSENT
        if isinstance(result, float):
            return round(result, 9) if math.isfinite(result) else ABSENT
        return ABSENT if result is None else result

    return guarded


def _unaccented(value: str) -> str:
    return "".join(filterfalse(unicodedata.combining, unicodedata.normalize("NFKD", value)))


def _slug(value: str, separator: str = "-", letters: str = "unaccented") -> str:
    if letters == "unaccented":
        value = re.sub("['\u2019]", "", _unaccented(value.replace("ß", "ss").replace("ø", "o")))
    return separator.join(re.findall(r"[^\W_]+" if letters == "any" else "[a-z0-9]+", value.lower()))


def _boolean(value: Json) -> Json:
    spellings = {
        "true": True,
        "1": True,
        "yes": True,
        "on": True,
        "false": False,
        "0": False,
        "no": False,
        "off": False,
    }
    return spellings.get(text(value).lower(), ABSENT)


def _clock(value: Json, format: str, offset: float = 0) -> Json:
    try:
        return write_clock(clock.seconds + offset, format) if (clock := read_clock(value)) else value
    except OverflowError:
        return value


def _parse(value: str) -> Json:
    try:
        return loads(value.encode())
    except (ValueError, RecursionError):
        return ABSENT


def _base64(value: str, style: str = "padded") -> str:
    encoded = (base64.b64encode if style == "padded" else base64.urlsafe_b64encode)(value.encode()).decode()
    return encoded.rstrip("=") if style == "bare" else encoded


def _unbase64(value: str) -> Json:
    try:
        return base64.b64decode(value.rstrip("=") + "=" * (-len(value.rstrip("=")) % 4), b"-_", validate=True).decode()
    except ValueError:
        return ABSENT


def _media_type(name: str) -> str | None:
    """By Python's own table and not the machine's, so that it is the same everywhere."""
    return _media_types().get(posixpath.splitext(name)[1].lower())


@cache
def _media_types() -> dict[str, str]:
    return {".md": "text/markdown"} | mimetypes.MimeTypes().types_map[True]


def _digest(value: str, name: str) -> str:
    return hashlib.new(name, value.encode(), usedforsecurity=False).hexdigest()


def _collect(value: Json, member: str) -> list[Json]:
    """The values of every member of this name, at any depth."""
    if isinstance(value, dict):
        return [
            found for name, part in value.items() for found in ([part] if name == member else _collect(part, member))
        ]
    return [found for item in value for found in _collect(item, member)] if isinstance(value, list) else []


def _distinct(values: Json) -> list[Json]:
    return list({frozen(value): value for value in as_list(values)}.values())


def _without(values: Json, unwanted: Json, member: str | None = None) -> Json:
    gone = set(map(text, as_list(unwanted)))
    if isinstance(values, dict):
        return {name: value for name, value in values.items() if name not in gone}
    return [item for item in as_list(values) if text(_part(item, member)) not in gone]


def _replace(values: Json, old: Json, new: Json) -> list[Json]:
    return present(new if text(item) == text(old) else item for item in as_list(values))


def _upsert(entries: Json, added: Json, member: str) -> list[Json]:
    return list({text(_part(entry, member)): entry for entry in as_list(entries) + as_list(added)}.values())


def _part(item: Json, member: str | None) -> Json:
    return item.get(member, ABSENT) if member and isinstance(item, dict) else item


def _entry(entries: Json, name: Json) -> Json:
    """The value under a name, in an object or in a list of key-and-value objects."""
    if isinstance(entries, dict):
        return entries.get(text(name), ABSENT)
    for entry in as_list(entries):
        if isinstance(entry, dict) and len(entry) > 1:
            first, second, *_ = entry.values()
            if entry.get("key", entry.get("name", first)) == name:
                return entry.get("value", second)
    return ABSENT


def _within(keys: Json, folder: Json, whole: bool) -> list[str]:
    """The keys and folders directly within a folder, which is empty or ends with a slash."""
    start = text(folder)
    rests = (key.removeprefix(start) for key in map(text, as_list(keys)) if key.startswith(start) and key != start)
    names = sorted({start * whole + "".join(rest.partition("/")[:2]) for rest in rests})
    return names if start[-1:] in ("", "/") else []


def _merge(old: Json, new: Json, deep: bool = False, null_removes: bool = False) -> Json:
    if not isinstance(new, dict) or not isinstance(old, dict):
        return new
    merged = old | {
        name: _merge(old.get(name), part, deep, null_removes) if deep else part for name, part in new.items()
    }
    return {name: part for name, part in merged.items() if not (null_removes and new.get(name, ABSENT) is None)}


def _numbers(values: Json) -> list[float]:
    return [found for value in as_list(values) if (found := number(value)) is not None]


def _extreme(choose: Callable[..., Json], values: Json) -> Json:
    scalars = [value for value in as_list(values) if is_scalar(value)]
    return choose(scalars, key=lambda value: (number(value) or 0, text(value)), default=None)


def _place(values: Json, wanted: Json) -> int:
    """Where a list, or a text with commas, names a value."""
    names = [name for value in as_list(values) for name in text(value).split(",")]
    return names.index(text(wanted)) if text(wanted) in names else len(names)


def _tally(values: Json) -> dict[str, int]:
    counts: dict[str, int] = {}
    for value in as_list(values):
        counts[text(value)] = counts.get(text(value), 0) + 1
    return counts


def _mentions(listing: Json, name: str) -> bool:
    """Whether a parameter such as `include=tags,count.posts` or `embed={"tags":1}` names a member."""
    listed = _names_in(listing if type(listing) is str else ",".join(_spoken(listing)))
    return normal(name) in listed or "*" in listed


@lru_cache(maxsize=256)
def _names_in(listing: str) -> frozenset[str]:
    if listing.startswith(("{", "[")) and isinstance(parsed := FUNCTIONS["parse"](listing), dict | list):
        listing = ",".join(_spoken(parsed))
    names = re.split(r"[,\s|;]+", listing)
    return frozenset(name if name == "*" else normal(part) for name in names for part in (name, *name.split(".")))


def _spoken(value: Json) -> list[str]:
    """The plain values within a value, and the names of the members that are not switched off."""
    if isinstance(value, dict):
        chosen = {name: inner for name, inner in value.items() if inner not in (0, None, "0", "false")}
        return [*chosen, *_spoken(list(chosen.values()))]
    return [word for one in as_list(value) for word in (_spoken(one) if isinstance(one, dict | list) else [text(one)])]


def _query_string(query: Json, changes: Json, order: bool | list[str], plain: str | None) -> Json:
    """A query with some parameters changed, and its question mark if any are left.

    `order` says whether to sort the names, or lists them. The characters in `plain` are not escaped, or none is.
    """
    if not isinstance(query, dict) or not isinstance(changes, dict) or ABSENT in changes.values():
        return ABSENT
    pairs = [(name, text(value)) for name, values in (query | changes).items() for value in as_list(values)]
    if order:
        pairs.sort(key=lambda pair: pair[0] if order is True else _place(order, pair[0]))
    return "?" * bool(pairs) + ("&".join(map("=".join, pairs)) if plain is None else urlencode(pairs, safe=plain))


def _strangers(value: Json, known: list[str], pattern: str) -> list[str]:
    """The names in an object, an order or a filter that neither are nor start with a known one."""
    texts = list(value) if isinstance(value, dict) else [text(item) for item in as_list(value)]
    names = (name for spelt in texts for name in re.findall(pattern, spelt) if name)
    beginnings = tuple(name for name in known if len(name) > 2)
    return [name for name in names if normal(name) not in known and not normal(name).startswith(beginnings)]


def _gather(errors: Json, steps: list[str | int], separator: str) -> Json:
    """The first of several errors, with the entries that all of them hold at a pointer."""
    if not isinstance(errors, list) or not errors:
        return ABSENT
    pointer = tuple(steps)
    first = pick(errors[0], pointer)
    parts = [part for error in errors if type(part := pick(error, pointer)) is type(first)]
    if isinstance(first, dict):
        return put(errors[0], pointer, {name: entry for part in parts for name, entry in part.items()})
    if isinstance(first, list):
        return put(errors[0], pointer, [entry for part in parts for entry in part])
    return put(errors[0], pointer, separator.join(parts)) if isinstance(first, str) else errors[0]


FUNCTIONS: dict[str, Callable[..., Any]] = {
    # Conditions
    **TESTS,
    "not": lambda value: not value,
    "and": lambda *values: all(values),
    "or": lambda *values: any(values),
    "sent": lambda value: value is not ABSENT,
    "same": same,
    "blank": is_blank,
    "type": type_name,
    "mentions": _mentions,
    "fits": lambda value, pattern: all(re.fullmatch(pattern, text(item)) for item in as_list(value)),
    # Choices
    "else": lambda value, fallback: fallback if value is ABSENT else value,
    "filled": lambda value, fallback: fallback if is_blank(value) else value,
    "lookup": lambda value, table, fallback: table.get(text(value), fallback),
    # Casts
    "text": _on((str, int, float), text),
    "number": lambda value: value if value is None else ABSENT if number(value) is None else number(value),
    "boolean": _boolean,
    "list": lambda value: ABSENT if value is ABSENT else as_list(value),
    "clock": _clock,
    "decimal": _arithmetic(lambda value, digits: f"{value:.{digits}f}"),
    # Text
    "lower": _on(str, str.lower),
    "upper": _on(str, str.upper),
    "capitalize": _on(str, lambda value: value[:1].upper() + value[1:]),
    "strip": _on(str, lambda value, characters=None: value.strip(characters)),
    "squeeze": _on(str, lambda value: " ".join(value.split())),
    "truncate": _on(str, lambda value, length, ending="": value[:length] + ending if len(value) > length else value),
    "slug": _on(str, _slug),
    "split": _on(str, lambda value, separator: [part.strip() for part in value.split(separator) if part.strip()]),
    "join": _on(list, lambda values, separator: separator.join(text(v) for v in values if not is_blank(v))),
    "head": _on(str, lambda value, separator: value.rpartition(separator)[0]),
    "tail": _on(str, lambda value, separator: value.rpartition(separator)[2]),
    "digits": _on(str, lambda value: int(found[-1]) if (found := re.findall(r"[0-9]{1,30}", value)) else ABSENT),
    "pad": _on(int, lambda value, width: str(value).zfill(width)),
    "quote": _on(str, quote),
    "escape": _on(str, html.escape),
    "untag": _on(str, lambda value: html.unescape(re.sub(r"<[^<>]*>", "", value))),
    "digest": _on(str, _digest),
    # No longer learned: version 1 bundles look values up by it.
    "fingerprint": _on((dict, list, str), lambda value: _digest(json.dumps(value, sort_keys=True), "sha256")[:12]),
    "media_type": _on(str, _media_type),
    "size": _on(str, lambda value: len(value.encode())),
    "word_count": _on(str, lambda value: len(value.split())),
    "parse": _on(str, _parse),
    "print": _on((dict, list), lambda value, gap="": json.dumps(value, separators=("," + gap, ":" + gap))),
    "base64": _on(str, _base64),
    "unbase64": _on(str, _unbase64),
    "query_string": _query_string,
    # Numbers
    "add": _arithmetic(lambda one, other: one + other),
    "subtract": _arithmetic(lambda one, other: one - other),
    "multiply": _arithmetic(lambda one, other: one * other),
    "divide": _arithmetic(lambda one, other: one / other),
    "floor": _arithmetic(math.floor),
    "ceil": _arithmetic(math.ceil),
    "round": _arithmetic(round),
    "at_least": _arithmetic(max),
    "at_most": _arithmetic(min),
    # Lists and objects
    "count": lambda values: len(values) if isinstance(values, list | dict | str) else 0,
    "sum": lambda values: round(sum(_numbers(values)), 9),
    "mean": lambda values: sum(found) / len(found) if (found := _numbers(values)) else None,
    "max": lambda values: _extreme(max, values),
    "min": lambda values: _extreme(min, values),
    "first": lambda values: items[0] if (items := as_list(values)) else None,
    "last": lambda values: items[-1] if (items := as_list(values)) else None,
    "place": _place,
    "flatten": lambda values: [item for value in as_list(values) for item in as_list(value)],
    "distinct": _distinct,
    "tally": _tally,
    "append": lambda values, more: as_list(values) + as_list(more),
    "union": lambda values, more: _distinct(as_list(values) + as_list(more)),
    "without": _without,
    "replace": _replace,
    "upsert": _upsert,
    "entry": _entry,
    "pair": lambda name, value: {text(name): value} if present([name, value]) == [name, value] else ABSENT,
    "keyed": lambda names, values: dict(zip(map(text, as_list(names)), as_list(values), strict=False)),
    "within": _within,
    "merge": _merge,
    "collect": _collect,
    "strangers": _strangers,
    "gather": _gather,
}
