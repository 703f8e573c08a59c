"""Merge the sites that show the same rows into tables, and settle which objects are rows at all."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import combinations

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Endpoint, Kind, Sighting, Site
from reapipe.learn.rows.keys import key_of, names_of
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.inputs import name_of
from reapipe.model.values import Pointer, frozen, is_blank, is_scalar, same
from reapipe.model.words import likeness, normal, plural

Samples = dict[tuple[str, ...], list[Json]]


def find_tables(sites: Sequence[Site], calls: Sequence[Call]) -> list[Kind]:
    everywhere = {(site.endpoint, site.pointer): site for site in sites}
    keyed = [site for site in sites if site.key and not _is_bare_answer(site)]
    for site in keyed:
        _lift(site, everywhere)
    keyed.sort(key=lambda site: len(site.pointer))
    _nest(keyed)
    keyed = [site for site in keyed if site.sightings]
    sent = {frozen(part) for call in calls if call.writes for part in _objects_in(call.inputs.get("body"))}
    groups = _merge(keyed)
    groups = [group for group in groups if _holds_rows(group, sent) and not _is_receipt(group, groups)]
    kept = _prune([site for site in keyed if any(site in group for group in groups)])
    kinds: list[Kind] = []
    for group in groups:
        if group := [site for site in group if site in kept]:
            kinds.append(_kind(group, {kind.name for kind in kinds}))
    for site in kept:
        _attach(site)
    return kinds


def fresh_name(name: str, taken: set[str]) -> str:
    return next(n for n in (name, *(f"{name}_{number}" for number in range(2, len(taken) + 3))) if n not in taken)


def _is_bare_answer(site: Site) -> bool:
    """Whether a write answers with a key and little else, which shows no row."""
    telling = {name for name in site.members if normal(name) not in lexicon.ACKNOWLEDGEMENTS}
    return len(telling) == 1 and not site.endpoint.reads and "*" not in site.pointer and len(site.pointer) < 3


def _lift(site: Site, everywhere: dict[tuple[Endpoint, Pointer], Site]) -> None:
    """Take the whole of `{"info": {"id": 1}, "data": {...}}` as the row."""
    outer = everywhere.get((site.endpoint, site.pointer[:-1])) if site.pointer and site.pointer[-1] != "*" else None
    if outer is None or outer.key or len(outer.sightings) != len(site.sightings):
        return
    siblings = [name for name in outer.members if name != site.pointer[-1]]
    inner = [everywhere.get((site.endpoint, (*outer.pointer, name))) for name in siblings]
    if any(other.key for other in inner if other):
        return
    in_list = outer.pointer[-1:] == ("*",)
    embedded = any(
        (above := everywhere.get((site.endpoint, outer.pointer[:n]))) and above.key for n in range(len(outer.pointer))
    )
    parts = [n for s in outer.sightings for n in siblings if isinstance(s.value.get(n), dict)]
    if (in_list and len(siblings) < 2) or (not embedded and (in_list or set(map(normal, parts)) - lexicon.ENVELOPES)):
        site.core, site.pointer = site.pointer[-1:], outer.pointer
        site.sightings = [
            Sighting(s.call, site, s.value, s.at, key=inner.key)
            for s, inner in zip(outer.sightings, site.sightings, strict=True)
        ]


def _nest(sites: Sequence[Site]) -> None:
    places = {(site.endpoint, site.pointer): site for site in sites}
    for site in sites:
        above = (places.get((site.endpoint, site.pointer[:n])) for n in reversed(range(len(site.pointer))))
        calls = {sighting.call for sighting in site.sightings}
        site.parent = next((s for s in above if s and not calls.isdisjoint(seen.call for seen in s.sightings)), None)
        calls = {sighting.call for sighting in (site.parent or site).sightings}.intersection(site.endpoint.successes)
        site.sightings = [sighting for sighting in site.sightings if sighting.call in calls]


def _merge(sites: Sequence[Site]) -> list[list[Site]]:
    group_of = {site: [site] for site in sites}
    objects = {site: _samples(site) for site in sites}
    members = {site: site.members for site in sites}

    def join(one: Site, other: Site) -> None:
        if (kept := group_of[one]) is not (gone := group_of[other]):
            kept += gone
            group_of.update(dict.fromkeys(gone, kept))

    def overlap(one: Site, other: Site) -> float:
        return len(members[one] & members[other]) / min(len(members[one]), len(members[other]))

    pairs = [
        (one, other) for one, other in combinations(sites, 2) if one.key == other.key and overlap(one, other) >= 0.5
    ]
    for one, other in pairs:
        if group_of[one] is not group_of[other] and _share_rows(one, objects[one], objects[other]):
            join(one, other)
    for one, other in pairs:
        placed = _same_place(one, other) or (overlap(one, other) >= 0.7 and _same_role(one, other, group_of))
        if group_of[one] is not group_of[other] and placed:
            join(one, other)
    for one, other in combinations(sites, 2):
        if group_of[one] is not group_of[other] and _renamed_key(one, other, objects[one], objects[other]):
            join(*sorted((one, other), key=lambda site: site.listed))
    return list({id(group): group for group in group_of.values()}.values())


def _samples(site: Site) -> Samples:
    """A few of the distinct objects seen under each key."""
    found: Samples = defaultdict(list)
    for sighting in site.sightings:
        if len(seen := found[key_of(sighting)]) < 4 and sighting.core not in seen:
            seen.append(sighting.core)
    return found


def _share_rows(one: Site, ours: Samples, theirs: Samples) -> bool:
    verdicts = []
    for key in [key for key in ours if key in theirs][:20]:
        agreement = max(_agreement(a, b, one.key) for a in ours[key] for b in theirs[key])
        verdicts.append(agreement + conventions.looks_random(key[0]))
    return bool(verdicts) and sum(verdict > 0 for verdict in verdicts) > len(verdicts) / 2


def _agreement(one: Json, other: Json, key: tuple[str, ...]) -> float:
    """Above zero when two objects agree on telling members more than they differ."""
    shared = one.keys() & other.keys() - set(key)
    score = 0.5 * (
        len(shared) >= 2 and len(shared) + 1 >= min(len(one), len(other)) and all(one[n] == other[n] for n in shared)
    )
    for name in shared:
        if is_scalar(one[name]) and is_scalar(other[name]) and not is_blank(one[name]):
            telling = conventions.is_distinctive(one[name]) and not read_clock(one[name])
            weight = 3 if normal(name) in lexicon.LABELS else 1
            score += weight * telling if same(one[name], other[name]) else -0.5 * weight
    return score


def _same_place(one: Site, other: Site) -> bool:
    """Whether a delete answers on the route where a read shows rows."""
    ours, theirs = one.endpoint, other.endpoint
    same_route = ours.route == theirs.route and not ours.tool.operation and not one.parent and not other.parent
    return same_route and {ours.tool.method, theirs.tool.method} == {"GET", "DELETE"} and one.listed == other.listed


def _same_role(one: Site, other: Site, group_of: dict[Site, list[Site]]) -> bool:
    """Whether two sites that share no row stand in the same place all the same."""
    if one.parent and other.parent:
        return group_of[one.parent] is group_of[other.parent] and name_of(one.pointer) == name_of(other.pointer)
    if one.parent or other.parent:
        inner, outer = (one, other) if one.parent else (other, one)
        return any(likeness(name, theirs) == 1 for name in names_of(inner) for theirs in names_of(outer))
    if all(any(site.endpoint.reads and not site.parent for site in group_of[end]) for end in (one, other)):
        shorter, longer = sorted((one.endpoint.route, other.endpoint.route), key=len)
        return (
            one.endpoint.reads
            and other.endpoint.reads
            and longer in ((*shorter, None), (*shorter, *[None] * len(one.key)))
            and not one.endpoint.tool.operation
        )
    return one.endpoint.noun == other.endpoint.noun and names_of(one)[:1] == names_of(other)[:1]


def _renamed_key(one: Site, other: Site, ours: Samples, theirs: Samples) -> bool:
    """Whether two reads show the same rows, each with its own name for the key."""
    plain = all(len(site.key) == 1 and normal(site.key[0]) in lexicon.KEY_NAMES for site in (one, other))
    tops = all(site.endpoint.reads and not site.parent for site in (one, other))
    shared = [key for key in ours if key in theirs and conventions.is_distinctive(key[0])]
    return plain and tops and one.key != other.key and len(shared) >= max(2, 0.7 * min(len(ours), len(theirs)))


def _is_receipt(group: Sequence[Site], groups: Sequence[Sequence[Site]]) -> bool:
    """Whether only writes answer with these objects, to say which of another table's rows they wrote."""
    read = {key_of(s) for other in groups for site in other if site.endpoint.reads for s in site.sightings}
    keys = {key_of(sighting) for site in group for sighting in site.sightings}
    small = all(len(site.members) <= 4 and not site.endpoint.reads and not site.parent for site in group)
    return small and len(keys & read) > len(keys) / 2


def _objects_in(value: Json) -> list[Json]:
    parts = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    return [value] * isinstance(value, dict) + [found for part in parts for found in _objects_in(part)]


def _holds_rows(group: Sequence[Site], sent: set[Hashable]) -> bool:
    """Objects seen only inside rows are rows when several rows share them and no client wrote them."""
    if any(site.parent is None for site in group):
        return True
    if not conventions.names_key(group[0].key[0]) or len(set().union(*(site.members for site in group))) < 2:
        return False
    holders: dict[tuple[str, ...], dict[tuple[str, ...], Json]] = defaultdict(dict)
    for site in group:
        assert site.parent
        outer = {(s.call, s.at): key_of(s) for s in site.parent.sightings}
        for sighting in site.sightings if len(site.pointer) - len(site.parent.pointer) <= 3 else ():
            holders[key_of(sighting)][outer[sighting.call, sighting.at[: len(site.parent.pointer)]]] = sighting.core
    shared = [list(copies.values()) for copies in holders.values() if len(copies) > 1]
    alike = sum(copies[0] == copies[-1] or _agreement(copies[0], copies[-1], group[0].key) >= 3 for copies in shared)
    written = any(frozen(sighting.core) in sent for site in group for sighting in site.sightings[-20:])
    return alike > len(shared) / 2 and not written


def _prune(sites: Sequence[Site]) -> list[Site]:
    """Drop the sites that lie within an opaque part of a row."""
    kept: list[Site] = []
    for site in sites:
        within = site.pointer[len(site.parent.pointer) :] if site.parent else site.pointer
        if (site.parent is None or site.parent in kept) and "*" not in within[:-1]:
            kept.append(site)
    return kept


def _kind(group: list[Site], taken: set[str]) -> Kind:
    votes: dict[str, float] = defaultdict(float)
    for site in group:
        for place, name in enumerate(names_of(site)):
            votes[name] += (20 if _names_them(site) else 1) * (2 - place / 2)
    kind = Kind(fresh_name(plural(max(votes, key=votes.__getitem__, default="item")), taken), group[0].key, group)
    kind.aliases = {
        name
        for site in group
        for name in names_of(site)[: 2 if _names_them(site) else 1]
        if _names_them(site) or site.pointer
    }
    for site in group:
        site.kind = kind
    return kind


def _names_them(site: Site) -> bool:
    """Whether a site's route is likely to be named for its rows. A write may answer with the row that it acts on."""
    return site.parent is None and (site.endpoint.reads or not site.endpoint.tool.parameters)


def _attach(site: Site) -> None:
    """Tie a site to its endpoint or its parent, and each of its sightings to its call and its holder."""
    if site.parent:
        site.parent.children[site.pointer[len(site.parent.pointer) :]] = site
        outer = {(s.call, s.at): s for s in site.parent.sightings}
    else:
        site.endpoint.sites.append(site)
    for sighting in site.sightings:
        sighting.call.sightings.append(sighting)
        if site.parent:
            sighting.holder = outer[sighting.call, sighting.at[: len(site.parent.pointer)]]
