"""MCP, the card, the data plane and the application's own routes: thin shells over the engine."""

from reapipe.episodes.loading import Served
from reapipe.serve.options import Options

__all__ = ["Options", "Served"]
