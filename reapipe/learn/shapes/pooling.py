"""What a location never had cause to show, taken from the other locations of its table."""

from collections.abc import Iterable, Iterator
from itertools import product

from reapipe.jsontext import Json
from reapipe.learn.context import LearningContext
from reapipe.learn.rows.drafts import ResponseLocation
from reapipe.learn.rows.selections import selector_of
from reapipe.model.expressions import Apply, Const, Expr, apply
from reapipe.model.functions import FUNCTIONS
from reapipe.model.inputs import name_of
from reapipe.model.values import ABSENT, Pointer, is_blank, pick

_SAME_FORM = 0.7
"""The share of a location's columns that another must show to be a view of the same form."""


def fullest(location: ResponseLocation) -> ResponseLocation:
    """An embedded location, or the same one in another read that was also seen with the members that a request adds."""
    if location.parent is None or location.conditions or not location.endpoint.reads:
        return location
    alike = (other for other in location.table.locations if other.conditions and other.place == location.place)
    return next(
        (other for other in alike if set(other.columns) - set(other.conditions) == set(location.columns)), location
    )


def pool_expansions(location: ResponseLocation) -> None:
    """What a parameter adds to the rows of one read, it adds to those of the table's other reads."""
    reads = [o for o in location.table.locations if o.endpoint.reads and not o.parent and o.core == location.core]
    for other in reads if location in reads else ():
        for adds_member, (pointer, condition) in _switched(other):
            known = location.columns if adds_member else location.expansions
            if isinstance(condition, Apply) and condition.function == "mentions" and pointer not in known:
                location.columns.setdefault(pointer, other.columns[pointer])
                (location.conditions if adds_member else location.expansions)[pointer] = condition
                location.children |= {
                    at: child for at, child in other.children.items() if at[: len(pointer)] == pointer
                }


def _switched(location: ResponseLocation) -> list[tuple[bool, tuple[Pointer, Expr]]]:
    """Each member that a request switches on, and then each that it makes a whole row."""
    return [*product([True], location.conditions.items()), *product([False], location.expansions.items())]


def pool_choices(location: ResponseLocation) -> None:
    """Where a parameter chooses members, it may choose any that another read shows, unless that was tried."""
    if not (selector := _inner_selector(location) or (None if location.parent else selector_of(location))):
        return
    outer = [step for step in location.place[1] if isinstance(step, str) and step != "*"]
    reads = (o for o in location.table.locations if o.endpoint.reads and not o.parent and o.core == location.core)
    for other in reads:
        for pointer, column in other.columns.items():
            is_new = column not in location.columns.values() and _free_place(location, other, pointer)
            if is_new and column not in location.table.links and len(pointer) == len(location.core) + 1:
                path = ".".join([*outer, name_of(pointer)])
                if not any(FUNCTIONS["mentions"](list(call.carried), path) for call in location.endpoint.successes):
                    location.columns[pointer] = column
                    location.conditions[pointer] = apply("mentions", selector, Const(path))


def _inner_selector(location: ResponseLocation) -> Expr | None:
    """The parameter that chooses an embedded row's members by their paths."""
    for condition in location.conditions.values() if location.parent else ():
        match condition:
            case Apply("mentions", (selector, Const(str(path)))) if "." in path:
                return selector
    return None


def embedded(location: ResponseLocation, pointer: Pointer, column: str) -> ResponseLocation | None:
    """The location of the rows that a member embeds. Where it was always empty here, another view's."""
    locations = [location]
    if all(is_blank(pick(observation.value, pointer)) for observation in location.observations):
        locations = sorted(
            location.table.locations, key=lambda o: (o.endpoint.reads != location.endpoint.reads, o.parent is not None)
        )
    children = (other.children.get(at) or other.children.get((*at, "*")) for other, at in _showing(locations, column))
    return next(filter(None, children), None)


def unseen_members(location: ResponseLocation) -> dict[Pointer, str]:
    """Members that other views of the same form show on some rows only, none of which this one showed.

    Where callers choose the members, any view shows whatever was chosen of that table anywhere.
    """
    unseen: dict[Pointer, str] = {}
    own = set(location.columns.values())
    for other in location.table.locations:
        if location.endpoint.selects and other.endpoint.selects:
            shown = (pair for pair in other.columns.items() if pair[0] not in other.stale)
            unseen = {at: column for pointer, column in shown if (at := _free_place(location, other, pointer))} | unseen
        elif other.prefix == location.prefix and len(own.intersection(other.columns.values())) >= _SAME_FORM * len(own):
            for pointer, column in other.columns.items():
                missing = column not in own and _is_optional(other, pointer) and _never_held(location, other, pointer)
                if missing and (at := _free_place(location, other, pointer)) and at[0] in _outermost(location, at):
                    unseen[at] = column
    return unseen


def _outermost(location: ResponseLocation, at: Pointer) -> set[str | int]:
    """The members under which a location may gain another. A delete's answer gains no object that it never had."""
    is_closed = location.endpoint.deletes and len(at) > len(location.core) + 1
    return {pointer[0] for pointer in location.columns if pointer} if is_closed else {at[0]}


def _is_optional(location: ResponseLocation, pointer: Pointer) -> bool:
    return location.empties.get(pointer) is ABSENT or ABSENT in location.table.values(location.columns[pointer])


def _never_held(location: ResponseLocation, other: ResponseLocation, pointer: Pointer) -> bool:
    """Whether the other view would have left the member out too, for each row that this one showed."""
    held = [each.entity.near(other.columns[pointer], each.call.time) for each in location.observations]
    return all(map(is_blank, held)) and ([] not in held or other.empties.get(pointer) is ABSENT)


def _free_place(location: ResponseLocation, other: ResponseLocation, pointer: Pointer) -> Pointer | None:
    """Where another location's member would lie in this one, if nothing else does."""
    if pointer[: len(other.core)] == other.core:
        pointer = (*location.core, *pointer[len(other.core) :])
    elif location.core != other.core:
        return None
    return None if any(pointer[:depth] in location.columns for depth in range(len(pointer) + 1)) else pointer


def empty_spelling(learning: LearningContext, location: ResponseLocation, pointer: Pointer, column: str) -> Json:
    """How a member spells an empty list: as seen here, or as the table's other views do, or as the application does."""
    if pointer not in location.empties and list not in map(type, location.table.values(column)):
        return []
    for other, at in [(location, pointer), *_showing(location.table.locations, column)]:
        if at in other.empties or any(pick(observation.value, at) == [] for observation in other.observations):
            return other.empties.get(at, [])
    return learning.empty_list


def _showing(locations: Iterable[ResponseLocation], column: str) -> Iterator[tuple[ResponseLocation, Pointer]]:
    return ((location, at) for location in locations for at, name in location.columns.items() if name == column)
