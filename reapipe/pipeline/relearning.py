"""Build a copy again and again with a recording that grows, and keep those builds out of the user's cache."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from reapipe.episodes.loading import Served, environment_folder
from reapipe.pipeline.cache import Cache
from reapipe.pipeline.job import Job
from reapipe.pipeline.processes import collect_garbage_rarely
from reapipe.pipeline.recipe import Recipe
from reapipe.pipeline.sources import served_by
from reapipe.refusal import Refusal


def capture_in(source: Path) -> Path:
    """A bundle stands for its capture."""
    return environment_folder(source) / "evidence.json" if source.is_dir() else source


def recipe_to_explore(recipe: Recipe, out: Path) -> Recipe:
    """`out` may be declared before it exists."""
    captures = map(capture_in, recipe.captures)
    present = tuple(path for path in captures if path.exists() or path.resolve() != out.resolve())
    if not present:
        raise Refusal("explore", "invalid_request", f"{out} is the only capture.", "Name the one to begin from.")
    return replace(recipe, captures=present, start_data=None, grow=None, probes=())


@contextmanager
def relearning(recipe: Recipe, cache: Path | None) -> Iterator[Callable[..., Served]]:
    """Gives a function that builds with any further captures. People keep the names that the application knows."""
    collect_garbage_rarely()
    with tempfile.TemporaryDirectory(prefix="reapipe-") as folder:

        def build(*more: Path) -> Served:
            grown = replace(recipe, captures=(*recipe.captures, *more), anonymise=False)
            grown = replace(grown, manifest=None, state=None) if more else grown
            served = served_by(Job(grown, Cache(Path(folder) if more or recipe.anonymise else cache)))
            if served.anonymised:
                cause = "The capture's people have stand-ins, and the application would answer with their real names."
                raise Refusal(
                    "explore", "invalid_request", cause, "Explore from the HAR, and anonymise both in the build."
                )
            return served

        yield build
