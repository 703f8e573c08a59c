"""Each tool's source, what is unexplained or assumed about it, and the calls to record next."""

from typing import TYPE_CHECKING

import msgspec

from reapipe.jsontext import Json
from reapipe.pipeline.summary import overview

if TYPE_CHECKING:
    from reapipe.engine.environment import Environment

VERSION = 1


def coverage_report(environment: "Environment", writes: str) -> dict[str, Json]:
    """The document that `reapipe coverage --json` prints."""
    from reapipe.judge import Score, judge

    model, score = environment.model, Score.of(judge(environment).verdicts)
    assert model, "an environment that only replays has no coverage"
    report = {
        "version": VERSION,
        **msgspec.structs.asdict(overview(model.coverage, writes)),
        "calls": score.steps,
        "replayed": score.agreed,
        "tools": [msgspec.structs.asdict(entry) for entry in model.coverage],
        "conflicts": model.conflicts,
    }
    document: dict[str, Json] = msgspec.to_builtins(report)
    return document
