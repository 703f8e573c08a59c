"""`reapipe state`."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from reapipe.cli import _options
from reapipe.cli.text.terminal import counted, table
from reapipe.episodes.session import Session
from reapipe.pipeline.job import Job
from reapipe.pipeline.sources import served_by


@click.command()
@click.argument("captures", nargs=-1, required=True, type=_options.PATH, metavar="CAPTURE...")
@click.option("--evidence", type=_options.PATH, help="The capture, where CAPTURE is a manifest.")
@_options.correcting
@_options.routing
@_options.inspecting
@_options.common
def command(
    captures: tuple[Path, ...], evidence: Path | None, cache: Path | None, as_json: bool, **options: Any
) -> None:
    """Learn the state that a recording began with.

    With --json, prints the state Evidence.
    """
    job = _options.job_of(_options.recipe_of(captures, options, evidence), cache)
    job.model()
    _options.show_evidence(job, "state", _describe, as_json=as_json)


def _describe(job: Job) -> str:
    state = Session(served_by(job)).dump()["rea_state"]
    rows = Counter(entity["type"] for entity in state["entities"])
    totals = counted(rows.total(), "row"), counted(len(rows), "table"), counted(len(state["documents"]), "document")
    return "\n".join(["{} in {}, and {}.".format(*totals), *table([("", name, count) for name, count in rows.items()])])
