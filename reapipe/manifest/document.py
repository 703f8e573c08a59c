"""A capture's calls, grouped into tools."""

from msgspec import Struct

from reapipe.capture.document import Notice
from reapipe.jsontext import Json
from reapipe.model.conformance import Conformance
from reapipe.model.tools import Tool


class Manifest(Struct, frozen=True, omit_defaults=True):
    name: str | None
    """From the origin; None where that is a loopback name or an IP address."""
    origin: str
    template_rules: tuple[str, ...]
    tools: tuple[Tool, ...]
    excluded: dict[str, int] = {}
    """How many records no tool cites, by reason."""
    warnings: tuple[Notice, ...] = ()
    dialects: dict[str, Json] = {}
    """Those that the application speaks, each with what it learned from the recording."""
    operations: tuple[Tool, ...] = ()
    """What the model learns, where conventions or a lock make that differ from the tools."""
    former: tuple[Tool, ...] = ()
    """The tools of the same calls without dialects, where no tool has their name. They can still be called."""
    former_listed: tuple[str, ...] = ()
    """Those of them that the user has named or described, and that clients are therefore shown."""
    openapi: Conformance | None = None
    """How the recording stands to the application's OpenAPI document, if the build had one."""
