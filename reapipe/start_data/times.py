"""Move the times of an example to the moment at which a new row is made."""

import random
from collections.abc import Mapping
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.clocks import Clock, write_clock
from reapipe.model.values import Pointer
from reapipe.model.words import stems
from reapipe.start_data.profiles import Profile, instant

_DAY = 86400
_AT_ONCE, _BY_A_SCRIPT = 1, 600
"""Times that lie so many seconds apart mean one moment, or were probably left by whatever filled the application."""


class Year(NamedTuple):
    """The time over which a state grows. It begins after every row that was there."""

    begins: float

    def at(self, share: float) -> float:
        return self.begins + share * 365 * _DAY


def moved_times(
    profile: Profile, clocks: Mapping[Pointer, Clock], rng: random.Random, born: float, year: Year
) -> dict[Pointer, Json]:
    """The times keep their order. What had happened still has, and what was due is still ahead of the row."""
    times = _with_late_events(profile, {at: clock.seconds for at, clock in clocks.items()})
    stamps = [seconds for at, seconds in times.items() if at[0] in profile.stamps]
    past = sorted({seconds for seconds in times.values() if seconds <= year.begins + _AT_ONCE})
    before = birth = min(stamps or past or [year.begins])
    moved, now = {}, born
    for seconds in (seconds for seconds in past if seconds > birth):
        if (gap := seconds - before) >= _AT_ONCE:
            gap = rng.lognormvariate(11.5, 1.5) if gap < _BY_A_SCRIPT and stamps else gap * rng.uniform(0.5, 2)
        before, now = seconds, now + min(gap, (year.at(1) - now) / 2)
        moved[seconds] = now
    days_later = (now - birth) // _DAY * _DAY + _DAY

    def new(seconds: float) -> float:
        return moved.get(seconds) or seconds + (days_later if seconds > birth else born - birth)

    return {at: write_clock(new(times[at]), clock.format) for at, clock in clocks.items()}


def _with_late_events(profile: Profile, times: dict[Pointer, float]) -> dict[Pointer, float]:
    """A row that was closed in the second of its making is taken to be closed, and last changed, a little later."""
    stamps = {at: seconds for at, seconds in times.items() if at[0] in profile.stamps and len(at) == 1}
    later = [at for at in stamps if lexicon.CREATED.isdisjoint(stems(str(at[0])))]
    has_event = any(not instant(str(at[0]), row.get(str(at[0]))) for at in later for row in profile.examples[:50])
    return times | {at: stamps[at] + _AT_ONCE for at in later if has_event}
