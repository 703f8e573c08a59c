"""What a column is to a person: a title, an amount, a date, or a link to another row."""

import re
from functools import lru_cache

from reapipe.jsontext import NUMBERS, Json
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.program import Table
from reapipe.model.values import HIDDEN, VARIANT, as_list, number
from reapipe.model.words import stems
from reapipe.tasks.generator.english import (
    attribute,
    counted,
    is_category,
    is_person,
    is_sayable,
    is_topic,
    last_word,
    noun,
)
from reapipe.tasks.generator.views import RowView, parent_column


def is_title(table: Table, column: str, value: Json) -> bool:
    """Whether a row can be called by this cell alone, as in `the label "bug"`."""
    if column in table.references or VARIANT in column or not isinstance(value, str):
        return False
    *qualifiers, last = attribute(column).split()
    if last in lexicon.TITLES and set(qualifiers) <= set(noun(table).split()):
        return True
    if column == table.label:
        return last_word(column) in (*lexicon.TITLES, *lexicon.TEXTS) and not any(map(is_person, qualifiers))
    return column in table.key and not is_topic(column) and is_wordy(value)


def is_wordy(value: str) -> bool:
    """Whether a text is neither a number, a date nor a long code."""
    return number(value) is None and not re.search(r"^\d{4}|\d{6}", value)


def is_link(table: Table, column: str) -> bool:
    """Whether it is a stored reference that the application shows."""
    return column in table.references and column in table.stored and column[0] != HIDDEN and VARIANT not in column


def is_spoken_of(row: RowView, column: str) -> bool:
    """Whether a person would ask for a cell or choose by it, unlike a parent, a last change or a nested figure."""
    if column in row.table.references:
        return is_link(row.table, column) and column != parent_column(row.table)
    if not is_topic(column) or any(isinstance(item, dict | list) for item in as_list(row[column])):
        return False
    if moment_of(row, column):
        return lexicon.MODIFIED.isdisjoint(stems(column))
    return not ("." in column and type(row[column]) in NUMBERS and not counted(column))


def is_belonging(table: Table, column: str, target: Table) -> bool:
    """Whether a reference leads to a row's parent, or is named after its one row, as a ticket's project is."""
    return column == parent_column(table) or (not table.references[column].many and attribute(column) == noun(target))


def is_amount(row: RowView, column: str) -> bool:
    """Whether a cell is a number that measures something, and no code or key."""
    is_key = column in row.table.key or column in row.table.references
    return type(row[column]) in NUMBERS and is_sayable(row[column]) and not is_key and not is_code(column)


@lru_cache(maxsize=4096)
def is_code(column: str) -> bool:
    """Whether a number under this name stands for something, rather than measuring it."""
    return is_category(column) or is_person(column) or last_word(column) in lexicon.NUMBERS


def is_round(value: Json) -> bool:
    """Whether it is anything but a number with a long fraction, which nobody would quote and whose sums are inexact."""
    return type(value) not in NUMBERS or value * 4 == int(value * 4)


def moment_of(row: RowView, column: str) -> float | None:
    """The time in a cell. A number counts only under the name of a time."""
    clock = read_clock(row[column])
    is_named = last_word(column) in lexicon.CLOCKS
    return clock.seconds if clock and (is_named or clock.format.startswith(("iso", "date"))) else None
