"""What a comparison found."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from reapipe.judge.verdicts import Score, Verdict

VERSION = 1


class Probe(Struct, frozen=True):
    name: str
    score: Score
    steps: tuple[Verdict, ...]
    unobserved: dict[str, int]
    """How many of its entries were not compared, by reason."""
    normalised: dict[str, int]
    """How many unequal values counted as equal, by kind."""


class Report(Struct, frozen=True):
    version: int
    name: str
    score: Score
    probes: tuple[Probe, ...]
    tools: dict[str, Score]
    kinds: dict[str, int]
    """How many steps have a difference of each kind."""
    unobserved_bodies: int
    """How many steps were compared by status alone."""

    @classmethod
    def of(cls, name: str, probes: Sequence[Probe]) -> "Report":
        steps = [step for probe in probes for step in probe.steps]
        names = sorted({step.tool for step in steps if step.tool})
        tools = {tool: Score.of([step for step in steps if step.tool == tool]) for tool in names}
        kinds = Counter[str](kind for step in steps for kind in sorted({found.kind for found in step.differences}))
        unobserved = sum(not step.body_observed for step in steps)
        return cls(VERSION, name, Score.of(steps), tuple(probes), tools, dict(kinds.most_common()), unobserved)

    def shortfalls(self, at_least: float = 0, false_success: float = 100) -> list[str]:
        """A sentence for each of these two percentages that the environment misses."""
        missed = []
        if self.score.agreement < at_least:
            missed.append(f"Agreement is {self.score.agreement:.2f}%, below {at_least:g}%.")
        if self.score.false_success > false_success:
            missed.append(f"False successes are {self.score.false_success:.2f}% of steps, above {false_success:g}%.")
        return missed
