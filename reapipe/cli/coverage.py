"""`reapipe coverage`."""

from pathlib import Path
from typing import Any

import click

from reapipe.cli import _options
from reapipe.cli.text.coverage import coverage_text
from reapipe.pipeline.coverage import coverage_report
from reapipe.refusal import Refusal


@click.command()
@click.argument("sources", nargs=-1, required=True, type=_options.PATH, metavar="SOURCE...")
@click.option("--evidence", type=_options.PATH, help="The capture, where SOURCE is a manifest.")
@_options.writing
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
        report = _of_bundle(sources[0], options["writes"])
    else:
        job = _options.job_of(_options.recipe_of(sources, options, evidence), cache)
        report = coverage_report(job.engine(), job.recipe.writes)
    _options.show(report, coverage_text, as_json=as_json)


def _of_bundle(folder: Path, writes: Any) -> dict[str, Any]:
    from reapipe.pipeline.sources import resolve

    served = resolve(folder, writes=writes)
    if served.environment.model is None:
        raise Refusal("coverage", "unsupported_target", f"{folder} has no state: every tool replays.")
    return coverage_report(served.environment, served.writes)
