"""Rows whose key is a path, as files have. Each keeps its name and its parent, so moving one moves all below it."""

from reapipe.learn.rows.drafts import Link, TableDraft
from reapipe.model.expressions import ROW, Column, Const, Expr, If, Rows, Template, apply
from reapipe.model.values import HIDDEN, text

PARENT = HIDDEN + "parent"


def find_tree(table: TableDraft) -> None:
    if len(table.key) != 1 or table.scoped:
        return
    key = table.key[0]
    cells = [(entity, time, text(path)) for entity in table.entities for time, path in entity.cells.get(key, [])]
    rows = {path: entity for entity, _, path in cells}
    nested = [path for path in rows if "/" in path]
    if len(nested) < 2 or sum(_split(path)[0] in rows for path in nested) < 0.8 * len(nested):
        return
    holds_name = (c for c in table.columns if all(row.near(c, time) == _split(path)[1] for row, time, path in cells))
    name = next(holds_name, HIDDEN + "name")
    table.links[PARENT] = Link(table, on_delete="cascade")
    for entity, time, path in cells:
        above, own = _split(path)
        entity.observe(PARENT, time, rows[above].handle if path and above in rows else None)
        entity.observe(name, time, own)
    parent = table.follow(PARENT, ROW)
    joined = Template((Column(table.name, key, parent), Const("/"), Column(table.name, name)))
    table.computed[key] = If(Column(table.name, key, parent), joined, Column(table.name, name))
    table.tree_name = name


def parent_named_by(table: TableDraft, path: Expr) -> Expr:
    """The row above the one that a path names."""
    return apply("first", Rows(table.name, ((table.key[0], apply("head", path, Const("/"))),)))


def _split(path: str) -> tuple[str, str]:
    above, _, name = path.rpartition("/")
    return above, name
