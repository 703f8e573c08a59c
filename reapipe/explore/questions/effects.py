"""What a write does: to its row, to the rows around it, and with members that no recorded call sent."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from reapipe.explore.calls import Call, Slot, Template
from reapipe.explore.columns import held, shown_columns
from reapipe.explore.driver import Driver
from reapipe.explore.questions.question import Question, Topic, changing
from reapipe.explore.reading_back import item_of, showing_in_list
from reapipe.explore.safety.guard import Forbidden
from reapipe.explore.values import is_far_reaching
from reapipe.jsontext import Json
from reapipe.learn.conventions import names_key
from reapipe.model.clocks import read_clock
from reapipe.model.inputs import dotted
from reapipe.model.values import Pointer, as_list, is_blank, is_scalar, pick, text
from reapipe.tasks.generator.views import RowView

EFFECT = Topic("what a write changes", 10, share=36, is_always_open=True, is_plain=True)
AGAIN = Topic("a write that is still in doubt", 3, is_plain=True)
CHOICE = Topic("another of a member's values", 4, is_always_open=True, is_plain=True)
SEVERAL = Topic("a list of several values", 7, is_always_open=True, is_plain=True)
REPEAT = Topic("the same write twice", 3, share=1)
CHILDREN = Topic("a delete with children", 7, share=3, is_always_open=True)
UNSENT = Topic("a member that no call sent", 1.5)
BATCH = Topic("several rows in one create", 6, share=1, is_always_open=True)

_TIMES, _MOST_CHOICES, _AT_ONCE = 2, 4, 5


def effects(driver: Driver, template: Template) -> Iterator[Question]:
    if template.kind == "read":
        return
    yield Question(EFFECT, template, _members(template), partial(_write, template))
    for time in range(_TIMES):
        yield Question(AGAIN, template, f"{_members(template)} {time}", partial(_write, template))
    if template.kind in ("update", "unknown") or (template.kind == "create" and template.slots_as("reference")):
        yield Question(REPEAT, template, "", partial(_twice, template))


def choices(driver: Driver, template: Template) -> Iterator[Question]:
    """A column with a few values is often a state, and each may have effects of its own."""
    for slot in template.slots_as("field"):
        values = [True, False] if isinstance(slot.value, bool) else driver.values.choices(slot)
        is_choice = (
            isinstance(slot.value, str | bool) and not driver.values.is_free_text(slot) and not read_clock(slot.value)
        )
        if is_choice and 1 < len(values) <= _MOST_CHOICES and not is_far_reaching(slot):
            yield Question(CHOICE, template, str(slot), partial(_each_choice, template, slot, values))


def several_values(driver: Driver, template: Template) -> Iterator[Question]:
    """A list of one value cannot show whether the application keeps the order that it is sent."""
    for slot in template.slots_as("field", "reference") if template.kind in ("create", "update") else ():
        if isinstance(slot.value, list) and all(map(is_scalar, slot.value)) and not slot.is_linked:
            yield changing(SEVERAL, template, slot, partial(_shuffled, template, slot))


def batches(driver: Driver, template: Template) -> Iterator[Question]:
    """A list of one new row does not show whether its members make one row or each their own."""
    holders = {slot.pointer[:-1] for slot in template.slots_as("field") if slot.table == template.table and slot.path}
    for item in (at for at in holders if template.kind == "create" and at[-1:] == (0,) and len(holders) == 1):
        yield Question(BATCH, template, "", partial(_create_two, template, item))


def deletes_with_children(driver: Driver, template: Template) -> Iterator[Question]:
    if template.kind == "delete":
        for other in driver.templates:
            refers = any(slot.table == template.table for slot in other.slots_as("reference"))
            if other.kind in ("create", "update") and (
                refers or (other.kind, other.anchor) == ("create", template.table)
            ):
                yield Question(CHILDREN, template, other.table or "", partial(_delete_parent, template, other))


def unsent_members(driver: Driver, template: Template) -> Iterator[Question]:
    """Columns that no write names are tried a few at a time."""
    fields = [slot for slot in template.slots_as("field") if slot.table == template.table and slot.pointer[0] == "body"]
    if template.kind not in ("create", "update") or not (fields and template.table):
        return
    holder = min((slot.pointer[:-1] for slot in fields), key=len)
    sent = {
        slot.path[:1] for one in driver.templates if one.table == template.table for slot in one.slots if one.writes
    }
    table, rows = driver.mirror.environment.compiler.tables[template.table], driver.mirror.rows(template.table)
    plain = (n for n in shown_columns(table) if n in table.stored and n not in (*table.key, *table.references))
    examples = {name: next(iter(held(rows, (name,))), "") for name in plain if (name,) not in sent and "." not in name}
    slots = (
        Slot((*holder, name), example, "field", template.table, (name,))
        for name, example in examples.items()
        if not (names_key(name) or read_clock(example) or any(isinstance(row[name], list | dict) for row in rows[:5]))
    )
    usable = (s for s in slots if not is_far_reaching(s) and (not is_blank(s.value) or driver.values.is_free_text(s)))
    while batch := tuple(islice(usable, _AT_ONCE)):
        yield Question(
            UNSENT, template, " ".join(map(str, batch)), partial(_send_more, with_slots(template, batch), batch)
        )


def with_slots(template: Template, more: tuple[Slot, ...], less: tuple[Slot, ...] = ()) -> Template:
    """The template of a call that sent other members."""
    call = Call(template, template.parts)
    for slot in more:
        call = call.with_value(slot.pointer, slot.value)
    for slot in reversed(less):
        call = call.without(slot.pointer)
    places = {slot.pointer for slot in (*more, *less)}
    slots = (*(slot for slot in template.slots if slot.pointer not in places), *more)
    return replace(template, recorded=call.request, slots=slots)


def _members(template: Template) -> str:
    return " ".join(sorted(dotted(slot.pointer) for slot in template.slots_as("field", "reference")))


def _subject(driver: Driver, template: Template) -> RowView | None:
    """A delete gets a row of its own, so that the others stay for further questions."""
    return driver.make(template.table) if template.kind == "delete" and template.table else None


def _write(template: Template, driver: Driver) -> None:
    call = driver.draft(template, _subject(driver, template))
    if call.anchor and any(slot.is_linked for slot in template.slots):
        _link(driver, template, call.anchor)
        call = driver.draft(template, call.anchor)
    driver.ask(call, "all")


def _link(driver: Driver, unlinking: Template, row: RowView) -> None:
    """Give a row the reference that a call takes away."""
    tables = {slot.table for slot in unlinking.slots if slot.is_linked}
    if not any(other.table.name in tables for name in row.table.references for other in row.follow(name)):
        for template in driver.of_kind("update", row.table.name):
            if any(slot.table in tables and not slot.is_linked for slot in template.slots_as("reference")):
                driver.do(driver.draft(template, row))
                return


def _shuffled(template: Template, slot: Slot, driver: Driver, call: Call) -> Json:
    """The values of a few sound calls, in neither rising nor falling order."""
    calls = [call, *(driver.draft(template, call.anchor) for _ in range(_MOST_CHOICES))]
    first, *others = sorted({one for each in calls for one in as_list(each.sent(slot))}, key=text)[:3] or [None]
    if not others:
        raise Forbidden("it has only one value to send")
    return [*others, first]


def _twice(template: Template, driver: Driver) -> None:
    call = driver.draft(template)
    if driver.do(call).accepted:
        again = driver.draft(template, call.anchor)
        for slot in template.slots_as("field", "reference"):
            if template.kind != "create" or slot.role == "reference":
                again = again.with_value(slot.pointer, call.sent(slot))
        driver.ask(again)


def _create_two(template: Template, item: Pointer, driver: Driver) -> None:
    one, other = driver.draft(template), driver.draft(template)
    driver.ask(one.with_value(item[:-1], [pick(call.parts, item) for call in (one, other)]), "all")


def _each_choice(template: Template, slot: Slot, values: list[Json], driver: Driver) -> None:
    """An update ends on the value that the row began with."""
    anchor = driver.draft(template).anchor
    first = anchor.at(slot.path) if anchor and template.kind == "update" and slot.path else slot.value
    for value in sorted(values, key=lambda value: value == first)[: None if template.kind == "update" else -1]:
        driver.ask(
            driver.draft(template, anchor).with_value(slot.pointer, value),
            "all" if template.kind == "update" else "row",
        )


def _delete_parent(delete: Template, linking: Template, driver: Driver) -> None:
    if (parent := _subject(driver, delete)) is None:
        raise Forbidden(f"no row of {delete.table} can be made")
    is_above = (linking.kind, linking.anchor) == ("create", delete.table)
    anchor = (
        parent
        if is_above
        else linking.anchor and driver.drafter.own_row(linking.anchor, parent.lineage()[1:], [parent])
    )
    call = driver.draft(linking, anchor or None)
    for slot in (slot for slot in linking.slots_as("reference") if slot.table == delete.table and not is_above):
        call = call.with_value(slot.pointer, slot.spelling(parent.at(slot.path)))
    reply = driver.do(call)
    child = driver.mirror.row(next(iter(reply.outcome.created), None) or (call.anchor or parent).id)
    if not (reply.accepted and child):
        return
    looks = item_of(driver, child) or showing_in_list(driver, child)
    if driver.ask(driver.draft(delete, parent)).accepted:
        driver.ours.note_faulty([child.id] if linking.kind == "create" else [])
        for look in looks:
            with suppress(Forbidden):
                driver.send(look)


def _send_more(template: Template, added: tuple[Slot, ...], driver: Driver) -> None:
    """The row is not used again, since a flag such as `archived` may bar other calls."""
    anchor = driver.make(template.table) if template.kind == "update" and template.table else None
    call = driver.draft(template, anchor)
    for slot in (slot for slot in added if isinstance(slot.value, bool) and template.kind == "create"):
        call = call.with_value(slot.pointer, not slot.value)
    driver.ask(call.odd_in(*added), faulty=True)
