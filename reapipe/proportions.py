"""How far a measured share may lie from the true one."""

from math import sqrt
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


def wilson_interval(share: float, count: int) -> tuple[float, float]:
    """Wilson's 95% interval. It is made for trials that score 0 or 1, and errs on the wide side for fractions."""
    middle, spread = share * count + _Z * _Z / 2, _Z * sqrt(share * (1 - share) * count + _Z * _Z / 4)
    return max(0.0, (middle - spread) / (count + _Z * _Z)), min(1.0, (middle + spread) / (count + _Z * _Z))
