"""Find the places in answers where objects appear."""

from collections.abc import Iterator, Sequence

from reapipe.jsontext import Json
from reapipe.learn.rows.bare_keys import key_lists, key_maps
from reapipe.learn.rows.drafts import Call, Endpoint, Observation, ResponseLocation
from reapipe.learn.rows.envelopes import mark_envelopes
from reapipe.learn.rows.fixed_keys import fix_keys
from reapipe.learn.rows.keys import give_keys
from reapipe.learn.rows.maps import find_maps
from reapipe.learn.rows.outer_keys import take_keys_from_beside
from reapipe.learn.rows.projections import recognise_parts, recognise_projections
from reapipe.learn.schema import Decider
from reapipe.model.values import Pointer

_DEEPEST = 12


def find_locations(endpoints: Sequence[Endpoint], calls: Sequence[Call], decider: Decider) -> list[ResponseLocation]:
    """Every place where objects appear, outer places first. Those that could hold rows have a key."""
    locations: dict[tuple[Endpoint, Pointer], ResponseLocation] = {}
    addresses = {value for call in calls for value in call.inputs["path"].values()}
    for endpoint in endpoints:
        maps = find_maps(endpoint, addresses)
        for call in endpoint.successes:
            for pointer, at, value in _objects(call.answer, (), (), maps):
                location = locations.get((endpoint, pointer)) or locations.setdefault(
                    (endpoint, pointer), ResponseLocation(endpoint, pointer)
                )
                location.observations.append(Observation(call, location, value, at))
        for pointer in maps:
            locations[endpoint, (*pointer, "*")].form = "map"
    found = list(locations.values())
    mark_envelopes(found)
    give_keys([location for location in found if not location.is_envelope and location.form != "map"], calls, decider)
    key_maps(found, decider)
    take_keys_from_beside(locations)
    locations |= {
        (location.endpoint, location.pointer): location
        for location in (key_lists(each, found) for each in endpoints)
        if location
    }
    fix_keys(locations.values(), decider)
    for location in locations.values():
        location.endpoint.places.append(location)
        recognise_parts(location, found)
        recognise_projections(location)
    return sorted(
        (location for location in locations.values() if location.observations),
        key=lambda location: len(location.pointer),
    )


def _objects(value: Json, pointer: Pointer, at: Pointer, maps: set[Pointer]) -> Iterator[tuple[Pointer, Pointer, Json]]:
    if len(pointer) > _DEEPEST:
        return
    if isinstance(value, dict) and pointer in maps:
        for name, entry in value.items():
            yield from _objects(entry, (*pointer, "*"), (*at, name), maps)
    elif isinstance(value, dict) and value:
        yield pointer, at, value
        for name, member in value.items():
            if isinstance(member, dict | list) and name != "*":
                yield from _objects(member, (*pointer, name), (*at, name), maps)
    elif isinstance(value, list):
        for place, item in enumerate(value):
            yield from _objects(item, (*pointer, "*"), (*at, place), maps)
