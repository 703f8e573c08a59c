"""A measured figure beside its peer's, and how to time two things fairly."""

import time
from typing import NamedTuple

from tests.benchmarks.episodes import Row


class Figure(NamedTuple):
    name: str
    unit: str
    ours: float
    peer: float | None = None
    against: str = ""
    at_most: float | None = None
    at_least: float | None = None
    """Bars are for the ratio to the peer, or without one for the figure itself."""

    @classmethod
    def of(cls, row: "Figure | Row"):
        return row if isinstance(row, cls) else cls(row.name, row.unit, row.value, at_most=row.bar)

    @property
    def judged(self):
        return self.ours if self.peer is None else self.ours / self.peer

    @property
    def passed(self):
        return (self.at_least or 0) <= self.judged and (self.at_most is None or self.judged <= self.at_most)

    def cells(self):
        bars = (("at most", self.at_most), ("at least", self.at_least))
        bar = "".join(f"{words} {value:g}" for words, value in bars if value is not None)
        peer = ("", "") if self.peer is None else (f"{self._amount(self.peer)}, {self.against}", f"{self.judged:.2f}")
        return self.name, self._amount(self.ours), *peer, bar if self.passed else f"{bar}: **missed**"

    def _amount(self, value):
        return f"{value:,.0f} {self.unit}" if value >= 100 else f"{value:.3g} {self.unit}"


def in_turns(rounds, *measures):
    """The results of each measure. They take turns, so that a busy moment falls on all alike."""
    return list(zip(*([measure() for measure in measures] for _ in range(rounds)), strict=True))


def cpu_microseconds(action, items):
    """The mean CPU time of an action on each item, with the garbage collector left on."""
    began = time.process_time()
    for item in items:
        action(item)
    return (time.process_time() - began) / len(items) * 1e6
