"""Play a recording through the engine, and say for each call whether the copy answers as the application did."""

from reapipe.judge.playing import Judge, judge
from reapipe.judge.verdicts import Blame, Difference, Judgement, Score, Verdict

__all__ = ["Blame", "Difference", "Judge", "Judgement", "Score", "Verdict", "judge"]
