"""`reapipe inspect`."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from reapipe.cli import _options
from reapipe.cli.text.terminal import counted, table
from reapipe.pipeline.context import capture_of
from reapipe.pipeline.job import Job


@click.command()
@click.argument("captures", nargs=-1, required=True, type=_options.PATH, metavar="CAPTURE...")
@_options.aliasing
@_options.inspecting
@_options.common
def command(captures: tuple[Path, ...], cache: Path | None, as_json: bool, **options: Any) -> None:
    """Read a recording and replace its secrets.

    With --json, prints the capture Evidence, which every command takes in place of the HAR.
    """
    job = _options.job_of(_options.recipe_of(captures, options), cache)
    _options.show_evidence(job, "inspect", _describe, as_json=as_json)


def _describe(job: Job) -> str:
    capture = capture_of(job)
    origins = Counter(record.origin for record in capture.records)
    return "\n".join(
        [
            f"Kept {counted(len(capture.records), 'call')} of {capture.entries:,}.",
            *table([("", count, f"to {origin}") for origin, count in origins.most_common()]),
            *table([("", count, f"left out: {reason}") for reason, count in capture.skipped.items()]),
            *(f"warning ({notice.code}): {notice.message}" for notice in capture.warnings),
        ]
    )
