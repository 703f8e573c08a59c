"""What an environment serves and what it does not. `authenticate` stores this, and a build reports it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct

from reapipe.capture.document import Capture, Notice
from reapipe.jsontext import Json
from reapipe.model.coverage import Coverage
from reapipe.model.exchange import Ordinal
from reapipe.model.reproduction import POOR_BELOW, Reproduction
from reapipe.model.schema_lines import contradictions
from reapipe.pipeline.crashes import as_refusals
from reapipe.refusal import Refusal

if TYPE_CHECKING:
    from reapipe.episodes.loading import Served
    from reapipe.manifest.document import Manifest

MANY_TOOLS = 40
"""Some MCP clients take no more, and agents choose worse among more."""


class Gap(Struct, frozen=True):
    """A tool that does not answer from the state."""

    tool: str
    effect: str
    reason: str | None
    hint: str | None
    exemplar_ordinal: Ordinal | None
    contradicted_by: Ordinal | None


class Reads(Struct, frozen=True):
    state: int
    recorded: int
    recorded_reasons: dict[str, int]
    recorded_tools: tuple[Gap, ...]
    inexact: tuple[str, ...] = ()
    """Those among the reads from the state that get a recording wrong."""


class Writes(Struct, frozen=True):
    served: tuple[dict[str, str], ...]
    withheld: tuple[Gap, ...]
    inferred_would_add: int
    """How many of the withheld writes `--writes inferred` would serve."""
    inexact: tuple[str, ...] = ()
    """Those among the served writes that get a recording wrong."""


class Overview(Struct, frozen=True, omit_defaults=True):
    reads: Reads
    writes: Writes
    ruled: tuple[str, ...] = ()
    """The tools that the user's rules answer or wrap, or for which they compute a column."""


class Summary(Struct, frozen=True):
    name: str
    capture: dict[str, Json]
    manifest: dict[str, Json]
    state: dict[str, Json]
    coverage: Overview | None
    """None where the environment fell back to replay."""
    conflicts: tuple[str, ...]
    tool_count: int
    warnings: tuple[Notice, ...]
    reproduction: Reproduction | None = None
    """None where the calls were not judged."""
    openapi: dict[str, int] | None = None
    """How many `operations` the application's document has, how many are `unrecorded`, and its `disagreements`."""

    @property
    def counts(self) -> dict[str, Json]:
        """A row of the table of many environments."""
        counts = {"name": self.name, "tools": self.tool_count, "from_state": self.coverage is not None}
        if own := self.reproduction:
            counts["reproduction"] = {"calls": own.calls, "reproduced": own.reproduced, "replays": own.replays}
        if self.coverage is None:
            return counts
        reads, writes = self.coverage.reads, self.coverage.writes
        return counts | {
            "reads": [reads.state, reads.state + reads.recorded],
            "writes": [len(writes.served), len(writes.served) + len(writes.withheld)],
            "inexact": len(reads.inexact) + len(writes.inexact),
        }


def summarise(
    served: "Served", capture: Capture, manifest: "Manifest", evidence_ids: Mapping[str, str], writes: str
) -> Summary:
    model, tool_count = served.environment.model, len(served.catalog.tools)
    if model and not tool_count:
        raise _nothing_served(overview(model.coverage, writes).writes)
    reproduction, warnings = _judged(served)
    warnings += [*capture.warnings, *manifest.warnings, *_misspelt(served, capture)]
    warnings += served.own_start.notices if served.own_start else ()
    coverage = (reproduction or Reproduction()).standing(served.environment.coverage.values())
    warnings += [Notice("schema-contradicted", cause) for cause in contradictions(model.schema if model else ())]
    if model is None:
        reason = served.state["message"]
        warnings.append(Notice("state-unavailable", f"Every tool replays, and writes change nothing. {reason}"))
    if tool_count > MANY_TOOLS:
        message = f"{tool_count} tools are served, and some MCP clients take only {MANY_TOOLS}."
        warnings.append(Notice("many-tools", f"{message} Choose among them with --include or --exclude when serving."))
    return Summary(
        served.name,
        {
            "evidence_id": evidence_ids["inspect"],
            "operation": "inspect",
            "records": len(capture.records),
            "skipped": capture.skipped,
        },
        {
            "evidence_id": evidence_ids["manifest"],
            "origin": manifest.origin,
            "tools": len(manifest.tools),
            "excluded_groups": len(manifest.excluded),
            "excluded": manifest.excluded,
            "template_rules": manifest.template_rules,
        },
        served.state,
        overview(coverage.values(), writes) if model else None,
        model.conflicts if model else (),
        tool_count,
        tuple(warnings),
        reproduction,
        conformance.counts if (conformance := served.catalog.api.conformance()) else None,
    )


def overview(coverage: Iterable[Coverage], writes: str) -> Overview:
    """Sort the tools into those that are served from the state and those that are not."""
    groups: dict[tuple[bool, bool], list[Coverage]] = {(a, b): [] for a in (False, True) for b in (False, True)}
    for entry in coverage:
        groups[entry.writes, entry.from_state or entry.source == writes == "inferred"].append(entry)
    reads, served = groups[False, True], groups[True, True]
    recorded, withheld = groups[False, False], groups[True, False]
    reasons = Counter(entry.reason or "unknown" for entry in recorded)
    return Overview(
        Reads(len(reads), len(recorded), dict(reasons.most_common()), tuple(map(_gap, recorded)), _inexact(reads)),
        Writes(
            tuple({"tool": entry.tool, "effect": entry.kind} for entry in served),
            tuple(map(_gap, withheld)),
            sum(entry.source == "inferred" for entry in withheld),
            _inexact(served),
        ),
        tuple(entry.tool for group in groups.values() for entry in group if entry.rules),
    )


def _judged(served: "Served") -> tuple[Reproduction | None, list[Notice]]:
    """How much of its capture the copy reproduces, with a warning if that is little or cannot be told."""
    from reapipe.compare import check

    try:
        with as_refusals("authenticate"):
            reproduction = check(served).reproduction
    except Refusal as refusal:
        return None, [Notice("not-judged", f"The copy could not be checked against its capture. {refusal.cause}")]
    if not reproduction.is_poor:
        return reproduction, []
    message = (
        f"The copy reproduces under {POOR_BELOW}% of the calls that it was built from, so expect worse of other calls."
        " `reapipe check` lists the causes. Record what the hints ask for, or leave the tools at fault out with"
        " --exclude when serving."
    )
    return reproduction, [Notice("poor-copy", message)]


def _misspelt(served: "Served", capture: Capture) -> Iterator[Notice]:
    from reapipe.compare.round_trip import misspelt

    if wrong := list(misspelt(served.catalog, capture.records)):
        cause = f"The dialects ({', '.join(served.wire.dialects)}) do not give back {len(wrong)} recorded answers"
        advice = "Answers like those will be wrong too. `dialects` in the pipeline file can turn one off."
        yield Notice("dialect-differs", f"{cause}, such as record {wrong[0]}. {advice}")


def _inexact(entries: Iterable[Coverage]) -> tuple[str, ...]:
    return tuple(entry.tool for entry in entries if entry.source == "inexact")


def _nothing_served(writes: Writes) -> Refusal:
    reasons = Counter(gap.reason for gap in writes.withheld)
    counts = ", ".join(f"{reason} ({count})" for reason, count in reasons.items())
    cause = f"No tool would be served: the capture has no read, and its writes are withheld: {counts}."
    advice = "Record the reads before and after each write" + ", or pass --writes inferred" * bool(
        writes.inferred_would_add
    )
    return Refusal(
        "authenticate", "unsupported_target", cause, f"{advice}. `reapipe serve --replay-only` replays it as it is."
    )


def _gap(entry: Coverage) -> Gap:
    return Gap(entry.tool, entry.kind, entry.reason, entry.hint, next(iter(entry.records), None), entry.contradicted_by)
