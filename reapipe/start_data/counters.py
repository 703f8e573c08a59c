"""Ids, numbers and tokens for rows that lack them, and the counters that let later writes go on from all rows."""

import re
import zlib
from base64 import b64encode
from collections.abc import Iterable, Mapping

from reapipe import jsontext
from reapipe.engine.documents import MOST_WRITES
from reapipe.engine.environment import Environment
from reapipe.engine.generators import TOKEN_SERIES, mint, sequence_name
from reapipe.engine.indexes import serial
from reapipe.engine.scope import Scope
from reapipe.engine.state import State
from reapipe.jsontext import Json
from reapipe.model.expressions import Mint, Next
from reapipe.model.uuids import UUID
from reapipe.model.values import Row, global_id, text
from reapipe.start_data.profiles import Profile, instant, profiles_of


class Generated:
    """Gives out values that no row has. Ask for a number per parent only once the rows have their parents."""

    def __init__(self, environment: Environment, rows: Mapping[str, Iterable[Row]]) -> None:
        self._recorded, self._rows = environment.initial, rows
        self._scope = Scope(State({}), {}, 0, f"{environment.seed}/start/{_checksum(rows.values())}")
        self._last: dict[tuple[tuple[str, str], ...], dict[tuple[str, ...], int]] = {}

    def value(self, node: Next | Mint, row: Row, like: Json, elapsed: int = 0) -> Json:
        """A new value, spelt like another, such as `TASK-12`. Tokens that ascend do so with the seconds `elapsed`."""
        if isinstance(node, Next):
            return _numbered(like, self._next(node, row))
        self._scope.state = State({}, writes=elapsed)
        token = mint(node, self._scope)
        found = token_in(node, like)
        return like.replace(found, token) if found else token

    def _next(self, node: Next, row: Row) -> int:
        if node.columns not in self._last:
            last = self._last[node.columns] = _highest(node, self._rows)
            if not node.per:  # A recorded row that is gone must not pass its references on to a stranger.
                recorded = _highest(node, {name: rows.where() for name, rows in self._recorded.tables.items()})
                last[()] = max(last.get((), 0), recorded.get((), 0), node.floor)
        last, parent = self._last[node.columns], _parent(node, row)
        last[parent] = last.get(parent, 0) + node.step
        return last[parent]


def token_in(node: Mint, value: Json) -> str | None:
    """The part of a value that looks as this generator's tokens do."""
    pattern = UUID if node.alphabet == "uuid" else re.compile(f"[{re.escape(node.alphabet)}]{{{node.length}}}")
    return found[0] if isinstance(value, str) and (found := pattern.search(value)) else None


def with_counters(environment: Environment, state: State) -> State:
    """The state with its clock past every row's, with tokens of its own, and with each parent's numbers its own."""
    assert environment.model
    rows = {name: held.where() for name, held in state.tables.items()}
    recorded = {name: held.where() for name, held in environment.initial.tables.items()}
    latest, sequences = environment.model.clock, {TOKEN_SERIES: _checksum(rows.values())}
    for name, profile in profiles_of(environment, state).items():
        latest = max([latest, *_stamped_times(profile, rows[name])])
        for node in (node for node in profile.generators.values() if isinstance(node, Next) and node.per):
            now = _highest(node, rows)
            sequences |= {sequence_name(node, parent): now.get(parent, 0) for parent in _highest(node, recorded)}
    writes = max(state.writes, min(int(latest - environment.model.clock) + 1, MOST_WRITES // 2))
    given = {name: last for name, last in state.sequences.items() if name != TOKEN_SERIES}
    return state._replace(writes=writes, sequences=sequences | given)


def _stamped_times(profile: Profile, rows: Iterable[Row]) -> list[float]:
    return [clock.seconds for row in rows for name in profile.stamps if (clock := instant(name, row.get(name)))]


def _highest(node: Next, rows: Mapping[str, Iterable[Row]]) -> dict[tuple[str, ...], int]:
    """The greatest number that a sequence has given, for each parent."""
    found: dict[tuple[str, ...], int] = {}
    for table, column in node.columns:
        for row in rows.get(table, ()):
            parent = _parent(node, row)
            found[parent] = max(found.get(parent, 0), serial(row.get(column)))
    return found


def _parent(node: Next, row: Row) -> tuple[str, ...]:
    return tuple(text(row.get(column)) for column, _ in node.per)


def _numbered(like: Json, number: int) -> Json:
    if parts := global_id(like):
        return b64encode(f"{parts[0]}:{number}".encode()).decode()
    if not isinstance(like, str):
        return number
    stem = like.rstrip("0123456789")
    return stem + str(number).zfill(len(like) - len(stem) if like[len(stem) :].startswith("0") else 0)


def _checksum(tables: Iterable[Iterable[Row]]) -> int:
    return zlib.crc32(jsontext.dumps([list(rows) for rows in tables]))
