"""A coverage report as text."""

from collections.abc import Iterator, Sequence

import msgspec

from reapipe.cli.text import openapi
from reapipe.cli.text.terminal import table
from reapipe.jsontext import Json
from reapipe.model.conformance import Conformance
from reapipe.model.coverage import Coverage
from reapipe.model.reproduction import Count, Reproduction
from reapipe.pipeline.summary import Overview


def coverage_text(report: dict[str, Json]) -> str:
    tools, counts = msgspec.convert(report["tools"], list[Coverage]), msgspec.convert(report, Overview)
    reads, writes = counts.reads, counts.writes
    reproduction = msgspec.convert(report["reproduction"], Reproduction)
    conformance = msgspec.convert(report.get("openapi"), Conformance | None)
    sections = {
        "Reads": _rows([tool for tool in tools if not tool.writes], reproduction),
        "Writes": _rows([tool for tool in tools if tool.writes], reproduction),
        "Record next": (f"  {tool.tool}: {tool.hint}" for tool in tools if tool.hint),
        "Conflicts between captures": (f"  {conflict}" for conflict in report["conflicts"]),
        **(openapi.sections(conformance) if conformance else {}),
    }
    paragraphs = [f"{title}\n{text}" for title, lines in sections.items() if (text := "\n".join(lines))]
    totals = (
        f"Reads: {reads.state} from the state{inexact(reads.inexact)}, {reads.recorded} from recordings. "
        f"Writes: {len(writes.served)} served{inexact(writes.inexact)}, {len(writes.withheld)} withheld"
        + (f", of which --writes inferred would add {writes.inferred_would_add}" if writes.inferred_would_add else "")
        + "."
    )
    totals += f"\n{openapi.headline(conformance.counts)}" if conformance else ""
    return "\n\n".join([f"{reproduction.headline}\n{totals}", *paragraphs])


def inexact(tools: Sequence[str]) -> str:
    """What follows a count of tools, if some of them are inexact."""
    return f" ({len(tools)} inexact)" if tools else ""


def _rows(tools: list[Coverage], reproduction: Reproduction) -> Iterator[str]:
    lines = table(
        [("", tool.tool, tool.source, _share(reproduction.of(tool.tool)), _what(tool), _why(tool)) for tool in tools]
    )
    for tool, line in zip(tools, lines, strict=True):
        yield line
        yield from (f"      rule: {name}" for name in tool.rules)
        yield from (f"      unexplained: {value}" for value in tool.unexplained)
        yield from (f"      assumed: {value}" for value in tool.assumed)


def _share(count: Count) -> str:
    return f"reproduces {count.reproduced} of {count.calls}" if count.calls else "no call judged"


def _what(tool: Coverage) -> str:
    return " ".join(part for part in (tool.kind, tool.table) if part and part != "unknown")


def _why(tool: Coverage) -> str:
    record = f" {'in' if tool.source == 'inexact' else 'by'} record {tool.contradicted_by}"
    return (tool.reason or "") + record * (tool.contradicted_by is not None)
