"""A tool's standing follows from the judge's verdicts on its own calls."""

from collections.abc import Sequence

from msgspec.structs import replace

from reapipe.judge import Verdict
from reapipe.judge.tally import tally
from reapipe.model.program import Model, Operation


def with_standing(model: Model, verdicts: Sequence[Verdict], first_write: float) -> Model:
    """Call a tool inexact where it is so, and let a read that differs before any write answer from its recording."""
    early = [verdict for verdict in verdicts if not verdict.agrees and verdict.ordinal < first_write]
    coverage = tuple(tally(verdicts).standing(model.coverage).values())
    return replace(model, coverage=coverage, operations=tuple(_with_verbatim(each, early) for each in model.operations))


def _with_verbatim(operation: Operation, differing: Sequence[Verdict]) -> Operation:
    if any(case.effects for case in operation.cases) or all(case.fails for case in operation.cases):
        return operation
    return replace(operation, verbatim=tuple(each.ordinal for each in differing if each.tool == operation.tool))
