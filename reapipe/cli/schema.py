"""`reapipe schema`."""

from pathlib import Path
from typing import Any

import click

from reapipe.cli import _options
from reapipe.cli.text.terminal import print_bytes, print_json


@click.command()
@_options.sourcing
@_options.correcting
@_options.routing
@_options.inspecting
@_options.common
def command(
    sources: tuple[Path, ...], evidence: Path | None, cache: Path | None, as_json: bool, **options: Any
) -> None:
    """Print the inferred schema, as TOML to correct.

    SOURCE is a HAR, its Evidence, a bundle or the name of a declared environment. Keep the lines that you want to
    change, and give the file to --schema.
    """
    from reapipe.report.schema import schema_text

    text = schema_text(_options.served_of(sources, options, evidence, cache))
    if as_json:
        print_json({"version": 1, "toml": text})
    else:
        print_bytes(text.encode())
