"""MCP, the card, the data plane and the application's own routes: thin shells over the engine."""

from reapipe.serve.loading import Served
from reapipe.serve.options import Options

__all__ = ["Options", "Served", "run"]


def run(served: Served, options: Options | None = None) -> int:
    """Serve until SIGINT, SIGTERM or the end of stdin, print the stopped document, and return the exit status."""
    from reapipe.serve import process  # a build loads an environment too, and needs no event loop

    return process.run(served, options or Options())
