"""Ways to point at rows other than by name: by a filter, or through a related row."""

from itertools import islice
from math import inf
from typing import NamedTuple

from reapipe.jsontext import NUMBERS
from reapipe.model.values import HIDDEN, VARIANT, is_blank, same
from reapipe.tasks.generator.draft import Draft, UnfairTask, is_title
from reapipe.tasks.generator.english import (
    adjective,
    attribute,
    is_moment,
    is_topic,
    noun,
    preposition,
    quoted,
)
from reapipe.tasks.generator.phrases import is_belonging, say
from reapipe.tasks.generator.views import RowView, items_of, parent_column


class Selection(NamedTuple):
    """The rows that pass a filter on one column, and the words for that filter."""

    rows: list[RowView]
    column: str
    place: str
    """Empty, or such as ` in the project "Atlas"`."""
    condition: str
    """Such as `that is closed`."""
    plural_condition: str
    """Such as `are closed`."""


def select(draft: Draft, table: str, most: float = inf) -> Selection:
    """Filter the siblings of a random row by one of its values, so that some pass but not all."""
    facts, sample = draft.facts, draft.pick_row(table)
    columns = draft.draws.shuffled(topic_columns(draft, sample))
    column = draft.choose(islice((name for name in columns if _is_shared(sample, name)), 1))
    value = draft.choose(items_of(sample, column))
    rows = sample.siblings.holding(column, value)
    if len(rows) > most or len(rows) == len(sample.siblings) or any(map(facts.is_soft_deleted, rows)):
        raise UnfairTask
    place = f" {preposition(table)} {draft.name(sample.parent)}" if sample.parent else ""
    draft.look_up_all(sample.siblings, column)
    what = attribute(column)
    if isinstance(value, bool) and (state := adjective(column)):
        state = state if value else f"not {state}"
        return Selection(rows, column, place, f"that is {state}", f"are {state}")
    if isinstance(value, dict) or is_moment(value):
        raise UnfairTask
    said = quoted(value) if isinstance(value, bool) else say(draft, value, sample)
    if is_belonging(sample, column):
        return Selection(rows, column, place, f"that belongs to the {what} {said}", f"belong to the {what} {said}")
    if isinstance(sample[column], list):
        return Selection(rows, column, place, f"that has the {noun(what)} {said}", f"have the {noun(what)} {said}")
    having = f"have {what} set to {said}" if isinstance(value, bool) else f"have the {what} {said}"
    return Selection(rows, column, place, f"whose {what} is {said}", having)


def related(draft: Draft, table: str) -> tuple[RowView, str]:
    """A row of the table, and a phrase that finds it through another row: `the milestone of the issue "Typo"`."""
    source, column = draft.choose(
        (other, name)
        for other in draft.view.tables.values()
        for name, reference in other.references.items()
        if reference.table == table and not reference.many and name in other.stored and other.name != table
        if VARIANT not in name and (not name.startswith(HIDDEN) or name == parent_column(other))
    )
    start = draft.pick_row(source.name)
    row = draft.choose(start.follow(column))
    draft.look_up(start, column)
    draft.look_up(row)
    if draft.facts.is_soft_deleted(row):
        raise UnfairTask
    if column != parent_column(source) and is_belonging(start, column):
        return row, f"the {noun(table)} that {draft.name(start)} belongs to"
    if column != parent_column(source):
        return row, f"the {attribute(column)} of {draft.name(start)}"
    own = draft.naming_column(start)
    if not is_title(start, own) or sum(same(other[own], start[own]) for other in draft.view.rows(source.name)) > 1:
        raise UnfairTask
    return row, f"the {noun(table)} that has {draft.name(start, [row])}"


def topic_columns(draft: Draft, row: RowView) -> list[str]:
    """The columns of a row that a person could speak of."""
    table = row.table
    return [
        name
        for name in row.columns
        if is_topic(name) or (name in table.references and name[0] != HIDDEN and VARIANT not in name)
        if draft.facts.is_steady(table.name, name)
        and not is_blank(row[name])
        and not str(row[name]).startswith("0001-")
        if name not in table.references or name in table.stored
    ]


def _is_shared(row: RowView, column: str) -> bool:
    """Whether a stored column groups rows: some of this row's siblings share its value, but not all."""
    if column in row.table.computed or column in (row.table.label, parent_column(row.table)):
        return False
    is_amount, siblings = type(row[column]) in NUMBERS and column not in row.table.references, row.siblings
    if is_amount and len(siblings.spellings(column)) > len(siblings) / 2:
        return False
    sharing = set[RowView]().union(*(siblings.holding(column, item) for item in items_of(row, column)))
    return 1 < len(sharing) < len(siblings)
