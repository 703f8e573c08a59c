"""Choose the members that identify the objects at each site."""

from collections.abc import Iterable, Mapping, Sequence

from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Sighting, Site
from reapipe.learn.rows.key_candidates import Key, KeyCandidates, Uses, has_key, mostly_has, tells_apart
from reapipe.learn.schema import Decider
from reapipe.model import lexicon
from reapipe.model.tools import Tool
from reapipe.model.values import HIDDEN, text
from reapipe.model.words import normal, snake

CHOSEN_KEY = HIDDEN + "key"


def give_keys(sites: Sequence[Site], calls: Sequence[Call], told: Mapping[str, str], decider: Decider) -> None:
    """Try the key that the user gave, then the best that the data allows, and last one that each parent chooses."""
    uses, tools = Uses(calls), list({call.endpoint.tool.name: call.endpoint.tool for call in calls}.values())
    for site in sites:
        _give_key(site, _told_key(site, told))
    families = _families(site for site in sites if not site.key)
    while families:
        family = families.pop(0)
        options = KeyCandidates(family, uses).options()
        if (declared := _declared_key(family, tools)) and not set(declared) < set(options[0]):
            options.insert(normal("".join(options[0])) in lexicon.KEY_NAMES, declared)
        key = decider.choose("keys", family[0].name, options, (site.endpoint.tool.name for site in family))
        for site in (site for site in family if key and tells_apart(site, key)):
            _give_key(site, key)
        if any(site.key for site in family):
            families += _families(site for site in family if not site.key)
    for site in (site for site in sites if len(site.key) > 1):
        _agree_on_key(site, sites)
    beneath = [site for site in sites if site.endpoint.reads and site.endpoint.tool.parameters]
    for item in beneath:
        if not item.key and not item.pointer and len(item.endpoint.tool.parameters) > 1:
            _give_chosen_keys(item, beneath)


def key_of(sighting: Sighting) -> tuple[str, ...]:
    return tuple(map(text, sighting.key))


def _give_key(site: Site, key: Key) -> None:
    if key and mostly_has(site, key) and any(each.value.get(key[-1]) != "" for each in site.sightings):
        site.key = key
        for sighting in site.sightings:
            sighting.key = tuple(sighting.value[name] for name in key) if has_key(sighting.value, key) else ()


def _agree_on_key(site: Site, sites: Sequence[Site]) -> None:
    """Where a list tells the same rows apart by a part of this key, drop the rest if it never varies or is idle."""
    whole = [each.value for other in sites if other.key == site.key for each in other.sightings if each.key]
    for other in (
        other for other in sites if other.key and set(other.key) < set(site.key) and other.pointer[-1:] == ("*",)
    ):
        parts = {tuple(text(each[name]) for name in other.key) for each in whole}
        is_alike = len(site.members & other.members) >= min(len(site.members), len(other.members)) / 2
        if is_alike and set(site.key) <= other.members and not parts.isdisjoint(map(key_of, other.sightings)):
            rests = {tuple(text(each[name]) for name in site.key if name not in other.key) for each in whole}
            is_enough = len(parts) == len({tuple(text(each[name]) for name in site.key) for each in whole})
            if is_enough and (len(rests) == 1 or conventions.is_id(other.key[0])):
                _give_key(site, other.key)
                return


def _give_chosen_keys(item: Site, sites: Sequence[Site]) -> None:
    """Where each parent chooses the key of its rows, take the member that their item route asks for."""
    asked = [_member_asked_for(sighting) for sighting in item.sightings]
    names = list(dict.fromkeys(filter(None, asked)))
    if not all(asked) or len(names) < 2:
        return
    parent = item.endpoint.route[: item.endpoint.route.index(None) + 1]
    for site in (site for site in sites if site.endpoint.route[: len(parent)] == parent):
        lists_them = site.pointer[-1:] == ("*",) and len(site.members & item.members) > len(site.members) / 2
        if site is item or lists_them:
            site.key = (CHOSEN_KEY,)
            for sighting in site.sightings:
                sighting.key = next(((sighting.value[name],) for name in names if name in sighting.value), ())


def _member_asked_for(sighting: Sighting) -> str | None:
    *_, last = sighting.call.inputs["path"].values()
    return next((name for name, value in sighting.value.items() if text(value) == last), None)


def _told_key(site: Site, keys: Mapping[str, str]) -> tuple[str, ...]:
    for table, spelt in keys.items():
        key = tuple(part.strip() for part in spelt.split(","))
        if normal(table) in map(normal, site.nouns) and mostly_has(site, key):
            return key
    return ()


def _families(sites: Iterable[Site]) -> list[list[Site]]:
    """Sites whose objects have much the same members."""
    families: list[tuple[set[str], list[Site]]] = []
    for members, site in sorted(((site.members, site) for site in sites), key=lambda pair: -len(pair[0])):
        for known, family in families:
            shared = len(members & known)
            if shared >= 0.6 * len(members | known) or (shared == len(members) >= 3):
                family.append(site)
                break
        else:
            families.append((members, [site]))
    return [family for _, family in families]


def _declared_key(family: Sequence[Site], tools: Sequence[Tool]) -> tuple[str, ...]:
    """The members after which a declared template names its last parameters, as `/beds/{house}/{place}` does."""
    for site in family:
        members = {snake(name): name for name in site.members}
        for tool in (tool for tool in tools if tool.declared_key):
            key = tuple(members.get(name, "") for name in tool.declared_key)
            is_its_route = site.endpoint.tool.template in (tool.template, tool.template.rsplit("/", len(key))[0])
            if is_its_route and all(key) and all(tells_apart(other, key) for other in family):
                return key
    return ()
