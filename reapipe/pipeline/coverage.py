"""Each tool's source, what is unexplained or assumed about it, and the calls to record next."""

from typing import TYPE_CHECKING

import msgspec

from reapipe.jsontext import Json
from reapipe.pipeline.summary import overview

if TYPE_CHECKING:
    from reapipe.model.program import Model

VERSION = 1


def coverage_report(model: "Model", writes: str) -> dict[str, Json]:
    """The document that `reapipe coverage --json` prints."""
    report = {
        "version": VERSION,
        **msgspec.structs.asdict(overview(model.coverage, writes)),
        "calls": model.calls,
        "replayed": model.replayed,
        "tools": [msgspec.structs.asdict(entry) for entry in model.coverage],
        "conflicts": model.conflicts,
    }
    document: dict[str, Json] = msgspec.to_builtins(report)
    return document
