"""Compare an environment with its probes, and enforce the recipe's floor and ceiling.

The measurement is a cached stage. Enforcing is not, so a cached shortfall still fails.
"""

from pathlib import Path

import msgspec

from reapipe.compare import Report, compare
from reapipe.episodes.loading import Served
from reapipe.jsontext import Json
from reapipe.pipeline.recipe import Recipe
from reapipe.pipeline.recordings import attachment_facts, read_recording, with_same_people
from reapipe.refusal import Refusal


def measure(served: Served, recipe: Recipe) -> tuple[Report, dict[str, Json]]:
    """The comparison with the recipe's probes, and the facts for its cache entry."""
    paths = recipe.probes
    if not paths:
        cause = "A floor or ceiling is set, but there is no probe to measure with."
        raise Refusal("compare", "configuration_invalid", cause, "Set `probes` in the pipeline file.")
    probes = {name: read_recording(path, recipe) for name, path in zip(_names(paths), paths, strict=True)}
    report = compare(served, with_same_people(probes, recipe))
    return report, msgspec.to_builtins(report.score) | attachment_facts(probes.values())


def enforce(report: Report, recipe: Recipe, *, from_state: bool) -> None:
    """Refuse an environment that misses its floor or its ceiling, or that only replays."""
    floor, ceiling = recipe.at_least, recipe.false_success
    shortfalls = report.shortfalls(floor or 0, 100 if ceiling is None else ceiling)
    if not from_state:
        shortfalls.insert(0, "The environment has fallen back to replay.")
    if shortfalls:
        raise Refusal("compare", "unsupported_target", " ".join(shortfalls), "`reapipe compare` shows the differences.")


def _names(paths: tuple[Path, ...]) -> list[str]:
    """Evidence holds no folder, so probes with one file name are numbered."""
    names = [path.name.encode(errors="replace").decode() for path in paths]
    return [name if names.count(name) == 1 else f"{name} ({number})" for number, name in enumerate(names, 1)]
