"""Write a state out as a `rea-state/v1` document, and read one back."""

from reapipe.engine.documents.checks import MAX_DEPTH, InvalidState, depth
from reapipe.engine.documents.document import MOST_WRITES, Documents
from reapipe.engine.documents.doubt import MarkReason, read_delete, read_marks
from reapipe.engine.documents.layouts import Layout

__all__ = [
    "MAX_DEPTH",
    "MOST_WRITES",
    "Documents",
    "InvalidState",
    "Layout",
    "MarkReason",
    "depth",
    "read_delete",
    "read_marks",
]
