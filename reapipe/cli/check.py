"""`reapipe check`: play a capture's own calls through its copy, and list those that differ."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from reapipe.cli import _options
from reapipe.cli.text.check import SHOWN_CAUSES, check_text
from reapipe.cli.text.terminal import print_json, tell


@click.command()
@_options.sourcing
@click.option(
    "--at-least", type=click.FloatRange(0, 100), default=0, metavar="PERCENT", help="Exit 1 if it reproduces fewer."
)
@click.option(
    "--show", type=click.IntRange(0), default=SHOWN_CAUSES, show_default=True, help="How many causes to list."
)
@click.option("--record", "records", type=float, multiple=True, metavar="N", help="Print this call in full, as JSON.")
@click.option("--watch", is_flag=True, help="Check again whenever an input file is saved.")
@_options.writing
@_options.correcting
@_options.routing
@_options.inspecting
@_options.common
def command(
    sources: tuple[Path, ...],
    evidence: Path | None,
    at_least: float,
    show: int,
    records: tuple[float, ...],
    watch: bool,
    cache: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """List the capture's own calls that the copy gets wrong, by cause.

    SOURCE is a HAR, its Evidence, a bundle or the name of a declared environment. Nothing is sent over the network.
    With a schema, rules or an OpenAPI document, it also says what the last edit fixed and what it broke.
    """
    from reapipe.cli._watching import watch as on_every_edit
    from reapipe.compare import check
    from reapipe.compare.steps import Playback
    from reapipe.pipeline.edits import checked

    served, recipe = (
        partial(_options.served_of, sources, options, evidence, cache),
        partial(_options.recipe_of, sources, options, evidence),
    )

    def run() -> bool:
        if records:
            print_json(Playback(served()).steps(records))
            return True
        found = check(served()) if sources[0].is_dir() else checked(_options.job_of(recipe(), cache))
        _options.show(found, partial(check_text, show=show), as_json=as_json)
        if (percent := found.reproduction.percent) < at_least:
            tell(f"The copy reproduces {percent:.2f}% of its calls, below {at_least:g}%.")
        return percent >= at_least

    if watch and sources[0].is_dir():
        raise click.UsageError("A bundle does not change. Give --watch its capture, or a declared environment.")
    if watch:
        on_every_edit(run, [*recipe().files, *Path("pipelines").glob("*.toml")])
    elif not run():
        raise SystemExit(1)
