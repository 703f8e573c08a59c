"""As much of a row as a list may filter by without being asked to: its flags, states and parents, and what is blank."""

from collections import Counter
from collections.abc import Hashable, Mapping

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Entity, TableDraft
from reapipe.model import lexicon
from reapipe.model.values import frozen, is_blank

Traits = set[tuple[str, Hashable]]


def traits_of(table: TableDraft, cells: Mapping[str, Json]) -> Traits:
    return {(column, _trait(table, column, value)) for column, value in cells.items()}


def traits_at(row: Entity, time: int) -> Traits:
    return traits_of(row.table, {column: row.near(column, time) for column in row.table.columns})


def fit_in(traits: Traits, shown: Traits) -> bool:
    """Whether a row differs from some listed ones only where they differ from each other, and not in its state."""
    variety = Counter(column for column, _ in shown)
    return all(variety[column] > 1 and not conventions.has(column, lexicon.STATES) for column, _ in traits - shown)


def _trait(table: TableDraft, column: str, value: Json) -> Hashable:
    is_parent = column in table.links and not table.links[column].many
    is_state = conventions.is_word(value) and column not in table.identifying
    return frozen(value) if is_parent or is_state or isinstance(value, bool) else is_blank(value)
