"""`reapipe explain`."""

import shutil
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

import click

from reapipe.cli import _options
from reapipe.cli.text.terminal import say
from reapipe.mistakes import unknown
from reapipe.refusal import Refusal

if TYPE_CHECKING:
    from reapipe.model.tools import Tool

_NARROWEST, _WIDEST = 60, 120


@click.command()
@click.argument("source")
@click.argument("patterns", nargs=-1, metavar="[TOOL]...")
@click.option("--evidence", type=_options.PATH, help="The capture, where SOURCE is a manifest.")
@_options.correcting
@_options.anonymising
@click.option("--cache", type=_options.PATH, help="Where finished stages are kept.")
def command(source: str, patterns: tuple[str, ...], **options: Any) -> None:
    """Show the learned tables and programs, with the records that support them.

    SOURCE is a HAR, its Evidence, a bundle or the name of a declared environment. TOOL is a name or a glob.
    """
    from reapipe.compare import check
    from reapipe.pipeline.sources import resolve
    from reapipe.report.explanation import explain
    from reapipe.report.lines import as_text

    served = resolve(source, **options)
    environment = served.environment
    if environment.model is None:
        cause = f"{source} has no state, so every tool replays. {served.state.get('message', '')}"
        raise Refusal("explain", "unsupported_target", cause.strip())
    tools = _matching(environment.router.tools, patterns) if patterns else None
    width = min(max(shutil.get_terminal_size((_WIDEST, 0)).columns, _NARROWEST), _WIDEST)
    lines = explain(environment, environment.model, check(served).reproduction, tools, served.own_start)
    say(as_text(lines, width).rstrip())


def _matching(tools: Sequence["Tool"], patterns: Sequence[str]) -> list["Tool"]:
    for pattern in patterns:
        if not any(fnmatchcase(tool.name, pattern) for tool in tools):
            raise Refusal("explain", "invalid_request", unknown("tool", pattern, (tool.name for tool in tools)))
    return [tool for tool in tools if any(fnmatchcase(tool.name, pattern) for pattern in patterns)]
