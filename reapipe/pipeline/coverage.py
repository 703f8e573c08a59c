"""Each tool's source, what is unexplained or assumed about it, and the calls to record next."""

from typing import TYPE_CHECKING

import msgspec

from reapipe import jsontext
from reapipe.jsontext import Json
from reapipe.pipeline.job import Job
from reapipe.pipeline.sources import served_by
from reapipe.pipeline.summary import overview
from reapipe.refusal import Refusal

if TYPE_CHECKING:
    from reapipe.episodes.loading import Served

VERSION = 1


def coverage_of(job: Job) -> dict[str, Json]:
    """The coverage report of a job's environment, or the `state` stage's refusal if nothing was learned."""
    if not job.recipe.rules:
        job.model()
    return coverage_report(served_by(job))


def coverage_report(served: "Served") -> dict[str, Json]:
    """The document that `reapipe coverage --json` prints."""
    from reapipe.compare import check

    if (model := served.environment.model) is None:
        cause = f"{served.name} has no state: every tool replays. {served.state.get('message', '')}"
        raise Refusal("coverage", "unsupported_target", cause.strip())
    reproduction = check(served).reproduction
    coverage = reproduction.standing(model.coverage).values()
    report = {
        "version": VERSION,
        "reproduction": reproduction,
        **msgspec.structs.asdict(overview(coverage, served.writes)),
        "calls": reproduction.calls,
        "replayed": reproduction.reproduced,
        "tools": [msgspec.structs.asdict(entry) for entry in coverage],
        "conflicts": model.conflicts,
    }
    if conformance := served.catalog.api.conformance():
        report["openapi"] = conformance
    document: dict[str, Json] = jsontext.to_builtins(report)
    return document
