"""A relation that answers show from both ends: an author with her posts, and a post with its author."""

from collections.abc import Iterator

from reapipe.learn.rows.drafts import Entity, TableDraft
from reapipe.model.values import as_list, text


def complete_inverses(table: TableDraft) -> None:
    """Give a row that never showed its parent the one that listed it, if the two ends agree wherever both were seen."""
    for column, parents, name in list(_inverses(table)):
        unseen = [
            (parent, time, row) for parent, time, row in _listings(table, parents, name) if column not in row.cells
        ]
        for parent, time, row in unseen:
            row.observe(column, time, parent.handle)


def ruled_out_parents(table: TableDraft) -> dict[str, set[str]]:
    """For each reference that some row never showed, the parents that listed their rows without that one."""
    return {
        column: {parent.identity for parent in parents.entities if name in parent.cells}
        for column, parents, name in _inverses(table)
        if any(row.is_known and column not in row.cells for row in table.entities)
    }


def complete_memberships(table: TableDraft) -> None:
    """The same where both ends are lists, as with a post's tags and a tag's posts."""
    for column, groups in ((column, link.target) for column, link in table.links.items() if link.many):
        lists = [name for name, link in groups.links.items() if link.many and link.target is table is not groups]
        for name in lists:
            listed = sorted(_listings(table, groups, name), key=lambda listing: listing[1])
            firsts = {row: time for _, time, row in reversed(listed)}
            held = {
                row: [group for group in groups.entities if _lists(group, name, row, at)] for row, at in firsts.items()
            }
            seen = [_lists(row, column, one, firsts[row]) for row in held if column in row.cells for one in held[row]]
            for row in (row for row in held if column not in row.cells) if seen and all(seen) else ():
                row.observe(column, firsts[row], [group.handle for group in held[row]])


def _inverses(table: TableDraft) -> Iterator[tuple[str, TableDraft, str]]:
    """Each single reference with its parents' table and their column that lists the rows, where the two agree."""
    for column, parents in ((column, link.target) for column, link in table.links.items() if not link.many):
        for name in (name for name, link in parents.links.items() if link.many and link.target is table):
            listed = (listing for listing in _listings(table, parents, name) if column in listing[2].cells)
            if (seen := [text(row.near(column, time)) == parent.identity for parent, time, row in listed]) and all(
                seen
            ):
                yield column, parents, name


def _lists(holder: Entity, column: str, row: Entity, time: int) -> bool:
    return time in holder.during and row.identity in map(text, as_list(holder.near(column, time)))


def _listings(table: TableDraft, parents: TableDraft, column: str) -> Iterator[tuple[Entity, int, Entity]]:
    """Each parent, with a time and a row that it listed then."""
    for parent in parents.entities:
        for time, handles in parent.cells.get(column, []):
            rows = (table.row_at(text(handle), time) for handle in as_list(handles))
            yield from ((parent, time, row) for row in rows if row and time in row.during)
