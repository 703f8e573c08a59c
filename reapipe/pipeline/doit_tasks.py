"""The stages and goals as doit tasks. No other module imports doit.

Our cache decides what is up to date, so doit's own database stays in memory. That is why a restored `cache/` is
enough to skip work, and why any number of builds can run at once.
"""

# mypy: disable-error-code="import-untyped"

import inspect
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

import doit
from doit import doit_cmd
from doit.cmd_base import ModuleTaskLoader
from doit.exceptions import BaseFail, InvalidDodoFile, TaskFailed
from doit.reporter import ConsoleReporter
from doit.task import Task

from reapipe.jsontext import Json
from reapipe.pipeline.batch import Batch
from reapipe.pipeline.actions import GOALS, perform
from reapipe.pipeline.job import Job
from reapipe.pipeline.processes import die_with_parent, processors, spare_the_collector, take_forks_along
from reapipe.cli.text.progress import Progress
from reapipe.pipeline.stages import STAGES
from reapipe.cli.text.terminal import printable, tell
from reapipe.pipeline.doit_variables import batch_from
from reapipe.refusal import Refusal

Namespace = tuple[dict[str, Any], Callable[[], Iterator[Task]]]

INTERRUPTED = 130


def load(own_variables: Collection[str] = ()) -> Namespace:
    """A dodo.py's DOIT_CONFIG and task creator. `own_variables` are those that its other tasks read."""
    given = {name: value for name, value in (doit_cmd._CMDLINE_VARS or {}).items() if name not in own_variables}
    try:
        return _namespace(batch_from(given, Path(doit.get_initial_workdir() or ".")))
    except Refusal as refusal:
        raise InvalidDodoFile(printable(str(refusal))) from None
    except KeyboardInterrupt:
        _cancel()


def run(batch: Batch, goal: str, jobs: int | None = None) -> int:
    """Do what `doit GOAL` does, and return its exit status."""
    config, tasks = _namespace(batch, jobs)
    loader = ModuleTaskLoader({"DOIT_CONFIG": config, "task_reapipe": tasks})
    return int(doit_cmd.DoitMain(loader, config_filenames=()).run([goal]))


def _namespace(batch: Batch, jobs: int | None = None) -> Namespace:
    def tasks() -> Iterator[Task]:
        yield from _tasks(batch)

    spare_the_collector()
    workers = min(jobs or processors(), len(batch.jobs))
    config = {
        "default_tasks": ["build"],
        "backend": "sqlite3",
        "dep_file": ":memory:",
        "continue": True,
        "num_process": workers if workers > 1 else 0,
        "reporter": _Reporter,
    }
    _Reporter.batch = batch
    return config, tasks


def _tasks(batch: Batch) -> Iterator[Task]:
    steps = {name: (stage.needs, stage.make.__doc__) for name, stage in STAGES.items()}
    steps |= {name: (goal.needs, goal.reach.__doc__) for name, goal in GOALS.items()}
    for step, (needs, doc) in steps.items():
        try:
            jobs, actions = batch.jobs_for(step), []
        except Refusal as refusal:
            jobs, actions = [], [(_refuse, [refusal])]
        names = [f"{step}:{job.recipe.label}" for job in jobs]
        clean = [(_clean, [batch])] if step == "build" else []
        yield Task(step, actions, task_dep=names, has_subtask=True, doc=doc, clean=clean)
        for name, job in zip(names, jobs, strict=True):
            yield Task(
                name,
                [(_perform, [job, step, batch.serving])],
                task_dep=[f"{need}:{job.recipe.label}" for need in needs],
                uptodate=[(_is_done, [batch, job, step])],
                subtask_of=step,
                io={"capture": False},
            )


def _is_done(task: Task, batch: Batch, job: Job, step: str) -> bool:
    """Runs in the main process, which alone sees every environment. `meta` carries its objection to a worker."""
    try:
        return batch.is_done(job, step)
    except Refusal as refusal:
        task.meta = {"refusal": refusal}
        return False


# doit asks for this once a task. Working it out each time would be a sixth of a rebuild with nothing to do.
vars(_is_done)["__signature__"] = inspect.signature(_is_done)


def _perform(job: Job, step: str, serving: dict[str, Json], task: Task) -> dict[str, Json] | TaskFailed:
    die_with_parent()
    if task.meta:
        return _refuse(task.meta["refusal"])
    try:
        return perform(job, step, serving)
    except Refusal as refusal:
        return _refuse(refusal)


def _refuse(refusal: Refusal) -> TaskFailed:
    failure = TaskFailed(printable(str(refusal)))
    failure.refusal = refusal
    return failure


def _cancel() -> NoReturn:
    refusal = Refusal("build", "cancelled", "Interrupted.", "Finished stages stay in the cache.")
    tell(f"reapipe: {refusal}")
    raise SystemExit(INTERRUPTED)


def _clean(batch: Batch, dryrun: bool) -> None:
    batch.clean(dry_run=dryrun)


class _Reporter(ConsoleReporter):  # type: ignore[misc]
    """Shows progress on stderr and one summary at the end. A dodo.py's other tasks are reported as usual."""

    batch: Batch

    def initialize(self, tasks: dict[str, Task], selected_tasks: Sequence[str]) -> None:
        self._selected = selected_tasks
        wanted, pending = set(), list(selected_tasks)
        while pending:
            if (name := pending.pop()) not in wanted:
                wanted.add(name)
                pending += tasks[name].task_dep
        self._progress = Progress(sum(_is_ours(name) and ":" in name for name in wanted), bar=len(self.batch.jobs) > 1)
        take_forks_along()

    def execute_task(self, task: Task) -> None:
        if not _is_ours(task.name):
            super().execute_task(task)
        elif task.subtask_of:
            self._progress.starting(task.name)

    def skip_uptodate(self, task: Task) -> None:
        if _is_ours(task.name):
            self._finished(task, {})
        else:
            super().skip_uptodate(task)

    def add_success(self, task: Task) -> None:
        if _is_ours(task.name):
            self._finished(task, task.values)

    def add_failure(self, task: Task, fail: BaseFail) -> None:
        if not _is_ours(task.name) or (task.executed and not hasattr(fail, "refusal")):
            super().add_failure(task, fail)
            return
        if task.subtask_of:
            self._progress.advance()
        if refusal := getattr(fail, "refusal", None):
            self.batch.failed(task.name.partition(":")[2], refusal)

    def complete_run(self) -> None:
        """doit calls this on its way out, also when an exception is passing."""
        self._progress.close()
        passing = sys.exception()
        if isinstance(passing, KeyboardInterrupt):
            _cancel()
        super().complete_run()
        if passing is None:
            self.batch.conclude(self._selected)
            if self.batch.refusals and not self.failures:
                raise SystemExit(1)  # doit would say 2, for the tasks that had waited on the refused one.

    def _finished(self, task: Task, values: dict[str, Json]) -> None:
        if task.subtask_of:
            self._progress.advance()
            self.batch.finished(task.name.partition(":")[2], task.subtask_of, values)


def _is_ours(task: str) -> bool:
    step = task.partition(":")[0]
    return step in STAGES or step in GOALS
