"""Rank the members that could identify some objects, by what the capture shows of them.

A key is unique in every list, stays the same while its row changes, and is either made up by the application or used
to address rows. Among the members that pass, a conventional name goes first.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, combinations, pairwise

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Observation, ResponseLocation
from reapipe.learn.sampling import spread
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.inputs import name_of
from reapipe.model.values import frozen, is_scalar, number, text
from reapipe.model.words import likeness, normal, stems

Key = tuple[str, ...]

_MOST_OBSERVATIONS, _MOST_MEMBERS, _MOST_PARTS, _MOST_OPTIONS = 120, 60, 8, 3
_NAMED_ID, _OWN_ID, _MINTED, _ASKED, _ADDRESSED, _NATURAL = 12, 5, 3.5, 3, 1.5, 1
"""What each sign of a key counts for."""
_WORD = re.compile(r"[A-Za-z_]+\d?")


class Uses:
    """The texts that requests carried."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self.in_paths = {value for call in calls if not call.failed for value in call.inputs["path"].values()}
        self.writes_before = list(accumulate(call.writes or call.follows_gap for call in calls))
        self.written = {value for call in calls if call.writes for value in call.carried}
        self.addresses = {frozenset(call.inputs["path"].values()) for call in calls if not call.failed}
        """What each path held."""
        self.beneath: dict[tuple[str | None, ...], set[str]] = defaultdict(set)
        """The values that followed each route."""
        for call in (call for call in calls if not call.failed):
            for name, value in call.inputs["path"].items():
                self.beneath[call.endpoint.prefix(("path", name))[:-1]].add(value)


class KeyCandidates:
    """The possible keys of a family of locations, which show objects with much the same members."""

    def __init__(self, family: Sequence[ResponseLocation], uses: Uses) -> None:
        self._family, self._uses = family, uses
        self._observations = [
            s for location in family for s in spread(location.observations, 1 + _MOST_OBSERVATIONS // len(family))
        ]
        self._objects = [observation.value for observation in self._observations]
        names = dict.fromkeys(name for location in family for name in location.observations[0].value)
        values = {name: [each[name] for each in self._objects if is_scalar(each.get(name))] for name in names}
        self._values = {
            name: held for name, held in values.items() if set(held) - {""} and _could_be_key(name, held[0])
        }
        self._is_read = any(location.endpoint.reads for location in family)
        self._is_listed = any(location.pointer.count("*") == 1 and location.pointer[-1] == "*" for location in family)

    def options(self) -> list[Key]:
        """The best first. No key at all is an option too, and comes before those that nothing speaks for."""
        merits = {name: self._merit(name) for name in list(self._values)[:_MOST_MEMBERS]}
        ranked = sorted(merits, key=lambda name: -merits[name])
        made_up = [(name,) for name in ranked if merits[name] >= _MINTED and self._is_surrogate(name)]
        varying = [name for name in ranked if not self._may_be_constant(name)]
        chosen = [self._scoped(name) for name in varying if merits[name] > 0 and self._is_read]
        keys = [self._under_parent(key) for key in (*made_up, *self._addresses(), *chosen)]
        likely = [key for key in dict.fromkeys(keys) if self._is_unique(key)][:_MOST_OPTIONS]
        if likely and not self._are_entries() and self._has_namesakes(likely[0]):
            return [(), *likely]
        if likely or not (self._is_read and self._is_listed):
            return [*likely, *[()] * (not made_up or not likely)]
        last = next(self._compounds(), None)
        return [()] if last is None else [last, ()] if self._is_written(last) else [(), last]

    def _merit(self, name: str) -> float:
        if normal(name) in lexicon.KEY_NAMES:
            return _NAMED_ID - lexicon.KEY_NAMES.index(normal(name)) / len(lexicon.KEY_NAMES)
        natural = normal(name) in lexicon.NATURAL_KEYS and self._is_listed and not self._are_entries()
        return (
            (_OWN_ID + (stems(name)[-1:] == ("id",))) * self._is_own_id(name)
            + _MINTED * self._is_minted(name)
            + _ASKED * self._asked.get(name, 0)
            + _ADDRESSED * (self._is_listed and self._is_addressed(name))
            + (_NATURAL - lexicon.NATURAL_KEYS.index(normal(name)) / 20 if natural else 0)
        )

    def _are_entries(self) -> bool:
        return {"key", "value"} <= set(map(normal, self._values)) and not self._asked

    def _may_be_constant(self, name: str) -> bool:
        """Whether lone objects all hold one value, which no request asks for by the end of its path or by name."""
        if any("*" in location.pointer for location in self._family) or len(set(self._values[name])) > 1:
            return False
        if not any(location.endpoint.tool.parameters for location in self._family):
            return name not in self._asked
        is_named = conventions.names_key(name) or normal(name) in lexicon.PATH_KEYS
        return not is_named and all(location.endpoint.route[-1] is not None for location in self._family)

    def _is_surrogate(self, name: str) -> bool:
        """Whether a member was made up to be a key, and so stands whatever else is unique."""
        is_named = normal(name) in lexicon.KEY_NAMES
        return is_named or (self._is_read and self._is_minted(name) and not self._names_another(name))

    def _names_another(self, name: str) -> bool:
        return conventions.names_key(name) and not self._is_own_id(name) and name not in self._asked

    def _is_own_id(self, name: str) -> bool:
        """Whether it is named as the id of what the route or the answer calls these objects: `dag_id` in `/dags`."""
        nouns = (noun for location in self._family for noun in (*location.nouns, *location.endpoint.nouns))
        stem = "_".join(stems(name)[:-1])
        return conventions.names_key(name) and any(likeness(stem, noun) >= 0.5 for noun in nouns)

    def _is_minted(self, name: str) -> bool:
        """Whether its values are random tokens or serial numbers that last as long as their rows."""
        values = list(dict.fromkeys(self._values[name]))
        if self._names_another(name) or (len(values) < 2 and name not in self._asked) or not self._is_stable(name):
            return False
        if all(map(conventions.looks_random, values)):
            return name in self._asked or self._leads(name) or (self._is_listed and not self._asked)
        serials = [found for value in values if type(found := number(value)) is int and 0 <= found < 10**9]
        if len(serials) < len(values) or conventions.has(name, lexicon.COUNTS | lexicon.POSITIONS):
            return False
        is_envelope = all("*" not in location.pointer and location.endpoint.reads for location in self._family)
        is_dense = self._is_listed and self._is_addressed(name) and _is_dense(serials)
        return name in self._asked or (self._leads(name) and not is_envelope) or is_dense

    def _leads(self, name: str) -> bool:
        """Whether objects begin with it, though their members are in no alphabetical order."""
        having = [list(each) for each in self._objects if name in each]
        return all(names[0] == name for names in having) and any(len(n) == 2 or n != sorted(n) for n in having)

    def _is_stable(self, name: str) -> bool:
        """Whether no two objects have one value and little else in common, or differ in it and in little else."""
        by_value, by_other = defaultdict(list), defaultdict(list)
        for session, each in ((s.call.session, s.value) for s in self._observations if is_scalar(s.value.get(name))):
            by_value[session, each[name]].append(each)
            for other in (other for other in self._asked if other != name and is_scalar(each.get(other))):
                by_other[session, other, each[other]].append(each)
        shared = [resemblance(*pair, name) < 1 / 3 for group in by_value.values() for pair in pairwise(group)]
        moves = (
            a[name] != b[name] and resemblance(a, b, name) > 2 / 3 for g in by_other.values() for a, b in pairwise(g)
        )
        return sum(shared) <= len(shared) / 4 and not any(moves)

    def _is_addressed(self, name: str) -> bool:
        """Whether paths hold its values. For small numbers, that must be a path beneath the objects' own."""
        values = set(map(text, self._values[name]))
        beneath = set().union(*(self._uses.beneath.get(location.endpoint.route, ()) for location in self._family))
        return (
            any(map(conventions.is_distinctive, values & self._uses.in_paths))
            or len(values & beneath) > len(beneath) / 2
        )

    def _is_written(self, key: Key) -> bool:
        tuples = {tuple(text(each.get(name)) for name in key) for each in self._objects}
        return any(
            self._uses.written.issuperset(parts) and any(map(conventions.is_distinctive, parts)) for parts in tuples
        )

    @cached_property
    def _asked(self) -> dict[str, float]:
        """How often each member of a lone object repeats what the request asked for."""
        lone = [observation for observation in self._observations if "*" not in observation.location.pointer]
        hits = Counter[str]()
        for observation in lone:
            call, path = observation.call, list(observation.call.inputs["path"].values())
            for name in self._values:
                if (value := text(observation.value.get(name))) in path:
                    hits[name] += 2 if value == path[-1] and call.status != 201 else 1
                elif value in call.carried and _looks_up(call, name, value) and self._is_shown_unasked(name, value):
                    hits[name] += 2
        by_chance = {
            name for name in hits if hits[name] <= len(lone) / 4 and not isinstance(self._values[name][0], str)
        }
        return {name: count / max(hits.values()) for name, count in hits.items() if name not in by_chance}

    def _is_shown_unasked(self, name: str, value: str) -> bool:
        showing = (s.call for s in self._observations if text(s.value.get(name)) == value)
        return any(value not in call.carried or not call.endpoint.reads for call in showing)

    def _addresses(self) -> Iterator[Key]:
        """The members that a request asks for together, as a host and a name do in `/queues/{host}/{name}`."""
        texts = [name for name, values in self._values.items() if isinstance(values[0], str)]
        found = Counter[Key]()
        for observation in (
            observation for observation in self._observations if "*" not in observation.location.pointer
        ):
            path = observation.call.inputs["path"].values()
            parts = [next((name for name in texts if observation.value.get(name) == value), "") for value in path]
            if len(parts) > 1 and all(parts) and len(set(parts)) == len(parts) and observation.call.endpoint.reads:
                found[tuple(parts)] += 1
        yield from (key for key, _ in found.most_common(1))
        if not any(self._is_unique((name,)) for name in self._asked):
            yield from combinations((name for name in self._values if name in self._asked), 2)

    def _under_parent(self, key: Key) -> Key:
        """A key that two rows have at once, with the member that tells them apart and is constant in each list."""
        if key[1:] or conventions.is_id(key[0]):
            return key
        lists, namesakes = defaultdict(list), defaultdict(list)
        for each in (each for each in self._observations if has_key(each.value, key) and each.call.endpoint.reads):
            namesakes[self._uses.writes_before[each.call.time], each.value[key[0]]].append(each.value)
            lists[each.call, each.location].append(each.value)
        for name in (name for name in self._values if conventions.names_key(name) or self._is_sent_for_lists(name)):
            counts = (
                [len({text(each.get(name)) for each in group}) for group in by.values()] for by in (lists, namesakes)
            )
            within, across = counts
            if name not in key and set(within) == {1} and max(across) > 1:
                return name, *key
        return key

    def _is_sent_for_lists(self, name: str) -> bool:
        listed = [
            each for each in self._observations if each.location.pointer[-1:] == ("*",) and each.call.endpoint.reads
        ]
        return bool(listed) and all(text(each.value.get(name)) in each.call.carried for each in listed)

    def _scoped(self, name: str) -> Key:
        """A member that was only seen to be unique under one parent, with those that name the parent."""
        is_global = any(not location.endpoint.tool.parameters for location in self._family)
        is_enough = is_global or name in self._asked or self._is_own_id(name)
        return (name,) if is_enough else (*(other for other in self._scope if other != name), name)

    @cached_property
    def _scope(self) -> list[str]:
        """The members that hold a part of the path in all the objects of some list."""
        lists = [location for location in self._family if location.pointer[-1:] == ("*",) and location.endpoint.reads]
        texts = (name for name, values in self._values.items() if _is_part(name, values))
        return [
            name for name in texts if any(all(is_in_path(s, name) for s in location.observations) for location in lists)
        ]

    def _compounds(self) -> Iterator[Key]:
        """The smallest sets of texts and references that are unique, with those that name the list's parent."""
        parts = [name for name, values in self._values.items() if _is_part(name, values)]
        parts = sorted(parts, key=lambda name: not self._is_addressed(name))[:_MOST_PARTS]
        scope = self._scope
        free = [name for name in parts if name not in scope]
        for size in range(not scope, 4):
            keys = (tuple(n for n in self._values if n in (*scope, *more)) for more in combinations(free, size))
            yield from sorted(filter(self._is_unique, keys), key=lambda key: not self._fills_a_path(key))

    def _fills_a_path(self, key: Key) -> bool:
        return any(frozenset(text(each.get(name)) for name in key) in self._uses.addresses for each in self._objects)

    def _is_unique(self, key: Key) -> bool:
        having = [location for location in self._family if has_key(location.observations[0].value, key)]
        if len(key) == 1 and normal(key[0]) in lexicon.KEY_NAMES:
            return any(tells_apart(location, key) for location in having)
        return bool(having) and all(tells_apart(each, key) and not self._is_shared(each, key) for each in having)

    def _has_namesakes(self, key: Key) -> bool:
        """Whether the keys are words, and one answer shows different objects with the same: two forms' field `name`.

        Rows that a request names are rows all the same, and differ only in what each list says of them.
        """
        words = {text(value) for name in key for value in self._values[name]}
        if not all(_WORD.fullmatch(word) for word in words) or words & (self._uses.in_paths | self._uses.written):
            return False
        first: dict[Hashable, Json] = {}
        nested = (
            each for location in self._family if location.pointer.count("*") > 1 for each in location.observations
        )
        return any(
            first.setdefault((each.call, each.location, *(each.value[name] for name in key)), each.value) != each.value
            for each in nested
            if has_key(each.value, key)
        )

    def _is_shared(self, location: ResponseLocation, key: Key) -> bool:
        """Whether items that differ, and were read by different names with no write between, had the same key."""
        is_item = location.endpoint.reads and location.endpoint.route[-1:] == (None,) and "*" not in location.pointer
        if not is_item or any(is_in_path(each, key[-1]) for each in location.observations):
            return False
        items: dict[Hashable, dict[str, Json]] = defaultdict(dict)
        for each in location.observations:
            *parents, name = each.call.inputs["path"].values()
            moment = self._uses.writes_before[each.call.time]
            items[moment, *parents, *(text(each.value.get(part)) for part in key)][name] = each.value
        return sum(len(set(map(frozen, named.values()))) - 1 for named in items.values()) > 1


def has_key(value: Json, key: Key) -> bool:
    return all(is_scalar(value.get(name)) for name in key)


def mostly_has(location: ResponseLocation, key: Key) -> bool:
    """Whether objects have a key, except in calls that may have asked for other members only."""
    lacking = {observation.call for observation in location.observations if not has_key(observation.value, key)}
    if not location.endpoint.reads:
        return ("*" not in location.pointer and len(lacking) < len(location.observations)) or not lacking
    if not any(s.call in lacking and s.call.asks_for((*s.at, key[0])) for s in location.observations):
        return not lacking or any(observation.call not in lacking for observation in location.observations)
    choosy = all(call.endpoint.reads and (call.inputs["query"] or call.inputs.get("body")) for call in lacking)
    return choosy and len(lacking) < len({observation.call for observation in location.observations}) / 2


def tells_apart(location: ResponseLocation, key: Key) -> bool:
    """Whether every object has the key, and objects in one list differ in it. An `id` may repeat now and then."""
    if normal(text(location.observations[0].value.get(key[0]))) == normal(key[0]) and "*" not in location.pointer:
        return False  # The object describes the members of rows, as `{"id": "Id", "name": "Name"}` does.
    share = 0.8 if normal(key[0]) in lexicon.KEY_NAMES else 1
    lists = defaultdict(list)
    for observation in location.observations if "*" in location.pointer else ():
        if has_key(observation.value, key):
            lists[observation.call, observation.at[:-1]].append(tuple(observation.value[name] for name in key))
    distinct = sum(len(set(keys)) for keys in lists.values())
    return mostly_has(location, key) and distinct >= share * sum(map(len, lists.values()))


def _could_be_key(name: str, value: Json) -> bool:
    if normal(name) in lexicon.KEY_NAMES:
        return True
    is_paging = conventions.has(name, lexicon.PAGE_FACTS) or normal(name) in ("offset", "limit")
    return not (isinstance(value, float) or read_clock(value) or is_paging)


def _is_part(name: str, values: Sequence[Json]) -> bool:
    return isinstance(values[0], str) or conventions.names_key(name)


def is_in_path(observation: Observation, name: str) -> bool:
    return text(observation.value.get(name)) in observation.call.inputs["path"].values()


def _is_dense(serials: Sequence[int]) -> bool:
    return max(serials) - min(serials) < 3 * len(serials)


def resemblance(one: Json, other: Json, but: str) -> float:
    """The share of their other telling members in which two objects agree."""
    if one == other:
        return 1
    shared = ((name, value) for name, value in one.items() if value and name != but and name in other)
    telling = [name for name, value in shared if conventions.is_distinctive(value)]
    return sum(one[name] == other[name] for name in telling) / len(telling) if telling else 0.5


def _looks_up(call: Call, member: str, value: str) -> bool:
    sent = (name_of(pointer) for pointer in call.endpoint.arguments if text(call.sent(pointer)) == value)
    paging = lexicon.LIMITS | lexicon.OFFSETS | lexicon.PAGES | lexicon.SEARCHES
    return call.endpoint.reads and any(normal(name) not in paging and likeness(name, member) for name in sent)
