"""Choose the members that identify the objects at each location."""

from collections.abc import Iterable, Sequence

from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Observation, ResponseLocation
from reapipe.learn.rows.key_candidates import Key, KeyCandidates, Uses, has_key, mostly_has, tells_apart
from reapipe.learn.rows.unstable_ids import find_unstable_ids
from reapipe.learn.schema import Decider
from reapipe.model import lexicon
from reapipe.model.tools import Tool
from reapipe.model.values import HIDDEN, text
from reapipe.model.words import normal, snake

CHOSEN_KEY = HIDDEN + "key"


def give_keys(locations: Sequence[ResponseLocation], calls: Sequence[Call], decider: Decider) -> None:
    """Try the best key that the data allows, and then one that each parent chooses."""
    uses, tools = Uses(calls), list({call.endpoint.tool.name: call.endpoint.tool for call in calls}.values())
    families = _families(locations)
    unstable = find_unstable_ids(locations)
    declaring = [tool for tool in tools if tool.declared_key]
    while families:
        family = families.pop(0)
        options = KeyCandidates(family, uses).options()
        options = list(dict.fromkeys((_shown_everywhere(options[0], family), *options)))
        if (lasting := unstable.get(options[0])) and _is_addressed_by(lasting, family, uses):
            options.insert(0, (lasting,))
        if (declared := _declared_key(family, declaring)) and not set(declared) < set(options[0]):
            options.insert(normal("".join(options[0])) in lexicon.KEY_NAMES, declared)
        key = decider.choose("keys", family[0].name, options, (location.endpoint.tool.name for location in family))
        for location in (location for location in family if key and tells_apart(location, key)):
            _give_key(location, key)
        if any(location.key for location in family):
            families += _families(location for location in family if not location.key)
    for location in (location for location in locations if len(location.key) > 1):
        _agree_on_key(location, locations)
    beneath = [location for location in locations if location.endpoint.reads and location.endpoint.tool.parameters]
    for item in beneath:
        if not item.key and not item.pointer and len(item.endpoint.tool.parameters) > 1:
            _give_chosen_keys(item, beneath)


def key_of(observation: Observation) -> tuple[str, ...]:
    return tuple(map(text, observation.key))


def _shown_everywhere(key: Key, family: Sequence[ResponseLocation]) -> Key:
    """The key, or a member that always equals it and that the views which lack it have, as `uuid` beside `id`."""
    having = [each.value for location in family for each in location.observations if has_key(each.value, key)]
    lacking = [location for location in family if not location.members.issuperset(key)]
    if len(key) != 1 or not lacking or not all(conventions.looks_random(each[key[0]]) for each in having):
        return key
    shared = sorted(set.intersection(*(location.members for location in family)))
    return next(((name,) for name in shared if all(each.get(name) == each[key[0]] for each in having)), key)


def _is_addressed_by(member: str, family: Sequence[ResponseLocation], uses: Uses) -> bool:
    return any(text(each.value.get(member)) in uses.in_paths for location in family for each in location.observations)


def _give_key(location: ResponseLocation, key: Key) -> None:
    if key and mostly_has(location, key) and any(each.value.get(key[-1]) != "" for each in location.observations):
        location.key = key
        for observation in location.observations:
            observation.key = tuple(observation.value[name] for name in key) if has_key(observation.value, key) else ()


def _agree_on_key(location: ResponseLocation, locations: Sequence[ResponseLocation]) -> None:
    """Where a list tells the same rows apart by a part of this key, drop the rest if it never varies or is idle."""
    whole = [each.value for other in locations if other.key == location.key for each in other.observations if each.key]
    for other in (
        other
        for other in locations
        if other.key and set(other.key) < set(location.key) and other.pointer[-1:] == ("*",)
    ):
        parts = {tuple(text(each[name]) for name in other.key) for each in whole}
        is_alike = len(location.members & other.members) >= min(len(location.members), len(other.members)) / 2
        if is_alike and set(location.key) <= other.members and not parts.isdisjoint(map(key_of, other.observations)):
            rests = {tuple(text(each[name]) for name in location.key if name not in other.key) for each in whole}
            is_enough = len(parts) == len({tuple(text(each[name]) for name in location.key) for each in whole})
            if is_enough and (len(rests) == 1 or conventions.is_id(other.key[0])):
                _give_key(location, other.key)
                return


def _give_chosen_keys(item: ResponseLocation, locations: Sequence[ResponseLocation]) -> None:
    """Where each parent chooses the key of its rows, take the member that their item route asks for."""
    asked = [_member_asked_for(observation) for observation in item.observations]
    names = list(dict.fromkeys(filter(None, asked)))
    if not all(asked) or len(names) < 2:
        return
    parent = item.endpoint.route[: item.endpoint.route.index(None) + 1]
    for location in (location for location in locations if location.endpoint.route[: len(parent)] == parent):
        lists_them = (
            location.pointer[-1:] == ("*",) and len(location.members & item.members) > len(location.members) / 2
        )
        if location is item or lists_them:
            location.key = (CHOSEN_KEY,)
            for observation in location.observations:
                observation.key = next(((observation.value[name],) for name in names if name in observation.value), ())


def _member_asked_for(observation: Observation) -> str | None:
    *_, last = observation.call.inputs["path"].values()
    return next((name for name, value in observation.value.items() if text(value) == last), None)


def _families(locations: Iterable[ResponseLocation]) -> list[list[ResponseLocation]]:
    """Locations whose objects have much the same members."""
    families: list[tuple[set[str], list[ResponseLocation]]] = []
    for members, location in sorted(
        ((location.members, location) for location in locations), key=lambda pair: -len(pair[0])
    ):
        for known, family in families:
            shared = len(members & known)
            if shared >= 0.6 * len(members | known) or (shared == len(members) >= 3):
                family.append(location)
                break
        else:
            families.append((members, [location]))
    return [family for _, family in families]


def _declared_key(family: Sequence[ResponseLocation], tools: Sequence[Tool]) -> tuple[str, ...]:
    """The members after which a declared template names its last parameters, as `/beds/{house}/{place}` does."""
    for location in family if tools else ():
        members = {snake(name): name for name in location.members}
        for tool in tools:
            key = tuple(members.get(name, "") for name in tool.declared_key)
            is_its_route = location.endpoint.tool.template in (tool.template, tool.template.rsplit("/", len(key))[0])
            if is_its_route and all(key) and all(tells_apart(other, key) for other in family):
                return key
    return ()
