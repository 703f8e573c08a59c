"""What inspection keeps of a recording."""

from typing import Literal

from msgspec import Struct

from reapipe.model.exchange import Record

Reason = Literal[
    "malformed",
    "not-http",
    "websocket",
    "no-response",
    "preflight",
    "ui-page-or-asset",
    "binary-rpc",
    "cached",
    "cached-without-body",
    "service-worker-twin",
]
"""Why an entry was left out."""


class Notice(Struct, frozen=True):
    """A warning for the person who builds."""

    code: str
    message: str


class Capture(Struct, frozen=True, omit_defaults=True):
    sha256: str
    """Of the HAR's text as plain UTF-8 with Unix line ends, however the file was packed or saved."""
    entries: int
    records: tuple[Record, ...]
    skipped: dict[str, int] = {}
    """How many entries were left out, by reason."""
    warnings: tuple[Notice, ...] = ()
    origins: dict[str, int] = {}
    """How many entries went to each origin, the left-out ones included; busiest first."""
    stand_ins: tuple[str, ...] = ()
    """The values that replace secrets, in order of appearance."""
    anonymised: bool = False
    """Whether people have stand-ins too."""

    @property
    def repeats(self) -> int:
        """How many entries were left out as a cache's or a service worker's repeat of a call."""
        return sum(self.skipped.get(reason, 0) for reason in ("cached", "cached-without-body", "service-worker-twin"))
