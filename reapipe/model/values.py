"""JSON values as the model sees them: absent is not null, and `true` is not `1`."""

import re
from base64 import b64decode
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from enum import Enum
from typing import Final, TypeAlias

from reapipe.jsontext import NUMBERS, Json, decimal, dumps

Pointer: TypeAlias = tuple[str | int, ...]
"""A way into a value. The step `*` stands for every item of a list."""

Row: TypeAlias = dict[str, Json]

IDENTITY: Final = "#"
"""The text by which a row is held and referred to."""
POSITION: Final = "#position"
"""A row's place in the order of insertion."""
GUESSED: Final = "#guessed"
"""The columns of a row that the capture never showed."""
DOUBTED: Final = "#doubted"
"""The reason to doubt each of some cells of a row, by column. Under IDENTITY, it is the reason to doubt the row."""
VIEWS: Final = "#views"
"""What single tools show of a loaded row in place of its cells. See `engine/view_fields.py`."""
REST: Final = "#rest"
"""The members of a schemaless row that no column names."""
HIDDEN: Final = "@"
"""Starts the name of a column that no answer shows."""
PLACE: Final = HIDDEN + "place"
"""The column that holds a row's place in a list that somebody arranged."""
VARIANT: Final = "~"
"""Stands before the number of a member that another view spells otherwise."""

TYPE_NAMES = {bool: "boolean", str: "string", list: "array", dict: "object"} | dict.fromkeys(NUMBERS, "number")
_CONTAINERS = (dict, list)
_SCALARS = (str, *NUMBERS)


class _Absent(Enum):
    ABSENT = "absent"

    def __bool__(self) -> bool:
        return False


ABSENT: Final = _Absent.ABSENT


def text(value: Json) -> str:
    """A value as it would be spelt in a URL."""
    if type(value) is str:
        return value
    if type(value) is int:
        return str(value)
    if type(value) is float and value.is_integer():
        return str(int(value))
    return "null" if value is None else "" if value is ABSENT else dumps(value).decode()


def number(value: Json) -> int | float | None:
    """The number that a value is or spells."""
    if type(value) in NUMBERS:
        return value  # type: ignore[no-any-return]
    if type(value) is str and value[:1] in "-.0123456789" and value.isascii() and len(value) < 40:
        digits = value.removeprefix("-")
        if digits.isdigit():
            return int(value)
        if digits.replace(".", "", 1).isdigit():
            return decimal(value) if _is_json_number(digits) else float(value)
    return None


def _is_json_number(digits: str) -> bool:
    whole, _, fraction = digits.partition(".")
    return bool(fraction) and (whole == "0" or whole[:1] not in ("", "0"))


def same(one: Json, other: Json) -> bool:
    return one == other and (type(one) is bool) is (type(other) is bool)


def frozen(value: Json) -> Hashable:
    """A hashable twin of a value."""
    if type(value) in _SCALARS:
        return value  # type: ignore[no-any-return]
    if isinstance(value, dict):
        return frozenset(zip(value, map(frozen, value.values()), strict=True))
    if isinstance(value, list):
        return tuple(map(frozen, value))
    return (bool, value) if isinstance(value, bool) else value


def is_scalar(value: Json) -> bool:
    """Whether a value is a string or a number, and so could name something."""
    return type(value) in _SCALARS


def is_blank(value: Json) -> bool:
    return not value and value != 0


def as_list(value: Json) -> list[Json]:
    if isinstance(value, list):
        return value
    return [] if value is None or value is ABSENT else [value]


def type_name(value: Json) -> str:
    return TYPE_NAMES.get(type(value), "null")


def pick(value: Json, pointer: Pointer) -> Json:
    """The part of a value at a pointer, or ABSENT."""
    for depth, step in enumerate(pointer):
        if isinstance(value, dict):
            value = value.get(step, ABSENT)
        elif isinstance(value, list) and step == "*":
            return present(pick(item, pointer[depth + 1 :]) for item in value)
        elif isinstance(value, list) and isinstance(step, int) and -len(value) <= step < len(value):
            value = value[step]
        else:
            return ABSENT
    return value


def put(value: Json, pointer: Pointer, part: Json) -> Json:
    """A value with another part at a pointer that it has."""
    if not pointer:
        return part
    changed = value.copy()
    changed[pointer[0]] = put(value[pointer[0]], pointer[1:], part)
    return changed


def leaves(
    value: Json, at: Pointer = (), keep_whole: Callable[[Pointer, Json], bool] | None = None
) -> Iterator[tuple[Pointer, Json]]:
    """Each part of a value that is no object or list, in order, with its pointer. Every pointer starts with `at`.

    An object or list that `keep_whole` accepts is a leaf itself, and is not opened.
    """
    pending = [(at, value)]
    while pending:
        pointer, part = pending.pop()
        if isinstance(part, _CONTAINERS) and not (keep_whole and keep_whole(pointer, part)):
            members = part.items() if isinstance(part, dict) else enumerate(part)
            pending += reversed([((*pointer, step), member) for step, member in members])
        else:
            yield pointer, part


def is_list(_: Pointer, part: Json) -> bool:
    """For `leaves`, to open objects only."""
    return isinstance(part, list)


def scalars(value: Json) -> list[Json]:
    """Every string and number within a value."""
    return [leaf for _, leaf in leaves(value) if is_scalar(leaf)]


def primitives(value: Json) -> list[Json]:
    """Every string, number and boolean within a value."""
    return [leaf for _, leaf in leaves(value) if type(leaf) in _SCALARS or type(leaf) is bool]


def write_pointer(*steps: str | int) -> str:
    """Steps as a JSON pointer: `a/b` and `0` give `/a~1b/0`."""
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def read_pointer(pointer: str) -> list[str]:
    """The steps of a JSON pointer. Only the value that it points into can tell a place in a list from a name."""
    return [token.replace("~1", "/").replace("~0", "~") for token in pointer.split("/")[1:]]


def steps_of(pointer: str) -> Pointer:
    """As `read_pointer`, with each run of digits as an index."""
    return tuple(int(step) if step.isdecimal() else step for step in read_pointer(pointer))


def present(values: Iterable[Json]) -> list[Json]:
    return [value for value in values if value is not ABSENT]


def global_id(value: Json) -> tuple[str, int] | None:
    """The type and the number in an id such as `Qm9vazo3`, which is `Book:7` in base64."""
    with suppress(ValueError):
        if isinstance(value, str) and (found := re.fullmatch(rb"([A-Za-z]\w+):(\d{1,15})", b64decode(value + "=="))):
            return found[1].decode(), int(found[2])
    return None
