"""How closely an environment answers as the application did, on recordings that it was not built from."""

from reapipe.compare.probing import compare
from reapipe.compare.report import Probe, Report
from reapipe.judge import Score

__all__ = ["Probe", "Report", "Score", "compare"]
