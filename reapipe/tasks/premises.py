"""What a task takes for granted of its start state, as hashes that a build with other captures can check."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import takewhile

import msgspec
from msgspec import UNSET, Struct
from xxhash import xxh3_64_hexdigest

from reapipe.engine.state import State
from reapipe.episodes.loading import Served
from reapipe.episodes.starts import start_of
from reapipe.episodes.task import Task
from reapipe.jsontext import Json, spelt
from reapipe.migration.cells import cells_of
from reapipe.tasks.generator.views import RowView, StateView
from reapipe.tasks.solving import call


class Premises(Struct, frozen=True):
    reads: str
    """Of what its solution reads before its first write."""
    names: str
    """Of the rows that the texts in its instruction name."""


def premises_of(served: Served, tasks: Iterable[Task]) -> Iterator[Premises]:
    names_in = cache(lambda seed: _Names(served, start_of(served, seed)))
    for task in tasks:
        names = names_in(task.seed) if task.start is UNSET else _Names(served, start_of(served, task.seed, task.start))
        reads = takewhile(lambda step: not served.coverage(step.tool).writes, task.solution)
        bodies = [call(served, names.state, step.tool, step.arguments)[0].response.body.value for step in reads]
        yield Premises(_digest(bodies), _digest(names.meanings(re.findall(r'"([^"]+)"', task.instruction))))


class _Names:
    """The rows of one state, by each text that they have in some cell."""

    def __init__(self, served: Served, state: State) -> None:
        self.state, self._ids = state, served.environment.documents.ids(state, state.tables)
        self._holders: dict[str, list[RowView]] = defaultdict(list)
        view = StateView(served.environment, state)
        for row in (row for table in view.tables for row in view.rows(table)):
            for text in {value for value in cells_of(row.stored).values() if isinstance(value, str)}:
                self._holders[text].append(row)

    def meanings(self, quoted: Sequence[str]) -> list[list[str]]:
        """The rows that each text picks out among their siblings. Those of a parent that is not named do not count."""
        named, found = {row for text in quoted for row in self._holders.get(text, ())}, []
        for text in quoted:
            rows = self._holders.get(text, [])
            rows = [row for row in rows if row.parent is None or row.parent in named] or rows
            sizes = Counter((row.table.name, row.parent) for row in rows)
            alone = (row.id for row in rows if sizes[row.table.name, row.parent] == 1)
            found.append(sorted(f"{table} {self._ids[table][identity]}" for table, identity in alone))
        return found


def _digest(value: Json) -> str:
    return xxh3_64_hexdigest(msgspec.json.encode(value, enc_hook=spelt, order="sorted"))
