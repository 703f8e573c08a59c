"""Bring a lock up to date with a build."""

from collections.abc import Iterator

from msgspec.structs import replace

from reapipe.catalog import Catalog
from reapipe.manifest.lock.document import Lock, LockedTable, LockedTool, Status
from reapipe.manifest.lock.routes import Route
from reapipe.manifest.lock.tables import moved_tables, sources_of
from reapipe.pipeline import lock_file
from reapipe.pipeline.context import lock_of
from reapipe.pipeline.job import Job
from reapipe.pipeline.lock_changes import Changes, changes
from reapipe.refusal import Refusal

_MOST_ROUNDS = 3


def update(job: Job) -> Changes:
    """Add the build's names to its lock, and make the bundle from that, so that the next build has nothing to do.

    With a read-only cache, the file stays as it is.
    """
    assert job.recipe.lock
    path, content, before = job.recipe.lock, job.lock, lock_of(job)
    for _ in range(_MOST_ROUNDS):
        if (after := _with_names(lock_of(job), job)) == lock_of(job):
            break
        job.relock(lock_file.spelt(after))
    job.ensure("bundle")
    if job.lock != content and not job.cache.read_only:
        if job.read_lock() not in (content, job.lock):
            raise Refusal("build", "invalid_request", f"{path} changed during the build.", "Build again.")
        lock_file.save(path, job.lock)
    return changes(before, lock_of(job), job.served().catalog)


def _with_names(lock: Lock, job: Job) -> Lock:
    """A name that the build does not use stays, marked as gone."""
    served = job.served()
    tools = {name: replace(entry, status="gone") for name, entry in lock.tools.items()} | dict(_tools(served.catalog))
    if (model := served.environment.model) is None:
        return Lock(served.origin, tools, lock.tables)
    tables = {name: replace(entry, status="gone") for name, entry in lock.tables.items()}
    moved = moved_tables(lock, model.origins, served.catalog.api)
    for name, origins in model.origins.items():
        if sources := tuple(filter(lock_file.can_hold, sources_of(origins, served.catalog.api.operations))):
            tables[moved.get(name, name)] = LockedTable(sources)
    return Lock(served.origin, tools, tables)


def _tools(catalog: Catalog) -> Iterator[tuple[str, LockedTool]]:
    former = {tool.name for tool in catalog.api.former}
    for tool in (*catalog.api.tools, *catalog.api.former):
        if tool.locked:
            status: Status = "served" if tool.name in catalog else "withheld"
            status = "replaced" if tool.is_replaced or tool.name in former else status
            names = catalog.signature(tool).names.items()
            arguments: dict[str, dict[str, str]] = {}
            for (place, key), name in names:
                if lock_file.can_hold(key):
                    arguments.setdefault(place, {})[key] = name
            yield tool.locked.name, LockedTool(str(Route.of(tool)), status, arguments)
