"""What is known of a row that the application has just made: the cells that the copy would give it, and its own key."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from reapipe.jsontext import Json
from reapipe.learn.conventions import names_key
from reapipe.model.exchange import Request, Response
from reapipe.model.inputs import name_of
from reapipe.model.program import Table
from reapipe.model.values import Row, is_scalar, leaves, pick, scalars, text


class NewRow(NamedTuple):
    table: Table
    cells: Row


def new_row(table: Table, inserted: Row, request: Request, ours: Response, theirs: Response) -> NewRow:
    """A key that the engine made up gives way to the application's, or is left out if its answer does not tell."""
    cells = {name: inserted[name] for name in table.stored if name in inserted}
    for name in (name for name in table.key if name in cells and name not in table.references):
        if not _was_sent(made_up := cells.pop(name), request):
            made_up = next(_counterparts(made_up, ours, theirs), None)
        if made_up is not None:
            cells[name] = made_up
    return NewRow(table, cells)


def _was_sent(key: Json, request: Request) -> bool:
    said = scalars([dict(request.query), request.body.value])
    return isinstance(key, str) and (key in said or unquote(request.path).rstrip("/").endswith(f"/{key}"))


def _counterparts(key: Json, ours: Response, theirs: Response) -> Iterator[Json]:
    """What the application has where the copy has its key: in a member named as one, or at the end of an address."""
    mine, its = ({"body": one.body.value, **dict(one.headers)} for one in (ours, theirs))
    for pointer, value in leaves(mine):
        other = text(pick(its, pointer)) if is_scalar(pick(its, pointer)) else ""
        if text(value).endswith(f"/{key}"):
            other = other.removeprefix(text(value).removesuffix(text(key)))
        elif text(value) != text(key) or not (len(pointer) == 1 or names_key(name_of(pointer))):
            continue
        if re.fullmatch(r"\d+" if isinstance(key, int) else r"[^/\s]+", other):
            yield int(other) if isinstance(key, int) else other
