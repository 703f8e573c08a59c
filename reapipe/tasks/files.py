"""Task files: the JSON that `reapipe tasks` prints, and the TOML that people write."""

import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path

from msgspec import UNSET, Struct
from msgspec.structs import replace

from reapipe import file_errors, jsontext, textfile
from reapipe.episodes.loading import Served
from reapipe.episodes.rewards import reward
from reapipe.episodes.starts import saved_start, start_of
from reapipe.episodes.task import Task
from reapipe.jsontext import Json
from reapipe.migration import MigrationError
from reapipe.refusal import Refusal
from reapipe.tasks.expectations import tightened
from reapipe.tasks.migration import migrate_tasks
from reapipe.tasks.premises import Premises, premises_of
from reapipe.tasks.solving import Unsolved, solve
from reapipe.tasks.written import checked, written_tasks

VERSION = 1


class Printed(Struct):
    tasks: list[Task]
    version: int = VERSION
    state_evidence_id: str = ""
    capture_sha256: str = ""
    start_data_sha256: str = ""
    starts: dict[int, Json] = {}
    """The start state of each seed, for a later build in which the seed gives another."""
    premises: dict[str, Premises] = {}
    """By each task's id, for a later build that has other captures."""
    unused_writes: list[str] = []
    """The tools that write, and that no solution calls."""


def tasks_document(served: Served, tasks: Iterable[Task]) -> dict[str, Json]:
    """What `reapipe tasks --json` prints."""
    tasks = list(tasks)
    seeds = sorted({task.seed for task in tasks if task.seed is not None and task.start is UNSET})
    used = {step.tool for task in tasks for step in task.solution}
    unused = (tool.name for tool in served.catalog.tools if tool.name not in used)
    return {
        "version": VERSION,
        "state_evidence_id": served.environment.state_id,
        "capture_sha256": served.capture_sha256,
        **({"start_data_sha256": served.own_start.sha256} if served.own_start else {}),
        "tasks": jsontext.to_builtins(tasks),
        "unused_writes": [name for name in unused if (entry := served.catalog.coverage(name)) and entry.writes],
        "starts": {str(seed): saved_start(served, start_of(served, seed)) for seed in seeds},
        "premises": jsontext.to_builtins(
            dict(zip((task.id for task in tasks), premises_of(served, tasks), strict=True))
        ),
    }


def read_tasks(path: Path, served: Served) -> list[Task]:
    """The tasks in a file of either form. Each solution is run, and one that does not score 1 is refused."""
    with file_errors.explained_by(partial(_invalid, path)):
        try:
            return _read(textfile.decode(path.read_bytes()), served)
        except Refusal as refusal:
            raise _invalid(path, refusal.cause, refusal.advice) from refusal


def read_printed(path: Path) -> Printed:
    """What `reapipe tasks --json` printed, for whichever build."""
    with file_errors.explained_by(partial(_invalid, path)):
        document = jsontext.loads(textfile.decode(path.read_bytes()).encode())
        if not isinstance(document, dict) or document.get("version", VERSION) != VERSION:
            raise ValueError(f"It is not version {VERSION} of what `reapipe tasks --json` prints")
        return checked(document, Printed, "The file")


def _read(text: str, served: Served) -> list[Task]:
    is_json = text.lstrip().startswith("{")
    document = jsontext.loads(text.encode()) if is_json else jsontext.to_builtins(tomllib.loads(text))
    if (version := document.get("version", VERSION)) not in (VERSION, str(VERSION)):
        raise ValueError(f"It has version {version!r}, and this reapipe reads version {VERSION}")
    tasks = list(_printed(document, served) if is_json else written_tasks(document, served))
    if not tasks:
        raise ValueError("It holds no task")
    if repeated := [name for name, times in Counter(task.id for task in tasks).items() if times > 1]:
        raise ValueError(f"The task {repeated[0]} occurs twice")
    return tasks


def _printed(document: Json, served: Served) -> Iterator[Task]:
    file, seeded = checked(document, Printed, "The file"), cache(partial(start_of, served))
    if file.state_evidence_id and file.start_data_sha256 != (served.own_start.sha256 if served.own_start else ""):
        cause = f"Its tasks were made for other start data than that of {served.name}."
        raise Refusal("tasks", "invalid_request", cause, "Generate the tasks again from this source.")
    if file.state_evidence_id not in ("", served.environment.state_id):
        yield from _migrated(file, served)
        return
    for task in file.tasks:
        start = seeded(task.seed) if task.start is UNSET else start_of(served, task.seed, task.start)
        try:
            final = solve(served, start, task.solution)
            if not task.expected.exact:
                task = replace(task, expected=tightened(served.environment, task.expected, start, final))
            if reward(served.environment, task, start, final, task.expected.answer).value < 1:
                raise Unsolved("its solution does not have the expected result")
        except Unsolved as error:
            cause = f"The task {task.id} does not fit {served.name}: {error}."
            raise Refusal("tasks", "invalid_request", cause, "Generate the tasks again from this source.") from error
        yield task


def _migrated(file: Printed, served: Served) -> list[Task]:
    try:
        if file.capture_sha256 not in ("", served.capture_sha256):
            raise MigrationError("it was made from another capture")
        is_same = bool(file.capture_sha256)
        return list(migrate_tasks(served, file.tasks, file.starts, file.state_evidence_id, is_same_capture=is_same))
    except MigrationError as error:
        advice = "Use the bundle that made it, or its capture with the cache that made it, or generate the tasks again."
        advice += " `reapipe tasks --keep` keeps those that are still true."
        raise Refusal("tasks", "invalid_request", f"It does not fit {served.name}: {error}.", advice) from error


def _invalid(path: Path, cause: str, advice: str = "") -> Refusal:
    return Refusal(
        "tasks", "invalid_request", f"{path}: {cause.rstrip('.')}{'' if cause.endswith('?') else '.'}", advice
    )
