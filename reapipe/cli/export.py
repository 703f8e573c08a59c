"""`reapipe export`."""

from pathlib import Path
from typing import Any

import click

from reapipe.cli import _options


@click.command()
@click.argument("manifest", type=_options.PATH)
@click.argument("out", type=_options.PATH, metavar="DIR")
@click.option("--evidence", type=_options.PATH, required=True, help="The capture that the manifest was made from.")
@click.option("--state", type=_options.PATH, help="Their state Evidence. [default: learn it]")
@_options.bundling
@_options.writing
@_options.correcting
@_options.inspecting
@_options.common
def command(manifest: Path, evidence: Path, dry_run: bool, cache: Path | None, as_json: bool, **options: Any) -> None:
    """Write a bundle from a manifest and its capture.

    MANIFEST is what `reapipe manifest --json` prints. DIR must be absent or empty.
    """
    from reapipe.cli.text.build import report_text
    from reapipe.pipeline.build_report import build

    job = _options.job_of(_options.recipe_of([manifest], options, evidence), cache, dry_run=dry_run)
    _options.show(build(job, user_owned=True), report_text, as_json=as_json)
