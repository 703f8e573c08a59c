"""Which calls the application refuses, and in what words."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from reapipe.explore.calls import Call, Slot, Template
from reapipe.explore.driver import Driver
from reapipe.explore.questions.question import Question, Topic, changing
from reapipe.explore.safety.guard import Forbidden
from reapipe.explore.values import is_far_reaching
from reapipe.jsontext import Json
from reapipe.model.values import ABSENT, as_list, is_scalar, number, pick
from reapipe.tasks.generator.views import RowView

NO_ROW = Topic("a row that does not exist", 9, share=6, is_always_open=True)
GONE = Topic("a row that was deleted", 9, share=4, is_always_open=True)
MALFORMED = Topic("a malformed key", 2.5, share=0.25, is_always_open=True)
MISSING = Topic("a missing member", 8, share=4, is_always_open=True)
DUPLICATE = Topic("a duplicate value", 8, share=2.5, is_always_open=True)
DANGLING = Topic("a reference to no row", 8, share=1.5, is_always_open=True)
STALE = Topic("an outdated version", 8, share=1, is_always_open=True)
WRONG_TYPE = Topic("a wrong type", 6, share=1.5, is_always_open=True)
STRANGE = Topic("a value unlike the others", 7, share=1.5, is_always_open=True)
EMPTY = Topic("an empty value", 4.5, share=0.5, is_always_open=True)
UNKNOWN = Topic("an unknown member", 5, share=0.25, is_always_open=True)
NULL = Topic("a null", 1.5, is_always_open=True)


def missing_rows(driver: Driver, template: Template) -> Iterator[Question]:
    """A write is tried on a row that we deleted, since an id that was never used might move a sequence on."""
    for slot in template.slots_as("address"):
        if not template.writes or not _is_counted(slot.value) or len(slot.path) > 1:
            yield changing(NO_ROW, template, slot, partial(_missing_key, slot))
        if slot.pointer[0] == "path" and len(slot.path) == 1 and not driver.values.is_name(slot):
            yield changing(MALFORMED, template, slot, lambda driver, _: driver.inventor.word())
    if template.kind == "delete":
        yield Question(GONE, template, "", partial(_after_delete, template))


def missing_members(driver: Driver, template: Template) -> Iterator[Question]:
    """An update's only member is left out too, but never a part of its address."""
    if template.writes:
        for slot in template.slots_as("field", "reference", "echo"):
            if slot.pointer[0] != "path":
                yield Question(MISSING, template, str(slot), partial(_leave_out, template, slot))
        for holder in _holders(template):
            yield Question(MISSING, template, str(holder), partial(_leave_out, template, holder))
            if isinstance(holder.value, list):
                yield changing(EMPTY, template, holder, [])


def taken_values(driver: Driver, template: Template) -> Iterator[Question]:
    for slot in template.slots_as("field"):
        if slot.path and slot.table == template.table and driver.values.is_free_text(slot):
            yield Question(DUPLICATE, template, str(slot), partial(_duplicate, template, slot))
    for slot in template.slots_as("reference"):
        yield changing(DANGLING, template, slot, partial(_missing_key, slot))
    for slot in template.slots_as("echo"):
        yield changing(STALE, template, slot, partial(_outdated, slot))


def bad_values(driver: Driver, template: Template) -> Iterator[Question]:
    for slot in template.slots_as("field", "reference") if template.writes else ():
        if slot.pointer[0] != "body" or is_far_reaching(slot) or slot.value is None:
            continue
        is_address = driver.values.is_handle(slot)
        if template.recorded.body.kind == "json" or not isinstance(slot.value, str):
            yield changing(WRONG_TYPE, template, slot, partial(_of_another_type, slot))
        word = next(iter(as_list(slot.value)), None)
        if slot.role == "field" and isinstance(word, str) and not (" " in word and driver.values.is_free_text(slot)):
            yield changing(STRANGE, template, slot, partial(_strange, slot))
        if (
            slot.role == "field"
            and isinstance(slot.value, str | list)
            and not (is_address and template.kind != "create")
        ):
            yield changing(EMPTY, template, slot, type(slot.value)())
        if template.recorded.body.kind == "json" and not is_address:
            yield changing(NULL, template, slot, None)
    members = (slot.pointer for slot in template.slots_as("field", "reference") if slot.pointer[0] == "body")
    holders = Counter(pointer[:-1] for pointer in members if len(pointer) > 1 and template.writes)
    for holder, _ in holders.most_common(1):
        yield changing(
            UNKNOWN, template, Slot((*holder, "reapipe_extra"), ""), lambda driver, _: driver.inventor.word()
        )


def _holders(template: Template) -> Iterator[Slot]:
    """The objects and lists within a body that hold only fields, such as an address or the recipients."""
    fields = [slot.pointer for slot in template.slots_as("field")]
    for pointer in dict.fromkeys(at[:depth] for at in fields for depth in range(2, len(at))):
        inside = [slot for slot in template.slots if slot.pointer[: len(pointer)] == pointer]
        if isinstance(pointer[-1], str) and len(inside) < len(fields) and all(slot.role == "field" for slot in inside):
            yield Slot(pointer, pick(template.parts, pointer))


def _is_counted(key: Json) -> bool:
    return any(number(one) is not None for one in as_list(key))


def _missing_key(slot: Slot, driver: Driver, call: Call) -> Json:
    example = next(iter(slot.operands(call.sent(slot))), "")
    key = driver.inventor.missing_key(example)
    return slot.spelling(key) if slot.part else [key] if isinstance(slot.value, list) else key


def _outdated(slot: Slot, driver: Driver, call: Call) -> Json:
    """The recorded value was another row's, or this one's long ago."""
    sent = call.sent(slot)
    return slot.value if slot.value != sent else sent + 1 if type(sent) is int else driver.inventor.word()


def _of_another_type(slot: Slot, driver: Driver, call: Call) -> Json:
    """An application may turn the number into text, so it is one that no other row is called.

    A text never stands for a list, since it may be taken for a list of its letters.
    """
    return driver.inventor.missing_key(1) if isinstance(slot.value, str | list) else driver.inventor.word()


def _strange(slot: Slot, driver: Driver, call: Call) -> Json:
    """A word where there is a choice or a format, and a sentence where there is a name."""
    is_name = driver.values.is_name(slot)
    value = f"{driver.inventor.sentence()}!" if is_name else driver.inventor.word()
    return [value] if isinstance(slot.value, list) else value


def _leave_out(template: Template, slot: Slot, driver: Driver) -> None:
    call = driver.draft(template)
    is_part = slot.role == "reference" or int in map(type, slot.pointer[-2:-1])
    driver.ask(
        call.without(slot.pointer) if is_part else call.with_value(slot.pointer, ABSENT),
        faulty=template.kind == "create",
    )


def _duplicate(template: Template, slot: Slot, driver: Driver) -> None:
    """The value is that of another row of ours, so a call that replaces its namesake harms nothing.

    It may be unique only under one parent, so a create is tried beside that row and, if refused, apart from it.
    """
    anchor = driver.draft(template).anchor
    above = [row for row in anchor.lineage() if row.table.name != slot.table] if anchor else []
    other = driver.drafter.own_row(slot.table, above, [anchor] if anchor else [])
    taken = other.at(slot.path) if other else None
    if not (other and driver.inventor.is_marked(taken) and all(map(is_scalar, as_list(taken)))):
        raise Forbidden("no row of ours has a value for it")
    call = driver.draft(template, anchor).with_value(slot.pointer, slot.spelling(taken)).odd_in(slot)
    parents = [row for name in other.table.references for row in other.follow(name)]
    if template.kind != "create":
        driver.ask(call, faulty=True)
        return
    beside = _referring(call, lambda table: next((row for row in parents if row.table.name == table), None))
    if not driver.ask(beside, faulty=True).accepted:
        apart = _referring(call, lambda table: driver.drafter.own_row(table, above, parents))
        if apart != beside:
            driver.ask(apart, faulty=True)


def _referring(call: Call, row_of: Callable[[str], RowView | None]) -> Call:
    """With each single reference changed, where there is a row of its table to name."""
    for slot in call.template.slots_as("reference"):
        if is_scalar(slot.value) and (row := row_of(slot.table)):
            call = call.with_value(slot.pointer, slot.spelling(row.at(slot.path)))
    return call


def _after_delete(delete: Template, driver: Driver) -> None:
    """Each tool is tried at once, before the id can go to another row."""
    if not (delete.table and (row := driver.make(delete.table))):
        raise Forbidden(f"no row of {delete.table} can be made")
    tools = {one.tool.name: one for one in reversed(driver.templates) if one.anchor == delete.table}
    calls = []
    for template in sorted(tools.values(), key=lambda one: (one.writes, one.kind == "create")):
        with suppress(Forbidden):
            calls.append(driver.draft(template, row))
    if driver.do(driver.draft(delete, row), "none").accepted:
        for call in calls:
            with suppress(Forbidden):
                driver.ask(call, faulty=True)
