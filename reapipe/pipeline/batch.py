"""Several environments in one run: which tasks each has, and what became of them."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import msgspec

from reapipe.jsontext import Json
from reapipe.pipeline import outputs
from reapipe.pipeline.cache import Cache, Entry
from reapipe.pipeline.job import Job
from reapipe.pipeline.recipe import Recipe
from reapipe.pipeline.stages import STAGES
from reapipe.refusal import Refusal


class Batch:
    """The jobs of one run, with their results and refusals.

    `declared` is every label in the pipeline files, or None when the command names its own capture.
    """

    def __init__(
        self,
        recipes: Iterable[Recipe],
        cache: Cache,
        *,
        declared: Iterable[str] | None = None,
        as_json: bool = False,
        serving: dict[str, Json] | None = None,
    ) -> None:
        self.jobs = {recipe.label: Job(recipe, cache) for recipe in recipes}
        self.cache, self.as_json, self.serving = cache, as_json, serving or {}
        self.declared = None if declared is None else frozenset(declared)
        self.results: dict[str, dict[str, Json]] = defaultdict(dict)
        """By step, then by label."""
        self.refusals: dict[str, Refusal] = {}
        self._claims: dict[str | Path, Recipe] = {}

    def jobs_for(self, step: str) -> list[Job]:
        """The environments that have this task. If there are none, the task is refused."""
        jobs = list(self.jobs.values())
        if not jobs:
            advice = "Name a capture, as in `doit build capture=app.har`, or declare one in pipelines/*.toml."
            raise Refusal(step, "configuration_invalid", "No environment is declared.", advice)
        if step == "serve" and len(jobs) > 1:
            advice = f"Choose one, as in `doit serve env={jobs[0].recipe.label}`."
            raise Refusal(step, "invalid_request", f"{len(jobs)} environments are declared.", advice)
        if step in ("fidelity", "compare"):
            jobs = [job for job in jobs if job.recipe.is_gated]
            if not jobs:
                advice = "Set `probes` in a pipeline file, or pass probe=FILE."
                raise Refusal(step, "configuration_invalid", "No environment has probes.", advice)
        if step == "start" and not (jobs := [job for job in jobs if STAGES[step].is_wanted(job.recipe)]):
            advice = "Set `start_data` or `grow`, in a pipeline file or as a variable."
            raise Refusal(step, "configuration_invalid", "No environment has start data.", advice)
        if step == "ui" and not (jobs := [job for job in jobs if job.recipe.ui]):
            advice = "Set `ui = true` in a pipeline file, or pass ui=1."
            raise Refusal(step, "configuration_invalid", "No environment keeps its web interface.", advice)
        return jobs

    def is_done(self, job: Job, step: str) -> bool:
        if step == "tasks":
            return outputs.has_task_file(job)
        if step in STAGES:
            return job.find(step) is not None
        if step == "build":
            self._claim(job)
            return outputs.is_up_to_date(job)
        return False

    def finished(self, label: str, step: str, values: dict[str, Json]) -> None:
        """Record a task's result, which may come from another process."""
        self.results[step][label] = values.get("result")
        if values:
            job = self.jobs[label]
            job.entries |= msgspec.convert(values["entries"], dict[str, Entry])
            job.ran = list(dict.fromkeys([*job.ran, *values["ran"]]))
            job.lock_changes = values["lock"] or job.lock_changes

    def failed(self, label: str, refusal: Refusal) -> None:
        self.refusals.setdefault(label, refusal)

    def left_behind(self) -> list[outputs.BuildRecord]:
        """The bundles whose capture is gone or is no longer declared."""
        if self.declared is None:
            return []
        current = {outputs.record_location(outputs.folder_of(self.jobs[label])) for label in self.results["build"]}
        return list(outputs.left_behind(self.cache, self.declared, current))

    def _claim(self, job: Job) -> None:
        """Refuse a job whose name, output folder or lock file another job of this run has."""
        claims: list[tuple[str | Path, str]] = [(job.name, "name"), (outputs.folder_of(job), "folder")]
        claims += [(job.recipe.lock.resolve(), "lock file")] if job.recipe.lock else []
        for claim, what in claims:
            first = self._claims.setdefault(claim, job.recipe)
            if first is not job.recipe:
                cause = f"{first.captures[0]} and {job.recipe.captures[0]} both have the {what} {claim}."
                example = 'lock = "{file}.lock"' if what == "lock file" else 'name = "{file}"'
                advice = f"Give each its own in the pipeline file; with a glob, write {example}."
                raise Refusal("build", "configuration_invalid", cause, advice)
