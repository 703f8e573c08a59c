"""The report that ends a recording: what was saved, what it covers, and what to record next."""

from reapipe.jsontext import Json
from reapipe.pipeline.cache import Cache
from reapipe.pipeline.coverage import coverage_of
from reapipe.pipeline.job import Job
from reapipe.pipeline.recipe import Recipe
from reapipe.record.recording import Recording
from reapipe.refusal import Refusal

VERSION = 1


def recording_report(recording: Recording, cache: Cache | None) -> dict[str, Json]:
    """With a cache, the report has the coverage too, or else the reason why nothing could be learned."""
    if not recording.entries:
        raise Refusal("record", "invalid_request", "No call was answered, so nothing was saved.")
    report = {
        "version": VERSION,
        "status": "recorded",
        "path": str(recording.path.absolute()),
        "entries": recording.entries,
        "omissions": dict(recording.omissions),
        "coverage": None,
    }
    if cache is None:
        return report
    job = Job(Recipe(captures=(recording.path,)), cache)
    try:
        return report | {"coverage": coverage_of(job)}
    except Refusal as refusal:
        return report | {"no_coverage": str(refusal)}
