"""`reapipe check`: play a capture's own calls through its copy, and list those that differ."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from reapipe.cli import _options
from reapipe.cli.text.check import SHOWN_CAUSES, check_text
from reapipe.cli.text.terminal import tell


@click.command()
@click.argument("sources", nargs=-1, required=True, type=_options.PATH, metavar="SOURCE...")
@click.option("--evidence", type=_options.PATH, help="The capture, where SOURCE is a manifest.")
@click.option(
    "--at-least", type=click.FloatRange(0, 100), default=0, metavar="PERCENT", help="Exit 1 if it reproduces fewer."
)
@click.option(
    "--show", type=click.IntRange(0), default=SHOWN_CAUSES, show_default=True, help="How many causes to list."
)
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
    cache: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """List the capture's own calls that the copy gets wrong, by cause.

    SOURCE is a HAR, its Evidence, a bundle or the name of a declared environment. Nothing is sent over the network.
    """
    from reapipe.compare import check

    found = check(_options.served_of(sources, options, evidence, cache))
    _options.show(found, partial(check_text, show=show), as_json=as_json)
    if (percent := found.reproduction.percent) < at_least:
        tell(f"The copy reproduces {percent:.2f}% of its calls, below {at_least:g}%.")
        raise SystemExit(1)
