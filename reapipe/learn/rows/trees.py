"""Rows whose key is a path, as files have. Each keeps its name and its parent, so moving one moves all below it."""

from reapipe.learn.rows.drafts import Kind, Link
from reapipe.model.expressions import ROW, Column, Const, Expr, If, Rows, Template, apply
from reapipe.model.values import HIDDEN, text

PARENT = HIDDEN + "parent"


def find_tree(kind: Kind) -> None:
    if len(kind.key) != 1 or kind.scoped:
        return
    key = kind.key[0]
    cells = [(entity, time, text(path)) for entity in kind.entities for time, path in entity.cells.get(key, [])]
    rows = {path: entity for entity, _, path in cells}
    nested = [path for path in rows if "/" in path]
    if len(nested) < 2 or sum(_split(path)[0] in rows for path in nested) < 0.8 * len(nested):
        return
    holds_name = (c for c in kind.columns if all(row.near(c, time) == _split(path)[1] for row, time, path in cells))
    name = next(holds_name, HIDDEN + "name")
    kind.links[PARENT] = Link(kind, on_delete="cascade")
    for entity, time, path in cells:
        above, own = _split(path)
        entity.observe(PARENT, time, rows[above].handle if path and above in rows else None)
        entity.observe(name, time, own)
    parent = kind.follow(PARENT, ROW)
    joined = Template((Column(kind.name, key, parent), Const("/"), Column(kind.name, name)))
    kind.computed[key] = If(Column(kind.name, key, parent), joined, Column(kind.name, name))
    kind.tree_name = name


def parent_named_by(kind: Kind, path: Expr) -> Expr:
    """The row above the one that a path names."""
    return apply("first", Rows(kind.name, ((kind.key[0], apply("head", path, Const("/"))),)))


def _split(path: str) -> tuple[str, str]:
    above, _, name = path.rpartition("/")
    return above, name
