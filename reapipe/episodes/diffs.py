"""The rows that differ between two states, as `Episode.diff` gives them."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Literal

from msgspec import Struct

from reapipe import jsontext
from reapipe.engine.state import State, cells
from reapipe.jsontext import Json
from reapipe.model.values import ABSENT, IDENTITY, POSITION, REST, Row, same


class Change(Struct, frozen=True):
    """One row that was created, updated or deleted. An update shows only the columns that differ."""

    kind: Literal["created", "updated", "deleted"]
    table: str
    row: str
    """Its identity, by which other rows' columns refer to it."""
    before: dict[str, Json]
    after: dict[str, Json]


def changes(earlier: State, later: State) -> list[Change]:
    found = []
    for table, old, new in _differences(earlier, later):
        before, after = _columns(old), _columns(new)
        if not (old and new):
            found.append(Change("created" if new else "deleted", table, (old or new)[IDENTITY], before, after))
        elif differing := {
            name for name in before | after if not same(*(r.get(name, ABSENT) for r in (before, after)))
        }:
            before, after = ({name: row[name] for name in row if name in differing} for row in (before, after))
            found.append(Change("updated", table, new[IDENTITY], before, after))
    return found


def written_bytes(earlier: State, later: State) -> int:
    """The size, as JSON, of the rows that were created or updated, without their marks of doubt."""
    if later is earlier:
        return 0
    return sum(len(jsontext.dumps(cells(new))) for _, _, new in _differences(earlier, later))


def stored_bytes(state: State) -> int:
    """The size, as JSON, of every row's columns. Unlike identities and positions, they stay when a state is loaded."""
    rows = (row for table in state.tables.values() for row in table.where())
    return sum(len(jsontext.dumps(_own_columns(row))) for row in rows)


def is_unchanged(earlier: State, later: State) -> bool:
    """Whether nothing was written between two states, though cells may have been marked as doubted."""
    return later is earlier or (later.writes == earlier.writes and not any(_differences(earlier, later)))


def _differences(earlier: State, later: State) -> Iterator[tuple[str, Row, Row]]:
    for table, rows in later.tables.items():
        if rows is not earlier.tables[table]:
            pairs = [(old or {}, new or {}) for old, new in rows.differences(earlier.tables[table])]
            yield from ((table, *pair) for pair in sorted(pairs, key=lambda pair: (pair[0] or pair[1])[POSITION]))


def _columns(row: Row) -> dict[str, Json]:
    """A copy, since every episode may share the row."""
    return deepcopy(_own_columns(row))


def _own_columns(row: Row) -> dict[str, Json]:
    return {name: row[name] for name in row if not name.startswith(IDENTITY)} | dict(row.get(REST, {}))
