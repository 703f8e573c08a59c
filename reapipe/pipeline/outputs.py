"""Bundles on disk: writing them from the cache, remembering what went where, and finding those left behind."""

import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from msgspec import Struct

from reapipe.pipeline.cache import Cache
from reapipe.pipeline.digests import digest
from reapipe.pipeline.job import Inputs, Job
from reapipe.pipeline.stages import BUILD

BUNDLES = Path("build")


class Delivery(Struct, frozen=True):
    """The last bundle that went to a folder. Paths are as given, so they hold in a clone in another place."""

    folder: str
    label: str
    captures: tuple[str, ...]
    declared: bool
    bundle: str
    keys: dict[str, str]
    inputs: dict[str, Inputs]
    """What went into each stage, from which a plan tells what has changed since."""


def folder_of(job: Job) -> Path:
    return job.recipe.out or BUNDLES / job.name


def last_delivery(job: Job) -> Delivery | None:
    return job.cache.load(location_of(job), Delivery)


def location_of(job: Job) -> str:
    return f"built/{digest(os.fsencode(folder_of(job).as_posix()))}.json"


def is_written(job: Job) -> bool:
    """Whether the folder holds every file of the job's bundle."""
    folder, hashed = str(folder_of(job)), job.cache.digests.or_none
    bundle = job.find("bundle")
    return bundle is not None and all(hashed(f"{folder}/{path}") == file for path, file in bundle.files.items())


def is_delivered(job: Job) -> bool:
    """Whether `deliver` has nothing to do."""
    last = last_delivery(job) if is_written(job) else None
    return last is not None and last == _delivery(job, last.inputs)


def deliver(job: Job) -> bool:
    """Put the bundle in its folder, and say whether it differs from the last that went there."""
    bundle = job.ensure("bundle")
    if not is_written(job):
        from reapipe.bundle import write_bundle

        write_bundle(job.files("bundle"), folder_of(job), replace_own=True)
    last = last_delivery(job)
    job.cache.store(location_of(job), _delivery(job, job.inputs))
    return last is None or last.bundle != bundle.id


def left_behind(cache: Cache, labels: Collection[str], current: Collection[str] = ()) -> Iterator[Delivery]:
    """Bundles whose capture is gone, or that no pipeline file declares any more.

    `labels` are the declared environments. The locations in `current` were just built, and are not even read.
    """
    for path in sorted(cache.root.glob("built/*.json")):
        location = f"built/{path.name}"
        last = None if location in current else cache.load(location, Delivery)
        if last is None or not _is_here(Path(last.folder)):
            continue
        if (last.declared and last.label not in labels) or not any(Path(path).exists() for path in last.captures):
            yield last


def remove(delivery: Delivery) -> bool:
    """Remove a bundle, unless someone has changed it."""
    from reapipe.bundle.receipt import untouched_files

    folder = Path(delivery.folder).resolve()
    if untouched_files(folder) is None:
        return False
    shutil.rmtree(folder.rename(folder.with_name(f".{folder.name}.{os.urandom(4).hex()}.removed")))
    return True


def _is_here(folder: Path) -> bool:
    """Projects may share a cache, and none may clean up after another."""
    return folder.is_dir() and Path.cwd() in folder.resolve().parents


def _delivery(job: Job, inputs: dict[str, Inputs]) -> Delivery:
    recipe = job.recipe
    for stage in BUILD:
        job.location(stage)
    return Delivery(
        _text(folder_of(job)),
        recipe.label,
        tuple(map(_text, recipe.captures)),
        recipe.declared,
        job.entries["bundle"].id,
        {stage: job.keys[stage] for stage in BUILD},
        inputs,
    )


def _text(path: Path) -> str:
    return os.fsencode(path.as_posix()).decode(errors="replace")
