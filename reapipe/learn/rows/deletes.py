"""Which call removed or hid each row."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Binding, Call, Endpoint, Entity, TableDraft
from reapipe.learn.rows.reused_keys import recreation, split_life
from reapipe.model import lexicon
from reapipe.model.inputs import name_of
from reapipe.model.values import HIDDEN, Pointer, is_blank, primitives, text

DELETED = HIDDEN + "deleted"
"""Marks the rows that a delete hides: another call brings them back, or they only leave the lists."""
_NO_FILTERS = lexicon.SELECTIONS | lexicon.ORDERS | lexicon.DIRECTIONS | lexicon.PAGING | lexicon.PRESENTATIONS
_LOOKS_BACK = 5
_SELDOM = 1 / 3
"""Below this share of its calls, a row that outlives a delete says little against the others."""


class _Fate(NamedTuple):
    """A row that a call may have deleted."""

    call: Call
    row: Entity
    seen: Call | None
    """When it was next shown."""
    back: Call | None
    """The write that brought it, or its key, back before then."""

    @property
    def absence(self) -> range:
        """From the call until the row is back, or its capture ends."""
        return range(self.call.time, self.back.time if self.back else self.row.during.stop)


def find_deletes(endpoints: Sequence[Endpoint], calls: Sequence[Call]) -> None:
    for endpoint in endpoints:
        if not endpoint.reads and (binding := _victim(endpoint)) and not _takes_a_part(endpoint, binding):
            _note_deletes(endpoint, binding, calls)
    lists = defaultdict(list)
    for call in calls:
        if (
            call.endpoint.reads
            and not call.failed
            and not call.options
            and any(s.listed for s in call.endpoint.locations)
        ):
            lists[call.record.request.path.rstrip("/")].append(call)
    for call in calls:
        removes = call.endpoint.deletes or call.endpoint.says(lexicon.CLEAR_VERBS)
        if call.writes and removes and not call.endpoint.tool.operation and not _victim(call.endpoint):
            _note_sweep(call, lists, calls)
        elif call.writes:
            _note_dropped(call)


def _victim(endpoint: Endpoint) -> Binding | None:
    """The binding whose rows an endpoint might delete."""
    in_path = endpoint.addressed
    others = [binding for binding in endpoint.bindings if not binding.in_path]
    ending = endpoint.route[-1] if endpoint.route else ""
    if others and (not in_path or ending):
        return max(reversed(others), key=lambda binding: binding.table.likeness(endpoint.noun))
    is_action = not endpoint.deletes and not endpoint.locations
    return in_path[-1] if in_path and (is_action or not conventions.nouns(ending or "")) else None


def _takes_a_part(endpoint: Endpoint, binding: Binding) -> bool:
    """Whether a delete takes something off a row: a reference to the bound one, or an entry as `delete-tag` does."""
    lineage = [binding]
    while under := lineage[-1].under:
        lineage.append(under[0])
    holders = (other.table for other in endpoint.bindings if other not in lineage)
    if any(link.many and link.target is binding.table for table in holders for link in table.links.values()):
        return True
    about = conventions.nouns(endpoint.literals[-1]) if endpoint.says(lexicon.DELETE_VERBS) else ""
    return bool(about) and binding.table.likeness(about) < 0.5 and any(call.options for call in endpoint.successes)


def _note_deletes(endpoint: Endpoint, binding: Binding, calls: Sequence[Call]) -> None:
    fates = [_fate(call, row, calls) for call in endpoint.successes for row in call.named[binding]]
    are_missing = all(_is_gone(fate) and _then_missing(fate.row, fate.call) for fate in fates)
    if not (endpoint.deletes or are_missing or all(map(_is_unlisted, fates))):
        return
    survivors = [fate for fate in fates if fate.seen and not fate.back]
    if survivors and endpoint.deletes and _only_unlists(fates):
        _note_hiding(binding.table, fates)
        return
    if len(survivors) < _SELDOM * sum(fate.call.options == survivors[0].call.options for fate in fates if survivors):
        fates = [fate for fate in fates if fate not in survivors]
    elif gentle := [fate.call.options for fate in survivors]:
        fates = [fate for fate in fates if _is_gone(fate) and fate.call.options not in gentle]
    elif any(fate.back and _restores(fate.back, fate.row) for fate in fates):
        _note_hiding(binding.table, fates)
        return
    for call, row, _, back in fates:
        current = next(named for named in call.named[binding] if named.identity == row.identity)
        _note_death(current, call, back)


def _note_death(row: Entity, call: Call, back: Call | None) -> None:
    """Another tool's delete may be noted already. If that came after the key was back, it removed the next row."""
    if row.died is None or (back and back.time < row.died.time):
        if back:
            split_life(row, back)
        row.died = call


def _is_gone(fate: _Fate) -> bool:
    """Whether the row was never shown again, other than as a new one."""
    _, row, seen, back = fate
    return not seen or bool(back and back.may_create(row.table) and (back.status == 201 or row not in back.rows))


def _fate(call: Call, row: Entity, calls: Sequence[Call]) -> _Fate:
    if made := recreation(row, call, calls):
        return _Fate(call, row, made, made)
    later = [observation for observation in row.observations if observation.call.time > call.time]
    only_referred_to = all(observation.holder for observation in later) and _then_missing(row, call)
    if not later or only_referred_to:
        return _Fate(call, row, None, None)
    seen = later[0].call
    writes = [other for other in calls[call.time + 1 : seen.time + 1] if other.writes and not other.endpoint.deletes]
    naming = (other for other in writes if row in other.rows or row in other.shown)
    answering = (other for other in writes if row.identity in map(text, primitives(other.answer)))
    return _Fate(call, row, seen, next(naming, None) or next(answering, None))


def _then_missing(row: Entity, call: Call) -> bool:
    """Whether the next read that names a row fails. A later one may only miss a child of it."""
    return next((other.failed for other in row.named_by if other.time > call.time and other.endpoint.reads), False)


def _is_unlisted(fate: _Fate) -> bool:
    """Whether a bare action was only seen to leave a list shorter by its row."""
    call, _, seen, back = fate
    if call.options or call.shown or (seen and not back):
        return False
    return any(len(later.shown) < len(earlier.shown) for earlier, later in _lists_around(fate))


def _lists_around(fate: _Fate) -> Iterator[tuple[Call, Call]]:
    """Each unfiltered list that showed the row shortly before, with the same read while it was away."""
    call, row = fate.call, fate.row
    lists = (s.call for s in row.observations if s.location.listed and not s.holder and s.call.time < call.time)
    plain = [other for other in lists if other.endpoint.reads and all(map(keeps_every_row, other.options))]
    for earlier in plain[-_LOOKS_BACK:]:
        again = (later for later in earlier.endpoint.successes if later.inputs == earlier.inputs)
        yield from ((earlier, later) for later in again if later.time in fate.absence[1:])


def _only_unlists(fates: Sequence[_Fate]) -> bool:
    """Whether deleted rows leave the lists, and can still be read by themselves with nothing to show for it."""

    def lingers(fate: _Fate) -> bool:
        call, row, _, back = fate
        later = (s for s in row.observations if s.call.time in fate.absence[1:])
        is_listed = any(s.location.listed and not s.holder for s in later)
        return not (is_listed or _then_missing(row, call) or (not back and _shows_a_change(row, call)))

    return all(map(lingers, fates)) and any(next(_lists_around(fate), None) for fate in fates)


def _shows_a_change(row: Entity, call: Call) -> bool:
    """Whether a flag or a word of a row was another after a call, or a blank was filled."""
    pairs = ((row.near(column, call.time - 1), cells[-1][1]) for column, cells in row.cells.items())
    return any(old != new and (is_blank(old) or type(old) is bool or conventions.is_word(old)) for old, new in pairs)


def keeps_every_row(parameter: Pointer) -> bool:
    return conventions.has(name_of(parameter), _NO_FILTERS)


def _restores(call: Call, row: Entity) -> bool:
    return row in call.rows and call.status != 201 and not call.options


def _note_hiding(table: TableDraft, fates: Sequence[_Fate]) -> None:
    hidden = defaultdict(list)
    for fate in fates:
        hidden[fate.row].append(fate.absence)
    for entity in table.entities:
        for time in (observation.call.time for observation in entity.observations):
            entity.observe(DELETED, time, any(time in span for span in hidden[entity]))
    for fate in fates:
        fate.row.observe(DELETED, fate.call.time, True)


def _note_sweep(call: Call, lists: dict[str, list[Call]], calls: Sequence[Call]) -> None:
    """Mark the rows that a delete removed without naming them: listed before it, and never again."""
    path = call.record.request.path.rstrip("/")
    above = [other for other in lists.get(path.rpartition("/")[0], []) if other.endpoint.noun != call.endpoint.noun]
    listings = lists.get(path, []) + above * (call.endpoint.route[-1:] != (None,))
    listings = [other for other in listings if other.session == call.session]
    checked = any(other.time > call.time for other in listings)
    listed = [row for other in listings if checked and other.time < call.time for row in other.shown]
    answered = call.shown if any(location.listed for location in call.endpoint.locations) else []
    for row in dict.fromkeys(answered + listed):
        back = recreation(row, call, calls)
        if back or (not row.has_heir and row.last_seen <= call.time):
            _note_death(row, call, back)


def _note_dropped(call: Call) -> None:
    """Mark the children that a write left out of the list which it sent, if that was the last of them."""
    for parent, items in product(call.endpoint.addressed[-1:], call.endpoint.bindings):
        routes = [route for route, to in items.table.routes(1) if to is parent.table and "*" in items.pointer]
        for route, row in product(routes, items.table.entities if routes else ()):
            is_left_out = row.reach(route, call.time) in call.named[parent] and row not in call.rows
            if (
                is_left_out
                and call.time in row.during
                and not row.died
                and 0 <= row.last_seen < call.time
                and is_missed(row, call)
            ):
                row.died = call


def is_missed(entity: Entity, death: Call) -> bool:
    """Whether a call that showed a row was made again after its death, and succeeded or named the row itself."""
    showings = {(s.call.record.request.path, s.call.record.request.query): s.call.endpoint for s in entity.observations}
    later = (
        call
        for endpoint in set(showings.values())
        if endpoint.reads
        for call in endpoint.calls
        if call.time in entity.during
    )
    again = (c for c in later if c.time > death.time and (c.record.request.path, c.record.request.query) in showings)
    return any(not call.failed or entity in call.rows for call in again)
