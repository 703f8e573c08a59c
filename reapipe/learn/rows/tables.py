"""Merge the locations that show the same rows into tables, and settle which objects are rows at all."""

from collections import defaultdict
from collections.abc import Container, Hashable, Mapping, Sequence

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Endpoint, Observation, ResponseLocation, TableDraft
from reapipe.learn.rows.keys import key_of
from reapipe.learn.rows.naming import name_table
from reapipe.learn.rows.pairs import Samples, common_values, is_telling, related_pairs
from reapipe.learn.schema import Choice, Decider
from reapipe.model import lexicon
from reapipe.model.inputs import name_of
from reapipe.model.values import Pointer, frozen, is_blank, is_scalar, same
from reapipe.model.words import likeness, normal, plural


def find_tables(locations: Sequence[ResponseLocation], calls: Sequence[Call], decider: Decider) -> list[TableDraft]:
    everywhere = {(location.endpoint, location.pointer): location for location in locations}
    homes = {location: home for location in locations if (home := decider.fixed("homes", location.name))}
    keyed = [
        location
        for location in locations
        if location.key and (location in homes or not (_is_bare_answer(location) or location.endpoint.checks))
    ]
    for location in keyed:
        _lift(location, everywhere)
    cores = {(location.core, location.key) for location in keyed if location.core}
    for location in (each for each in keyed if not each.core and (each.pointer[-1:], each.key) in cores):
        _lift(location, everywhere, as_elsewhere=True)
    keyed.sort(key=lambda location: len(location.pointer))
    _nest(keyed)
    keyed = [location for location in keyed if location.observations]
    sent = {frozen(part) for call in calls if call.writes for part in _objects_in(call.inputs.get("body"))}
    groups = _merge(keyed, homes, decider)
    told = [group for group in groups if not homes.keys().isdisjoint(group)]
    groups = [
        group for group in groups if group in told or (_holds_rows(group, sent) and not _is_receipt(group, groups))
    ]
    groups = [group for group in groups if group in told or not _is_about_others(group, groups)]
    of_rows = {location for group in groups for location in group}
    kept = _prune([location for location in keyed if location in of_rows])
    tables: list[TableDraft] = []
    for group in groups:
        if group := [location for location in group if location in kept]:
            tables.append(_table(group, tables, decider))
    for location in kept:
        _attach(location)
    return tables


def _is_bare_answer(location: ResponseLocation) -> bool:
    """Whether a write answers with a key and little else, which shows no row."""
    telling = {name for name in location.members if normal(name) not in lexicon.ACKNOWLEDGEMENTS}
    return (
        len(telling) == 1 and not location.endpoint.reads and "*" not in location.pointer and len(location.pointer) < 3
    )


def _lift(
    location: ResponseLocation,
    everywhere: dict[tuple[Endpoint, Pointer], ResponseLocation],
    *,
    as_elsewhere: bool = False,
) -> None:
    """Take the whole of `{"info": {"id": 1}, "data": {...}}` as the row.

    Another row beside `info` makes a pair of the two, unless another view has shown whose the whole is.
    """
    outer = (
        everywhere.get((location.endpoint, location.pointer[:-1]))
        if location.pointer and location.pointer[-1] != "*"
        else None
    )
    if outer is None or outer.key or outer.is_envelope or len(outer.observations) != len(location.observations):
        return
    siblings = [name for name in outer.members if name != location.pointer[-1]]
    inner = [everywhere.get((location.endpoint, (*outer.pointer, name))) for name in siblings]
    if any(other.key for other in inner if other) and not as_elsewhere:
        return
    in_list = outer.pointer[-1:] == ("*",)
    embedded = any(
        (above := everywhere.get((location.endpoint, outer.pointer[:n]))) and above.key
        for n in range(len(outer.pointer))
    )
    parts = [n for s in outer.observations for n in siblings if isinstance(s.value.get(n), dict)]
    if (in_list and len(siblings) < 2) or (not embedded and (in_list or set(map(normal, parts)) - lexicon.ENVELOPES)):
        location.core, location.pointer = location.pointer[-1:], outer.pointer
        location.observations = [
            Observation(s.call, location, s.value, s.at, key=inner.key)
            for s, inner in zip(outer.observations, location.observations, strict=True)
        ]


def _nest(locations: Sequence[ResponseLocation]) -> None:
    places = {(location.endpoint, location.pointer): location for location in locations}
    for location in locations:
        above = (places.get((location.endpoint, location.pointer[:n])) for n in reversed(range(len(location.pointer))))
        calls = {observation.call for observation in location.observations}
        location.parent = next(
            (s for s in above if s and not calls.isdisjoint(seen.call for seen in s.observations)), None
        )
        calls = {observation.call for observation in (location.parent or location).observations}.intersection(
            location.endpoint.successes
        )
        location.observations = [observation for observation in location.observations if observation.call in calls]


def _merge(
    locations: Sequence[ResponseLocation], homes: Mapping[ResponseLocation, Choice], decider: Decider
) -> list[list[ResponseLocation]]:
    """The locations that the user put in one table begin as a group, and no two such groups are ever joined."""
    group_of: dict[ResponseLocation, list[ResponseLocation]] = {}
    starts: dict[Hashable, list[ResponseLocation]] = defaultdict(list)
    for location in locations:
        group_of[location] = starts[homes.get(location, location)]
        group_of[location].append(location)
    objects = {location: _samples(location) for location in locations}
    common = common_values(objects.values())

    def join(one: ResponseLocation, other: ResponseLocation) -> None:
        kept, gone = group_of[one], group_of[other]
        if gone[0] in homes:
            kept, gone = gone, kept
        if kept is not gone and gone[0] not in homes:
            kept += gone
            group_of.update(dict.fromkeys(gone, kept))

    def overlap(one: ResponseLocation, other: ResponseLocation) -> float:
        return len(one.members & other.members) / min(len(one.members), len(other.members))

    related = related_pairs(objects, common)
    pairs = [(one, other) for one, other in related if one.key == other.key and overlap(one, other) >= 0.5]
    for location in (location for location in locations if location.twin in group_of):
        join(location.twin or location, location)
    for one, other in pairs:
        if group_of[one] is not group_of[other] and _share_rows(one, other, objects, common):
            join(one, other)
    first = {location: group[0] for location, group in group_of.items()}

    def ask(one: ResponseLocation, other: ResponseLocation, *, likely: bool) -> None:
        """Decide on two groups that share no row."""
        names, tools = (first[one].name, first[other].name), (one.endpoint.tool.name, other.endpoint.tool.name)
        if decider.affirms("tables", " and ".join(sorted(names)), (min(names),), tools, likely=likely):
            join(one, other)

    for one, other in pairs:
        if group_of[one] is group_of[other]:
            continue
        if _same_place(one, other) or (overlap(one, other) >= 0.7 and _same_role(one, other, group_of)):
            ask(one, other, likely=True)
    for one, other in related:
        if group_of[one] is not group_of[other]:
            if _renamed_key(one, other, objects[one], objects[other]):
                ask(*sorted((one, other), key=lambda location: location.listed), likely=True)
            elif _is_view_beneath(one, other, objects) or _is_view_beneath(other, one, objects):
                ask(one, other, likely=True)
    return list({id(group): group for group in group_of.values()}.values())


def _samples(location: ResponseLocation) -> Samples:
    found: Samples = defaultdict(list)
    for observation in location.observations:
        if len(seen := found[key_of(observation)]) < 4 and observation.core not in seen:
            seen.append(observation.core)
    return found


def _share_rows(
    one: ResponseLocation,
    other: ResponseLocation,
    objects: Mapping[ResponseLocation, Samples],
    common: Container[tuple[str, str]],
) -> bool:
    """A telling key that both have counts for something where their objects have one form, or one name."""
    ours, theirs, verdicts = objects[one], objects[other], []
    are_namesakes = not set(one.nouns[:1]).isdisjoint(other.nouns[:1])
    for key in [key for key in ours if key in theirs][:20]:
        agreement = max(_agreement(a, b, one.key, common) for a in ours[key] for b in theirs[key])
        is_same_form = ours[key][0].keys() == theirs[key][0].keys() and len(ours[key][0]) > 2
        is_akin = conventions.is_distinctive(key[-1]) and (is_same_form or are_namesakes)
        verdicts.append(agreement + conventions.looks_random(key[0]) + is_akin)
    return bool(verdicts) and sum(verdict > 0 for verdict in verdicts) > len(verdicts) / 2


def _agreement(one: Json, other: Json, key: tuple[str, ...], common: Container[tuple[str, str]] = ()) -> float:
    """Above zero when two objects agree on telling members more than they differ, or each has a story of its own."""

    shared = one.keys() & other.keys() - set(key)
    is_subset = len(shared) + len(key) >= max(3, min(len(one), len(other)))
    score = 0.5 * (is_subset and all(one[name] == other[name] for name in shared))
    for name in shared:
        if is_scalar(one[name]) and is_scalar(other[name]) and not is_blank(one[name]):
            weight = 3 if normal(name) in lexicon.LABELS else 1
            score += weight * is_telling(name, one[name], common) if same(one[name], other[name]) else -0.5 * weight
    own = (
        [v for n, v in a.items() if n not in b and type(v) is str and is_telling(n, v, common)]
        for a, b in ((one, other), (other, one))
    )
    ours, theirs = own
    return score + 1 if _spell_alike(ours, theirs) else score - min(1, len(ours), len(theirs))


def _spell_alike(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether one object's only text of its own is made of the other's, as a name is of a first and a last name."""
    short, long = sorted((ours, theirs), key=len)
    return len(short) == 1 and (short[0] in long or set(short[0].split()) <= set(long))


def _same_place(one: ResponseLocation, other: ResponseLocation) -> bool:
    """Whether a delete answers on the route where a read shows rows."""
    ours, theirs = one.endpoint, other.endpoint
    same_route = ours.route == theirs.route and not ours.tool.operation and not one.parent and not other.parent
    return same_route and {ours.tool.method, theirs.tool.method} == {"GET", "DELETE"} and one.listed == other.listed


def _same_role(
    one: ResponseLocation, other: ResponseLocation, group_of: dict[ResponseLocation, list[ResponseLocation]]
) -> bool:
    """Whether two locations that share no row stand in the same place all the same."""
    if one.parent and other.parent:
        return group_of[one.parent] is group_of[other.parent] and name_of(one.pointer) == name_of(other.pointer)
    are_read = all(any(each.endpoint.reads and not each.parent for each in group_of[end]) for end in (one, other))
    if one.parent or other.parent:
        inner, outer = (one, other) if one.parent else (other, one)
        is_named_so = any(likeness(name, theirs) == 1 for name in inner.nouns for theirs in outer.nouns)
        return is_named_so and (_names_them(outer) or not are_read)
    if are_read:
        shorter, longer = sorted((one.endpoint.route, other.endpoint.route), key=len)
        return (
            one.endpoint.reads
            and other.endpoint.reads
            and longer in ((*shorter, None), (*shorter, *[None] * len(one.key)))
            and not one.endpoint.tool.operation
        )
    return one.endpoint.noun == other.endpoint.noun and one.nouns[:1] == other.nouns[:1]


def _renamed_key(one: ResponseLocation, other: ResponseLocation, ours: Samples, theirs: Samples) -> bool:
    """Whether two reads show the same rows, each with its own name for the key."""
    plain = all(len(location.key) == 1 and normal(location.key[0]) in lexicon.KEY_NAMES for location in (one, other))
    tops = all(location.endpoint.reads and not location.parent for location in (one, other))
    shared = [key for key in ours if key in theirs and conventions.is_distinctive(key[0])]
    return plain and tops and one.key != other.key and len(shared) >= max(2, 0.7 * min(len(ours), len(theirs)))


def _is_view_beneath(
    view: ResponseLocation, listing: ResponseLocation, objects: dict[ResponseLocation, Samples]
) -> bool:
    """Whether a read beneath a list says more of the rows whose keys it is sent, as `/charts/starred?ids=1,2` does."""
    ours, theirs = view.endpoint, listing.endpoint
    if view.key != listing.key or view.parent or listing.parent or not (listing.listed and ours.reads and theirs.reads):
        return False
    is_beneath = ours.route[:-1] == theirs.route and not ours.tool.operation
    asked = all(key_of(observation)[-1] in observation.call.carried for observation in view.observations)
    return is_beneath and asked and objects[view].keys() <= objects[listing].keys()


def _is_receipt(group: Sequence[ResponseLocation], groups: Sequence[Sequence[ResponseLocation]]) -> bool:
    """Whether only writes answer with these objects, to say which of another table's rows they wrote."""
    if any(len(location.members) > 4 or location.endpoint.reads or location.parent for location in group):
        return False
    read = {
        key_of(s) for other in groups for location in other if location.endpoint.reads for s in location.observations
    }
    keys = {key_of(observation) for location in group for observation in location.observations}
    return len(keys & read) > len(keys) / 2


def _is_about_others(group: Sequence[ResponseLocation], groups: Sequence[Sequence[ResponseLocation]]) -> bool:
    """Whether objects only repeat the key of another table's row, as its statistics or its details do."""
    if any(location.listed or location.key[1:] for location in group):
        return False
    observations = [observation for location in group for observation in location.observations]
    keys = {key_of(observation)[0] for observation in observations}
    is_asked = all(s.call.endpoint.reads and key_of(s)[0] in s.call.inputs["path"].values() for s in observations)
    is_part = all(location.parent and not conventions.is_id(location.key[0]) for location in group)
    is_view = is_asked and not any(location.parent for location in group)
    if not (is_view or is_part) or not all(map(conventions.is_distinctive, keys)):
        return False
    lists = (other for other in groups if any(location.listed and not location.parent for location in other))
    listed = ({key_of(s)[-1] for location in other for s in location.observations} for other in lists)
    return any(len(keys & others) > len(keys) / 2 for others in listed)


def _objects_in(value: Json) -> list[Json]:
    parts = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
    return [value] * isinstance(value, dict) + [found for part in parts for found in _objects_in(part)]


def _holds_rows(group: Sequence[ResponseLocation], sent: set[Hashable]) -> bool:
    """Objects seen only inside rows are rows when several rows share them and no client wrote them."""
    if any(location.parent is None for location in group):
        return True
    keys = [observation.key[0] for observation in group[0].observations[:20]]
    is_minted = all(conventions.looks_random(key) or type(key) is int for key in keys)
    if (
        not (is_minted or conventions.names_key(group[0].key[0]))
        or len(set().union(*(location.members for location in group))) < 2
    ):
        return False
    holders: dict[tuple[str, ...], dict[tuple[str, ...], Json]] = defaultdict(dict)
    for location in group:
        assert location.parent
        outer = {(s.call, s.at): key_of(s) for s in location.parent.observations}
        for observation in location.observations if len(location.pointer) - len(location.parent.pointer) <= 3 else ():
            holders[key_of(observation)][outer[observation.call, observation.at[: len(location.parent.pointer)]]] = (
                observation.core
            )
    shared = [list(copies.values()) for copies in holders.values() if len(copies) > 1]
    alike = sum(copies[0] == copies[-1] or _agreement(copies[0], copies[-1], group[0].key) >= 3 for copies in shared)
    written = any(frozen(observation.core) in sent for location in group for observation in location.observations[-20:])
    return alike > len(shared) / 2 and not written


def _prune(locations: Sequence[ResponseLocation]) -> dict[ResponseLocation, None]:
    """Drop the locations that lie within an opaque part of a row."""
    kept: dict[ResponseLocation, None] = {}
    for location in locations:
        within = location.pointer[len(location.parent.pointer) :] if location.parent else location.pointer
        if (location.parent is None or location.parent in kept) and "*" not in within[:-1]:
            kept[location] = None
    return kept


def _table(group: list[ResponseLocation], others: Sequence[TableDraft], decider: Decider) -> TableDraft:
    votes: dict[str, float] = defaultdict(float)
    for location in group:
        for place, name in enumerate(location.nouns):
            votes[name] += (20 if _names_them(location) else 1) * (2 - place / 2)
    usual = plural(max(votes, key=votes.__getitem__, default="item"))
    table = TableDraft(name_table(usual, [location.name for location in group], others, decider), group[0].key, group)
    table.aliases = {
        name
        for location in group
        for name in location.nouns[: 2 if _names_them(location) else 1]
        if _names_them(location) or location.pointer
    }
    for location in group:
        location.table = table
    return table


def _names_them(location: ResponseLocation) -> bool:
    """Whether a location's route is likely to be named for its rows. A write may answer with a row that it acts on."""
    return location.parent is None and (location.endpoint.reads or not location.endpoint.tool.parameters)


def _attach(location: ResponseLocation) -> None:
    """Tie a location to its endpoint or its parent, and each of its observations to its call and its holder."""
    if location.parent:
        location.parent.children[location.pointer[len(location.parent.pointer) :]] = location
        outer = {(s.call, s.at): s for s in location.parent.observations}
    else:
        location.endpoint.locations.append(location)
    for observation in location.observations:
        observation.call.observations.append(observation)
        if location.parent:
            observation.holder = outer[observation.call, observation.at[: len(location.parent.pointer)]]
