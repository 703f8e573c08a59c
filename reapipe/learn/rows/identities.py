"""Tell which sightings are of one row, across parents and renames."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Entity, Kind, Sighting, Site
from reapipe.learn.rows.keys import CHOSEN_KEY, key_of
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.values import is_scalar

Key = tuple[str, ...]


def find_entities(kind: Kind, calls: Sequence[Call]) -> None:
    sightings = sorted((s for site in kind.sites for s in site.sightings), key=lambda s: s.call.time)
    deletes = [call for call in calls if call.writes and call.endpoint.deletes]
    depth = 0 if kind.key[1:] else _scope_depth(sightings, deletes)
    keys = {sighting: (*scope_of(sighting)[:depth], *key_of(sighting)) for sighting in sightings}
    renames = _renames(kind, calls, keys)
    kind.scoped = depth
    names = {key[-1] for key in keys.values()}
    is_tree = any(name.rpartition("/")[0] in names for name in names if "/" in name)
    kind.stable = len(kind.key) == 1 and not kind.scoped and not renames and not is_tree
    live: dict[Key, Entity] = {}
    for sighting in sightings:
        while renames and renames[0][0] <= sighting.call.time:
            _, old, new = renames.pop(0)
            live = {tuple(_renamed(part, old, new) for part in key): entity for key, entity in live.items()}
        if (key := keys[sighting]) not in live or _is_reused(live[key].sightings[-1], sighting, deletes):
            identity = key[0] if kind.stable else f"{kind.noun}-{len(kind.entities) + 1}"
            live[key] = kind.add(identity, sighting.key[0] if kind.stable else identity)
        sighting.entity = live[key]
        sighting.entity.sightings.append(sighting)
        if kind.key == (CHOSEN_KEY,):
            sighting.entity.observe(CHOSEN_KEY, sighting.call.time, sighting.key[0])


def scope_of(sighting: Sighting) -> Key:
    """The path's parameters, short of the one that names the row itself."""
    values = tuple(sighting.call.inputs["path"].values())
    return values[:-1] if values and _names_own_rows(sighting.site) else values


@lru_cache(maxsize=64)
def _names_own_rows(site: Site) -> bool:
    """Whether the route's last parameter names the one row that its answers show."""
    if site.parent or len({s.call for s in site.sightings}) < len(site.sightings):
        return False
    route_ends_there = not isinstance([part for part in site.endpoint.tool.segments if part][-1], str)
    repeats = all(list(s.call.inputs["path"].values())[-1] == key_of(s)[-1] for s in site.sightings)
    return repeats or (route_ends_there and not site.listed and site.endpoint.tool.method != "POST")


def _scope_depth(sightings: Sequence[Sighting], deletes: Sequence[Call]) -> int:
    """How many path parameters name the parent within which keys are unique, or 0 where they are global."""
    tops = [sighting for sighting in sightings if not sighting.holder]
    depth = min((len(scope_of(sighting)) for sighting in tops), default=0)
    if not depth or any(len(scope_of(sighting)) < depth for sighting in sightings):
        return 0
    by_key = defaultdict(list)
    for sighting in tops:
        by_key[key_of(sighting)].append(sighting)
    clashes = any(
        scope_of(one)[:depth] != scope_of(other)[:depth] and _differ(one, other) and not _is_reused(one, other, deletes)
        for same_key in by_key.values()
        for one, other in pairwise(same_key)
    )
    chosen = any(s.call.writes and key_of(s)[0] in s.call.carried for s, *_ in by_key.values())
    return depth if clashes or (chosen and len(tops) == len(sightings)) else 0


def _is_reused(one: Sighting, other: Sighting, deletes: Sequence[Call]) -> bool:
    """Whether a row was deleted, and its key then given to one under another parent."""
    if (
        one.holder
        or other.holder
        or not scope_of(one)
        or scope_of(one)[:1] == scope_of(other)[:1]
        or not scope_of(other)
    ):
        return False
    between = (call for call in deletes if one.call.time <= call.time < other.call.time)
    return any(call.carried >= {*scope_of(one), *key_of(one)} for call in between)


def _differ(one: Sighting, other: Sighting) -> bool:
    names = [
        n
        for n, v in one.core.items()
        if (is_scalar(v) or isinstance(v, list)) and n in other.core and n not in one.site.key
    ]
    names = [name for name in names if not read_clock(one.core[name])] or names
    return sum(one.core[name] != other.core[name] for name in names) > len(names) / 3


def _renames(kind: Kind, calls: Sequence[Call], keys: dict[Sighting, Key]) -> list[tuple[int, str, str]]:
    """When a write carried a key that is never seen again, and another that was never seen before."""
    first: dict[str, int] = {}
    last: dict[str, int] = {}
    for sighting, key in keys.items():
        for part in key:
            first.setdefault(part, sighting.call.time)
            last[part] = sighting.call.time
    for call in (call for call in calls if call.writes and call.endpoint.deletes):
        last |= {name: max(last[name], call.time) for name in call.inputs["path"].values() if name in last}
    renames = []
    for call in calls:
        if call.writes and _may_rename(call) and call.status != 201:
            shown = {key_of(s)[-1] for s in call.sightings if s.site.kind is kind and not s.holder}
            named = [
                value for value in sorted(call.carried | shown) if value in first and conventions.is_distinctive(value)
            ]
            old = [value for value in named if last[value] < call.time and value in call.carried]
            new = [value for value in named if first[value] >= call.time]
            if len(old) == len(new) == 1:
                renames.append((call.time, old[0], new[0]))
    return renames


def _may_rename(call: Call) -> bool:
    return call.endpoint.tool.method in ("PUT", "PATCH") or call.endpoint.says(lexicon.UPDATE_VERBS)


def _renamed(part: str, old: str, new: str) -> str:
    return new + part[len(old) :] if part == old or part.startswith(old + "/") else part
