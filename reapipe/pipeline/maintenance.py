"""The work of `reapipe cache`: measure a cache, find its damaged and unneeded files, and remove them."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from reapipe.pipeline import outputs
from reapipe.pipeline.cache import DIGESTS, PARTIAL, Cache, Entry
from reapipe.pipeline.digests import digest
from reapipe.pipeline.job import Job
from reapipe.pipeline.recipe import Recipe
from reapipe.pipeline.stages import STAGES
from reapipe.refusal import Refusal

KINDS = {
    "evidence": r"ev_[0-9a-f]{64}\.json",
    "files": r"[0-9a-f]{32}",
    "keys": r"[0-9a-f]{32}\.json",
    "built": r"[0-9a-f]{32}\.json",
    "checks": r"[0-9a-f]{32}\.json",
}
"""The names that reapipe gives in each folder. It never touches a file with another."""

_ABANDONED_SECONDS = 3600


class Usage(Struct, frozen=True):
    files: int
    bytes: int


def locations(cache: Cache, kinds: Iterable[str] = KINDS) -> Iterator[str]:
    """The paths, within the cache, of reapipe's files of these kinds."""
    for kind in kinds:
        names = sorted(path.name for path in cache.root.glob(f"{kind}/*"))
        yield from (f"{kind}/{name}" for name in names if re.fullmatch(KINDS[kind], name))


def usage(cache: Cache, held: Iterable[str]) -> Usage:
    sizes = []
    for location in held:
        with suppress(OSError):
            sizes.append((cache.root / location).stat().st_size)
    return Usage(len(sizes), sum(sizes))


def damaged(cache: Cache) -> list[str]:
    """Read every file, and list those that do not match their own checksum."""
    return [location for location in locations(cache) if not _is_sound(cache, location)]


def unneeded(cache: Cache, recipes: Iterable[Recipe]) -> list[str]:
    """The files that no build of these recipes would use. A bundle's record is needed while its folder exists."""
    needed = {location for recipe in recipes for location in _needed(Job(recipe, cache))}
    for location in locations(cache, ["built"]):
        last = cache.load(location, outputs.BuildRecord)
        if last and Path(last.folder).exists():
            needed.add(location)
    return [location for location in locations(cache) if location not in needed]


def remove(cache: Cache, held: Iterable[str]) -> None:
    try:
        for location in (*held, DIGESTS):
            (cache.root / location).unlink(missing_ok=True)
    except OSError as error:
        raise Refusal("cache", "resource_constraint", f"Cannot remove {error.filename}: {error.strerror}.") from error


def _needed(job: Job) -> Iterator[str]:
    for stage in STAGES:
        with suppress(Refusal):  # Its capture or a probe is gone.
            if entry := job.find(stage):
                yield from (job.location(stage), entry.location, *job.file_locations(stage).values())
    if "bundle" in job.entries:
        yield outputs.record_location(outputs.folder_of(job))


def _is_sound(cache: Cache, location: str) -> bool:
    from reapipe.evidence import read_evidence

    path = cache.root / location
    try:
        match path.parent.name:
            case "evidence":
                return read_evidence(path).id == path.stem
            case "files":
                return digest(path.read_bytes()) == path.name
            case "keys":
                return cache.load(location, Entry) is not None
            case "checks":
                return cache.load(location, dict) is not None
            case _:
                return cache.load(location, outputs.BuildRecord) is not None
    except (Refusal, OSError):
        return False


def abandoned(cache: Cache) -> Iterator[str]:
    """The unfinished files of builds that were killed. A recent one may belong to a build that is running."""
    for path in (*cache.root.glob(f".*{PARTIAL}"), *cache.root.glob(f"*/.*{PARTIAL}")):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                yield path.relative_to(cache.root).as_posix()
