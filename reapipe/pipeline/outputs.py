"""Where bundles and task files go: writing them from the cache, and finding the bundles no longer needed."""

import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from msgspec import Struct, to_builtins

from reapipe.pipeline.cache import Cache
from reapipe.pipeline.digests import digest
from reapipe.pipeline.job import Inputs, Job
from reapipe.pipeline.stages import BUILD, TASK_FILE, wanted
from reapipe.refusal import file_refusal
from reapipe.writing import write_whole

BUNDLES = Path("build")


class BuildRecord(Struct, frozen=True):
    """Which bundle was last written to a folder, and from what. Paths stay as given, so a clone can reuse it."""

    folder: str
    label: str
    captures: tuple[str, ...]
    declared: bool
    bundle: str
    keys: dict[str, str]
    inputs: dict[str, Inputs]
    """What went into each stage, from which a plan tells what has changed since."""
    forgotten: bool = False
    """Whether `doit forget` has asked for it to be built again."""


def folder_of(job: Job) -> Path:
    return job.recipe.out or BUNDLES / job.name


def last_record(job: Job) -> BuildRecord | None:
    return job.cache.load(record_location(folder_of(job)), BuildRecord)


def record_location(folder: Path) -> str:
    """Where the cache keeps the `BuildRecord` of a bundle's folder."""
    return f"built/{digest(os.fsencode(folder.as_posix()))}.json"


def is_written(job: Job) -> bool:
    """Whether the folder holds every file of the job's bundle."""
    folder, hashed = str(folder_of(job)), job.cache.digests.or_none
    bundle = job.find("bundle")
    return bundle is not None and all(hashed(f"{folder}/{path}") == file for path, file in bundle.files.items())


def is_up_to_date(job: Job) -> bool:
    """Whether the folder holds the bundle and the cache records that, so `write_output` has nothing to do."""
    last = last_record(job) if is_written(job) else None
    return last is not None and last == _record(job, last.inputs)


def update_lock(job: Job) -> None:
    """Bring the lock file up to date, unless the last build did so and nothing has changed since."""
    if job.recipe.lock and not job.recipe.manifest:
        job.lock_changes = {"added": {"tools": [], "arguments": [], "tables": []}, "not_kept": []}
        if not is_up_to_date(job):
            from reapipe.pipeline.lock_update import update

            job.lock_changes = to_builtins(update(job))


def write_output(job: Job) -> bool:
    """Write the bundle to its folder. Returns whether it differs from the last one written there."""
    bundle = job.ensure("bundle")
    if not is_written(job):
        from reapipe.bundle import write_bundle

        write_bundle(job.files("bundle"), folder_of(job), replace_own=True)
    last = last_record(job)
    job.cache.store(record_location(folder_of(job)), _record(job, job.inputs))
    return last is None or last.bundle != bundle.id


def task_file_of(job: Job) -> Path:
    """Beside the bundle and not in it, since it holds the solutions."""
    return folder_of(job).parent / f"{job.name}.{TASK_FILE}"


def has_task_file(job: Job) -> bool:
    made = job.find("tasks")
    return made is not None and job.cache.digests.or_none(task_file_of(job)) == made.files[TASK_FILE]


def write_task_file(job: Job) -> None:
    content, path = job.files("tasks")[TASK_FILE], task_file_of(job)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, [content])
    except OSError as error:
        raise file_refusal("tasks", f"Cannot write {path}", error) from error


def records(cache: Cache, skipped: Collection[str] = ()) -> Iterator[BuildRecord]:
    """The records of the bundles below the working folder. Those at the `skipped` locations are not even read."""
    for path in sorted(cache.root.glob("built/*.json")):
        location = f"built/{path.name}"
        last = None if location in skipped else cache.load(location, BuildRecord)
        if last and _is_here(Path(last.folder)):
            yield last


def left_behind(cache: Cache, labels: Collection[str], current: Collection[str] = ()) -> Iterator[BuildRecord]:
    """Bundles whose capture is gone, or that no pipeline file declares any more.

    `labels` are the declared environments. The locations in `current` were just built.
    """
    for last in records(cache, current):
        if (last.declared and last.label not in labels) or not any(Path(path).exists() for path in last.captures):
            yield last


def remove(folder: Path) -> bool:
    """Remove a bundle, unless someone has changed it."""
    from reapipe.bundle.receipt import untouched_files

    if untouched_files(real := folder.resolve()) is None:
        return False
    try:
        shutil.rmtree(real.rename(real.with_name(f".{real.name}.{os.urandom(4).hex()}.removed")))
    except OSError as error:
        raise file_refusal("clean", f"Cannot remove {folder}", error) from error
    return True


def _is_here(folder: Path) -> bool:
    """Whether a folder is below the working one. Projects that share a cache must not clean up after each other."""
    return folder.is_dir() and Path.cwd() in folder.resolve().parents


def _record(job: Job, inputs: dict[str, Inputs]) -> BuildRecord:
    recipe = job.recipe
    for stage in (stages := wanted(BUILD, recipe)):
        job.location(stage)
    return BuildRecord(
        _text(folder_of(job)),
        recipe.label,
        tuple(map(_text, recipe.captures)),
        recipe.declared,
        job.entries["bundle"].id,
        {stage: job.keys[stage] for stage in stages},
        inputs,
    )


def _text(path: Path) -> str:
    return os.fsencode(path.as_posix()).decode(errors="replace")
