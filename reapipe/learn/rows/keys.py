"""Choose the members that identify the objects at each site."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Sighting, Site
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.inputs import name_of
from reapipe.model.tools import Tool
from reapipe.model.values import HIDDEN, is_scalar, text
from reapipe.model.words import likeness, normal, snake, stems

CHOSEN_KEY = HIDDEN + "key"


def give_keys(sites: Sequence[Site], told: Mapping[str, str], tools: Sequence[Tool]) -> None:
    """Try the key that the user gave, then an `id`, then a natural key, and last one that each parent chooses."""
    for site in sites:
        _give_key(site, _told_key(site, told) or _plain_key(site))
    for family in _families(site for site in sites if not site.key):
        key = _declared_key(family, tools) or (
            _natural_key(family) if any(site.endpoint.reads for site in family) else ()
        )
        for site in family:
            _give_key(site, key)
    beneath = [site for site in sites if site.endpoint.reads and site.endpoint.tool.parameters]
    for item in beneath:
        if not item.key and not item.pointer and len(item.endpoint.tool.parameters) > 1:
            _give_chosen_keys(item, beneath)


def names_of(site: Site) -> list[str]:
    """What the answer and the route call a site's objects, the most telling first."""
    members = [conventions.nouns(step) for step in reversed(site.pointer) if isinstance(step, str)]
    own = [name for name in members if name and name not in lexicon.WRAPPERS][:1]
    return own + ([site.endpoint.noun] if not site.parent and site.endpoint.noun else [])


def key_of(sighting: Sighting) -> tuple[str, ...]:
    return tuple(map(text, sighting.key))


def _give_key(site: Site, key: tuple[str, ...]) -> None:
    if key and _mostly_has(site, key):
        site.key = key
        for sighting in site.sightings:
            sighting.key = tuple(sighting.value[name] for name in key) if _has_key(sighting.value, key) else ()


def _mostly_has(site: Site, key: tuple[str, ...]) -> bool:
    """Whether objects have a key, except in calls that may have asked for other members only."""
    lacking = {sighting.call for sighting in site.sightings if not _has_key(sighting.value, key)}
    if not site.endpoint.reads:
        return ("*" not in site.pointer and len(lacking) < len(site.sightings)) or not lacking
    if not any(s.call in lacking and s.call.asks_for((*s.at, key[0])) for s in site.sightings):
        return not lacking or any(sighting.call not in lacking for sighting in site.sightings)
    choosy = all(call.endpoint.reads and (call.inputs["query"] or call.inputs.get("body")) for call in lacking)
    return choosy and len(lacking) < len({sighting.call for sighting in site.sightings}) / 2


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


def _has_key(value: Json, key: tuple[str, ...]) -> bool:
    return all(is_scalar(value.get(name)) for name in key)


def _told_key(site: Site, keys: Mapping[str, str]) -> tuple[str, ...]:
    for table, spelt in keys.items():
        key = tuple(part.strip() for part in spelt.split(","))
        if normal(table) in map(normal, names_of(site)) and _mostly_has(site, key):
            return key
    return ()


def _plain_key(site: Site) -> tuple[str, ...]:
    """A member called `id`, or the like."""
    members = {normal(name): name for name in site.sightings[0].value}
    for name in lexicon.KEY_NAMES:
        if name in members and _tells_apart([site], (members[name],), 0.8):
            return (members[name],)
    return ()


def _tells_apart(sites: Sequence[Site], key: tuple[str, ...], share: float = 1) -> bool:
    """Whether every object has the key, and objects in one list differ in it."""
    lists = defaultdict(list)
    for sighting in (sighting for site in sites for sighting in site.sightings):
        if _has_key(sighting.value, key):
            lists[sighting.call, sighting.site, sighting.at[:-1]].append(tuple(sighting.value[name] for name in key))
    return all(_mostly_has(site, key) for site in sites) and all(
        len(set(keys)) >= share * len(keys) for keys in lists.values()
    )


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
            if is_its_route and all(key) and _tells_apart(family, key):
                return key
    return ()


def _natural_key(family: Sequence[Site]) -> tuple[str, ...]:
    """The member, or the pair, by which requests ask for these objects or that their name suggests."""
    first = family[0].sightings[0].value
    members = [name for name, value in first.items() if _could_be_key(name, value)]
    asked = _asked_for(family, members)
    nouns = {name for site in family for name in (*names_of(site), *site.endpoint.nouns)}
    top_list = any("*" in site.pointer and site.pointer.index("*") == len(site.pointer) - 1 for site in family)
    entries = {"key", "value"} <= set(map(normal, first)) and not asked

    def merit(name: str) -> float:
        stem = "_".join(stems(name)[:-1])
        own_id = conventions.names_key(name) and any(likeness(stem, noun) >= 0.5 for noun in nouns)
        natural = normal(name) in lexicon.NATURAL_KEYS and top_list and not entries
        rank = lexicon.NATURAL_KEYS.index(normal(name)) if natural else 0
        return 4 * own_id + (stems(name)[-1:] == ("id",)) * own_id + 3 * asked.get(name, 0) + natural * (1 - rank / 20)

    ranked = sorted((name for name in members if merit(name) > 0), key=merit, reverse=True)
    sought = [name for name in ranked if name in asked]
    singles = [(name,) for name in ranked]
    pairs: list[tuple[str, ...]] = list(combinations(sorted(sought, key=members.index), 2))
    for key in [*singles[:1], *pairs, *singles[1:]]:
        if _tells_apart([site for site in family if _has_key(site.sightings[0].value, key)], key):
            return key
    return ()


def _could_be_key(name: str, value: Json) -> bool:
    numbering = conventions.names_key(name) or conventions.has(name, lexicon.NUMBERS)
    paging = conventions.has(name, lexicon.PAGE_FACTS)
    return is_scalar(value) and not read_clock(value) and (isinstance(value, str) or numbering) and not paging


def _asked_for(family: Sequence[Site], members: Sequence[str]) -> dict[str, float]:
    """How often each member of a lone object repeats what the request asked for."""
    cells = [(s, name, text(s.value.get(name))) for site in family for s in site.sightings for name in members]
    unasked = {(name, value) for s, name, value in cells if value not in s.call.carried or not s.call.endpoint.reads}
    hits = Counter[str]()
    for sighting, name, value in cells:
        if "*" in sighting.site.pointer:
            continue
        if value in (path := list(sighting.call.inputs["path"].values())):
            hits[name] += 2 if value == path[-1] else 1
        elif (name, value) in unasked and _looks_up(sighting.call, name, value):
            hits[name] += 2
    return {name: count / max(hits.values()) for name, count in hits.items()}


def _looks_up(call: Call, member: str, value: str) -> bool:
    sent = [name_of(pointer) for pointer in call.endpoint.arguments if text(call.sent(pointer)) == value]
    paging = lexicon.LIMITS | lexicon.OFFSETS | lexicon.PAGES | lexicon.SEARCHES
    return call.endpoint.reads and any(normal(name) not in paging and likeness(name, member) for name in sent)
