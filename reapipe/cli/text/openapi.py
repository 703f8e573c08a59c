"""How a recording stands to the application's OpenAPI document, as text."""

from collections.abc import Iterator, Mapping, Sequence

from reapipe.cli.text.terminal import counted, table
from reapipe.model.conformance import Conformance

_MOST_LINES = 20


def headline(counts: Mapping[str, int]) -> str:
    return (
        f"OpenAPI: {counts['unrecorded']:,} of {counted(counts['operations'], 'operation')} never recorded, "
        f"{counted(counts['disagreements'], 'disagreement')} with the recording."
    )


def sections(conformance: Conformance) -> dict[str, Iterator[str]]:
    gaps, disagreements = conformance.unrecorded, conformance.disagreements
    return {
        "The recording overrules the OpenAPI document": _shortened(
            [("", each.tool, f"record {each.record} {each.message}") for each in disagreements]
        ),
        "In the OpenAPI document, and never recorded": _shortened([("", g.method, g.path, g.summary) for g in gaps]),
    }


def _shortened(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    yield from table(rows[:_MOST_LINES])
    if len(rows) > _MOST_LINES:
        yield f"  --json lists {len(rows) - _MOST_LINES:,} more."
