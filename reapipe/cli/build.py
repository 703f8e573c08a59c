"""`reapipe build`."""

from pathlib import Path
from typing import Any

import click

from reapipe.cli import _options

_RECORDING_SUFFIXES = (".har", ".gz", ".zip", ".json")


@click.command()
@click.argument("paths", nargs=-1, type=_options.PATH, metavar="[CAPTURE]... [DIR]")
@_options.bundling
@_options.writing
@_options.correcting
@_options.routing
@_options.inspecting
@click.option(
    "-j", "--jobs", type=click.IntRange(1), help="How many environments to build at once. [default: all cores]"
)
@_options.common
def command(
    paths: tuple[Path, ...], dry_run: bool, jobs: int | None, cache: Path | None, as_json: bool, **options: Any
) -> None:
    """Build an environment's bundle from a recording.

    CAPTURE is a HAR, its Evidence, or the name of a declared environment; several captures make one environment.
    DIR must be absent or empty. Without it the bundle goes to build/NAME. With no arguments, this builds all that
    pipelines/*.toml declare.
    """
    from reapipe.cli.text.build import report_text
    from reapipe.pipeline.build_report import build

    if not paths:
        _build_declared(_options.chosen(options), cache, jobs, dry_run=dry_run, as_json=as_json)
        return
    *captures, last = paths
    if captures and not last.is_file() and last.suffix.lower() not in _RECORDING_SUFFIXES:
        paths, options["out"] = tuple(captures), last
    job = _options.job_of(_options.recipe_of(paths, options), cache, dry_run=dry_run)
    _options.show(build(job, user_owned="out" in options), report_text, as_json=as_json)


def _build_declared(
    options: dict[str, Any], cache: Path | None, jobs: int | None, *, dry_run: bool, as_json: bool
) -> None:
    from reapipe.cli.text.display import TerminalDisplay
    from reapipe.pipeline import doit_tasks
    from reapipe.pipeline.batch import Batch
    from reapipe.pipeline.cache import Cache
    from reapipe.pipeline.doit_variables import select

    opened = Cache(cache)
    recipes, declared = select((), options, opened)
    if not recipes:
        raise click.UsageError(
            "Name a CAPTURE, or declare environments in pipelines/*.toml (`reapipe init` starts one)."
        )
    batch = Batch(recipes, opened, declared=declared, as_json=as_json)
    raise SystemExit(doit_tasks.run(batch, "plan" if dry_run else "build", TerminalDisplay(), jobs))
