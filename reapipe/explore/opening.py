"""Try on rows of ours whether opening a row changes it."""

from contextlib import suppress

from reapipe.explore.guard import Forbidden
from reapipe.explore.reading_back import item_of, showing_in_list
from reapipe.explore.visit import Visit


def try_reads(visit: Visit) -> None:
    """List a new row, open it and list it again, before anybody else's is opened."""
    watch = visit.guard.watch
    for table in dict.fromkeys(one.table for one in visit.templates if one.kind == "create" and one.table):
        with suppress(Forbidden):
            if not any(one.kind == "read" and one.anchor == one.table == table for one in visit.templates):
                continue
            if row := visit.make(table, depth="none"):
                opened = item_of(visit, row)
                for call in (*showing_in_list(visit, row), *opened, *showing_in_list(visit, row)):
                    visit.send(call)
                watch.cleared.update(call.template.tool.name for call in opened)
