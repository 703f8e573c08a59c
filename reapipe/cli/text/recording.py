"""The text that ends a recording."""

from reapipe.cli.text.coverage import coverage_text
from reapipe.cli.text.terminal import counted
from reapipe.jsontext import Json

OMISSIONS = {
    "body-over-limit": "bodies over the size limit",
    "body-not-kept": "bodies that were streamed, unreadable or not selected",
    "no-answer": "calls that got no answer",
    "chunk-not-fetched": "files that the front end names, and that were not fetched",
    "websocket": "WebSockets",
}


def recording_text(report: dict[str, Json]) -> str:
    saved = [f"Saved {counted(report['entries'], 'call')} in {report['path']}."]
    saved += [f"Left out: {OMISSIONS[reason]} ({count})." for reason, count in report["omissions"].items()]
    if "no_coverage" in report:
        saved.append(f"Nothing can be learned from it yet. {report['no_coverage']}")
    return "\n".join(saved) + (f"\n\n{coverage_text(report['coverage'])}" if report["coverage"] else "")
