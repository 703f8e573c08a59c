"""Fill a template in, so that it makes a call which the application should accept."""

from collections.abc import Callable, Sequence
from random import Random

from reapipe.explore.calls import Call, Slot, Template
from reapipe.explore.columns import values_at
from reapipe.explore.safety.guard import Forbidden
from reapipe.explore.safety.ownership import Ownership
from reapipe.explore.values import Values
from reapipe.jsontext import Json
from reapipe.model.values import ABSENT, is_blank, number, text
from reapipe.tasks.generator.views import RowView, fits_under

Make = Callable[[str, Sequence[RowView]], RowView | None]
"""Creates a row of a table under some rows, if that can be done."""


class Drafter:
    def __init__(self, ours: Ownership, values: Values, random: Random, make: Make, *, disposable: bool) -> None:
        self._ours, self._mirror, self._values, self._random = ours, ours.mirror, values, random
        self._make, self._disposable = make, disposable

    def call(self, template: Template, anchor: RowView | None = None, like: RowView | None = None) -> Call:
        """A read's filters take the values of `like`, so that it shows that row. Raises Forbidden for lack of rows."""
        anchor = anchor or self._anchor(template)
        call, chosen = Call(template, template.parts, anchor), anchor.lineage() if anchor else []
        for slot in template.slots:
            if anchor and slot.path and slot.role in ("address", "echo"):
                call = call.with_value(slot.pointer, slot.spelling(anchor.at(slot.path)))
            elif slot.role == "reference":
                row = self._referred(slot, template, anchor, chosen)
                chosen += [above for above in row.lineage()[1:] if above not in chosen]
                call = call.with_value(slot.pointer, slot.spelling(row.at(slot.path)))
        subject = None if template.kind == "create" else anchor or self._document(template)
        fields: dict[object, Json] = {}
        for slot in template.slots_as("field"):  # A name may be sent both in the path and in the body.
            old = subject.at(slot.path) if subject and subject.table.name == slot.table and slot.path else ABSENT
            name = (slot.table, slot.path, slot.value) if slot.path and isinstance(slot.value, str) else slot.pointer
            call = call.with_value(slot.pointer, fields.setdefault(name, self._values.new(slot, old)))
        terms: dict[str, Json] = {}
        for slot in reversed(template.slots_as("term")):  # A search may send one word for several columns.
            word = slot.value if isinstance(slot.value, str) and number(slot.value) is None else str(slot)
            terms[word] = terms[word] if word in terms else self.term(slot, anchor, like)
            call = call.with_value(slot.pointer, terms[word])
        return call

    def own_row(self, table: str, above: Sequence[RowView] = (), besides: Sequence[RowView] = ()) -> RowView | None:
        """The oldest sound one that fits under some rows, or else a new one."""
        taken = {row.id for row in besides}
        rows = (row for row in self._ours.sound_rows(table) if row.id not in taken and fits_under(row, above))
        return next(rows, None) or self._make(table, above)

    def any_row(self, table: str, above: Sequence[RowView] = ()) -> RowView | None:
        rows = [row for row in self._mirror.rows(table) if fits_under(row, above)]
        return self._random.choice(rows) if rows else None

    def term(self, slot: Slot, parent: RowView | None, like: RowView | None = None) -> Json:
        """A value that some row has, or a word of one where the recorded value was only a part."""
        above = parent.lineage() if parent else []
        rows = [like] if like else [row for row in self._mirror.rows(slot.table) if fits_under(row, above)]
        values = [value for row in self._random.sample(rows, min(len(rows), 20)) for value in values_at(row, slot.path)]
        if not values:
            return slot.value
        recorded = (slot.part or text(slot.value)).casefold()
        is_whole = any(text(one).casefold() == recorded for one in self._values.held(slot))
        if is_whole or not isinstance(values[0], str):
            return slot.spelling(values[0])
        word = max(self._random.sample(words := values[0].split() or [values[0]], min(2, len(words))), key=len).strip(
            ".,?!"
        )
        return slot.spelling(word.lower() if (slot.part or text(slot.value)).islower() else word)

    def _anchor(self, template: Template) -> RowView | None:
        if (table := template.anchor) is None:
            return None
        if template.kind == "read":
            row = self._worth_reading(template, table)
        else:
            may_be_anothers = self._disposable or template.kind == "create"
            row = self.own_row(table) or (self._as_recorded(template, table) if may_be_anothers else None)
        if row is None:
            raise Forbidden(
                f"no row of {table} can be made and removed again" if template.kind != "read" else f"{table} has no row"
            )
        return row

    def _document(self, template: Template) -> RowView | None:
        rows = self._mirror.rows(template.table) if template.writes and template.table else []
        return rows[0] if rows and not rows[0].table.key else None

    def _worth_reading(self, template: Template, table: str) -> RowView | None:
        """For a list, a parent is likelier the more rows it has."""
        rows = self._mirror.rows(template.table) if template.lists and template.table else []
        parents = [above for row in rows[:200] for above in row.lineage()[1:] if above.table.name == table]
        return self._random.choice(parents) if parents else self.any_row(table)

    def _as_recorded(self, template: Template, table: str) -> RowView | None:
        """Another's row. The one that the capture used is known to take the call."""
        addresses = template.slots_as("address")
        rows = self._mirror.rows(table)
        same = (row for row in rows if all(slot.spelling(row.at(slot.path)) == slot.value for slot in addresses))
        return next(same, None) or self.any_row(table)

    def _referred(self, slot: Slot, template: Template, anchor: RowView | None, above: Sequence[RowView]) -> RowView:
        is_changed = anchor is not None and template.kind != "create"
        links = (
            [row for name in anchor.table.references for row in anchor.follow(name)] if anchor and is_changed else []
        )
        links = [row for row in links if row.table.name == slot.table]
        if slot.is_linked and links:
            return links[0]
        besides = [*links, *([anchor] if anchor else [])]
        row = self.own_row(slot.table, above, besides) or self._recorded_row(slot, above)
        if row is None or is_blank(row.at(slot.path)):
            raise Forbidden(f"{slot.table} has no row to refer to")
        return row

    def _recorded_row(self, slot: Slot, above: Sequence[RowView]) -> RowView | None:
        """Under a parent of ours, only the user who calls is likely to be welcome: the one who owns it."""
        owner = next((row for row in above if row.table.name == slot.table), None)
        return owner or self.any_row(slot.table, above)
