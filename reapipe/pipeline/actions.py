"""The tasks that follow the stages. They are never cached: each writes, judges, shows or serves what was made."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec

from reapipe.jsontext import Json
from reapipe.pipeline.outputs import deliver
from reapipe.pipeline.job import Job
from reapipe.pipeline.plan import plan as plan_of
from reapipe.pipeline.stages import STAGES


class Goal(NamedTuple):
    reach: Callable[..., object]
    needs: tuple[str, ...]


def build(job: Job) -> bool:
    """Write each environment's bundle."""
    return deliver(job)


def plan(job: Job) -> object:
    """Say which stages a build would run and why, and what it would write."""
    return plan_of(job)


def coverage(job: Job) -> dict[str, Json]:
    """Show each tool's source, and what to record next."""
    from reapipe.pipeline.coverage import coverage_report

    return coverage_report(job.model(), job.recipe.writes)


def compare(job: Job) -> None:
    """Fail where an environment agrees with its probes less than its pipeline file demands."""
    from reapipe.pipeline.fidelity import judge

    judge(job)


def serve(job: Job, *, replay_only: bool = False, **options: Json) -> None:
    """Serve one environment until interrupted."""
    from reapipe.pipeline.sources import served_by
    from reapipe.serve.options import Options
    from reapipe.serve.process import run

    chosen = {option: options.pop(option, ()) for option in ("include", "exclude")}
    raise SystemExit(run([served_by(job, replay_only=replay_only, **chosen)], Options(**options)))


GOALS = {
    "build": Goal(build, ("bundle",)),
    "plan": Goal(plan, ()),
    "coverage": Goal(coverage, ("state",)),
    "compare": Goal(compare, ("fidelity",)),
    "serve": Goal(serve, ("state",)),
}


def perform(job: Job, step: str, serving: dict[str, Json]) -> dict[str, Json]:
    """Run a stage or reach a goal, and return what the main process needs to know of it."""
    result = None
    if step in STAGES:
        job.run(step)
    else:
        result = GOALS[step].reach(job, **(serving if step == "serve" else {}))
    values: dict[str, Json] = msgspec.to_builtins({"entries": job.entries, "ran": job.ran, "result": result})
    return values
