"""The text that ends a build, or a plan of one."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from textwrap import fill

import msgspec

from reapipe.cli.text import openapi
from reapipe.cli.text.coverage import inexact
from reapipe.cli.text.lock import lock_lines
from reapipe.cli.text.terminal import counted, table
from reapipe.jsontext import Json
from reapipe.model.reproduction import Reproduction
from reapipe.model.words import listed
from reapipe.pipeline.plan import Plan, Step
from reapipe.pipeline.summary import Gap, Overview, Summary

_MOST_HINTS = 8
_MOST_NAMES = 6


def report_text(report: dict[str, Json]) -> str:
    """How much the copy reproduces, what is served, what is not, what to record next, and the lines to paste."""
    summary, planned = msgspec.convert(report, Summary), report["status"] == "planned"
    tools, calls = counted(summary.tool_count, "tool"), counted(summary.capture["records"], "recorded call")
    heading = f"{'Would build' if planned else 'Built'} {summary.name} in {report['directory']}: {tools} from {calls}."
    paragraphs = [
        [heading, *(_reproduced(summary.reproduction) if summary.reproduction else ())],
        _served(summary.coverage) if summary.coverage else [],
        [_interface(report["ui"])] if "ui" in report else [],
        [f"{openapi.headline(summary.openapi)} `reapipe coverage` lists them."] if summary.openapi else [],
        _hints(summary.coverage) if summary.coverage else [],
        lock_lines(report.get("lock"), planned=planned),
        [f"conflict: {conflict}" for conflict in summary.conflicts],
        [f"warning ({notice.code}): {notice.message}" for notice in summary.warnings],
        plan_lines(Plan(report["directory"], msgspec.convert(report["stages"], tuple[Step, ...]), report["files"]))
        if planned
        else _to_paste(report),
    ]
    return "\n\n".join(filter(None, map("\n".join, paragraphs)))


def plan_lines(plan: Plan) -> Iterator[str]:
    yield from table([("", step.stage, step.action, step.why) for step in plan.steps])
    yield f"  Would write to {plan.directory}:" if plan.files else f"  {plan.directory} is up to date."
    yield from table([("", "", file["path"], f"{file['bytes']:,} bytes") for file in plan.files])
    yield from (f"  {line}" for line in lock_lines(plan.lock, planned=True))


def _reproduced(reproduction: Reproduction) -> Iterator[str]:
    yield reproduction.headline
    differing = "`reapipe check` lists those that differ. " * (reproduction.reproduced < reproduction.calls)
    yield f"{differing}Other calls are not measured here: `reapipe compare` does that."


def _served(coverage: Overview) -> Iterator[str]:
    reads, writes = coverage.reads, coverage.writes
    yield f"Reads:  {reads.state} from the state{inexact(reads.inexact)}, {reads.recorded} from recordings."
    yield from _listed("inexact", reads.inexact)
    yield from _by_reason(reads.recorded_tools)
    yield f"Writes: {len(writes.served)} served{inexact(writes.inexact)}, {len(writes.withheld)} withheld."
    yield from _listed("inexact", writes.inexact)
    yield from _by_reason(writes.withheld)
    if coverage.ruled:
        yield f"Rules have a part in {counted(len(coverage.ruled), 'tool')}."
    if writes.inferred_would_add:
        more = counted(writes.inferred_would_add, "write")
        yield f"--writes inferred would add {more}, whose effect no later read confirmed."


def _interface(ui: dict[str, Json]) -> str:
    held = f"{counted(ui['pages'], 'page')} among {counted(ui['files'], 'file')}, {ui['bytes'] / 1e6:.1f} MB"
    session = f"the recorded {' and '.join(ui['session'])}" if ui["session"] else "no cookie or stored value"
    return f"Interface: {held}. A browser starts with {session}."


def _by_reason(gaps: Iterable[Gap]) -> Iterator[str]:
    for reason, tools in _grouped((gap.reason or "unknown", gap.tool) for gap in gaps):
        yield from _listed(reason, tools)


def _listed(label: str, tools: Sequence[str]) -> Iterator[str]:
    if tools:
        yield fill(f"{label}: {listed(tools, _MOST_NAMES)}", 116, initial_indent="  ", subsequent_indent="    ")


def _hints(coverage: Overview) -> Iterator[str]:
    gaps = (*coverage.writes.withheld, *coverage.reads.recorded_tools)
    hints = _grouped((gap.hint, gap.tool) for gap in gaps if gap.hint)
    if hints:
        yield "Record next:"
    for hint, tools in hints[:_MOST_HINTS]:
        yield fill(f"{listed(tools, _MOST_NAMES)}: {hint}", 116, initial_indent="  - ", subsequent_indent="    ")
    if len(hints) > _MOST_HINTS:
        yield f"  `reapipe coverage` lists {len(hints) - _MOST_HINTS} more."


def _to_paste(report: dict[str, Json]) -> Iterator[str]:
    serve, run = report["next"]
    # A client starts its servers with a PATH and a working folder of its own.
    client = {"command": sys.executable, "args": ["-m", "reapipe", "serve", report["directory"], "--stdio"]}
    yield f"Serve it:\n  {serve}"
    yield f"Add it to an MCP client:\n  {json.dumps({'mcpServers': {report['name']: client}})}"
    yield f"Run it in agentenv:\n  {run}"


def _grouped(pairs: Iterable[tuple[str, str]]) -> list[tuple[str, list[str]]]:
    groups = defaultdict(list)
    for key, tool in pairs:
        groups[key].append(tool)
    return list(groups.items())
