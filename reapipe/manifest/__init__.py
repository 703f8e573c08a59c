"""From recorded calls to tools: the origin, the path templates and the names."""

from reapipe.manifest.build import build_manifest
from reapipe.manifest.rules import RULES

__all__ = ["RULES", "build_manifest"]
