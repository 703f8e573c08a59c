"""`reapipe openapi`."""

from pathlib import Path
from typing import Any

import click

from reapipe.cli import _options
from reapipe.cli.text.terminal import print_json


@click.command()
@_options.sourcing
@_options.writing
@_options.correcting
@_options.routing
@_options.inspecting
@click.option("--cache", type=_options.PATH, help="Where finished stages are kept.")
def command(sources: tuple[Path, ...], evidence: Path | None, cache: Path | None, **options: Any) -> None:
    """Print the copy's own OpenAPI 3.1 document, as JSON.

    SOURCE is a HAR, its Evidence, a bundle or the name of a declared environment.
    """
    from reapipe.openapi.writing import document_of

    served = _options.served_of(sources, options, evidence, cache)
    print_json(document_of(served.name, served.capture_sha256[:12], served.catalog))
