"""Name a part of a model by the way to it, and change the part at such an address."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from msgspec import Struct, structs

Address: TypeAlias = tuple[str | int, ...]
"""Fields, keys and indexes, such as `("operations", 3, "cases", 0, "view", "body")`."""

_T = TypeVar("_T")


def part_at(whole: object, address: Address) -> Any:
    part: Any = whole
    for step in address:
        part = getattr(part, str(step)) if isinstance(part, Struct) else part[step]
    return part


def edited(whole: _T, address: Address, change: Callable[[Any], Any]) -> _T:
    """A copy in which `change` has been applied to one part. The rest is shared."""
    if not address:
        return change(whole)  # type: ignore[no-any-return]
    step, part = address[0], edited(part_at(whole, address[:1]), address[1:], change)
    result: Any
    if isinstance(whole, Struct):
        result = structs.replace(whole, **{str(step): part})
    elif isinstance(whole, tuple):
        result = tuple(part if place == step else item for place, item in enumerate(whole))
    else:
        result = whole | {step: part}  # type: ignore[operator]
    return result  # type: ignore[no-any-return]
