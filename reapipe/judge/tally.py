"""Count the verdicts on a capture's own calls, in all and for each tool."""

from collections import defaultdict
from collections.abc import Sequence

from reapipe.judge.verdicts import Verdict
from reapipe.model.exchange import Ordinal
from reapipe.model.reproduction import Count, Reproduction


def tally(verdicts: Sequence[Verdict]) -> Reproduction:
    by_tool: dict[str, list[Verdict]] = defaultdict(list)
    inexact: dict[str, Ordinal] = {}
    for verdict in verdicts:
        if verdict.tool:
            by_tool[verdict.tool].append(verdict)
        for difference in verdict.differences:
            if difference.blame and difference.blame.tool:
                inexact.setdefault(difference.blame.tool, verdict.ordinal)
    for tool, own in by_tool.items():
        if not any(verdict.agrees for verdict in own):
            inexact.setdefault(tool, own[0].ordinal)
    total, tools = _count(verdicts), {tool: _count(own) for tool, own in by_tool.items()}
    return Reproduction(total.calls, total.reproduced, total.replays, tools, inexact)


def _count(verdicts: Sequence[Verdict]) -> Count:
    reproduced = [verdict for verdict in verdicts if verdict.agrees]
    return Count(len(verdicts), len(reproduced), sum(verdict.source == "recording" for verdict in reproduced))
