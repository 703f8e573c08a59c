"""Episodes over the wire: one server for several environments and thousands of episodes."""

from collections.abc import Sequence

from reapipe.serve import Options, Served


def run(environments: Sequence[Served], options: Options) -> int:
    """Serve until SIGINT, SIGTERM or the end of stdin, print the stopped document, and return the exit status."""
    from reapipe.serve import process
    from reapipe.training.server.hub import Hub

    return process.run(environments, options, Hub)
