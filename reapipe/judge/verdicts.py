"""What the judge finds: a verdict on each call, with its differences and what is to blame for each."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from reapipe.model.addresses import Address
from reapipe.model.exchange import Ordinal
from reapipe.model.expressions import Reason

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


class Blame(Struct, frozen=True):
    """Where a difference began."""

    record: Ordinal
    """The call that went wrong, which may be a write long before the difference showed."""
    tool: str | None
    fault: str
    """What that call did wrong, in words."""
    expression: str | None = None
    """The expression at fault, as `reapipe explain` spells it."""
    address: Address = ()
    """Where the model has that expression, or else the case that lacks one. Empty if no program ran."""
    cell: tuple[str, str, str] | None = None
    """The table, row and column of the first wrong cell."""


class Difference(Struct, frozen=True):
    kind: Kind
    pointer: str
    """A JSON pointer into the application's body, or `header:NAME`."""
    application: str | None
    """JSON text, cut short. None where that side has no such value."""
    environment: str | None
    blame: Blame | None = None
    follows: Ordinal | None = None
    """The earlier record whose difference this one is a consequence of."""


class Verdict(Struct, frozen=True):
    ordinal: Ordinal
    request: str
    """The method and target, as they were recorded."""
    tool: str | None
    source: str | None
    """Where the environment's answer came from, if the call reached it."""
    differences: tuple[Difference, ...]
    omitted_differences: int = 0
    only_order: bool = False
    false_success: bool = False
    """The application refused the call, and the environment accepted it."""
    body_observed: bool = True
    doubts: tuple[Reason, ...] = ()
    in_step: bool = True
    """Whether every earlier write that the application accepted was served, so that the states can be equal."""

    @property
    def agrees(self) -> bool:
        return not self.differences

    @property
    def is_sure(self) -> bool:
        return self.source == "state" and not self.doubts

    @property
    def is_consequence(self) -> bool:
        """Whether it differs only because an earlier call did."""
        return not self.agrees and all(difference.follows is not None for difference in self.differences)


class Score(Struct, frozen=True):
    steps: int
    agreed: int
    false_successes: int
    agreement: float
    """Like the next two, a percentage of the steps."""
    agreement_ignoring_order: float
    false_success: float
    silent: float | None = None
    """The percentage of sure answers that differ. Like the next, it counts only the steps that are in step."""
    sure: float | None = None
    """The percentage of agreeing answers that were sure."""

    @classmethod
    def of(cls, verdicts: Sequence[Verdict]) -> "Score":
        agreed, invented = sum(v.agrees for v in verdicts), sum(v.false_success for v in verdicts)
        reordered = sum(verdict.only_order for verdict in verdicts)
        shares = (100 * count / max(len(verdicts), 1) for count in (agreed, agreed + reordered, invented))
        silent = _percentage([not v.agrees for v in verdicts if v.in_step and v.is_sure])
        sure = _percentage([v.is_sure for v in verdicts if v.in_step and v.agrees])
        return cls(len(verdicts), agreed, invented, *shares, silent=silent, sure=sure)  # type: ignore[misc]


class Judgement(Struct, frozen=True):
    """The verdicts on one recording."""

    verdicts: tuple[Verdict, ...]
    unobserved: dict[str, int]
    """How many of its records were not compared, by reason."""
    normalised: dict[str, int]
    """How many unequal values counted as equal, by kind."""


def _percentage(outcomes: Sequence[bool]) -> float | None:
    return 100 * sum(outcomes) / len(outcomes) if outcomes else None
