"""`reapipe data`."""

from pathlib import Path
from typing import Any, Literal

import click

from reapipe.cli import _options
from reapipe.cli.text.terminal import counted
from reapipe.refusal import Refusal, file_refusal
from reapipe.start_data.export import document_file, folder_files


@click.command()
@click.argument("source", type=_options.PATH)
@click.argument("out", type=_options.PATH)
@click.option(
    "--format", "form", type=click.Choice(["csv", "json"]), default="csv", help="Of a folder's files. [default: csv]"
)
@_options.correcting
@_options.routing
@_options.inspecting
@_options.common
def command(
    source: Path, out: Path, form: Literal["csv", "json"], cache: Path | None, as_json: bool, **options: Any
) -> None:
    """Write the start state, to edit and to give to --start-data.

    SOURCE is a HAR, its Evidence, a bundle or the name of a declared environment. An OUT that ends in .json becomes a
    state document, and any other a folder with a file for each table.
    """
    served = _options.served_of([source], options, None, cache)
    if served.environment.model is None:
        raise Refusal("data", "unsupported_target", f"{served.name} has no state. {served.state['message']}")
    if out.suffix.lower() == ".json":
        files = {out: document_file(served)}
    else:
        files = {out / name: content for name, content in folder_files(served, form)}
    try:
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise Refusal("data", "invalid_request", f"{out} is already there.", "Name a new file or an empty folder.")
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    except OSError as error:
        raise file_refusal("data", f"Cannot write {out}", error) from error
    said = f"Wrote {counted(len(files), 'file')}. Edit, and build with --start-data {out}."
    _options.show({"version": 1, "files": list(map(str, files))}, lambda _: said, as_json=as_json)
