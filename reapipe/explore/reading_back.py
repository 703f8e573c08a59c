"""Choose the reads that show what a write did."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Literal, Protocol

from reapipe.explore.calls import Call, Template
from reapipe.explore.drafting import Drafter
from reapipe.explore.mirror import Mirror, Outcome
from reapipe.explore.safety.guard import Forbidden
from reapipe.model.values import POSITION
from reapipe.tasks.generator.views import RowView

Depth = Literal["none", "row", "all"]
"""Nothing; the row, unless the write's own answer showed it; or also its list and the rows that it refers to."""

_MOST_RELATED = 2
_UNCHANGED_SHARE = 1 / 3


class Reader(Protocol):
    templates: list[Template]
    drafter: Drafter
    mirror: Mirror
    random: Random


def reads_showing(
    reader: Reader, write: Call, rows: Sequence[RowView], before: Mirror, depth: Depth, outcome: Outcome
) -> Iterator[Call]:
    """Each is drafted once the one before has been answered."""
    table = write.template.table
    if depth != "none" and not rows and (write.template.kind == "create" or not write.anchor):
        own = [Call(one, one.parts) for one in documents(reader) if one.table == table]
        yield from (own or lists_under(reader, table, write.anchor))[:1]
    for old in rows[:1]:
        row = reader.mirror.row(old.id) or old
        if depth == "row":
            yield from _showing_sent(reader, write, row, before, outcome)
        elif depth == "all":
            yield from showing_in_list(reader, row, before)
            yield from item_of(reader, row)
            for other in _related(old, row)[:_MOST_RELATED]:
                yield from item_of(reader, other) or showing_in_list(reader, other)
            yield from _summary(reader, before)


def _showing_sent(reader: Reader, write: Call, row: RowView, before: Mirror, outcome: Outcome) -> list[Call]:
    """One read that shows the written columns, unless the write's own answer did."""
    columns = _sent_columns(write)
    if write.template.kind != "delete" and row.id in outcome.shown and columns.issubset(outcome.columns):
        return []
    items = item_of(reader, row)
    shown = {name for call in items for name in before.preview(call.request).columns}
    if items and (row.id in outcome.created or shown.issuperset(columns.intersection(row.table.stored))):
        return items
    return showing_in_list(reader, row, before) or items


def item_of(reader: Reader, row: RowView) -> list[Call]:
    """The plainest read of one row, if there is one."""
    table = row.table.name
    items = [one for one in reader.templates if not (one.writes or one.lists) and one.anchor == one.table == table]
    return [reader.drafter.call(min(items, key=lambda one: len(one.slots)), row)] if items else []


def showing_in_list(reader: Reader, row: RowView, before: Mirror | None = None) -> list[Call]:
    """A list that shows a row, or did before. The plainest may not, since a new row can lie past its first page."""
    calls = lists_under(reader, row.table.name, row.parent, like=row)
    mirrors = [reader.mirror, *([before] if before else [])]
    showing = (call for call in calls if any(row.id in mirror.preview(call.request).shown for mirror in mirrors))
    return [found] if (found := next(showing, None)) else calls[:1]


def missing_from_list(reader: Reader, row: RowView, before: Mirror) -> list[Call]:
    """A list that a delete should have taken a row out of. Some go on showing such rows, on request or always."""
    showing = [
        one
        for one in lists_under(reader, row.table.name, row.parent, like=row)
        if row.id in before.preview(one.request).shown
    ]
    return sorted(showing, key=lambda one: row.id in reader.mirror.preview(one.request).shown)[:1]


def lists_under(reader: Reader, table: str | None, parent: RowView | None, like: RowView | None = None) -> list[Call]:
    above, calls = {row.table.name: row for row in (parent.lineage() if parent else ())}, []
    lists = [one for one in reader.templates if one.lists and not one.writes and one.table == table]
    for template in sorted(lists, key=lambda one: (len(one.slots) - len(one.slots_as("address")), not one.anchor)):
        if template.anchor is None or template.anchor in above:
            with suppress(Forbidden):
                calls.append(reader.drafter.call(template, above.get(template.anchor or ""), like))
    return calls


def documents(reader: Reader) -> list[Template]:
    """The reads that take nothing and list no rows."""
    return [one for one in reader.templates if one.kind == "read" and not (one.lists or one.slots)]


def _summary(reader: Reader, before: Mirror) -> list[Call]:
    """A count or a list of names that may follow the write: one that the copy thinks has changed, or at times any."""
    calls = [Call(one, one.parts) for one in documents(reader)]
    changed = [
        one for one in calls if reader.mirror.predict(one.request).response != before.predict(one.request).response
    ]
    if not changed and reader.random.random() > _UNCHANGED_SHARE:
        return []
    return [reader.random.choice(changed or calls)] if calls else []


def _related(old: RowView, new: RowView) -> list[RowView]:
    """The rows that it refers to or did, since they may count it. Those that it has gained or lost come first."""
    then, now = ({o.id: o for name in row.table.references for o in row.follow(name)} for row in (old, new))
    found = then | now
    return sorted(found.values(), key=lambda row: (row.id in then and row.id in now, -row.stored[POSITION]))


def _sent_columns(write: Call) -> set[str]:
    return {slot.path[0] if slot.path else slot.name for slot in write.template.slots_as("field")} or {""}
