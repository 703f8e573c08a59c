"""What a stage is, and what it may ask of the job that runs it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from reapipe.jsontext import Json
from reapipe.pipeline.cache import Entry
from reapipe.pipeline.recipe import Recipe

if TYPE_CHECKING:
    from reapipe.capture.document import Capture
    from reapipe.episodes.loading import Served
    from reapipe.evidence import Evidence
    from reapipe.manifest.document import Manifest
    from reapipe.manifest.lock.document import Lock


class Context(Protocol):
    """What a stage may ask of the `Job` that runs it."""

    recipe: Recipe
    entries: dict[str, Entry]

    @property
    def name(self) -> str: ...

    @property
    def lock(self) -> bytes: ...

    def evidence(self, stage: str) -> "Evidence": ...

    def files(self, stage: str) -> dict[str, bytes]: ...

    def state(self) -> "Evidence | None": ...

    def start(self) -> "Evidence | None": ...

    def served(self) -> "Served": ...

    def as_recorded(self, name: str) -> "Served": ...


class Product(NamedTuple):
    """What a stage returns."""

    evidence: "Evidence"
    facts: dict[str, Json] = {}  # noqa: RUF012
    """The little that later runs need without opening the Evidence."""
    files: dict[str, bytes] = {}  # noqa: RUF012


class Stage(NamedTuple):
    """How a stage is run, and all that goes into its cache key."""

    make: Callable[[Context], Product]
    needs: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    """The members of a Recipe that it depends on. Files among them count by their content."""
    recordings: Callable[[Recipe], tuple[Path, ...]] = lambda recipe: ()
    """The recordings that it reads, whose attached bodies count too."""
    is_wanted: Callable[[Recipe], bool] = lambda recipe: True
    """Whether a recipe has this stage at all."""


def capture_of(job: Context) -> "Capture":
    from reapipe.capture.document import Capture

    return job.evidence("inspect").result_as(Capture)


def manifest_of(job: Context) -> "Manifest":
    from reapipe.manifest.document import Manifest

    return job.evidence("manifest").result_as(Manifest)


def lock_of(job: Context) -> "Lock":
    from reapipe.pipeline.lock_file import parse

    return parse(job.recipe.lock or Path(), job.lock)
