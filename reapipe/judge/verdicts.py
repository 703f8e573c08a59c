"""What a comparison found."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

VERSION = 1

Kind = Literal[
    "status",
    "missing-field",
    "extra-field",
    "value",
    "length",
    "order",
    "clock-format",
    "refused",
    "not-served",
    "no-tool",
    "unmapped-id",
]


class Difference(Struct, frozen=True):
    kind: Kind
    pointer: str
    """A JSON pointer into the application's body, or `header:NAME`."""
    application: str | None
    """JSON text, cut short. None where that side has no such value."""
    environment: str | None


class Step(Struct, frozen=True):
    ordinal: int
    request: str
    """The method and target, as the probe recorded them."""
    tool: str | None
    source: str | None
    """Where the environment's answer came from, if the call reached it."""
    differences: tuple[Difference, ...]
    omitted_differences: int = 0
    only_order: bool = False
    false_success: bool = False
    """The application refused the call, and the environment accepted it."""
    body_observed: bool = True

    @property
    def agrees(self) -> bool:
        return not self.differences


class Score(Struct, frozen=True):
    steps: int
    agreed: int
    false_successes: int
    agreement: float
    """Like the next two, a percentage of the steps."""
    agreement_ignoring_order: float
    false_success: float

    @classmethod
    def of(cls, steps: Sequence[Step]) -> "Score":
        agreed, invented = sum(step.agrees for step in steps), sum(step.false_success for step in steps)
        reordered = sum(step.only_order for step in steps)
        shares = (100 * count / max(len(steps), 1) for count in (agreed, agreed + reordered, invented))
        return cls(len(steps), agreed, invented, *shares)


class Probe(Struct, frozen=True):
    name: str
    score: Score
    steps: tuple[Step, ...]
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
