"""The orders that no column shows: in which a table's rows were made, and in which someone arranged them."""

from collections.abc import Sequence
from itertools import pairwise

from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Entity, Observation, TableDraft
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.inputs import name_of
from reapipe.model.values import PLACE, is_blank, is_scalar, number, text
from reapipe.model.words import normal

_REORDERING = lexicon.ORDERS | lexicon.DIRECTIONS | lexicon.SEARCHES


def insertion_order(table: TableDraft, span: range) -> list[Entity]:
    """One capture's rows by serial key, or else by creation clock, or else as the longest plain list shows them."""
    listed = _as_listed(table, span)
    dated = _by_age(table, listed)
    table.dated = dated is not None and (span.start == 0 or table.dated)
    return dated or listed


def _by_age(table: TableDraft, listed: list[Entity]) -> list[Entity] | None:
    serials = {entity: number(entity.near(table.key[-1], 0)) for entity in listed if table.key}
    chosen = any(entity.born and entity.identity in entity.born.carried for entity in listed)
    if serials and None not in serials.values() and table.stable and not chosen:
        return sorted(listed, key=lambda entity: serials[entity] or 0)
    for column in table.columns if not table.tree_name else ():
        clocks = [read_clock(entity.near(column, 0)) for entity in listed]
        if conventions.has(column, lexicon.CREATED) and all(clocks):
            seconds = {entity: clock.seconds for entity, clock in zip(listed, clocks, strict=True) if clock}
            rising = sum((seconds[b] > seconds[a]) - (seconds[b] < seconds[a]) for a, b in pairwise(listed))
            return sorted(listed if rising >= 0 else listed[::-1], key=seconds.__getitem__)
    return None


def find_positions(table: TableDraft, calls: Sequence[Call]) -> None:
    """Give a table a hidden position where its plain lists follow no column, and note which writes move a row."""
    lists = {call: rows for call, rows in _lists(table).items() if call.endpoint.reads and len(rows) > 1}
    plain = {
        call: rows
        for call, rows in lists.items()
        if not any(conventions.has(name_of(p), _REORDERING) for p in call.options)
    }
    longest = sorted(plain, key=lambda call: -len(plain[call]))[:8]
    moves = [move for call in calls if call.writes and (move := _move(table, call, plain))]
    if (
        not longest
        or (not moves and len(plain[longest[0]]) < 5)
        or any(_follows(c, plain, longest) for c in table.columns)
        or all(_is_in_key_order(rows, call.time) for call, rows in plain.items())
    ):
        return
    first_write = next((call.time for call in calls if call.writes), len(calls))
    ranked = sorted(plain, key=lambda call: (call.session, -len(plain[call]) if call.session else 0))
    listed = _merged([plain[call] for call in ranked if call.time < first_write] + [plain[call] for call in ranked])
    places = {
        entity: place for place, entity in enumerate(e for e in dict.fromkeys(listed + table.entities) if not e.born)
    }
    at_top = sum(bool(rows[0].born) - bool(rows[-1].born) for rows in plain.values()) > 0
    events = [(entity.born, entity, at_top) for entity in table.entities if entity.born] + moves
    for entity in places:
        if not entity.observations:
            places[entity] = places.get(table.by_identity[entity.identity], places[entity])
        entity.observe(PLACE, entity.during.start, places[entity])
    for call, entity, top in sorted(events, key=lambda event: event[0].time):
        if entity in places and not call.follows_gap:
            entity.observe(PLACE, call.time - 1, places[entity])
        alive = [
            place
            for row, place in places.items()
            if call.time in row.during and (not row.died or row.died.time > call.time)
        ]
        places[entity] = min(alive, default=1) - 1 if top else max(alive, default=-1) + 1
        entity.observe(PLACE, call.time, places[entity])


def _is_in_key_order(rows: Sequence[Entity], time: int) -> bool:
    keys = [[text(row.near(column, time)) for column in row.table.key] for row in rows]
    return keys == sorted(keys)


def _follows(column: str, lists: dict[Call, list[Entity]], longest: Sequence[Call]) -> bool:
    """Whether lists run up or down in a column, for the most part."""
    pairs = [
        (a.near(column, call.time), b.near(column, call.time)) for call in longest for a, b in pairwise(lists[call])
    ]
    steps = [(a, b) for a, b in pairs if is_scalar(a) and is_scalar(b) and a != b]
    for fold in (str, str.casefold):
        rising = sum((number(a) or 0, fold(str(a))) < (number(b) or 0, fold(str(b))) for a, b in steps)
        if len(steps) >= len(pairs) / 3 and min(rising, len(steps) - rising) <= len(steps) / 25:
            return True
    return False


def _move(table: TableDraft, call: Call, lists: dict[Call, list[Entity]]) -> tuple[Call, Entity, bool] | None:
    """Whether a write that shows no other change puts the row that it names at one end of its list."""
    named = [row for row in call.rows if row.table is table and row.born is not call]
    if not named or not conventions.has(call.endpoint.tool.name, lexicon.MOVES):
        return None
    after = next((rows for other, rows in lists.items() if other.time > call.time and named[-1] in rows), None)
    if after and named[-1] in (after[0], after[-1]):
        return call, named[-1], after[0] is named[-1]
    return None


def _lists(table: TableDraft) -> dict[Call, list[Entity]]:
    lists: dict[Call, list[Entity]] = {}
    for location in (location for location in table.locations if location.listed and not location.parent):
        for observation in location.observations:
            lists.setdefault(observation.call, []).append(observation.entity)
    return dict(sorted(lists.items(), key=lambda item: item[0].time))


def _merged(lists: Sequence[list[Entity]]) -> list[Entity]:
    """One order that agrees with each list as far as the earlier ones allow."""
    following: dict[Entity | None, Entity | None] = {None: None}  # A linked list, which starts and ends at None.
    last = None
    for rows in lists:
        previous = last if following.keys().isdisjoint(rows) else None
        for entity in rows:
            if entity not in following:
                following[entity], following[previous] = following[previous], entity
                last = entity if previous is last else last
            previous = entity
    merged: list[Entity] = []
    while next_row := following[merged[-1] if merged else None]:
        merged.append(next_row)
    return merged


def _only_pages(call: Call) -> bool:
    return all(is_blank(value) or normal(name_of(at)) in lexicon.PAGING for at, value in call.options.items())


def _as_listed(table: TableDraft, span: range) -> list[Entity]:
    """Oldest first, judging by the end at which new rows appear."""
    lists = _lists(table)
    pages = [rows for call, rows in lists.items() if _only_pages(call)]
    plain = [rows for call, rows in lists.items() if not call.options] or pages or list(lists.values())
    newest_first = sum(bool(rows[0].born) - bool(rows[-1].born) for rows in plain) > 0
    embedded: dict[Observation | None, list[Entity]] = {}
    for observation in (
        observation
        for location in table.locations
        if location.listed and table.tree_name
        for observation in location.observations
    ):
        embedded.setdefault(observation.holder, []).append(observation.entity)
    entities = [entity for entity in table.entities if span.start in entity.during]
    ranked = [*sorted(plain, key=len, reverse=True), *pages, *lists.values(), *embedded.values()]
    merged = _merged(_in_terms_of(entities, span, ranked))
    return list(dict.fromkeys((merged[::-1] if newest_first else merged) + entities))


def _in_terms_of(entities: Sequence[Entity], span: range, lists: Sequence[list[Entity]]) -> list[list[Entity]]:
    """Lists with only one capture's versions of their rows, those first that had no others."""
    own, versions = set(entities), {entity.identity: entity for entity in entities if entity.precedes(span)}
    return [
        [version for row in rows if (version := row if row in own else versions.get(row.identity))]
        for rows in sorted(lists, key=lambda rows: not own.issuperset(rows))
    ]
