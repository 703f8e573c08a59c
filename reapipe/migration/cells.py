"""A row's cells by dotted path, so that one column `size` and two columns `size.w` and `size.h` read alike."""

from collections.abc import Iterable, Iterator

from reapipe.jsontext import Json
from reapipe.model.values import ABSENT, HIDDEN, REST, VARIANT, Row, leaves, pick


def cells_of(row: Row) -> Row:
    """A row without the engine's own entries, and with the members that no column names."""
    return {name: value for name, value in row.items() if not name.startswith("#")} | dict(row.get(REST, {}))


def is_hidden(column: str) -> bool:
    """Whether no answer shows a column. It holds what a path or a header gave, such as the row's parent."""
    return column.startswith(HIDDEN)


def value_at(cells: Row, path: str) -> Json:
    """The value at a path, or ABSENT. `size.w` may lie inside `size`, and `size` is gathered from `size.w`."""
    if path in cells:
        return cells[path]
    for name, value in cells.items():
        if path.startswith(f"{name}."):
            return pick(value, tuple(path.removeprefix(f"{name}.").split(".")))
    members = {name.removeprefix(f"{path}.").split(".")[0]: None for name in cells if name.startswith(f"{path}.")}
    return {member: value_at(cells, f"{path}.{member}") for member in members} or ABSENT


def flattened(cells: Row) -> Iterator[tuple[str, Json]]:
    """The cells as the narrowest columns would hold them: `{"size": {"w": 2}}` gives `("size.w", 2)`."""
    found = leaves(cells, keep_whole=lambda _, part: isinstance(part, list) or not part)
    return ((".".join(map(str, pointer)), value) for pointer, value in found if pointer)


def overlap(path: str, other: str) -> bool:
    """Whether two paths are the same, or one lies inside the other."""
    return f"{path}.".startswith(f"{other}.") or f"{other}.".startswith(f"{path}.")


def member_of(path: str) -> str:
    """The name under which an answer shows a column: `email` for `owner.email~2`."""
    return path.rpartition(".")[2].partition(VARIANT)[0]


def variants_of(column: str, columns: Iterable[str]) -> list[str]:
    """The columns that hold the same member for different views, as `title` and `title~2` do."""
    return [other for other in columns if other.partition(VARIANT)[0] == column.partition(VARIANT)[0]]
