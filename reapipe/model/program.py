"""The learned program: tables, their first rows and one operation per tool."""

from msgspec import Struct

from reapipe.model.coverage import Coverage


class Model(Struct, frozen=True):
    coverage: tuple[Coverage, ...]
    replayed: int = 0
    """How many of the capture's own calls the model answers exactly."""
    calls: int = 0
    conflicts: tuple[str, ...] = ()
    """Where several captures of the application disagree."""
