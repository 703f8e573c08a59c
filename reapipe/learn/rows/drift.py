"""Readings that change by themselves, as a queue's memory or a disk's free space does."""

from collections import defaultdict

from reapipe.learn.rows.attribution import Change
from reapipe.learn.rows.drafts import Endpoint, TableDraft
from reapipe.learn.rows.timeline import Timeline

_FEWEST_STRAYS, _LEAST_SHARE = 2, 1 / 4


def find_drift(timeline: Timeline) -> None:
    """Mark the stored columns that no call sends, and that often change while no call is about their row."""
    changes: dict[tuple[TableDraft, str], list[Change]] = defaultdict(list)
    callers: dict[tuple[TableDraft, str], set[Endpoint]] = defaultdict(set)
    for call, found in timeline.changes.items():
        for change in (change for change in found if change.column not in change.entity.table.computed):
            changes[change.entity.table, change.column].append(change)
            callers[change.entity.table, change.column] |= set() if change.near else {call.endpoint}
    for (table, column), found in changes.items():
        strays = sum(not change.near for change in found)
        is_aimless = len(callers[table, column]) >= _FEWEST_STRAYS and strays >= _LEAST_SHARE * len(found)
        if is_aimless and column not in table.links and not any(change.carried for change in found):
            table.volatile.add(column)
