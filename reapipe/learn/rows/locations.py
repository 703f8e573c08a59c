"""Find the places in answers where objects appear."""

from collections.abc import Iterator, Mapping, Sequence

from reapipe.jsontext import Json
from reapipe.learn.rows.bare_keys import key_lists, key_maps
from reapipe.learn.rows.drafts import Call, Endpoint, Observation, ResponseLocation
from reapipe.learn.rows.envelopes import mark_envelopes
from reapipe.learn.rows.keys import give_keys
from reapipe.learn.rows.maps import find_maps
from reapipe.learn.rows.outer_keys import take_keys_from_beside
from reapipe.learn.schema import Decider
from reapipe.model.values import Pointer

_DEEPEST = 12


def find_locations(
    endpoints: Sequence[Endpoint], calls: Sequence[Call], keys: Mapping[str, str], decider: Decider
) -> list[ResponseLocation]:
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
    give_keys(
        [location for location in found if not location.is_envelope and location.form != "map"], calls, keys, decider
    )
    key_maps(found)
    take_keys_from_beside(locations)
    locations |= {
        (location.endpoint, location.pointer): location
        for location in (key_lists(each, found) for each in endpoints)
        if location
    }
    for location in locations.values():
        _recognise_projections(location)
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


def _recognise_projections(location: ResponseLocation) -> None:
    """Give an object that was shown without its key that of a whole one which it matches, or leave its call out."""
    whole = [observation for observation in location.observations if observation.key]
    if location.key and not location.endpoint.reads:
        location.observations = whole
    taken: set[tuple[Call, tuple[Json, ...]]] = set()
    for part in (observation for observation in location.observations if location.key and not observation.key):
        near = sorted(whole, key=lambda other: abs(other.call.time - part.call.time))
        fitting = (other.key for other in near if part.value.items() <= other.value.items())
        part.key = next((key for key in fitting if (part.call, key) not in taken), ())
        taken.add((part.call, part.key))
    if lost := {call for call, key in taken if not key}:
        location.observations = [observation for observation in location.observations if observation.call not in lost]
        location.endpoint.successes[:] = [call for call in location.endpoint.successes if call not in lost]
