"""How closely an environment answers as the application did, on its own capture and on other recordings."""

from reapipe.compare.checking import Check, check
from reapipe.compare.probing import compare
from reapipe.compare.report import Probe, Report
from reapipe.judge import Score

__all__ = ["Check", "Probe", "Report", "Score", "check", "compare"]
