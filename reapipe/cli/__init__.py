"""The `reapipe` command. Each module here that exposes `command` is a subcommand, imported only when it is used."""

import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit with its status."""
    from reapipe.cli._group import reapipe  # doit prints through `cli.text`, and has no use for click

    reapipe.main(sys.argv[1:] if arguments is None else arguments, prog_name="reapipe")
