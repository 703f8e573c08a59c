"""What a solution has to see, and the few reads that show all of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from reapipe.episodes.task import Step
from reapipe.tasks.expectations import RowId

MOST_ROWS = 300
"""The most rows that a task has an agent look through."""


class Cell(NamedTuple):
    row: RowId
    column: str | None = None
    """None to see only that the row is there."""


class Listing(NamedTuple):
    """A list of a table's rows, which also shows that there are no others."""

    table: str
    parent: RowId | None


Need: TypeAlias = Cell | Listing


@dataclass(eq=False)
class Read:
    """A call, with the one that showed what it sends."""

    step: Step
    after: "Read | None"
    rows: int
    """How many it shows."""
    changes_state: bool

    @property
    def chain(self) -> list["Read"]:
        return [*self.after.chain, self] if self.after else [self]


def fewest_reads(needs: Iterable[Need], showing: Callable[[Need], Sequence[Read]]) -> list[Read]:
    """A greedy cover: each time, the read that meets the most needs for each call that it adds, or else the widest."""
    meets: dict[Read, set[Need]] = {}
    for need in needs:
        for read in showing(need):
            meets.setdefault(read, set()).add(need)
    chosen: dict[Read, None] = {}

    def worth(read: Read) -> tuple[float, int]:
        added = [one for one in read.chain if one not in chosen]
        return len(set[Need]().union(*(meets.get(one, ()) for one in added))) / len(added), read.rows

    while meets:
        chain = max(meets, key=worth).chain
        chosen |= dict.fromkeys(chain)
        met = set[Need]().union(*(meets.get(one, ()) for one in chain))
        meets = {read: left for read, some in meets.items() if (left := some - met)}
    return list(chosen)


def steps_of(reads: Sequence[Read]) -> list[Step]:
    """Their calls, with each cursor taken from the page before."""
    return [
        replace(read.step, takes=tuple(replace(take, step=reads.index(read.after)) for take in read.step.takes))
        if read.after
        else read.step
        for read in reads
    ]
