"""Check a copy that the user has corrected, and say what the latest edit fixed and what it broke."""

from msgspec import Struct
from msgspec.structs import replace

from reapipe.compare import Check, check
from reapipe.compare.checking import Edit
from reapipe.model.exchange import Ordinal
from reapipe.pipeline.digests import digest
from reapipe.pipeline.job import Job
from reapipe.pipeline.sources import served_by

_UNCORRECTED = {"openapi": None, "schema": None, "rules": None}


class History(Struct, frozen=True):
    """What the cache keeps of one environment's checks: the calls that differed."""

    inputs: str
    differing: frozenset[Ordinal]
    before: frozenset[Ordinal]
    """Those of the last check that had other inputs, or else of the copy as it was learned."""
    is_first: bool


def checked(job: Job) -> Check:
    """Checking again with no edit in between reports the same edit."""
    job = Job(replace(job.recipe, start_data=None, grow=None), job.cache, job.on_run)  # The judge uses neither.
    served = served_by(job)
    found, learned = check(served), replace(job.recipe, **_UNCORRECTED)
    if learned == job.recipe:
        return found
    inputs = digest(f"{job.entries['state'].id} {served.writes} {served.rules and served.rules.sha256}".encode())
    subject = f"{job.entries['inspect'].id} {job.recipe.label} {job.recipe.captures[0].resolve()!a}"
    location = f"checks/{digest(subject.encode())}.json"
    history = job.cache.load(location, History)
    if history is None:
        history = History(inputs, _differing(found), _differing(check(served_by(Job(learned, job.cache)))), True)
    elif history.inputs != inputs:
        history = History(inputs, _differing(found), history.differing, False)
    job.cache.store(location, history)
    before, now = history.before, _differing(found)
    fixed = (step.ordinal for step in found.steps if step.agrees and step.ordinal in before)
    edit = Edit("learned" if history.is_first else "last-check", tuple(fixed), tuple(sorted(now - before)))
    causes = sorted(found.causes, key=lambda cause: before.issuperset((*cause.records, *cause.consequences)))
    return replace(found, edit=edit, causes=tuple(causes))


def _differing(found: Check) -> frozenset[Ordinal]:
    return frozenset(step.ordinal for step in found.steps if not step.agrees)
