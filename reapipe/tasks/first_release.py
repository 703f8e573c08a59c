"""Whether a state bears out a question or a `set` task of reapipe 0.1.0, whose file does not hold its start state.

That release asked for one cell, for the row with the highest or lowest number, or about the siblings that share one
value. Its instructions name the table, the parent, the column and the value, so those can be looked for.
"""

from collections.abc import Iterator, Mapping

from reapipe.episodes.task import Task
from reapipe.jsontext import NUMBERS, Json
from reapipe.model.values import as_list, frozen, is_scalar, text
from reapipe.model.words import stems
from reapipe.tasks.generator.views import RowView, StateView, items_of


def is_borne_out(task: Task, view: StateView, ids: Mapping[str, Mapping[str, str]]) -> bool:
    """`ids` are those of a state document, by table and identity."""

    def target(row: RowView) -> tuple[str, str]:
        return row.table.name, ids[row.table.name][row.id[1]]

    answer, said = task.expected.answer, task.instruction
    if task.kind == "question" and task.targets:
        rows = (row for table, _ in task.targets if table in view.tables for row in view.rows(table))
        return any(_answers(row, said, answer) for row in rows if target(row) in task.targets)
    if answer is None:
        return any(set(map(target, group)) == set(task.targets) for group in _groups(view, said))
    return any(
        _are_called(group, answer) if isinstance(answer, list) else len(group) == answer
        for group in _groups(view, said)
    )


def _answers(row: RowView, said: str, answer: Json) -> bool:
    """Whether a cell of the row is the answer, and the row is at an end of its siblings if that is asked."""
    cells = (items_of(row, column) for column in row.columns)
    is_cell = any(_are_called(items, as_list(answer)) for items in cells)
    return is_cell and (not said.startswith("Which") or "belong to?" in said or any(_ends(row, said)))


def _ends(row: RowView, said: str) -> Iterator[bool]:
    end = max if any(word in said for word in (" most ", " largest ", " highest ")) else min
    for column in (column for column in row.columns if _is_spoken_of(column, said)):
        sizes = [other[column] for other in row.siblings]
        yield all(type(size) in NUMBERS for size in sizes) and [size for size in sizes if size == end(sizes)] == [
            row[column]
        ]


def _groups(view: StateView, said: str) -> Iterator[list[RowView]]:
    """Each set of siblings that share a value, where an instruction speaks of their table, column and value."""
    for table in (table for table in view.tables if _is_spoken_of(table, said)):
        groups: dict[object, list[RowView]] = {}
        for row in view.rows(table):
            for column in (column for column in row.columns if _is_spoken_of(column, said)):
                for item in (one for one in items_of(row, column) if isinstance(one, bool) or _is_named(one, said)):
                    parent = row.parent if row.parent and _is_named(row.parent, said) else None
                    groups.setdefault((parent, column, frozen(item)), []).append(row)
        yield from groups.values()


def _are_called(items: list[Json], names: list[Json]) -> bool:
    """Whether these values are the names, or these rows have them in one column."""
    rows = [item for item in items if isinstance(item, RowView)]
    options = [[row[column] for row in rows] for column in rows[0].columns] if rows else [items]
    return sorted(map(text, names)) in [sorted(map(text, option)) for option in options]


def _is_spoken_of(name: str, said: str) -> bool:
    return not set(stems(name)).isdisjoint(stems(said))


def _is_named(value: Json, said: str) -> bool:
    cells = [value[column] for column in value.columns] if isinstance(value, RowView) else [value]
    return any(
        f'"{cell}"' in said if isinstance(cell, str) else text(cell) in stems(said) for cell in cells if is_scalar(cell)
    )
