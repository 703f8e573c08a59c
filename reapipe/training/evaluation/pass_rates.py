"""pass@k and pass^k: the chances that some, and that all, of k new samples solve a task.

Each is the share of all draws of k from a task's scored samples that pass, which is unbiased, averaged over the tasks.
"""

from collections.abc import Callable, Sequence
from math import comb
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct

from reapipe.proportions import wilson_interval


class Tally(NamedTuple):
    """The samples of one task."""

    solved: int
    unsolved: int
    failed: int = 0


class Estimate(Struct, frozen=True):
    k: int
    tasks: int
    """How many have k scored samples. The value rests on those alone, and is None if there are none."""
    value: float | None
    low: float
    high: float
    """A 95% interval for such tasks at large, which holds however the failed rollouts would have ended."""


def pass_at(solved: int, unsolved: int, k: int) -> float:
    return 1 - pass_hat(unsolved, solved, k)


def pass_hat(solved: int, unsolved: int, k: int) -> float:
    return comb(solved, k) / comb(solved + unsolved, k)


def estimate(rate: Callable[[int, int, int], float], tallies: Sequence[Tally], k: int) -> Estimate:
    """Faults may well pick on the long and hard rollouts, so the interval spans their worst and their best outcome."""
    known = [rate(solved, unsolved, k) for solved, unsolved, _ in tallies if solved + unsolved >= k]
    worst = fmean(rate(solved, unsolved + failed, k) for solved, unsolved, failed in tallies)
    best = fmean(rate(solved + failed, unsolved, k) for solved, unsolved, failed in tallies)
    (low, _), (_, high) = (wilson_interval(share, len(tallies)) for share in (worst, best))
    if not known:
        return Estimate(k, 0, None, low, high)
    value = fmean(known)
    return Estimate(k, len(known), value, min(low, value), max(high, value))
