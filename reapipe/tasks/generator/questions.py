"""The makers of questions. Each puts the answer in a draft and returns the instruction."""

from heapq import nlargest, nsmallest

from reapipe.jsontext import NUMBERS, Json
from reapipe.model.values import text
from reapipe.tasks.generator.draft import Draft, UnfairTask, is_title
from reapipe.tasks.generator.english import (
    attribute,
    counted,
    is_sayable,
    noun,
    nouns,
    preposition,
    quoted,
    sentence,
)
from reapipe.tasks.generator.phrases import is_belonging
from reapipe.tasks.generator.selections import related, select, topic_columns
from reapipe.tasks.generator.views import RowView, items_of

_LONGEST_LIST = 8


def lookup(draft: Draft, table: str) -> str:
    """Ask for one cell of a named row."""
    row = draft.pick_row(table)
    return _about(draft, row, draft.name(row))


def indirect_lookup(draft: Draft, table: str) -> str:
    """Ask for one cell of a row that must be found through another."""
    row, phrase = related(draft, table)
    opening = sentence(f"find {phrase}")
    return f"{opening} {_about(draft, row, f'that {noun(table)}', opening)}"


def count(draft: Draft, table: str) -> str:
    """Ask how many rows pass a filter."""
    selection = select(draft, table)
    draft.answer = len(selection.rows)
    return f"How many {nouns(table)}{selection.place} {selection.plural_condition}?"


def listing(draft: Draft, table: str) -> str:
    """Ask which rows pass a filter."""
    selection = select(draft, table, _LONGEST_LIST)
    column, draft.answer = _titles(draft, selection.rows)
    return f"Which {nouns(table)}{selection.place} {selection.plural_condition}? {_as_list(column)}"


def extreme(draft: Draft, table: str) -> str:
    """Ask which row has the highest or lowest number in a column."""
    sample = draft.pick_row(table)
    column = draft.choose(name for name in topic_columns(draft, sample) if _is_amount(sample, name))
    rows, highest = sample.siblings, draft.choose((True, False))
    if len(rows) < 3 or not all(_is_amount(row, column) and not draft.facts.is_soft_deleted(row) for row in rows):
        raise UnfairTask
    first, second = (nlargest if highest else nsmallest)(2, rows, key=lambda row: row[column])
    if first[column] == second[column]:
        raise UnfairTask
    place = f" {preposition(table)} {draft.name(sample.parent)}" if sample.parent else ""
    draft.look_up_all(rows, column)
    title, (draft.answer,) = _titles(draft, [first])
    draft.targets.append(first.id)
    if what := counted(column):
        end = f"{'most' if highest else 'fewest'} {what}"
    elif attribute(column).endswith("size"):
        end = f"{'largest' if highest else 'smallest'} {attribute(column)}"
    else:
        end = f"{'highest' if highest else 'lowest'} {attribute(column)}"
    return f"Which {noun(table)}{place} has the {end}? Answer with its {title}."


def _about(draft: Draft, row: RowView, subject: str, said: str = "") -> str:
    """Ask for a cell that differs from row to row. Never a flag, which an agent could guess."""
    others = draft.view.rows(row.table.name)
    column = draft.choose(name for name in topic_columns(draft, row) if not isinstance(row[name], bool | dict))
    if row.table.key and all(other[column] == row[column] for other in others):
        raise UnfairTask
    draft.look_up(row, column)
    draft.targets.append(row.id)
    what, values, several = attribute(column), items_of(row, column), isinstance(row[column], list)
    if column in row.table.references:
        title, values = _titles(draft, values)
        hint = (
            f" {_as_list(title)}"
            if several
            else f" Answer with the {noun(row.table.references[column].table)}'s {title}."
        )
    else:
        hint = " Answer with a list." * several
    if not all(map(is_sayable, values)) or any(_is_given(value, said + subject) for value in values):
        raise UnfairTask
    draft.answer = values if several else values[0]
    if _is_amount(row, column) and counted(column):
        return f"How many {counted(column)} does {subject} have?"
    if not row.table.key:
        return f"What does {subject} give for {quoted(what)}?{hint}"
    if is_belonging(row, column):
        return f"Which {what} does {subject} belong to?{hint}"
    return f"What {'are' if several else 'is'} the {what} of {subject}?{hint}"


def _titles(draft: Draft, rows: list[RowView]) -> tuple[str, list[Json]]:
    """The name of the column that titles all of these rows, and their titles."""
    if len(rows) > _LONGEST_LIST:
        raise UnfairTask
    columns = {draft.naming_column(row) for row in rows}
    if len(columns) != 1 or not is_title(rows[0], column := columns.pop()):
        raise UnfairTask
    return attribute(column), [row[column] for row in rows]


def _as_list(title: str) -> str:
    return f"Answer with a list of their {nouns(title)}."


def _is_amount(row: RowView, column: str) -> bool:
    return type(row[column]) in NUMBERS and is_sayable(row[column]) and column not in row.table.references


def _is_given(value: Json, said: str) -> bool:
    """Whether the wording of the question gives its answer away."""
    letters = ["".join(filter(str.isalnum, text(one).casefold())) for one in (value, said)]
    return isinstance(value, str) and letters[0] in letters[1]
