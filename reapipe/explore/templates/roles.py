"""The role of each value of a recorded call. The first of `_ROLES` that fits gives it."""

from collections.abc import Callable

from reapipe.explore.calls import Slot
from reapipe.explore.columns import filtered_by
from reapipe.explore.templates.examples import Example, way_between
from reapipe.learn.conventions import names_key
from reapipe.model import lexicon
from reapipe.model.values import Pointer, is_blank, text
from reapipe.model.words import likeness, normal, stems


def slot_for(example: Example, pointer: Pointer) -> Slot:
    literal = Slot(pointer, example.sent[pointer])
    return next((slot for role in _ROLES if (slot := role(example, literal))), literal)


def _address(example: Example, slot: Slot) -> Slot | None:
    """It names the anchor or a row above it. In the body of a create, that would be a reference."""
    if not (anchor := example.anchor) or not (named := example.named.get(slot.pointer)):
        return None
    way, is_stored = way_between(anchor, named.row), example.writes and slot.pointer[0] == "body"
    if way is None or (is_stored and (example.created or named.row not in anchor.lineage())):
        return None
    path = (*way, named.column)
    return slot._replace(role="address", table=anchor.table.name, path=path, part=example.operand(slot.pointer))


def _reference(example: Example, slot: Slot) -> Slot | None:
    if not example.writes or not (named := example.named.get(slot.pointer)):
        return None
    anchor, (row, column) = example.anchor, named
    is_linked = anchor is not None and any(row in anchor.follow(name) for name in anchor.table.references)
    part = example.operand(slot.pointer)
    return slot._replace(role="reference", table=row.table.name, path=(column,), part=part, is_linked=is_linked)


def _echo(example: Example, slot: Slot) -> Slot | None:
    """A header or a member that repeats the anchor's version. If it repeats its key, it is a part of the address."""
    anchor = example.anchor
    if anchor is None or example.created or not example.writes or is_blank(slot.value):
        return None
    bare = text(slot.value).removeprefix("W/").strip('"')
    addresses = {*anchor.table.key, *(column for row, column in example.named.values() if row is anchor)}
    echo = slot._replace(role="echo", table=anchor.table.name)
    for column in (column for column in anchor.columns if text(anchor[column]).strip('"') == bare):
        found = echo._replace(path=(column,), part="" if text(anchor[column]) == text(slot.value) else bare)
        if normal(column) == normal(slot.name) and (column in addresses or names_key(column)):
            return found._replace(role="address")
        is_version = likeness(column, lexicon.LOCK_WORDS) or not lexicon.MODIFIED.isdisjoint(stems(column))
        if is_version and (slot.pointer[0] == "header" or likeness(column, slot.name)):
            return found
    return echo if slot.pointer == ("header", "if-match") else None


def _field(example: Example, slot: Slot) -> Slot | None:
    """Its column is the new row's key if it spells that, else where the program stores it, else its namesake."""
    if not example.writes or example.table is None or slot.pointer[0] == "header":
        return None
    tables, table = example.mirror.environment.compiler.tables, example.table
    keys = [name for made in example.created for name in tables[table].key if text(made.new.get(name)) == slot.value]
    namesakes = [name for name in tables[table].stored if normal(name) == normal(slot.name)]
    if keys:
        path = tuple(keys[:1])
    elif stored := example.stores(slot.pointer):
        (table, column), is_whole = stored
        path = (column,) if is_whole else ()
    elif slot.pointer[0] == "body" and (namesakes or not names_key(slot.name)):
        path = tuple(namesakes[:1])
    else:
        return None
    return slot._replace(role="field", table=table, path=path, is_key=bool(path) and path == tables[table].key)


def _term(example: Example, slot: Slot) -> Slot | None:
    name = " ".join(step for step in slot.pointer[1:] if isinstance(step, str))
    if example.writes or example.table is None or example.entry.kind == "item" or slot.pointer[0] == "header":
        return None
    found = filtered_by(example.mirror.rows(example.table), name, slot.value) if name else None
    return slot._replace(role="term", table=example.table, path=found[0], part=found[1]) if found else None


_ROLES: tuple[Callable[[Example, Slot], Slot | None], ...] = (_address, _reference, _echo, _field, _term)
