"""`reapipe manifest`."""

from pathlib import Path
from typing import Any

import click

from reapipe.cli import _options
from reapipe.cli.text.terminal import counted, table
from reapipe.pipeline.context import manifest_of
from reapipe.pipeline.job import Job


@click.command()
@click.argument("captures", nargs=-1, required=True, type=_options.PATH, metavar="CAPTURE...")
@_options.correcting
@_options.routing
@_options.inspecting
@_options.common
def command(captures: tuple[Path, ...], cache: Path | None, as_json: bool, **options: Any) -> None:
    """List the tools that a recording gives.

    With --json, prints the manifest Evidence.
    """
    job = _options.job_of(_options.recipe_of(captures, options), cache)
    _options.show_evidence(job, "manifest", _describe, as_json=as_json)


def _describe(job: Job) -> str:
    manifest = manifest_of(job)
    return "\n".join(
        [
            f"{counted(len(manifest.tools), 'tool')} at {manifest.origin}.",
            *[f"Dialects: {', '.join(manifest.dialects)}."] * bool(manifest.dialects),
            *table(
                [
                    ("", tool.name, tool.method, tool.template, counted(len(tool.records), "call"))
                    for tool in manifest.tools
                ]
            ),
            *(f"{counted(count, 'call')} left out: {reason}" for reason, count in manifest.excluded.items()),
            *(f"warning ({notice.code}): {notice.message}" for notice in manifest.warnings),
        ]
    )
