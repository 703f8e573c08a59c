"""The order in which a table's first rows were made."""

from itertools import pairwise

from reapipe.learn import conventions
from reapipe.learn.calls import Call
from reapipe.learn.rows.drafts import Entity, Kind
from reapipe.model.clocks import read_clock
from reapipe.model.values import number


def insertion_order(kind: Kind) -> list[Entity]:
    """By serial key, or else by creation clock, or else as the longest plain list shows them."""
    listed = _as_listed(kind)
    serials = {entity: number(entity.near(kind.key[-1], 0)) for entity in listed if kind.key}
    chosen = any(entity.born and entity.identity in entity.born.carried for entity in listed)
    if serials and None not in serials.values() and kind.stable and not chosen:
        return sorted(listed, key=lambda entity: serials[entity] or 0)
    for column in kind.columns:
        clocks = [read_clock(entity.near(column, 0)) for entity in listed]
        if conventions.has(column, conventions.CREATED) and all(clocks):
            seconds = {entity: clock.seconds for entity, clock in zip(listed, clocks, strict=True) if clock}
            rising = sum((seconds[b] > seconds[a]) - (seconds[b] < seconds[a]) for a, b in pairwise(listed))
            return sorted(listed if rising >= 0 else listed[::-1], key=seconds.__getitem__)
    return listed


def _as_listed(kind: Kind) -> list[Entity]:
    """Oldest first, judging by the end at which new rows appear."""
    lists: dict[Call, list[Entity]] = {}
    for site in (site for site in kind.sites if site.listed and not site.parent):
        for sighting in site.sightings:
            lists.setdefault(sighting.call, []).append(sighting.entity)
    plain = [rows for call, rows in lists.items() if not call.options] or list(lists.values())
    newest_first = sum(bool(rows[0].born) - bool(rows[-1].born) for rows in plain) > 0
    merged: list[Entity] = []
    for rows in [*sorted(plain, key=len, reverse=True), *lists.values()]:
        known, place = set(merged), 0 if set(merged) & set(rows) else len(merged)
        for entity in rows if set(rows) - known else ():
            if entity not in known:
                merged.insert(place, entity)
            place = merged.index(entity) + 1
    listed = set(merged)
    return (merged[::-1] if newest_first else merged) + [entity for entity in kind.entities if entity not in listed]
