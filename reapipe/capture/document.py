"""What inspection keeps of a recording."""

from msgspec import Struct

from reapipe.model.exchange import Record


class Notice(Struct, frozen=True):
    """A warning for the person who builds."""

    code: str
    message: str


class Capture(Struct, frozen=True, omit_defaults=True):
    sha256: str
    entries: int
    records: tuple[Record, ...]
    skipped: dict[str, int] = {}
    """How many entries were left out, by reason."""
    warnings: tuple[Notice, ...] = ()
