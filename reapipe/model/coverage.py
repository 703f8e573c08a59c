"""What the learner concluded about each tool."""

from typing import Literal

from msgspec import Struct

from reapipe.model.exchange import Ordinal

Source = Literal["state", "inexact", "rule", "recorded", "inferred", "withheld"]
"""A read answers from the `state` or is `recorded`. A write changes the `state`, or is `inferred` or `withheld`.

Either is `inexact` if it works on the state but gets one of its own recordings wrong, or reproduces none of them.
Either is `rule` if one of the user's rules answers in place of what was learned.
"""

Kind = Literal["item", "list", "document", "create", "update", "delete", "document-write", "unknown"]


class Coverage(Struct, frozen=True, omit_defaults=True):
    tool: str
    writes: bool
    source: Source
    kind: Kind = "unknown"
    table: str | None = None
    reason: str | None = None
    """Why it does not answer from the state."""
    hint: str | None = None
    """The calls to record next."""
    records: tuple[Ordinal, ...] = ()
    """The records that support it."""
    contradicted_by: Ordinal | None = None
    unexplained: tuple[str, ...] = ()
    """Values and parameters that no expression accounts for."""
    assumed: tuple[str, ...] = ()
    """What convention settled, because the capture never shows it."""
    rules: tuple[str, ...] = ()
    """The names of the user's rules that answer it, wrap it or compute what it shows."""

    @property
    def from_state(self) -> bool:
        """Whether it is served from the state without being asked for."""
        return self.source in ("state", "inexact", "rule")
