"""The work of `doit forget` and `doit clean`. Neither runs a stage, so both work when the capture is gone."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from reapipe.pipeline import maintenance, outputs
from reapipe.pipeline.actions import ACTIONS
from reapipe.pipeline.cache import key_location
from reapipe.pipeline.job import Job
from reapipe.pipeline.stages import STAGES
from reapipe.refusal import Refusal


def forget(job: Job, step: str) -> None:
    """Make a stage run again. An action has no result of its own, so it stands for all the stages behind it."""
    stages = {step} if step in STAGES else set(_stages_behind(step))
    locations = [job.location(stage) for stage in stages if _is_cached(job, stage)]
    for folder in bundle_folders(job):
        if last := job.cache.load(location := outputs.record_location(folder), outputs.BuildRecord):
            # A key follows from the earlier results. Where those are forgotten already, the last build knows it.
            locations += [key_location(last.keys[stage]) for stage in stages & last.keys.keys()]
            if step == "build":
                job.cache.store(location, replace(last, forgotten=True))
    maintenance.remove(job.cache, locations)


def bundle_folders(job: Job) -> list[Path]:
    """Where a job's bundle is. If only a stage could tell its name, that is wherever its label was built to."""
    if job.recipe.out or job.recipe.name or _is_cached(job, "manifest"):
        with suppress(Refusal):  # Nothing names it, so it was never built.
            return [outputs.folder_of(job)]
    return [Path(last.folder) for last in outputs.records(job.cache) if last.label == job.recipe.label]


def _stages_behind(step: str) -> Iterator[str]:
    for need in STAGES[step].needs if step in STAGES else ACTIONS[step].needs:
        yield need
        yield from _stages_behind(need)


def _is_cached(job: Job, stage: str) -> bool:
    try:
        return job.find(stage) is not None
    except Refusal:  # Its capture or a probe is gone.
        return False
