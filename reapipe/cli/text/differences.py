"""A call that differs, with both values and what is to blame, as `check`, `compare` and `verify` print it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from reapipe.model.exchange import Ordinal

if TYPE_CHECKING:
    from reapipe.judge import Blame, Difference, Verdict

_LONGEST = 110


def call_line(step: "Verdict") -> str:
    return f"#{step.ordinal}  {_short(step.request)}"


def differing_steps(recordings: Mapping[str, Sequence["Verdict"]], show: int) -> Iterator[str]:
    """The first so many of some named recordings, each with its first differences."""
    steps = [(name, step) for name, own in recordings.items() for step in own if not step.agrees]
    for name, step in steps[:show]:
        yield "\n" + f"{name} {call_line(step)}{f'  ({step.tool})' * bool(step.tool)}  {_certainty(step)}".lstrip()
        requests = {each.ordinal: each.request for each in recordings[name]}
        yield from (f"  {line}" for line in difference_lines(step.differences[:3], step.ordinal, requests))
    if (more := len(steps) - show) > 0:
        yield f"\n{more} more {'step differs' if more == 1 else 'steps differ'}: raise --show, or use --json."


def difference_lines(
    differences: Iterable["Difference"], ordinal: Ordinal, requests: Mapping[Ordinal, str]
) -> Iterator[str]:
    """Some differences of the call `ordinal`. Neighbours with one blame share it. `requests` has each call's line."""

    def blame_lines(found: "Difference") -> list[str]:
        return list(_blame(found.blame, found.follows, ordinal, requests)) if found.blame else []

    for lines, alike in groupby(differences, blame_lines):
        yield from (line for found in alike for line in _sides(found))
        yield from (f"  {line}" for line in lines)


def _certainty(step: "Verdict") -> str:
    """What the copy said of its own answer."""
    if step.doubts:
        return f"[doubted: {', '.join(step.doubts)}]"
    return "[sure]" if step.is_sure else "[replayed, not doubted]" if step.source == "recording" else "[not answered]"


def _sides(found: "Difference") -> Iterator[str]:
    """Long values stand one above the other."""
    place = _one_line(f"{found.kind} {found.pointer}".strip())
    theirs, ours = f"application {found.application or '(absent)'}", f"environment {found.environment or '(absent)'}"
    line = f"{place}: {theirs}, {ours}"
    yield from [line] if len(line) <= _LONGEST else [f"{place}:", f"  {theirs}", f"  {ours}"]


def _blame(blame: "Blame", follows: Ordinal | None, ordinal: Ordinal, requests: Mapping[Ordinal, str]) -> Iterator[str]:
    culprit = "" if blame.record == ordinal else f"#{blame.record} {_short(requests[blame.record])}: "
    yield f"fault       {culprit}{_one_line(blame.fault)}"
    if blame.cell:
        table, row, column = blame.cell
        yield f"cell        {_short(f'{table}[{row}].{column}')}"
    if blame.expression:
        yield f"expression  {_short(blame.expression)}"
    if follows is not None:
        yield f"follows     #{follows}"


def _short(text: str) -> str:
    text = _one_line(text)
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


def _one_line(text: str) -> str:
    """Captured text must not pass for a line of ours."""
    return text.replace("\n", "\\n")
