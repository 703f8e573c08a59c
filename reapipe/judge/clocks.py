"""Clocks that the application set during a probe, which no copy can match to the second."""

import math
from collections import ChainMap, defaultdict
from collections.abc import Collection, Mapping

from reapipe.judge import spelling
from reapipe.judge.background import Background, Vocabulary
from reapipe.judge.verdicts import Kind
from reapipe.model.clocks import CLOCK_TOLERANCE

Cell = tuple[str, str, str]
"""A collection, the id of a row and a member."""

_DAY = 86_400.0
_HOUR = 3_600.0


class Clocks:
    """A clock that was set anew is compared by its format. One that was recorded or sent must be equal."""

    def __init__(self, background: Background, sent: Vocabulary, began: float | None) -> None:
        self._background, self._sent = background, sent
        self._began = math.inf if began is None else began - CLOCK_TOLERANCE
        self._earliest = min(background.began // 1, self._began)
        self._latest: dict[str, str] = {}
        self._by_id: dict[str, dict[Cell, tuple[str, str]]] = defaultdict(dict)

    def judge(self, live: str, ours: str, member: str) -> Kind | None:
        """The difference between two unequal texts, of which the first spells an instant."""
        theirs, mine = spelling.instant(live) or 0.0, spelling.instant(ours)
        if mine is None or spelling.clock_format(live) != spelling.clock_format(ours):
            return "clock-format" if mine is not None or self._is_new(live, theirs, member) else "value"
        self._latest[live] = ours
        if theirs > self._began + _DAY:
            return None if self._expires_alike(theirs, mine) else "value"
        is_stale = theirs >= self._began and mine < self._earliest
        return None if self._is_new(live, theirs, member) and not is_stale else "value"

    def note(self, cell: Cell, live: str, ours: str) -> None:
        self._by_id[cell[1]][cell] = live, ours

    def stood_still(self, cell: Cell, live: str, ours: str) -> bool:
        """Note a row's clock, and say whether the application has moved it since last time while ours has not."""
        before = self._by_id[cell[1]].get(cell, (live, ours))
        self.note(cell, live, ours)
        return ours == before[1] and (spelling.instant(live) or 0) > (spelling.instant(before[0]) or 0)

    def held(self, mentioned: Collection[str]) -> Mapping[str, str]:
        """Our reading for each of the application's, preferring the rows and members that a request mentions."""
        cells = {cell: pair for key in sorted(mentioned) for cell, pair in self._by_id.get(key, {}).items()}
        preferred = dict(cells[cell] for cell in sorted(cells, key=lambda cell: cell[2] in mentioned))
        return ChainMap(preferred, self._latest)

    def _is_new(self, live: str, moment: float, member: str) -> bool:
        if moment >= self._began:
            return moment not in self._sent.instants or moment < self._began + _HOUR
        if not spelling.CLOCK.fullmatch(live) and not spelling.is_clock_name(member):
            return False
        known = moment in self._background.vocabulary.instants or moment in self._sent.instants
        return moment >= self._earliest and not known

    def _expires_alike(self, theirs: float, mine: float) -> bool:
        """Whether both lie equally far ahead of their own present, as the end of a lease does."""
        if theirs in self._background.vocabulary.instants or theirs in self._sent.instants:
            return False
        return abs((theirs - self._began) - (mine - self._background.ended)) < _HOUR
