"""Give a recipe's aliases to its recordings, and say where an alias is wrong or may be wanted."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from reapipe.capture import Capture, Notice
from reapipe.capture.aliases import Aliases
from reapipe.manifest.traffic import main_origin
from reapipe.mistakes import Mistake, located, unknown
from reapipe.pipeline.recipe import Recipe
from reapipe.refusal import Refusal


def respelt(recording: Capture, recipe: Recipe) -> Capture:
    with _blamed_on(recipe):
        return Aliases(recipe.aliases).respelt(recording)


def unified(captures: Sequence[Capture], probes: Iterable[Capture], recipe: Recipe) -> list[Capture]:
    """The captures without their aliases. Each alias must occur in one of them, or else in a probe."""
    with _blamed_on(recipe):
        aliases = Aliases(recipe.aliases)
        done = list(map(aliases.respelt, captures))
        for probe in probes if aliases.unmet else ():
            aliases.respelt(probe)
        for alias in aliases.unmet:
            recorded = {record.origin for capture in captures for record in capture.records}
            raise Mistake((alias,), f"No recording has this alias. {unknown('origin', alias, recorded)}")
    return done


def advice(captures: Sequence[Capture]) -> Iterator[Notice]:
    """A warning, if the captures were made at different origins."""
    origins = sorted({main_origin(capture.records) for capture in captures} - {""})
    if len(origins) > 1:
        yield Notice(
            "several-origins",
            f"The captures were made at different origins: {', '.join(origins)}. If those serve one application,"
            f" say so with `aliases` in the pipeline file, or with --alias {origins[0]}={origins[1]}.",
        )


@contextmanager
def _blamed_on(recipe: Recipe) -> Iterator[None]:
    """Turn a mistake in an alias into a refusal, which has its line if a pipeline file gave it."""
    try:
        yield
    except Mistake as mistake:
        file, index, declared = recipe.declared_aliases or (None, 0, {})
        if file is None or declared != recipe.aliases:
            raise Refusal("inspect", "configuration_invalid", str(mistake)) from mistake
        with located("inspect", file):
            raise Mistake(("environment", index, "aliases", *mistake.place), str(mistake)) from mistake
