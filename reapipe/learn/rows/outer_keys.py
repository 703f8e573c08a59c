"""Keys that an answer gives outside its rows.

{"id": 7, "result": {"name": "Reds"}}
{"ids": [7, 4], "result": [{"name": "Reds"}, {"name": "Blues"}]}
"""

from collections.abc import Mapping, Sequence

from reapipe.jsontext import Json
from reapipe.learn.rows.drafts import Endpoint, Sighting, Site
from reapipe.model import lexicon
from reapipe.model.values import Pointer, is_scalar, pick, text
from reapipe.model.words import singular

Sites = Mapping[tuple[Endpoint, Pointer], Site]


def take_keys_from_beside(sites: Sites) -> None:
    """An object that only wraps a row is no row itself. Where the row lacks its key, it takes the wrapper's."""
    keyed = [site for site in sites.values() if site.key]
    for outer in (site for site in sites.values() if "*" not in site.pointer and len(site.pointer) < 3):
        for name in sorted(outer.members):
            if (inner := sites.get((outer.endpoint, (*outer.pointer, name)))) and len(outer.key) == 1:
                _unwrap(outer, inner, keyed)
            elif (inner := sites.get((outer.endpoint, (*outer.pointer, name, "*")))) and inner.endpoint.reads:
                _take_parallel(outer, inner)


def _unwrap(outer: Site, inner: Site, keyed: Sequence[Site]) -> None:
    (member,) = outer.key
    if len(inner.sightings) != len(outer.sightings):
        return
    pairs = list(zip(outer.sightings, inner.sightings, strict=True))
    repeats = inner.key == outer.key and all(a.key == b.key for a, b in pairs) and len(inner.members) > 1
    plain = {name for name in outer.members if any(is_scalar(s.value.get(name)) for s in outer.sightings)}
    lists = [site for site in keyed if site.key == outer.key and site.pointer[-1:] == ("*",)]
    is_row = any(len(site.members & outer.members) > len(site.members) / 2 for site in lists)
    holds_row = any(len(site.members & inner.members) > max(1, len(inner.members) / 2) for site in lists)
    if is_row or len(plain) > 2 or not (repeats or (holds_row and member not in inner.members)):
        return
    if not repeats:
        inner.key = ()
        if outer.endpoint.reads:
            imply(inner, member, [sighting.key[0] for sighting in outer.sightings])
    outer.key, outer.is_envelope = (), True


def _take_parallel(outer: Site, inner: Site) -> None:
    for name in sorted(outer.members):
        lists = [(pick(each.value, (name,)), pick(each.value, inner.pointer[-2:-1])) for each in outer.sightings]
        if singular(name) not in inner.members and all(_are_keys_of(keys, rows) for keys, rows in lists):
            keys = [key for keys, _ in lists for key in keys]
            if (
                len(keys) == len(inner.sightings)
                and len(set(keys)) > 1
                and not any(map(_shows_key, inner.sightings, keys))
            ):
                imply(inner, singular(name), keys)
                return


def _are_keys_of(keys: Json, rows: Json) -> bool:
    is_parallel = isinstance(keys, list) and isinstance(rows, list) and len(keys) == len(rows)
    return is_parallel and all(map(is_scalar, keys)) and len(set(keys)) == len(keys)


def _shows_key(sighting: Sighting, key: Json) -> bool:
    """Whether an object holds its key itself, perhaps in a part such as `metadata`."""
    parts = (part for part in sighting.value.values() if isinstance(part, dict))
    return list(map(text, sighting.key)) == [text(key)] or any(
        part.get(name) == key for part in parts for name in lexicon.IDS
    )


def imply(site: Site, member: str, keys: Sequence[Json]) -> None:
    site.key, site.implied = (member,), member
    site.members.add(member)
    for sighting, key in zip(site.sightings, keys, strict=True):
        sighting.key, sighting.value = (key,), sighting.value | {member: key}
