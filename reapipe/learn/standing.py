"""A tool's standing follows from the judge's verdicts on its own calls."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from reapipe.judge import Verdict
from reapipe.model.coverage import Coverage
from reapipe.model.program import Model, Operation


def with_standing(model: Model, verdicts: Sequence[Verdict], first_write: float) -> Model:
    """Call a tool inexact where it is so, and let a read that differs before any write answer from its recording."""
    own: dict[str | None, list[Verdict]] = defaultdict(list)
    blamed: dict[str | None, list[int]] = defaultdict(list)
    for verdict in verdicts:
        own[verdict.tool].append(verdict)
        for tool in {difference.blame.tool for difference in verdict.differences if difference.blame}:
            blamed[tool].append(verdict.ordinal)
    return replace(
        model,
        coverage=tuple(_standing(entry, own[entry.tool], blamed[entry.tool]) for entry in model.coverage),
        operations=tuple(_with_verbatim(each, own[each.tool], first_write) for each in model.operations),
    )


def _standing(entry: Coverage, own: Sequence[Verdict], blamed: Sequence[int]) -> Coverage:
    differing = blamed or ([] if any(verdict.agrees for verdict in own) else [verdict.ordinal for verdict in own])
    if entry.source != "state" or not differing:
        return entry
    return replace(entry, source="inexact", reason="differs", contradicted_by=differing[0])


def _with_verbatim(operation: Operation, own: Sequence[Verdict], first_write: float) -> Operation:
    if any(case.effects for case in operation.cases) or all(case.fails for case in operation.cases):
        return operation
    return replace(operation, verbatim=tuple(v.ordinal for v in own if not v.agrees and v.ordinal < first_write))
