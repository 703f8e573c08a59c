"""What `check` found, as text: the figure, then each cause with its first calls and its consequences."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import TYPE_CHECKING

from reapipe.cli.text.differences import call_line, difference_lines
from reapipe.cli.text.terminal import counted
from reapipe.model.exchange import Ordinal
from reapipe.model.words import listed
from reapipe.report.lines import cite

if TYPE_CHECKING:
    from reapipe.compare import Check
    from reapipe.compare.causes import Cause
    from reapipe.judge import Verdict

SHOWN_CAUSES = 10
_MOST_FAULTS = 3
_MOST_TOOLS = 3


def check_text(found: "Check", show: int = SHOWN_CAUSES) -> str:
    """`show` is how many causes to describe."""
    steps = {step.ordinal: step for step in found.steps}
    paragraphs = [
        _lead(found),
        *(_cause(number, cause, steps) for number, cause in enumerate(found.causes[:show], 1)),
        _rest(found, show),
    ]
    return "\n\n".join(filter(None, map("\n".join, paragraphs)))


def _lead(found: "Check") -> Iterator[str]:
    yield found.reproduction.headline
    if edit := found.edit:
        fixed, broke = (
            counted(len(calls), "call") + f" ({cite(calls)})" * bool(calls) for calls in (edit.fixed, edit.broke)
        )
        yield f"{'Your files' if edit.since == 'learned' else 'The last edit'} fixed {fixed}, and broke {broke}."
    yield from found.contradicted
    if differing := [step for step in found.steps if not step.agrees]:
        later = sum(step.is_consequence for step in differing)
        differ = f"{counted(len(differing), 'call')} {'differs' if len(differing) == 1 else 'differ'}"
        consequences = f" In {later} of them that is only a consequence of an earlier call." * bool(later)
        yield f"{differ}, from {counted(len(found.causes), 'cause')}.{consequences}"


def _cause(number: int, cause: "Cause", steps: Mapping[Ordinal, "Verdict"]) -> Iterator[str]:
    tools = listed(cause.tools, _MOST_TOOLS)
    yield f"{number}. {tools or 'No tool'}: {counted(len(cause.records) + len(cause.consequences), 'call')}"
    requests, examples = {ordinal: step.request for ordinal, step in steps.items()}, cause.examples[:_MOST_FAULTS]
    for ordinal, of_one_call in groupby(examples, lambda example: example.ordinal):
        yield f"   {call_line(steps[ordinal])}"
        differences = (example.difference for example in of_one_call)
        yield from (f"     {line}" for line in difference_lines(differences, ordinal, requests))
    if more := len(cause.examples) - len(examples):
        yield f"   It has {counted(more, 'more fault')}, which --json lists."
    shown = {example.ordinal for example in examples}
    for label, ordinals in (("Also in", cause.records), ("Consequences in", cause.consequences)):
        if cited := cite(set(ordinals) - shown):
            yield f"   {label} {cited}."


def _rest(found: "Check", show: int) -> Iterator[str]:
    if len(found.causes) > show:
        yield f"Not shown: {counted(len(found.causes) - show, 'cause')}. Raise --show, or use --json."
    if found.unobserved:
        reasons = ", ".join(f"{reason} ({count})" for reason, count in found.unobserved.items())
        yield f"Records that were not judged: {reasons}."
    if found.causes:
        yield "--record N shows a call in full, and `reapipe schema SOURCE` what you can correct."
        yield "`reapipe explain SOURCE TOOL` shows a tool's program, and `reapipe coverage SOURCE` what to record next."
