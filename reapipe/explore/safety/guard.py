"""The rules on which calls may be made. Every call to the application passes here."""

from collections.abc import Sequence
from itertools import product

from reapipe.explore.calls import Call, Slot, Template
from reapipe.explore.columns import unique_values, values_at
from reapipe.explore.mirror import Outcome
from reapipe.explore.safety.ownership import Ownership
from reapipe.explore.safety.permissions import Permissions
from reapipe.explore.safety.watching import Watch
from reapipe.explore.target import Stopped
from reapipe.jsontext import Json
from reapipe.learn.conventions import names_key
from reapipe.learn.sessions import is_session_route, signs_out
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.values import ABSENT, as_list, is_blank, is_scalar, number, text
from reapipe.model.words import stems
from reapipe.tasks.expectations import Difference, RowId
from reapipe.tasks.generator.views import RowView, parent_column

_STAMPS = lexicon.MODIFIED | {"last", "latest"}


class Forbidden(Exception):
    """A call that is not made. Its text says why."""


class Guard:
    def __init__(self, permissions: Permissions) -> None:
        self.permissions = permissions
        self.is_disposable, self.watch = permissions.level == "disposable", Watch()
        self.existing: set[RowId] = set()
        """The rows that the application showed before any call of ours wrote."""
        self.changed: dict[RowId, str] = {}
        """Others' rows that a call was seen to change against all expectation, each with its tool."""
        self._unremovable: set[str] = set()

    def bar_creates(self, table: str | None) -> None:
        """A row of ours stayed in this table, or would."""
        self._unremovable.add(table or "")

    def objection(self, template: Template) -> str | None:
        """Why no call may be made from a template."""
        tool, level = template.tool, self.permissions.level
        if self.permissions.excludes(tool):
            return "it is excluded"
        if is_session_route(tool) and (template.kind != "read" or signs_out(tool)):
            return "it signs in or out"
        if level == "disposable" or self.only_reads(template):
            return None
        if level == "read":
            return "it may write" if template.writes or template.kind == "unknown" else "it was seen to change a row"
        if template.kind == "unknown":
            return "its effects are unknown"
        if template.kind == "create" and template.table in self._unremovable:
            return f"a new row of {template.table} could not be removed"
        if any(slot.is_key and number(slot.value) is not None for slot in template.slots_as("field")):
            return "it chooses a number that another row may have"
        if template.kind != "create" and not template.anchor:
            return "it changes rows that it does not name"
        if any(
            names_key(slot.name) or slot.pointer[0] == "path" for slot in template.slots_as("literal") if slot.value
        ):
            return "it names something that the copy cannot trace"
        return None

    def only_reads(self, template: Template) -> bool:
        return template.kind == "read" and template.tool.name not in self.watch.changing

    def check(self, call: Call, ours: Ownership) -> None:
        """Raises Forbidden."""
        if cause := self.objection(template := call.template):
            raise Forbidden(cause)
        if any(is_blank(call.parts["path"].get(one.name)) for one in template.tool.parameters if not one.spans):
            raise Forbidden("a row lacks a part of its address")
        request = call.request
        if self.permissions.excludes(template.tool, request.path):
            raise Forbidden("it is excluded")
        if self.is_disposable or self.only_reads(template):
            return
        if not (_makes_own_row(call, ours) if template.kind == "create" else _names_own_row(call, ours)):
            raise Forbidden("it is not about a row of ours")
        if any(_takes_anothers_value(call, slot, ours) for slot in template.slots_as("field")):
            raise Forbidden("it repeats a value that only one other row has, and might replace that row")
        if not all(_is_harmless(change, ours) for change in ours.mirror.changes(request)):
            raise Forbidden("it would change a row that is not ours")

    def check_removal(
        self, create: Template, parent: RowView | None, deletes: Sequence[Template], ours: Ownership
    ) -> None:
        """Raises Forbidden unless a new row could be removed again, by itself or with its parent."""
        if cause := self.objection(create):
            raise Forbidden(cause)
        if self.is_disposable:
            return
        if any(call.template.tool is create.tool for call in ours.untraced):
            raise Forbidden("its new rows cannot be found again")
        if not deletes and not (parent and parent.id in ours):
            raise Forbidden(f"no recorded call removes a row of {create.table}")

    def review(self, call: Call, outcome: Outcome, ours: Ownership) -> None:
        """See from an answer whether a call did harm. Raises Stopped if a create has replaced another's row."""
        tool = call.template.tool.name
        by_reading = self.watch.note(tool, outcome, writes=call.template.writes, lists=call.template.lists)
        if self.is_disposable:
            return
        self.changed |= {row: read for row, read in by_reading.items() if row not in ours}
        replaced = [row for row in outcome.overwritten if row in self.existing]
        replaced += [row for row in outcome.created if self._is_older(row, ours)]
        if replaced and call.template.kind == "create":
            self.changed |= dict.fromkeys(replaced, tool)
            cause = f"{tool} answered with a row that was there before, and may have overwritten it."
            raise Stopped(cause, f"Look at that row, and run again with --exclude {tool}.")

    def _is_older(self, row: RowId, ours: Ownership) -> bool:
        """Whether a counted id is lower than one that was in use before, as no new row's is."""
        table, identity = row
        is_counted = identity.isdecimal() and table in ours.mirror.counted_tables
        others = (other for name, other in self.existing if name == table and other.isdecimal())
        return is_counted and any(int(other) > int(identity) for other in others)


def _names_own_row(call: Call, ours: Ownership) -> bool:
    """Whether it names a row of ours, or none.

    The whole address must be there, since many applications take a missing or unreadable one for "all rows".
    """
    anchor, addresses = call.anchor, call.template.slots_as("address")
    innermost = [slot for slot in addresses if len(slot.path) == 1]

    def is_invented(slot: Slot) -> bool:
        values = slot.operands(call.sent(slot))
        return bool(values) and all(is_scalar(one) and ours.inventor.is_invented(one) for one in values)

    def is_anchors(slot: Slot) -> bool:
        """A value in a list, such as a tag, may be other rows' too."""
        cell = anchor.at(slot.path) if anchor else None
        return is_scalar(cell) and cell != "" and call.sent(slot) == slot.spelling(cell)

    if not innermost or any(isinstance(call.sent(slot), list) != isinstance(slot.value, list) for slot in addresses):
        return False
    if not all(is_invented(slot) or is_anchors(slot) for slot in addresses):
        return False
    return all(map(is_invented, innermost)) or (anchor is not None and _is_only_ours(anchor, addresses, ours))


def _is_only_ours(anchor: RowView, addresses: Sequence[Slot], ours: Ownership) -> bool:
    """A filter such as `priority=3` fits our row, and may fit others that no list has shown."""
    columns = {slot.path[0] for slot in addresses}
    is_unique = columns.issuperset(anchor.table.key) or ours.inventor.is_marked([anchor[name] for name in columns])
    is_within_parent = anchor.parent is not None and parent_column(anchor.table) in columns
    return ours.may_address(anchor) and (is_unique or is_within_parent)


def _makes_own_row(call: Call, ours: Ownership) -> bool:
    """A create that only names others' rows may stand for a link between them that is there already."""
    if ours.inventor.is_marked(call.parts) or (call.anchor and ours.may_address(call.anchor)):
        return True
    references = [slot for slot in call.template.slots_as("reference") if call.sent(slot) is not ABSENT]
    for slot in references:
        own = {text(value) for row in ours.rows(slot.table) for value in values_at(row, slot.path)}
        if any(text(one) in own or ours.inventor.is_invented(one) for one in as_list(call.sent(slot))):
            return True
    return not (references or call.anchor)


def _takes_anothers_value(call: Call, slot: Slot, ours: Ownership) -> bool:
    """A column in which no value repeats may be unique, and a create may then update the row that has the value."""
    if call.template.kind != "create" or not slot.path or (call.anchor and call.anchor.id in ours):
        return False
    others = [row for row in ours.mirror.rows(slot.table) if row.id not in ours]
    return is_scalar(sent := call.sent(slot)) and text(sent) in map(text, unique_values(others, slot.path))


def _is_harmless(change: Difference, ours: Ownership) -> bool:
    """Another's row may count ours, list them, and note the time."""
    if not change.old or change.row in ours:
        return True
    table = ours.mirror.environment.compiler.tables[change.table]

    def is_harmless(column: str, old: Json, new: Json) -> bool:
        if reference := table.references.get(column):
            moved = {*map(text, as_list(old))} ^ {*map(text, as_list(new))}
            return all(row in ours or not ours.mirror.row(row) for row in product([reference.table], moved))
        is_counted = (
            type(old) is type(new) is int and abs(new - old) == 1 and not lexicon.COUNTS.isdisjoint(stems(column))
        )
        is_stamped = read_clock(new) is not None and not _STAMPS.isdisjoint(stems(column))
        return old == new or is_counted or is_stamped

    return bool(change.new) and all(
        is_harmless(name, change.old.get(name), change.new.get(name)) for name in table.stored
    )
