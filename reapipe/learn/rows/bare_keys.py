"""Keys that an answer gives bare: as the names in a map of rows, or as a list of nothing else.

{"keys": ["shop-read", "shop-write"]}
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Endpoint, Observation, ResponseLocation
from reapipe.learn.rows.key_candidates import is_in_path
from reapipe.learn.rows.outer_keys import imply
from reapipe.learn.schema import Choice, Decider
from reapipe.model.values import Pointer, is_list, is_scalar, leaves, text


def key_maps(locations: Sequence[ResponseLocation], decider: Decider) -> None:
    """An entry's name is its key, under the member that holds it within the entry or in another tool's answer."""
    for location in (location for location in locations if location.form == "map"):
        own = (m for m in location.members if all(text(s.value.get(m)) == s.at[-1] for s in location.observations))
        if members := sorted(own, key=lambda member: (not conventions.is_id(member), member)):
            options: list[Choice] = [*((member,) for member in members), ()]
            location.key = decider.choose("keys", location.name, options, [location.endpoint.tool.name])
            for observation in location.observations:
                observation.key = tuple(observation.value[member] for member in location.key)
        else:
            _key_by_names(location, locations, decider)


def _key_by_names(location: ResponseLocation, locations: Sequence[ResponseLocation], decider: Decider) -> None:
    names = [str(observation.at[-1]) for observation in location.observations]
    twin, member = _shown_elsewhere(set(names), location, locations) or (None, "id")
    are_rows = twin is not None or not _is_numbered_part(location, locations)
    if decider.affirms("keys", location.name, (member,), [location.endpoint.tool.name], likely=are_rows):
        location.twin = twin
        is_number = twin is not None and type(twin.observations[0].value.get(member)) is int
        imply(location, member, [int(name) if is_number and name.isdigit() else name for name in names])


def _is_numbered_part(location: ResponseLocation, locations: Sequence[ResponseLocation]) -> bool:
    """Whether entries are counted afresh within each item, as a document's versions are, and no route takes one."""
    route = location.endpoint.route
    firsts = {tuple(each.call.inputs["path"].values()) for each in location.observations if each.at[-1] == "1"}
    routes = (other.endpoint.route for other in locations)
    is_addressed = any(other[: len(route)] == route and None in other[len(route) :] for other in routes)
    return route[-1:] == (None,) and len(location.pointer) > 1 and len(firsts) > 1 and not is_addressed


def key_lists(endpoint: Endpoint, locations: Sequence[ResponseLocation]) -> ResponseLocation | None:
    """A read that shows no rows lists them by key, if a route beneath its own shows some of them whole."""
    if not endpoint.reads or any(location.key and location.endpoint is endpoint for location in locations):
        return None
    items = [
        location
        for location in locations
        if len(location.key) == 1 and location.endpoint.route == (*endpoint.route, None)
    ]
    for pointer, lists in _plain_lists(endpoint).items() if items else ():
        location = ResponseLocation(endpoint, (*pointer, "*"), form="keys")
        found = _shown_elsewhere({text(key) for keys in lists.values() for key in keys}, location, items)
        if found and found[1:] == found[0].key:
            location.twin = found[0]
            location.observations = [
                Observation(c, location, {}, (*pointer, n)) for c, keys in lists.items() for n in range(len(keys))
            ]
            imply(location, found[1], [key for keys in lists.values() for key in keys])
            return location
    return None


def _plain_lists(endpoint: Endpoint) -> dict[Pointer, dict[Call, list[Json]]]:
    lists: dict[Pointer, dict[Call, list[Json]]] = defaultdict(dict)
    for call in endpoint.successes:
        for pointer, value in leaves(call.answer, keep_whole=is_list):
            if isinstance(value, list) and all(map(is_scalar, value)) and len(set(value)) == len(value):
                lists[pointer][call] = value
    return lists


def _shown_elsewhere(
    keys: set[str], own: ResponseLocation, locations: Sequence[ResponseLocation]
) -> tuple[ResponseLocation, str] | None:
    """The location and the member that show most of these keys. A small number counts only if a path asked for it."""

    def showings() -> Iterator[tuple[ResponseLocation, str]]:
        for location in (
            location for location in locations if location.endpoint is not own.endpoint and location.endpoint.reads
        ):
            is_beneath = location.endpoint.route[:-1] == own.endpoint.route and "*" not in location.pointer
            cells = {cell for s in location.observations for cell in s.value.items() if is_scalar(cell[1])}
            members = {member for member, _ in cells} if is_beneath else ()
            asked = {member for member in members if all(is_in_path(each, member) for each in location.observations)}
            for member, value in sorted(cells, key=str):
                is_telling = member in asked or (conventions.is_distinctive(value) and member in location.key)
                if text(value) in keys and is_telling:
                    yield from [(location, member)] * (1 + (member in location.key) + is_beneath)

    return next((found for found, _ in Counter(showings()).most_common(1)), None)
