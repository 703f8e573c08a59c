"""Keys that an answer gives bare: as the names in a map of rows, or as a list of nothing else.

{"keys": ["shop-read", "shop-write"]}
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Endpoint, Sighting, Site
from reapipe.learn.rows.outer_keys import imply
from reapipe.model.values import Pointer, is_list, is_scalar, leaves, text


def key_maps(sites: Sequence[Site]) -> None:
    """An entry's name is its key, under the member that holds it within the entry or in another tool's answer."""
    for site in (site for site in sites if site.form == "map"):
        names = [str(sighting.at[-1]) for sighting in site.sightings]
        own = (m for m in site.members if all(text(s.value.get(m)) == s.at[-1] for s in site.sightings))
        if member := min(own, key=lambda member: (not conventions.is_id(member), member), default=None):
            site.key = (member,)
            for sighting in site.sightings:
                sighting.key = (sighting.value[member],)
        else:
            site.twin, member = _shown_elsewhere(set(names), site, sites) or (None, "id")
            is_number = site.twin is not None and type(site.twin.sightings[0].value.get(member)) is int
            imply(site, member, [int(name) if is_number and name.isdigit() else name for name in names])


def key_lists(endpoint: Endpoint, sites: Sequence[Site]) -> Site | None:
    """A read that shows no rows lists them by key, if a route beneath its own shows some of them whole."""
    if not endpoint.reads or any(site.key and site.endpoint is endpoint for site in sites):
        return None
    items = [site for site in sites if len(site.key) == 1 and site.endpoint.route == (*endpoint.route, None)]
    for pointer, lists in _plain_lists(endpoint).items() if items else ():
        site = Site(endpoint, (*pointer, "*"), form="keys")
        found = _shown_elsewhere({text(key) for keys in lists.values() for key in keys}, site, items)
        if found and found[1:] == found[0].key:
            site.twin = found[0]
            site.sightings = [
                Sighting(c, site, {}, (*pointer, n)) for c, keys in lists.items() for n in range(len(keys))
            ]
            imply(site, found[1], [key for keys in lists.values() for key in keys])
            return site
    return None


def _plain_lists(endpoint: Endpoint) -> dict[Pointer, dict[Call, list[Json]]]:
    lists: dict[Pointer, dict[Call, list[Json]]] = defaultdict(dict)
    for call in endpoint.successes:
        for pointer, value in leaves(call.answer, keep_whole=is_list):
            if isinstance(value, list) and all(map(is_scalar, value)) and len(set(value)) == len(value):
                lists[pointer][call] = value
    return lists


def _shown_elsewhere(keys: set[str], own: Site, sites: Sequence[Site]) -> tuple[Site, str] | None:
    """The site and the member that show most of these keys. Small numbers count only beneath the same route."""

    def showings() -> Iterator[tuple[Site, str]]:
        for site in (site for site in sites if site.endpoint is not own.endpoint and site.endpoint.reads):
            is_beneath = site.endpoint.route[:-1] == own.endpoint.route and "*" not in site.pointer
            cells = {cell for s in site.sightings for cell in s.value.items() if is_scalar(cell[1])}
            for member, value in sorted(cells, key=str):
                is_telling = is_beneath or (conventions.is_distinctive(value) and member in site.key)
                if text(value) in keys and is_telling:
                    yield from [(site, member)] * (1 + (member in site.key) + is_beneath)

    return next((found for found, _ in Counter(showings()).most_common(1)), None)
