"""What a site never had cause to show, taken from the other sites of its table."""

from collections.abc import Iterable, Iterator

from reapipe.jsontext import Json
from reapipe.learn.rows.drafts import Site
from reapipe.learn.workshop import Workshop
from reapipe.model.expressions import Apply
from reapipe.model.values import ABSENT, Pointer, is_blank, pick

_SAME_FORM = 0.7
"""The share of a site's columns that another must show to be a view of the same form."""


def fullest(site: Site) -> Site:
    """An embedded site, or the same one in another read that was also seen with the members that a request adds."""
    if site.parent is None or site.conditions or not site.endpoint.reads:
        return site
    alike = (other for other in site.kind.sites if other.conditions and other.place == site.place)
    return next((other for other in alike if set(other.columns) - set(other.conditions) == set(site.columns)), site)


def pool_expansions(site: Site) -> None:
    """What a parameter adds to the rows of one read, it adds to those of the table's other reads."""
    reads = [o for o in site.kind.sites if o.endpoint.reads and not o.parent and o.core == site.core]
    for other in reads if site in reads else ():
        for pointer, condition in (other.conditions | other.expansions).items():
            adds_member = pointer in other.conditions
            known = site.columns if adds_member else site.expansions
            if isinstance(condition, Apply) and condition.function == "mentions" and pointer not in known:
                site.columns.setdefault(pointer, other.columns[pointer])
                (site.conditions if adds_member else site.expansions)[pointer] = condition
                site.children |= {at: child for at, child in other.children.items() if at[: len(pointer)] == pointer}


def embedded(site: Site, pointer: Pointer, column: str) -> Site | None:
    """The site of the rows that a member embeds. Where it was always empty here, another view's."""
    sites = [site]
    if all(is_blank(pick(sighting.value, pointer)) for sighting in site.sightings):
        sites = sorted(site.kind.sites, key=lambda o: (o.endpoint.reads != site.endpoint.reads, o.parent is not None))
    children = (other.children.get(at) or other.children.get((*at, "*")) for other, at in _showing(sites, column))
    return next(filter(None, children), None)


def unseen_members(site: Site) -> dict[Pointer, str]:
    """Members that other views of the same form show on some rows only, none of which this one showed.

    Where callers choose the members, any view shows whatever was chosen of that table anywhere.
    """
    unseen: dict[Pointer, str] = {}
    own = set(site.columns.values())
    for other in site.kind.sites:
        if site.endpoint.selects and other.endpoint.selects:
            shown = (pair for pair in other.columns.items() if pair[0] not in other.stale)
            unseen = {at: column for pointer, column in shown if (at := _free_place(site, other, pointer))} | unseen
        elif other.prefix == site.prefix and len(own.intersection(other.columns.values())) >= _SAME_FORM * len(own):
            for pointer, column in other.columns.items():
                missing = column not in own and _is_optional(other, pointer) and _never_held(site, column)
                if missing and (at := _free_place(site, other, pointer)) and at[0] in _outermost(site, at):
                    unseen[at] = column
    return unseen


def _outermost(site: Site, at: Pointer) -> set[str | int]:
    """The members under which a site may gain another. A delete's answer gains no object that it never had."""
    is_closed = site.endpoint.deletes and len(at) > len(site.core) + 1
    return {pointer[0] for pointer in site.columns if pointer} if is_closed else {at[0]}


def _is_optional(site: Site, pointer: Pointer) -> bool:
    return site.empties.get(pointer) is ABSENT or ABSENT in site.kind.values(site.columns[pointer])


def _never_held(site: Site, column: str) -> bool:
    return all(is_blank(sighting.entity.near(column, sighting.call.time)) for sighting in site.sightings)


def _free_place(site: Site, other: Site, pointer: Pointer) -> Pointer | None:
    """Where another site's member would lie in this one, if nothing else does."""
    if pointer[: len(other.core)] == other.core:
        pointer = (*site.core, *pointer[len(other.core) :])
    elif site.core != other.core:
        return None
    return None if any(pointer[:depth] in site.columns for depth in range(len(pointer) + 1)) else pointer


def empty_spelling(workshop: Workshop, site: Site, pointer: Pointer, column: str) -> Json:
    """How a member spells an empty list: as seen here, or as the table's other views do, or as the application does."""
    if pointer not in site.empties and list not in map(type, site.kind.values(column)):
        return []
    for other, at in [(site, pointer), *_showing(site.kind.sites, column)]:
        if at in other.empties or any(pick(sighting.value, at) == [] for sighting in other.sightings):
            return other.empties.get(at, [])
    return workshop.empty_list


def _showing(sites: Iterable[Site], column: str) -> Iterator[tuple[Site, Pointer]]:
    return ((site, at) for site in sites for at, name in site.columns.items() if name == column)
