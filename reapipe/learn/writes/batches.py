"""Writes that are sent a list, and write a row for each item."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.operands import row_operands
from reapipe.learn.rows.drafts import Binding, Call, Endpoint, Entity, TableDraft
from reapipe.learn.rows.keys import CHOSEN_KEY
from reapipe.learn.search.problems import Operand
from reapipe.learn.writes import costs
from reapipe.learn.writes.plans import Plan, Touch, by_call
from reapipe.learn.writes.sent import ITEM
from reapipe.model.expressions import Column, Const, Expr, Get, apply
from reapipe.model.inputs import name_of
from reapipe.model.values import Pointer, is_scalar, primitives, text

_LEAST_SHARE = 0.6
"""How much of an item a row must hold to have been made from it."""
_PER_VALUE = 0.001
"""Of two items that a row holds equally, the larger made it."""
_MOST_RIVALS = 50
"""How many of the items that share one value are compared with a row."""
_MOST_MISFITS = 1 / 3
_KEY = frozenset({"key"})


class Batch(NamedTuple):
    pointer: Pointer
    items: dict[Touch, Json]
    """The item that each row was made from."""


def find_batch(plan: Plan, table: TableDraft, born: Sequence[Touch]) -> Batch | None:
    """The list in the request that has an item for each of these rows."""
    pointers = (pointer for pointer in plan.endpoint.arguments if "*" not in pointer)
    batch = next(filter(None, (_batch_at(pointer, born) for pointer in pointers)), None)
    one_each = len(born) == len(by_call(born)) == len(plan.scopes)
    return batch if batch and (not one_each or _is_bulk(plan, table, batch)) else None


def _batch_at(pointer: Pointer, born: Sequence[Touch]) -> Batch | None:
    """A few made-up calls may not fit, as when the application has tidied an odd item."""
    found = {call: _items_at(pointer, call, entities) for call, entities in by_call(born).items()}
    misfits = [call for call, items in found.items() if not items]
    if len(misfits) > _MOST_MISFITS * len(found) or not all(call.record.invented for call in misfits):
        return None
    return Batch(pointer, {touch: item for items in found.values() for touch, item in items.items()})


def _items_at(pointer: Pointer, call: Call, entities: Sequence[Entity]) -> dict[Touch, Json]:
    if not isinstance(sent := call.sent(pointer), list):
        return {}
    if any(entity.near(column, call.time) == sent for entity in entities for column in entity.cells):
        return {}
    if len(set(places := list(_origins(sent, entities, call.time)))) < len(entities):
        return {}
    return {(call, entity): sent[place] for entity, place in zip(entities, places, strict=True)}


def _origins(items: Sequence[Json], entities: Sequence[Entity], time: int) -> Iterator[int]:
    """The place of the item that each row holds most of, for the rows that hold enough of one."""
    spelt = [[text(leaf) for leaf in primitives(item)] for item in items]
    holders = defaultdict(list)
    for place, values in enumerate(spelt):
        for value in values:
            holders[value].append(place)
    for entity in entities:
        held = {text(leaf) for column in entity.cells for leaf in primitives(entity.near(column, time))}
        rivals = sorted({place for value in held for place in holders[value][:_MOST_RIVALS]})
        shares = {place: _share(spelt[place], held) for place in rivals}
        if max(shares.values(), default=0) > _LEAST_SHARE:
            yield max(shares, key=shares.__getitem__)


def _share(values: Sequence[str], held: set[str]) -> float:
    return sum(value in held for value in values) / len(values) + _PER_VALUE * len(values)


def _is_bulk(plan: Plan, table: TableDraft, batch: Batch) -> bool:
    """Whether a list that always made one row is a batch even so, and not a member of that row or an envelope."""
    if (*batch.pointer, 0) in plan.endpoint.arguments:
        return False
    name = name_of(batch.pointer)
    if batch.pointer == ("body",) or table.likeness(name) == 1 > table.likeness(plan.endpoint.noun):
        return True
    if any(each.table is table and each.pointer[:-1] == (*batch.pointer, "*") for each in plan.endpoint.bindings):
        return True
    is_column = any(name.lower() == column.rpartition(".")[2].lower() for column in table.columns)
    return bool(plan.made) and not is_column and not all(map(is_scalar, batch.items.values()))


def item_operands(endpoint: Endpoint, pointer: Pointer) -> Iterator[Operand]:
    """An item of a list, its members, and the rows that they name."""
    yield Operand(ITEM, name_of(pointer), costs.SENT_PART, sent=True)
    yield from _chosen_keys(endpoint)
    for binding in (binding for binding in endpoint.bindings if binding.pointer == pointer):
        yield _named_by(binding, ITEM)
        yield from row_operands(binding.table, binding.lookup(ITEM), costs.HELD_COLUMN, hops=0)
    within = (*pointer, "*")
    for inner in (inner for inner in endpoint.arguments if inner[: len(within)] == within):
        value = Get(ITEM, inner[len(within) :])
        yield Operand(value, name_of(inner), costs.SENT_PART, sent=True)
        yield from (_named_by(binding, value) for binding in endpoint.bindings if binding.pointer == inner)


def _named_by(binding: Binding, value: Expr) -> Operand:
    row = binding.table.handle(binding.lookup(value))
    return Operand(row, name_of(binding.pointer), costs.ITEM_ROW, sent=True, plain=True, refers=binding.table)


def _chosen_keys(endpoint: Endpoint) -> Iterator[Operand]:
    """The member of an item that its parent names as the key."""
    for parent in (binding for binding in endpoint.bindings if binding.in_path):
        for column in (column for column in parent.table.stored if conventions.has(column, _KEY)):
            member = apply("filled", Column(parent.table.name, column, parent.variable), Const("id"))
            yield Operand(apply("entry", ITEM, member), CHOSEN_KEY, costs.DERIVED_KEY, sent=True)
