"""What a build would do, and why. It runs the stages in memory and writes nothing."""

from typing import Literal

import msgspec
from msgspec import Struct

from reapipe.jsontext import Json
from reapipe.pipeline.cache import Cache
from reapipe.pipeline.job import Inputs, Job
from reapipe.pipeline.outputs import folder_of, is_written, last_record, update_lock
from reapipe.pipeline.stages import BUILD, wanted


class Step(Struct, frozen=True):
    stage: str
    action: Literal["run", "cached"]
    why: str = ""


class Plan(Struct, frozen=True, omit_defaults=True):
    directory: str
    steps: tuple[Step, ...]
    files: list[dict[str, Json]]
    """What would be written: nothing, where the folder is up to date."""
    lock: dict[str, Json] | None = None


def plan(job: Job) -> Plan:
    """Plan a job, with a cache that it cannot write to."""
    job = Job(job.recipe, Cache(job.cache.root, read_only=True))
    update_lock(job)
    job.ensure("bundle")
    files = [] if is_written(job) else job.evidence("bundle").result["files"]
    return Plan(str(folder_of(job)), steps(job), files, **lock_report(job))


def lock_report(job: Job) -> dict[str, Json]:
    """The member `lock` of a report, if the build has a lock file."""
    return {"lock": {"file": str(job.recipe.lock), **job.lock_changes}} if job.lock_changes else {}


def steps(job: Job) -> tuple[Step, ...]:
    """What became of each stage. Ask before the bundle is written, while the cache still knows the last build."""
    last = last_record(job)
    return tuple(
        Step(stage, "run", _why(job.inputs[stage], last.inputs.get(stage) if last else None))
        if stage in job.ran
        else Step(stage, "cached")
        for stage in wanted(BUILD, job.recipe)
    )


def _why(inputs: Inputs, before: Inputs | None) -> str:
    if before is None:
        return "it has not been built before"
    now = msgspec.json.decode(msgspec.json.encode(inputs))
    if now["reapipe"] != before.get("reapipe"):
        return "reapipe itself changed"
    parents = before.get("parents", {})
    reasons = [f"{stage} has a new result" for stage, made in now.pop("parents").items() if made != parents.get(stage)]
    reasons += [
        "the capture changed" if option == "captures" else f"`{option}` changed"
        for option, value in now.items()
        if value != before.get(option)
    ]
    if reasons:
        return ", ".join(reasons)
    return "its result is not in the cache" + ", or an attached body changed" * ("captures" in now)
