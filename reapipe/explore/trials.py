"""The first row of each table is a trial: of whether opening it changes it, and of whether it can be removed."""

from contextlib import suppress

from reapipe.explore.guard import Forbidden
from reapipe.explore.reading_back import item_of, missing_from_list, showing_in_list
from reapipe.explore.visit import Visit
from reapipe.tasks.generator.views import RowView


def try_tables(visit: Visit) -> None:
    """Before anybody else's row is opened, or many of ours are made. What fails on the copy is not tried at all."""
    for table in dict.fromkeys(one.table for one in visit.templates if one.kind == "create" and one.table):
        for attempt in (visit.rehearsal(), visit):
            with suppress(Forbidden):
                row = attempt.make(table, depth="none")
                if row and not (_is_ours_when_read(attempt, row) and _is_removable(attempt, row)):
                    visit.guard.lasting.add(table)


def _is_ours_when_read(visit: Visit, row: RowView) -> bool:
    """If the copy has mistaken where an answer gives the new key, that key may be another's row."""
    opened = [call for call in item_of(visit, row) if visit.guard.only_reads(call.template)]
    for call in (*showing_in_list(visit, row), *opened, *(showing_in_list(visit, row) if opened else ())):
        visit.send(call)
    if not visit.is_rehearsal:
        visit.guard.watch.cleared.update(call.template.tool.name for call in opened)
    if (read := visit.mirror.row(row.id)) and visit.ours.is_marked(row) and not visit.ours.is_marked(read):
        visit.ours.disown(row.id)
        visit.untraced += visit.creates[-1:]
    return row.id in visit.ours


def _is_removable(visit: Visit, row: RowView) -> bool:
    if visit.goes_with_parent(row) or not (deletes := visit.of_kind("delete", row.table.name)):
        return True
    before = visit.mirror.fork()
    try:
        is_deleted = visit.send(visit.draft(deletes[0], row)).accepted
    except Forbidden:
        return False
    if is_listed := any(row.id in visit.send(call).news.shown for call in missing_from_list(visit, row, before)):
        visit.ours.removed -= {row.id}
    return is_deleted and not is_listed
