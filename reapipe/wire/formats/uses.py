"""Learn how one route uses a format: alone, or beside JSON at the choice of `Accept`."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, Self, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.exchange import Record
from reapipe.model.values import leaves

Wish: TypeAlias = Literal["format", "json", "any"]


class Shown(NamedTuple):
    """A record, as one format reads it."""

    record: Record
    wish: Wish
    sent: list[Json]
    """The JSON equal of the request's body, if that is in the format."""
    answer: list[Json]
    media_type: str
    columns: tuple[str, ...]


class Route(Struct, frozen=True, omit_defaults=True):
    use: Literal["only", "shared", "apart", "never"] = "only"
    """A route may have `only` the format. If it has JSON too, both are `shared` by one tool when they show the same
    members, and otherwise the format is a tool `apart`. Stored files are `never` translated."""
    media_type: str = ""
    wishes: tuple[Wish, ...] = ()
    """What its recorded calls accepted."""
    by_default: bool = False
    """Whether a call that accepts anything gets the format."""
    root: str = ""
    """A member that holds the whole answer in the format, and that the JSON lacks."""
    sent_root: str = ""
    error_root: str | None = None
    """The same for errors, or None if they stay JSON."""
    columns: tuple[str, ...] = ()
    """The members of its rows, for a format that names them even when there are none."""

    @classmethod
    def of(cls, calls: Sequence[Shown], *, may_be_file: bool) -> Self:
        passed = [call for call in calls if call.record.response.status < 400]
        ours = [call for call in passed if call.answer]
        route = cls(wishes=tuple(sorted({call.wish for call in passed})))
        if not ours:
            return route
        route = replace(route, media_type=ours[0].media_type, columns=ours[0].columns)
        forms = {call.record.request.body.kind == "form" for call in ours}
        others = [c for c in passed if not c.answer and (c.record.request.body.kind == "form") in forms]
        bodies = [call.record.response.body for call in others]
        mixed = any(body.kind in ("text", "binary") and body.media_type != route.media_type for body in bodies)
        if may_be_file or (mixed and {call.wish for call in ours} != {"format"}):
            return cls("never")
        if not (twins := [call for call in others if call.record.response.body.kind == "json"]):
            return route
        if not {call.wish for call in ours}.isdisjoint(call.wish for call in twins):
            return cls("never")
        route = replace(route, by_default=any(call.wish == "any" for call in ours))
        values, theirs = [call.answer[0] for call in ours], _places(c.record.response.body.value for c in twins)
        if theirs not in (_places(values), _places(map(unwrapped, values))):
            return replace(route, use="apart")
        errors = [call.answer[0] for call in calls if call.answer and call.record.response.status >= 400]
        root = "" if theirs == _places(values) else _root(values)
        return replace(
            route,
            use="shared",
            root=root,
            sent_root=root and _root([value for call in passed for value in call.sent]),
            error_root=(root and _root(errors)) if errors else None,
        )


def unwrapped(value: Json) -> Json:
    return next(iter(value.values())) if isinstance(value, dict) and len(value) == 1 else value


def _root(values: Sequence[Json]) -> str:
    return next((next(iter(value)) for value in values if unwrapped(value) is not value), "")


def _places(values: Iterable[Json]) -> set[tuple[str, ...]]:
    """Where some answers have values, with the items of a list as one."""
    pointers = (pointer for value in values for pointer, _ in leaves(value))
    return {tuple(step if isinstance(step, str) else "*" for step in pointer) for pointer in pointers}
