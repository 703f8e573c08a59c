"""`reapipe coverage`."""

from pathlib import Path
from typing import Any

import click

from reapipe.cli import _options
from reapipe.cli.text.coverage import coverage_text
from reapipe.pipeline.coverage import coverage_of, coverage_report


@click.command()
@_options.sourcing
@_options.writing
@_options.correcting
@_options.routing
@_options.inspecting
@_options.common
def command(
    sources: tuple[Path, ...], evidence: Path | None, cache: Path | None, as_json: bool, **options: Any
) -> None:
    """Show each tool's source, and what to record next.

    SOURCE is a HAR, its Evidence, a bundle or the name of a declared environment.
    """
    if len(sources) == 1 and sources[0].is_dir():
        report = coverage_report(_options.served_of(sources, options, evidence, cache))
    else:
        report = coverage_of(_options.job_of(_options.recipe_of(sources, options, evidence), cache))
    _options.show(report, coverage_text, as_json=as_json)
