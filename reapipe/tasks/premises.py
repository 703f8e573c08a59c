"""What a task takes for granted of its start state, in a form that a build with other captures can check."""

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
from reapipe.jsontext import spelt
from reapipe.migration.cells import cells_of
from reapipe.model.values import scalars, text
from reapipe.tasks.generator.views import RowView, StateView
from reapipe.tasks.solving import call


class Premises(Struct, frozen=True):
    reads: str
    """A hash of what its solution reads before its first write."""
    names: dict[str, list[str]]
    """The rows that each text in its instruction picks out, but for the texts that it only writes."""

    def hold_in(self, later: "Premises", task: Task) -> bool:
        """A single write names all that it is about, so it does not matter what else its reads show."""
        are_same_rows = all(set(rows) <= set(later.names.get(text, ())) for text, rows in self.names.items())
        return are_same_rows and (task.kind == "write" or self.reads == later.reads)


def premises_of(served: Served, tasks: Iterable[Task]) -> Iterator[Premises]:
    names_in = cache(lambda seed: _Names(served, start_of(served, seed)))
    for task in tasks:
        names = names_in(task.seed) if task.start is UNSET else _Names(served, start_of(served, task.seed, task.start))
        reads = takewhile(lambda step: not served.coverage(step.tool).writes, task.solution)
        bodies = [call(served, names.state, step.tool, step.arguments)[0].response.body.value for step in reads]
        digest = xxh3_64_hexdigest(msgspec.json.encode(bodies, enc_hook=spelt, order="sorted"))
        written = scalars([change.values for change in task.expected.changes])
        picked = names.meanings(re.findall(r'"([^"]+)"', task.instruction))
        yield Premises(digest, {name: rows for name, rows in picked.items() if rows and name not in written})


class _Names:
    """The rows of one state, by each text that they have in some cell."""

    def __init__(self, served: Served, state: State) -> None:
        self.state, self._holders = state, defaultdict[str, list[RowView]](list)
        view = StateView(served.environment, state)
        for row in (row for name, table in view.tables.items() if table.key for row in view.rows(name)):
            for name in {value for value in cells_of(row.stored).values() if isinstance(value, str)}:
                self._holders[name].append(row)

    def meanings(self, quoted: Sequence[str]) -> dict[str, list[str]]:
        """The rows that each text picks out among their siblings. Those of a parent that is not named do not count."""
        named, found = {row for name in quoted for row in self._holders.get(name, ())}, {}
        for name in quoted:
            rows = self._holders.get(name, [])
            rows = [row for row in rows if row.parent is None or row.parent in named] or rows
            sizes = Counter((row.table.name, row.parent) for row in rows)
            alone = (row for row in rows if sizes[row.table.name, row.parent] == 1)
            found[name] = [f"{row.table.name} {text(row[row.table.key[-1]])}" for row in alone]
        return found
