"""Templates of calls that nobody recorded, by analogy with those that were: other members, columns and parameters."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from reapipe.explore.calls import Slot, Template
from reapipe.explore.columns import held, is_order, shown_columns
from reapipe.explore.driver import Driver
from reapipe.explore.questions.effects import with_slots
from reapipe.explore.questions.question import Question, Topic, changing
from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.program import Table
from reapipe.model.values import Pointer, is_scalar, text, type_name
from reapipe.model.words import normal, stems

ASSUMED = Topic("an assumed filter or order", 2.5)
LENT = Topic("a parameter of another list", 3.5)
REVERSED = Topic("the other direction", 4, share=2, is_always_open=True, is_plain=True)
TOGETHER = Topic("a filter, an order and a page together", 6, is_always_open=True, is_plain=True)
SEARCHED = Topic("another column that a search may look in", 5, is_always_open=True, is_plain=True)
UNKNOWN_COLUMN = Topic("a column that does not exist", 4, share=0.5, is_always_open=True)

_MOST_COLUMNS = 6
_TURNS = (
    (r"^-", ""),
    (r"\basc\b", "desc"),
    (r"\bdesc\b", "asc"),
    (r"\bASC\b", "DESC"),
    (r"\bDESC\b", "ASC"),
    (r"^", "-"),
)


def with_siblings_members(templates: Sequence[Template]) -> Iterator[Template]:
    """A member that one write of a table takes is likely to be taken by the others. An update gets it alone."""
    writes = [one for one in templates if one.kind in ("create", "update") and one.writes]
    for tool, template in {one.tool.name: one for one in reversed(writes)}.items():
        own = [slot for one in writes if one.tool.name == tool for slot in one.slots_as("field", "reference")]
        if (holder := _holder(template)) is None:
            continue
        known = {_below(slot, holder)[:1] for slot in own}
        filled = {(slot.role, slot.path) for slot in own if slot.role == "field" and slot.path}
        lent: dict[Pointer, dict[Pointer, Slot]] = {}
        for other in (one for one in writes if one.table == template.table and _is_sibling(template, one)):
            for below, slot in _members(other).items():
                if below[:1] not in known and int not in map(type, below) and (slot.role, slot.path) not in filled:
                    lent.setdefault(below[:1], {})[below] = slot._replace(pointer=(*holder, *below), is_linked=False)
        is_partial = template.kind == "update" and template.tool.method != "PUT"
        for slots in lent.values():
            yield with_slots(template, tuple(slots.values()), tuple(_members(template).values()) if is_partial else ())


def other_columns(driver: Driver, template: Template) -> Iterator[Question]:
    """`?city=Ashby` suggests `?name=...`, and `sort=name` suggests `sort=city`."""
    if template.writes or not (template.lists and template.table):
        return
    table, rows = driver.mirror.environment.compiler.tables[template.table], driver.mirror.rows(template.table)
    examples = {name: found[0] for name in shown_columns(table) if (found := held(rows, (name,))) and "." not in name}
    for slot, column in _naming_columns(template, table):
        is_term = slot.role == "term"
        alike = (n for n, one in examples.items() if not is_term or type_name(one) == type_name(examples.get(column)))
        others = [
            name for name in alike if name != column and all(is_scalar(row[name]) or not row[name] for row in rows[:5])
        ]
        for name in others[:_MOST_COLUMNS]:
            moved = _renamed(slot, column, name)
            yield Question(
                ASSUMED, template, f"{moved} {moved.path or moved.value}", partial(_ask, template, moved, slot)
            )
        unknown = _renamed(slot, column, "reapipe_extra")._replace(role="literal")
        yield Question(UNKNOWN_COLUMN, template, str(unknown), partial(_ask, template, unknown, slot))
        if not is_term and isinstance(slot.value, str):
            turned = next(new for old, by in _TURNS if (new := re.sub(old, by, slot.value, count=1)) != slot.value)
            yield changing(REVERSED, template, slot, turned, turned)


def lent_parameters(driver: Driver, template: Template) -> Iterator[Question]:
    """Paging and sorting that the capture shows on another list."""
    own = [one for one in driver.templates if one.tool is template.tool]
    if (
        template.writes
        or not (template.lists and template.table)
        or template is not min(own, key=lambda one: len(one.slots))
    ):
        return
    tables = driver.mirror.environment.compiler.tables
    known, label = {slot.pointer for one in own for slot in one.slots}, tables[template.table].label
    for other in (one for one in driver.templates if one.lists and not one.writes and one.table):
        named = {slot.pointer: column for slot, column in _naming_columns(other, tables[other.table or ""])}
        for slot in other.slots_as("literal"):
            if slot.pointer[0] == "query" and (normal(slot.name) in lexicon.PAGING or (_is_order(slot) and label)):
                slot = _renamed(slot, named[slot.pointer], label or "") if slot.pointer in named else slot
                if slot.pointer not in known and not any(isinstance(step, int) for step in slot.pointer):
                    yield Question(LENT, template, str(slot), partial(_ask, template, slot, None))


def combined_parameters(driver: Driver, template: Template) -> Iterator[Question]:
    """The order and the limit that a list took in other calls, with this one's filter."""
    if template.writes or not template.lists or not template.slots_as("term"):
        return
    own = [slot for one in driver.templates if one.tool is template.tool for slot in one.slots_as("literal")]
    orders = [slot for slot in own if _is_order(slot)]
    limits = [slot._replace(value=slot.spelling(2)) for slot in own if normal(slot.name) in lexicon.LIMITS]
    if orders:
        combined = with_slots(template, (orders[0], *limits[:1]))
        yield Question(TOGETHER, template, "", lambda driver: driver.ask(driver.draft(combined)))


def searched_columns(driver: Driver, template: Template) -> Iterator[Question]:
    """`q=word` was seen to look in one text and may look in the others, as `from:word` may in the rest of `from`."""
    for slot in template.slots_as("term") if not template.writes and template.lists else ():
        if len(slot.path) != 1 or not (rows := driver.mirror.rows(slot.table)):
            continue
        holder = slot.path[0].rpartition(".")[0]
        is_search = not slot.part and not lexicon.SEARCHES.isdisjoint(stems(slot.name))
        names = [name for name in shown_columns(rows[0].table) if name != slot.path[0]]
        kin = [name for name in names if is_search or (holder and name.startswith(f"{holder}."))]
        for name in [name for name in kin if _is_worded(held(rows, (name,)))][:_MOST_COLUMNS]:
            moved = slot._replace(path=(name,))
            yield Question(SEARCHED, template, f"{slot} {holder} {name}", partial(_ask, template, moved, slot))


def _is_worded(values: Sequence[Json]) -> bool:
    """Whether a column holds prose or addresses, and not tokens or clocks."""
    return any(isinstance(value, str) and (" " in value or "@" in value) and not read_clock(value) for value in values)


def _ask(template: Template, slot: Slot, replaced: Slot | None, driver: Driver) -> None:
    less = (replaced,) if replaced and replaced.pointer != slot.pointer else ()
    driver.ask(driver.draft(with_slots(template, (slot,), less)).odd_in(slot))


def _is_order(slot: Slot) -> bool:
    return is_order(" ".join(map(str, slot.pointer[1:])))


def _naming_columns(template: Template, table: Table) -> Iterator[tuple[Slot, str]]:
    """Each filter and order that spells a column's name, in its own name or in its value."""
    for slot in (slot for slot in template.slots_as("term", "literal") if slot.role == "term" or _is_order(slot)):
        said = " ".join(map(text, slot.pointer[1:] if slot.role == "term" else (*slot.pointer[1:], slot.value)))
        if slot.role == "term" and int in map(type, slot.pointer):
            continue
        names = slot.path[:1] if slot.role == "term" else shown_columns(table)
        yield from [(slot, name) for name in names if re.search(_whole(name), said) and len(slot.path) < 2][:1]


def _renamed(slot: Slot, old: str, new: str) -> Slot:
    def rename(part: Json) -> Json:
        if isinstance(part, list):
            return list(map(rename, part))
        return re.sub(_whole(old), lambda _: new, part) if isinstance(part, str) else part

    pointer = (slot.pointer[0], *map(rename, slot.pointer[1:]))
    is_term = slot.role == "term"
    return slot._replace(
        pointer=pointer, value=slot.value if is_term else rename(slot.value), path=(new,) if is_term else ()
    )


def _whole(name: str) -> str:
    return rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])"


def _members(template: Template) -> dict[Pointer, Slot]:
    """What a write sends of its row, by its place within the object that holds it."""
    holder, slots = _holder(template) or ("body",), template.slots_as("field", "reference")
    return {_below(slot, holder): slot for slot in slots if slot.pointer[:-1][: len(holder)] == holder}


def _holder(template: Template) -> Pointer | None:
    """The object that holds a write's members."""
    named = ((slot.pointer, slot.path[0].split(".")[0]) for slot in template.slots_as("field") if slot.path)
    holders = (at[: at.index(name, 1)] for at, name in named if at[0] == "body" and name in at[1:])
    return min(holders, key=len, default=None)


def _below(slot: Slot, holder: Pointer) -> Pointer:
    return slot.pointer[len(holder) :]


def _is_sibling(one: Template, other: Template) -> bool:
    """Whether both take a row whole, unlike an action that has a route of its own."""
    words = {normal(word) for template in (one, other) for word in template.tool.literals[-1:]}
    is_named_alike = len(words) == 1 or all(one.tool.procedure for one in (one, other))
    return _holder(other) is not None and (
        is_named_alike or not lexicon.VERBS.isdisjoint(stems(" ".join(one.tool.literals[-1:])))
    )
