"""The values that a table's rows hold, and which column a word of a request stands for."""

import re
from collections.abc import Iterator, Sequence

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.program import Table
from reapipe.model.values import HIDDEN, REST, VARIANT, as_list, is_blank, is_scalar, number, text
from reapipe.model.words import likeness, normal, stems
from reapipe.tasks.generator.views import Path, RowView

_MOST_ROWS, _FEWEST_UNIQUE = 200, 3
_SHORTEST_FRAGMENT = 3
_WORD = re.compile(r"[\w@.-]+")


def shown_columns(table: Table) -> list[str]:
    names = (*table.stored, *table.computed)
    return [name for name in names if not (name.startswith(HIDDEN) or VARIANT in name or name == REST)]


def values_at(row: RowView, path: Path) -> list[Json]:
    """The plain values that a path leads to, through any number of references and lists."""
    if len(path) > 1:
        return [value for other in row.follow(path[0]) for value in values_at(other, path[1:])]
    return [one for one in as_list(row[path[0]]) if not (is_blank(one) or isinstance(one, dict | list))]


def held(rows: Sequence[RowView], path: Path) -> list[Json]:
    return [value for row in rows[:_MOST_ROWS] for value in values_at(row, path)] if path else []


def unique_values(rows: Sequence[RowView], path: Path) -> list[Json]:
    """A column's values, if several rows have one and no two the same."""
    values = [row.at(path) for row in rows if is_scalar(row.at(path)) and row.at(path) != ""]
    return values if len(set(values)) == len(values) >= _FEWEST_UNIQUE else []


def filtered_by(rows: Sequence[RowView], name: str, value: Json) -> tuple[Path, str] | None:
    """The column that a parameter is likeliest to filter by, and the part of its value that is compared."""
    if (
        not rows
        or is_blank(value)
        or is_order(name)
        or _is_selection(name)
        or (number(value) is not None and normal(name.split()[-1]) in lexicon.PAGING)
    ):
        return None
    said = text(next(iter(as_list(value))))
    parts = sorted(
        {said, *_WORD.findall(said), *re.findall(r"^[a-z]{2,5}\.(.+)", said)}, key=lambda part: (-len(part), part)
    )
    found = []
    for path in _paths(rows[0]):
        cells, named = {text(one).casefold() for one in held(rows, path)}, _likeness(f"{name} {said}", path)
        for part in parts:
            is_word = number(part) is None and part.lower() not in ("true", "false")
            if part.casefold() in cells and (named or is_word):
                found.append((2 + named - len(path) / 10, path, part))
            elif is_word and _may_be_fragment(name, said, part) and any(part.casefold() in cell for cell in cells):
                found.append((1 + named + (path[-1] == rows[0].table.label) / 2 - len(path), path, part))
        if len(path) == 1 and _likeness(name, path) >= 1 and len(parts) == 1:
            found.append((0.9 + named, path, said))
    _, path, part = max(found, key=lambda one: one[0], default=(0, (), ""))
    return (path, "" if part == said else part) if path else None


def _may_be_fragment(name: str, said: str, part: str) -> bool:
    """Not the `tag` of `tag:urgent`, nor a word that says how to compare."""
    return len(part) >= _SHORTEST_FRAGMENT and f"{part}:" not in said and not name.endswith("mode")


def is_order(name: str) -> bool:
    """Whether a parameter sorts, as `orderBy` and `$sort[price]` do, and `order_id` does not."""
    return any(normal(part) in lexicon.ORDERS for part in re.split(r"[ \[]", name))


def _is_selection(name: str) -> bool:
    return any(normal(part) in lexicon.SELECTIONS for part in re.split(r"[ \[]", name))


def _paths(row: RowView) -> Iterator[Path]:
    for column in shown_columns(row.table):
        yield (column,)
        if reference := row.table.references.get(column):
            target = row.view.tables[reference.table]
            names = (name for name in shown_columns(target) if name == target.label or name in lexicon.RECOGNISABLE)
            yield from ((column, name) for name in names)


def _likeness(name: str, path: Path) -> float:
    """1 or more if every word of the column's name is in the parameter's."""
    own = set(stems(path[0]))
    return 1 + (len(own) - 1) / 2 if own <= set(stems(name)) else likeness(name, path[0])
