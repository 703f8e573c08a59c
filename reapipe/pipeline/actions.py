"""The tasks that use what the stages made, and are never cached: build, plan, coverage, check, compare and serve.

The docstring of each is its line in `doit list`.
"""

from collections.abc import Callable
from typing import NamedTuple

from reapipe import jsontext
from reapipe.jsontext import Json
from reapipe.pipeline.job import Job
from reapipe.pipeline.outputs import update_lock, write_output, write_task_file
from reapipe.pipeline.plan import plan as plan_of
from reapipe.pipeline.stages import STAGES


class Action(NamedTuple):
    run: Callable[..., object]
    needs: tuple[str, ...]


def build(job: Job) -> bool:
    """Write each environment's bundle."""
    update_lock(job)
    return write_output(job)


def plan(job: Job) -> object:
    """Say which stages a build would run and why, and what it would write."""
    return plan_of(job)


def coverage(job: Job) -> dict[str, Json]:
    """Show each tool's source, and what to record next."""
    from reapipe.pipeline.coverage import coverage_of

    return coverage_of(job)


def check(job: Job) -> object:
    """List the capture's own calls that the copy gets wrong, by cause."""
    from reapipe.pipeline.edits import checked

    return checked(job)


def compare(job: Job) -> None:
    """Fail where an environment agrees with its probes less than its pipeline file demands."""
    from reapipe.compare import Report
    from reapipe.pipeline.fidelity import enforce

    report = job.evidence("fidelity").result_as(Report)
    enforce(report, job.recipe, from_state=job.entries["authenticate"].facts["from_state"])


def serve(job: Job, *, replay_only: bool = False, **options: Json) -> None:
    """Serve one environment until interrupted."""
    from reapipe.pipeline.sources import served_by
    from reapipe.serve.options import Options
    from reapipe.serve.process import run

    chosen = {option: options.pop(option, ()) for option in ("include", "exclude")}
    raise SystemExit(run([served_by(job, replay_only=replay_only, ui=job.recipe.ui, **chosen)], Options(**options)))


ACTIONS = {
    "build": Action(build, ("bundle",)),
    "plan": Action(plan, ()),
    "coverage": Action(coverage, ("state",)),
    "check": Action(check, ("state",)),
    "compare": Action(compare, ("fidelity",)),
    "serve": Action(serve, ("state", "ui")),
}


def perform(job: Job, step: str, serving: dict[str, Json]) -> dict[str, Json]:
    """Run a stage or an action, perhaps in a worker, and return as JSON what the main process needs to know."""
    result = None
    if step == "tasks":
        write_task_file(job)
    elif step in STAGES:
        job.run(step)
    else:
        result = ACTIONS[step].run(job, **(serving if step == "serve" else {}))
    told = {"entries": job.entries, "ran": job.ran, "lock": job.lock_changes, "result": result}
    values: dict[str, Json] = jsontext.to_builtins(told)
    return values
