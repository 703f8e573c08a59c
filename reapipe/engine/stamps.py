"""Find the columns that some calls fill from the clock or with a token, by making the calls again much later."""

from collections.abc import Iterator, Mapping

from reapipe.engine.state import State
from reapipe.model.program import Table
from reapipe.model.values import POSITION

_MUCH_LATER = 40_000_001
"""So many writes, and so seconds, that even the year differs."""


def much_later(state: State) -> State:
    return state._replace(writes=state.writes + _MUCH_LATER)


def stamps_in(tables: Mapping[str, Table], one: State, later: State) -> Iterator[tuple[str, str]]:
    """Each table and column in which the two outcomes differ.

    Rows pair by their place, since a key may be a token. A reference to such a row differs too, and is no stamp.
    """
    for name, table in tables.items():
        pairs = one.tables[name].differences(later.tables[name])
        twins = {row[POSITION]: row for row, _ in pairs if row}
        columns = [column for column in table.stored if column not in table.references]
        for row in (row for _, row in pairs if row and row[POSITION] in twins):
            yield from ((name, column) for column in columns if row.get(column) != twins[row[POSITION]].get(column))
