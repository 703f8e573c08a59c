"""How closely an environment answers as the application did, on recordings that it was not built from."""

from reapipe.compare.probing import compare
from reapipe.judge.verdicts import Difference, Probe, Report, Score, Step

__all__ = ["Difference", "Probe", "Report", "Score", "Step", "compare"]
