"""Gather the calls that differ by what is to blame, so that one fault is told once."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from msgspec import Struct

from reapipe.judge import Blame, Difference, Verdict
from reapipe.model.exchange import Ordinal


class Example(Struct, frozen=True):
    """The first difference that one fault made."""

    ordinal: Ordinal
    difference: Difference


class Cause(Struct, frozen=True):
    """The faults of one tool's program, or of one shape or table that several tools share."""

    tools: tuple[str, ...]
    records: tuple[Ordinal, ...]
    """The calls in which it makes a new difference."""
    consequences: tuple[Ordinal, ...]
    """The calls in which it makes a difference only through one of those."""
    examples: tuple[Example, ...]


def causes_of(verdicts: Sequence[Verdict]) -> tuple[Cause, ...]:
    """In the order in which they first show. A call that differs for two reasons is in both causes.

    A fault that only ever shows after another may be none at all, and counts among the consequences of that other.
    """
    groups: dict[Hashable, list[tuple[Blame, Example]]] = defaultdict(list)
    first_parts: dict[Ordinal | None, Hashable] = {}
    for verdict in verdicts:
        for difference in verdict.differences:
            if blame := difference.blame:
                part = _part(blame) if _part(blame) in groups else first_parts.get(difference.follows, _part(blame))
                first_parts.setdefault(verdict.ordinal, part)
                groups[part].append((blame, Example(verdict.ordinal, difference)))
    return tuple(map(_cause, groups.values()))


def _part(blame: Blame) -> Hashable:
    """The part of the model that holds the fault."""
    return blame.address[:2] if blame.address and blame.address[0] != "operations" else blame.tool


def _cause(found: Sequence[tuple[Blame, Example]]) -> Cause:
    firsts: dict[Hashable, Example] = {}
    own = [(blame, example) for blame, example in found if example.difference.follows is None] or found[:1]
    for blame, example in own:
        firsts.setdefault((blame.fault, blame.expression), example)
    records = {example.ordinal for _, example in found if example.difference.follows is None}
    return Cause(
        tools=tuple(dict.fromkeys(blame.tool for blame, _ in own if blame.tool)),
        records=tuple(sorted(records)),
        consequences=tuple(sorted({example.ordinal for _, example in found} - records)),
        examples=tuple(firsts.values()),
    )
