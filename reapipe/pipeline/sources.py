"""Load an environment from any SOURCE of the command line: a HAR, Evidence, a bundle or a declared name."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from msgspec.structs import replace

from reapipe.pipeline.cache import Cache, evidence_location
from reapipe.pipeline.job import Job
from reapipe.pipeline.recipe import FILES, Recipe, name_from_file
from reapipe.refusal import Refusal

if TYPE_CHECKING:
    from reapipe.episodes.loading import Served

_log = logging.getLogger(__name__)


def resolve(
    source: Path | str,
    *,
    evidence: Path | str | None = None,
    state: Path | str | None = None,
    cache: Path | str | None = None,
    name: str | None = None,
    writes: Literal["confirmed", "inferred"] | None = None,
    replay_only: bool = False,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    max_state_bytes: int | None = None,
    anonymise: bool = False,
    allow_rules: bool = False,
    ui: bool = False,
    **corrections: Any,
) -> "Served":
    """Load a bundle's folder, or take any other source through the cached stages.

    `source` is a HAR, capture Evidence, a bundle, the name of an environment that a pipeline file declares, or a
    manifest, whose capture is `evidence`. `writes` and `max_state_bytes` default to the bundle's or the pipeline's.
    `corrections` are members of a Recipe, such as `schema`.
    """
    from reapipe.episodes.loading import load_bundle

    corrections = {name: Path(value) if name in FILES else value for name, value in corrections.items() if value}
    if Path(source).is_dir():
        if corrections:
            cause = f"{source} is a bundle, and `{min(corrections)}` is an input of a build."
            raise Refusal("authenticate", "invalid_request", cause, "Give the capture in its place.")
        if evidence or state:
            raise Refusal("authenticate", "invalid_request", f"{source} is a bundle, which has its own Evidence.")
        return load_bundle(
            Path(source),
            name=name,
            writes=writes,
            replay_only=replay_only,
            include=include,
            exclude=exclude,
            max_state_bytes=max_state_bytes,
            anonymise=anonymise,
            allow_rules=allow_rules,
            ui=ui,
        )
    recipe = recipe_for(source, evidence=evidence, state=state)
    recipe = replace(
        recipe,
        writes=writes or recipe.writes,
        max_state_bytes=max_state_bytes or recipe.max_state_bytes,
        anonymise=anonymise or recipe.anonymise,
        ui=ui,
        **corrections,
    )
    job = Job(recipe, Cache(Path(cache) if cache else None))
    return served_by(job, name=name, replay_only=replay_only, include=include, exclude=exclude, ui=ui)


def served_by(
    job: Job,
    *,
    name: str | None = None,
    replay_only: bool = False,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    ui: bool = False,
) -> "Served":
    """A job's environment. Where a bundle would be refused for having no name, this is called "environment"."""
    warn_of_missing_lock(job)
    from_origin = job.ensure("manifest").facts["name"]
    name = name or job.recipe.name or from_origin or name_from_file(job.recipe.captures[0]) or "environment"
    served = job.authenticate(name, replay_only=replay_only, include=include, exclude=exclude)
    if ui:
        from reapipe.ui.document import Interface

        served = replace(served, interface=Interface.of(job.evidence("ui"), job.files("ui").__getitem__))
    return replace(served, find_build=partial(_cached_build, job.cache.root, job.recipe.max_state_bytes))


def warn_of_missing_lock(job: Job) -> None:
    """For the commands that only read one."""
    if job.recipe.lock and not job.lock:
        _log.warning("The lock %s does not exist yet, so no name is kept. A build makes it.", job.recipe.lock)


def _cached_build(cache: Path, max_state_bytes: int | None, state_id: str) -> "Served | None":
    from reapipe.episodes.loading import authenticate
    from reapipe.evidence import ID, read_evidence

    if not ID.fullmatch(state_id):
        return None
    try:
        state = read_evidence(cache / evidence_location(state_id))
        capture, manifest = (read_evidence(cache / evidence_location(parent)) for parent in state.parents)
        return authenticate(capture, manifest, state, max_state_bytes=max_state_bytes)
    except (Refusal, ValueError):
        return None


def recipe_for(source: Path | str, *, evidence: Path | str | None = None, state: Path | str | None = None) -> Recipe:
    """The recipe that a source other than a bundle stands for."""
    path, given_state = Path(source), Path(state) if state else None
    if evidence:
        return Recipe(captures=(Path(evidence),), manifest=path, state=given_state)
    if not path.exists() and Path("pipelines").is_dir():
        from reapipe.pipeline.declarations import declared_recipes

        for recipe in declared_recipes():
            if recipe.label == str(source):
                return replace(recipe, state=given_state)
    return Recipe(captures=(path,), state=given_state)
