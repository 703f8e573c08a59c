"""What became of the rows that referred to a deleted one."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import get_args

from reapipe.learn.rows.deletes import is_missed
from reapipe.learn.rows.drafts import Call, Entity, Link, TableDraft
from reapipe.learn.rows.trees import PARENT
from reapipe.learn.schema import Decider
from reapipe.model.program import OnDelete
from reapipe.model.values import as_list, is_blank, text


def find_cascades(tables: Sequence[TableDraft], decider: Decider) -> None:
    """Settle what each reference does when its row is deleted, and mark the rows that went with their parent."""
    seen = {link: seen_on_delete(table, column, link) for table in tables for column, link in table.links.items()}
    for table in tables:
        for column, link in table.links.items():
            if not (table.tree_name and column == PARENT):
                link.on_delete = seen[link] or _usual_on_delete(table, column, dangles="keep" in seen.values())
    for link, on_delete in (pair for table in tables for pair in _told_on_delete(table, decider)):
        link.on_delete, link.declared = on_delete, True
    while sum(_cascade(table, column) for table in tables for column in table.links):
        continue
    for table in tables:
        for column, link in table.links.items():
            is_known = seen[link] or link.declared
            link.assumed = not is_known and not (link.on_delete == "cascade" and _was_seen_to_go(table, column))


def _told_on_delete(table: TableDraft, decider: Decider) -> Iterator[tuple[Link, OnDelete]]:
    for column in (*table.links, *table.spelt_links):
        for on_delete in get_args(OnDelete):
            if decider.fixed("deletes", f"{table.name}.{column}") == (on_delete,):
                yield table.links[table.spelt_links.get(column, column)], on_delete


def seen_on_delete(table: TableDraft, column: str, link: Link) -> OnDelete | None:
    """What became of a reference to a deleted row, if its own row was seen again, or was seen to be gone."""
    went = False
    for entity in table.entities:
        cells = entity.cells.get(column, [])
        firsts = {text(one): time for time, value in reversed(cells) for one in as_list(value)}
        for handle, seen in sorted(firsts.items(), key=itemgetter(1)):
            versions = (link.target.row_at(handle, time, seen) for time in (entity.during.start, entity.during[-1]))
            died = next((row.died for row in versions if row and row.died and row.died.time in entity.during), None)
            if died and handle in map(text, as_list(entity.near(column, died.time - 1))):
                for time, value in cells:
                    if time >= died.time:
                        return "keep" if handle in map(text, as_list(value)) else "clear"
                if not (link.many or entity.died) and entity.last_seen <= died.time:
                    went |= entity.has_heir or is_missed(entity, died)
    return "cascade" if went else None


def _usual_on_delete(table: TableDraft, column: str, *, dangles: bool) -> OnDelete:
    if table.links[column].many:
        return "clear"
    if dangles:
        return "keep"
    may_be_empty = any(is_blank(value) or value == 0 for value in table.values(column))
    return "clear" if may_be_empty or any(_outlives_parent(entity, column) for entity in table.entities) else "cascade"


def _outlives_parent(entity: Entity, column: str) -> bool:
    """Whether a row was shown after its parent's delete, in a view that leaves the reference out."""
    return (died := _parents_death(entity, column)) is not None and entity.last_seen > died.time


def _parents_death(entity: Entity, column: str) -> Call | None:
    parent = entity.reach((column,), entity.during[-1])
    return parent.died if parent and parent.died and parent.died.time in entity.during else None


def _cascade(table: TableDraft, column: str) -> int:
    """Mark the rows that went with the parent in a column, and count them."""
    marked = 0
    for entity in table.entities if table.links[column].on_delete == "cascade" else ():
        if (died := _parents_death(entity, column)) and not entity.died and entity.last_seen <= died.time:
            entity.died, marked = died, marked + 1
    return marked


def _was_seen_to_go(table: TableDraft, column: str) -> bool:
    """Whether some row went with its parent, and a later read that would have shown it did not."""
    orphans = (entity for entity in table.entities if entity.died and column in entity.cells)
    for entity in orphans:
        parent = entity.reach((column,), entity.during[-1])
        if parent and entity.died and parent.died is entity.died and is_missed(entity, entity.died):
            return True
    return False
