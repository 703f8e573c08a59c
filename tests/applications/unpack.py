"""Copy a folder of recordings as plain HAR files: python -m tests.applications.unpack FOLDER TARGET"""

import gzip
import shutil
from pathlib import Path

import click


def unpack(folder, target):
    target.mkdir(parents=True, exist_ok=True)
    for packed in folder.glob("*.har.gz"):
        (target / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    for notes in folder.glob("*.md"):
        shutil.copy(notes, target)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("target", type=Path)
def main(folder, target):
    unpack(folder, target)


if __name__ == "__main__":
    main()
