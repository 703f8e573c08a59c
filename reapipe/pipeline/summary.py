"""What an environment serves and what it does not. `authenticate` stores this, and a build reports it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct

from reapipe.capture.document import Capture, Notice
from reapipe.jsontext import Json
from reapipe.model.coverage import Coverage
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
    exemplar_ordinal: int | None
    contradicted_by: int | None


class Reads(Struct, frozen=True):
    state: int
    recorded: int
    recorded_reasons: dict[str, int]
    recorded_tools: tuple[Gap, ...]


class Writes(Struct, frozen=True):
    served: tuple[dict[str, str], ...]
    withheld: tuple[Gap, ...]
    inferred_would_add: int
    """How many of the withheld writes `--writes inferred` would serve."""


class Overview(Struct, frozen=True):
    reads: Reads
    writes: Writes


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

    @property
    def counts(self) -> dict[str, Json]:
        """A row of the table of many environments."""
        counts = {"name": self.name, "tools": self.tool_count, "from_state": self.coverage is not None}
        if self.coverage is None:
            return counts
        reads, writes = self.coverage.reads, self.coverage.writes
        return counts | {
            "reads": [reads.state, reads.state + reads.recorded],
            "writes": [len(writes.served), len(writes.served) + len(writes.withheld)],
        }


def summarise(
    served: "Served", capture: Capture, manifest: "Manifest", evidence_ids: Mapping[str, str], writes: str
) -> Summary:
    model, tool_count = served.environment.model, len(served.catalog.tools)
    if model and not tool_count:
        raise _nothing_served(overview(model.coverage, writes).writes)
    warnings = [*capture.warnings, *manifest.warnings]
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
        overview(model.coverage, writes) if model else None,
        model.conflicts if model else (),
        tool_count,
        tuple(warnings),
    )


def overview(coverage: Iterable[Coverage], writes: str) -> Overview:
    """Sort the tools into those that are served from the state and those that are not."""
    serving = ("state", "inexact", "inferred") if writes == "inferred" else ("state", "inexact")
    groups: dict[tuple[bool, bool], list[Coverage]] = {(a, b): [] for a in (False, True) for b in (False, True)}
    for entry in coverage:
        groups[entry.writes, entry.source in serving].append(entry)
    recorded, withheld = groups[False, False], groups[True, False]
    reasons = Counter(entry.reason or "unknown" for entry in recorded)
    return Overview(
        Reads(len(groups[False, True]), len(recorded), dict(reasons.most_common()), tuple(map(_gap, recorded))),
        Writes(
            tuple({"tool": entry.tool, "effect": entry.kind} for entry in groups[True, True]),
            tuple(map(_gap, withheld)),
            sum(entry.source == "inferred" for entry in withheld),
        ),
    )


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
