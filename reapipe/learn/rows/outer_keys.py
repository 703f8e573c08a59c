"""Keys that an answer gives outside its rows.

{"id": 7, "result": {"name": "Reds"}}
{"ids": [7, 4], "result": [{"name": "Reds"}, {"name": "Blues"}]}
"""

from collections.abc import Mapping, Sequence

from reapipe.jsontext import Json
from reapipe.learn.rows.drafts import Endpoint, Observation, ResponseLocation
from reapipe.model import lexicon
from reapipe.model.values import Pointer, is_scalar, pick, text
from reapipe.model.words import singular

Locations = Mapping[tuple[Endpoint, Pointer], ResponseLocation]


def take_keys_from_beside(locations: Locations) -> None:
    """An object that only wraps a row is no row itself. Where the row lacks its key, it takes the wrapper's."""
    outers = [each for each in locations.values() if "*" not in each.pointer and len(each.pointer) < 3]
    members = [(outer, (*outer.pointer, name)) for outer in outers for name in sorted(outer.members)]
    for outer, pointer in members:
        if (inner := locations.get((outer.endpoint, (*pointer, "*")))) and inner.endpoint.reads:
            _take_parallel(outer, inner)
    keyed = [location for location in locations.values() if location.key]
    for outer, pointer in members:
        if (inner := locations.get((outer.endpoint, pointer))) and len(outer.key) == 1:
            _unwrap(outer, inner, keyed)


def _unwrap(outer: ResponseLocation, inner: ResponseLocation, keyed: Sequence[ResponseLocation]) -> None:
    (member,) = outer.key
    if len(inner.observations) != len(outer.observations):
        return
    pairs = list(zip(outer.observations, inner.observations, strict=True))
    repeats = inner.key == outer.key and all(a.key == b.key for a, b in pairs) and len(inner.members) > 1
    plain = {name for name in outer.members if any(is_scalar(s.value.get(name)) for s in outer.observations)}
    lists = [location for location in keyed if location.key == outer.key and location.pointer[-1:] == ("*",)]
    is_row = any(len(location.members & outer.members) > len(location.members) / 2 for location in lists)
    holds_row = any(len(location.members & inner.members) > max(1, len(inner.members) / 2) for location in lists)
    if is_row or len(plain) > 2 or not (repeats or (holds_row and member not in inner.members)):
        return
    if not repeats:
        inner.key = ()
        if outer.endpoint.reads:
            imply(inner, member, [observation.key[0] for observation in outer.observations])
    outer.key, outer.is_envelope = (), True


def _take_parallel(outer: ResponseLocation, inner: ResponseLocation) -> None:
    for name in sorted(outer.members):
        lists = [(pick(each.value, (name,)), pick(each.value, inner.pointer[-2:-1])) for each in outer.observations]
        if singular(name) not in inner.members and all(_are_keys_of(keys, rows) for keys, rows in lists):
            keys = [key for keys, _ in lists for key in keys]
            if (
                len(keys) == len(inner.observations)
                and len(set(keys)) > 1
                and not any(map(_shows_key, inner.observations, keys))
            ):
                imply(inner, singular(name), keys)
                return


def _are_keys_of(keys: Json, rows: Json) -> bool:
    is_parallel = isinstance(keys, list) and isinstance(rows, list) and len(keys) == len(rows)
    return is_parallel and all(map(is_scalar, keys)) and len(set(keys)) == len(keys)


def _shows_key(observation: Observation, key: Json) -> bool:
    """Whether an object holds its key itself, perhaps in a part such as `metadata`."""
    parts = (part for part in observation.value.values() if isinstance(part, dict))
    return list(map(text, observation.key)) == [text(key)] or any(
        part.get(name) == key for part in parts for name in lexicon.IDS
    )


def imply(location: ResponseLocation, member: str, keys: Sequence[Json]) -> None:
    location.key, location.implied = (member,), member
    location.members.add(member)
    for observation, key in zip(location.observations, keys, strict=True):
        observation.key, observation.value = (key,), observation.value | {member: key}
