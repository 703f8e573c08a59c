"""The first row of each table is a trial: of whether opening it changes it, and of whether it can be removed."""

from contextlib import suppress

from reapipe.explore.driver import Driver
from reapipe.explore.reading_back import item_of, missing_from_list, showing_in_list
from reapipe.explore.safety.guard import Forbidden
from reapipe.tasks.generator.views import RowView


def try_tables(driver: Driver) -> None:
    """Before anybody else's row is opened, or many of ours are made. What fails on the copy is not tried at all."""
    for table in driver.creatable:
        for attempt in (driver.rehearsal(), driver):
            with suppress(Forbidden):
                if row := attempt.make(table, depth="none"):
                    _try_opening(attempt, row)
                    if row.id not in attempt.ours or not _is_removable(attempt, row):
                        driver.guard.bar_creates(table)


def _try_opening(driver: Driver, row: RowView) -> None:
    listed = showing_in_list(driver, row)
    opened = [call for call in item_of(driver, row) if driver.guard.only_reads(call.template)]
    for call in (*listed, *opened, *listed) if opened else listed:
        driver.send(call)
    if driver.application.is_live:
        driver.guard.watch.cleared.update(call.template.tool.name for call in opened)


def _is_removable(driver: Driver, row: RowView) -> bool:
    if driver.goes_with_parent(row) or not (deletes := driver.of_kind("delete", row.table.name)):
        return True
    before = driver.mirror.fork()
    try:
        driver.send(driver.draft(deletes[0], row))
    except Forbidden:
        return False
    for call in missing_from_list(driver, row, before):
        driver.ours.keep_removing({row.id}.intersection(driver.send(call).outcome.shown))
    return all(one.id != row.id for one in driver.ours.rows())
