"""The stages and actions as doit tasks.

Our cache decides what is up to date, so doit's own database stays in memory. That is why a restored `cache/` is
enough to skip work, and why any number of builds can run at once.
"""

# mypy: disable-error-code="import-untyped"

import inspect
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, Literal, NoReturn, Protocol

import doit
from doit.cmd_base import ModuleTaskLoader
from doit.doit_cmd import DoitMain
from doit.exceptions import BaseFail, InvalidDodoFile, TaskFailed
from doit.reporter import ConsoleReporter
from doit.task import Task

from reapipe.jsontext import Json
from reapipe.pipeline import doit_commands, outputs, undoing
from reapipe.pipeline.actions import ACTIONS, perform
from reapipe.pipeline.batch import Batch
from reapipe.pipeline.doit_variables import VARIABLES, batch_from
from reapipe.pipeline.job import Job
from reapipe.pipeline.processes import collect_garbage_rarely, exit_forks_with_parent, exit_with_parent, processors
from reapipe.pipeline.stages import STAGES, wanted
from reapipe.printable import printable
from reapipe.refusal import Refusal

Namespace = tuple[dict[str, Any], Callable[[], Iterator[Task]]]

INTERRUPTED = 130


class Display(Protocol):
    """Shows a run to its user. The pipeline itself prints nothing."""

    def begin(self, tasks: int, environments: int) -> None: ...

    def starting(self, task: str) -> None: ...

    def advance(self) -> None: ...

    def end(self) -> None: ...

    def results(self, batch: Batch, selected: Sequence[str]) -> None: ...

    def refused(self, refusal: Refusal) -> None: ...

    def cleaned(self, folder: str, outcome: Literal["would-remove", "removed", "kept"]) -> None: ...


def load(display: Display, own_variables: Collection[str] = ()) -> Namespace:
    """The tasks that doit's command line asks for. `own_variables` are left to the dodo.py's other tasks."""
    given = {name: value for name, value in doit_commands.variables(VARIABLES).items() if name not in own_variables}
    try:
        return _namespace(batch_from(given, Path(doit.get_initial_workdir() or ".")), display)
    except Refusal as refusal:
        raise InvalidDodoFile(printable(str(refusal))) from None
    except KeyboardInterrupt:
        _cancel(display)


def run(batch: Batch, task: str, display: Display, jobs: int | None = None) -> int:
    """Do what `doit TASK` does, and return its exit status."""
    config, tasks = _namespace(batch, display, jobs)
    loader = ModuleTaskLoader({"DOIT_CONFIG": config, "task_reapipe": tasks})
    return int(DoitMain(loader, config_filenames=()).run([task]))


def _namespace(batch: Batch, display: Display, jobs: int | None = None) -> Namespace:
    def tasks() -> Iterator[Task]:
        doit_commands.on_forget(partial(_forget, batch))
        yield from _tasks(batch, display)

    collect_garbage_rarely()
    workers = min(jobs or processors(), len(batch.jobs))
    config = {
        "default_tasks": ["build"],
        "backend": "sqlite3",
        "dep_file": ":memory:",
        "continue": True,
        "num_process": workers if workers > 1 else 0,
        "reporter": _Reporter,
    }
    _Reporter.batch, _Reporter.display = batch, display
    return config, tasks


def _tasks(batch: Batch, display: Display) -> Iterator[Task]:
    steps = {name: (stage.needs, stage.make.__doc__) for name, stage in STAGES.items()}
    steps |= {name: (action.needs, action.run.__doc__) for name, action in ACTIONS.items()}
    is_choosing = doit_commands.is_cleaning_chosen_tasks()
    for step, (needs, doc) in steps.items():
        try:
            jobs, actions = batch.jobs_for(step), []
        except Refusal as refusal:
            jobs, actions = [], [(_refuse, [refusal])]
        names = [f"{step}:{job.recipe.label}" for job in jobs]
        clean = [(_clean_left_behind, [batch, display])] if step == "build" else []
        yield Task(step, actions, task_dep=names, has_subtask=True, doc=doc, clean=clean)
        for name, job in zip(names, jobs, strict=True):
            yield Task(
                name,
                [(_perform, [job, step, batch.serving])],
                task_dep=[f"{need}:{job.recipe.label}" for need in wanted(needs, job.recipe)],
                uptodate=[(_is_done, [batch, job, step])],
                clean=[(_clean_bundle, [job, display])] if step == "build" and is_choosing else [],
                subtask_of=step,
                io={"capture": False},
            )


def _is_done(task: Task, batch: Batch, job: Job, step: str) -> bool:
    """doit's `uptodate`. Only the main process sees every environment, so a refusal goes to the worker in `meta`."""
    try:
        return batch.is_done(job, step)
    except Refusal as refusal:
        task.meta = {"refusal": refusal}
        return False


# doit asks for this once a task. Working it out each time would be a sixth of a rebuild with nothing to do.
vars(_is_done)["__signature__"] = inspect.signature(_is_done)


def _perform(job: Job, step: str, serving: dict[str, Json], task: Task) -> dict[str, Json] | TaskFailed:
    exit_with_parent()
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


def _cancel(display: Display) -> NoReturn:
    _stop(display, Refusal("build", "cancelled", "Interrupted.", "Finished stages stay in the cache."), INTERRUPTED)


def _stop(display: Display, refusal: Refusal, status: int = 1) -> NoReturn:
    display.refused(refusal)
    raise SystemExit(status)


def _forget(batch: Batch, task: str | None) -> None:
    """Forget the task of this name if it is one of ours, or with None all of them."""
    step, _, label = (task or "").partition(":")
    try:
        if task is None:
            for job, each in product(batch.jobs.values(), [*STAGES, "build"]):
                undoing.forget(job, each)
        elif _is_ours(task) and label in batch.jobs:
            undoing.forget(batch.jobs[label], step)
    except Refusal as refusal:
        raise InvalidDodoFile(printable(str(refusal))) from None


def _clean_left_behind(batch: Batch, display: Display, dryrun: bool) -> None:
    _remove([Path(bundle.folder) for bundle in batch.left_behind()], display, dryrun)


def _clean_bundle(job: Job, display: Display, dryrun: bool) -> None:
    _remove(undoing.bundle_folders(job), display, dryrun)


def _remove(folders: list[Path], display: Display, dryrun: bool) -> None:
    try:
        for folder in filter(Path.exists, folders):
            display.cleaned(str(folder), "would-remove" if dryrun else "removed" if outputs.remove(folder) else "kept")
    except Refusal as refusal:
        _stop(display, refusal)


class _Reporter(ConsoleReporter):  # type: ignore[misc]
    """Passes progress and results to the display. A dodo.py's other tasks are reported as usual."""

    batch: Batch
    display: Display

    def initialize(self, tasks: dict[str, Task], selected_tasks: Sequence[str]) -> None:
        self._selected = selected_tasks
        wanted, pending = set(), list(selected_tasks)
        while pending:
            if (name := pending.pop()) not in wanted:
                wanted.add(name)
                pending += tasks[name].task_dep
        self.display.begin(sum(_is_ours(name) and ":" in name for name in wanted), len(self.batch.jobs))
        exit_forks_with_parent()

    def execute_task(self, task: Task) -> None:
        if not _is_ours(task.name):
            super().execute_task(task)
        elif task.subtask_of:
            self.display.starting(task.name)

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
            self.display.advance()
        if refusal := getattr(fail, "refusal", None):
            self.batch.failed(task.name.partition(":")[2], refusal)

    def complete_run(self) -> None:
        """doit calls this on its way out, also when an exception is passing."""
        self.display.end()
        passing = sys.exception()
        if isinstance(passing, KeyboardInterrupt):
            _cancel(self.display)
        super().complete_run()
        if passing is None:
            try:
                self.display.results(self.batch, self._selected)
            except Refusal as refusal:
                _stop(self.display, refusal)
            asked = {task.partition(":")[0] for task in self._selected if _is_ours(task)}
            if asked and "plan" not in asked:
                self.batch.cache.remember_digests()
            if self.batch.refusals and not self.failures:
                raise SystemExit(1)  # doit would say 2, for the tasks that had waited on the refused one.

    def _finished(self, task: Task, values: dict[str, Json]) -> None:
        if task.subtask_of:
            self.display.advance()
            self.batch.finished(task.name.partition(":")[2], task.subtask_of, values)


def _is_ours(task: str) -> bool:
    step = task.partition(":")[0]
    return step in STAGES or step in ACTIONS
