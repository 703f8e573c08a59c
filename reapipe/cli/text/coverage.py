"""A coverage report as text."""

from collections.abc import Iterator

import msgspec

from reapipe.cli.text.terminal import table
from reapipe.jsontext import Json
from reapipe.model.coverage import Coverage
from reapipe.pipeline.summary import Overview


def coverage_text(report: dict[str, Json]) -> str:
    tools, counts = msgspec.convert(report["tools"], list[Coverage]), msgspec.convert(report, Overview)
    reads, writes = counts.reads, counts.writes
    sections = {
        "Reads": _rows([tool for tool in tools if not tool.writes]),
        "Writes": _rows([tool for tool in tools if tool.writes]),
        "Record next": (f"  {tool.tool}: {tool.hint}" for tool in tools if tool.hint),
        "Conflicts between captures": (f"  {conflict}" for conflict in report["conflicts"]),
    }
    paragraphs = [f"{title}\n{text}" for title, lines in sections.items() if (text := "\n".join(lines))]
    totals = (
        f"Reads: {reads.state} from the state, {reads.recorded} from recordings. "
        f"Writes: {len(writes.served)} served, {len(writes.withheld)} withheld"
        + (f", of which --writes inferred would add {writes.inferred_would_add}" if writes.inferred_would_add else "")
        + f".\nThe copy reproduces {report['replayed']} of the capture's {report['calls']} calls."
    )
    return "\n\n".join([*paragraphs, totals])


def _rows(tools: list[Coverage]) -> Iterator[str]:
    lines = table([("", tool.tool, tool.source, _what(tool), _why(tool)) for tool in tools])
    for tool, line in zip(tools, lines, strict=True):
        yield line
        yield from (f"      unexplained: {value}" for value in tool.unexplained)
        yield from (f"      assumed: {value}" for value in tool.assumed)


def _what(tool: Coverage) -> str:
    return " ".join(part for part in (tool.kind, tool.table) if part and part != "unknown")


def _why(tool: Coverage) -> str:
    return (tool.reason or "") + (f" by record {tool.contradicted_by}" if tool.contradicted_by is not None else "")
