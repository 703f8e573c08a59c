"""An environment's routes as tools: what an agent is told, what it may send and what it gets back."""

from reapipe.catalog.catalog import MAX_CATALOG_BYTES, Catalog, ToolSpec
from reapipe.catalog.results import MAX_RESULT_BYTES, Answers, Result

__all__ = ["MAX_CATALOG_BYTES", "MAX_RESULT_BYTES", "Answers", "Catalog", "Result", "ToolSpec"]
