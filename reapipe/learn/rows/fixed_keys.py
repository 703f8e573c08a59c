"""Give places the keys that the user has fixed, whatever the data suggests."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from reapipe.learn.rows.drafts import ResponseLocation
from reapipe.learn.rows.key_candidates import Key, has_key
from reapipe.learn.rows.keys import key_of
from reapipe.learn.rows.outer_keys import imply
from reapipe.learn.schema import Choice, Decider
from reapipe.model.values import text


def fix_keys(locations: Iterable[ResponseLocation], decider: Decider) -> None:
    """A place that does not show its table's key is tied to those that do, or else is left out of the table."""
    tables: dict[tuple[Choice | None, Key], list[ResponseLocation]] = defaultdict(list)
    for location in locations:
        if (key := decider.fixed("keys", location.name)) is not None:
            tables[decider.fixed("homes", location.name), key].append(location)
    for (_, key), places in tables.items():
        showing = [place for place in places if any(has_key(each.value, key) for each in place.observations)]
        for place in showing:
            place.key, place.is_envelope = key, False
            for each in place.observations:
                each.key = tuple(each.value[name] for name in key) if has_key(each.value, key) else ()
        for place in (place for place in places if place not in showing):
            is_tied = showing and (_take_from_twins(place, showing) or _shares_keys(place, showing))
            if not (is_tied or (showing and _take_from_outside(place, key))):
                place.key = ()


def _shares_keys(place: ResponseLocation, showing: Sequence[ResponseLocation]) -> bool:
    """Whether a place only has a name of its own for the key."""
    keys = {key_of(each) for other in showing for each in other.observations if each.key}
    return not place.implied and any(key_of(each) in keys for each in place.observations)


def _take_from_twins(place: ResponseLocation, showing: Sequence[ResponseLocation]) -> bool:
    """Look each object's key up by the members that it does have, as an embedded `{"id": 3}` has an id and no name."""
    if not place.key or place.implied:
        return False
    wholes = (each for other in showing for each in other.observations if each.key and has_key(each.value, place.key))
    keys = {tuple(text(each.value[name]) for name in place.key): each.key for each in wholes}
    if not any(key_of(each) in keys for each in place.observations):
        return False
    place.key = showing[0].key
    for each in place.observations:
        each.key = keys.get(key_of(each), ())
    return True


def _take_from_outside(place: ResponseLocation, key: Key) -> bool:
    """Take an entry's name in its map, or the end of the path that asked for a lone object."""
    if key[1:]:
        return False
    if place.implied:
        place.members.remove(place.implied)
        for each in place.observations:
            each.value = {name: value for name, value in each.value.items() if name != place.implied}
        imply(place, key[0], [each.key[0] for each in place.observations])
    elif place.form == "map":
        imply(place, key[0], [each.at[-1] for each in place.observations])
    elif "*" not in place.pointer and (parameters := place.endpoint.tool.parameters):
        imply(place, key[0], [each.call.inputs["path"][parameters[-1].name] for each in place.observations])
    return place.key == key
