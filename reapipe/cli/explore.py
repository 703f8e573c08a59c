"""`reapipe explore`: settle a copy's doubts by asking the live application."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reapipe.cli import _asking, _options, _target

if TYPE_CHECKING:
    from reapipe.explore.safety.permissions import Permissions
    from reapipe.explore.target import Access


@click.command()
@_options.sourcing
@_target.reaching(calls=500)
@click.option("-o", "--out", type=_options.PATH, default="explored.har", show_default=True, help="The HAR to write.")
@_asking.permitting
@_options.correcting
@_options.writing
@_options.common
def command(
    sources: tuple[Path, ...],
    evidence: Path | None,
    access: "Access",
    out: Path,
    permissions: "Permissions",
    dry_run: bool,
    seed: int,
    force: bool,
    cache: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Ask a live application what its capture leaves in doubt, and record the answers as a further capture.

    SOURCE is one or more HARs, a bundle or a declared environment. Only reads are sent unless you allow more. Ctrl-C
    removes the rows that were made, and keeps what was recorded.
    """
    from reapipe.cli.text.asking import exploration_text
    from reapipe.explore.exploring import Explorer
    from reapipe.pipeline.relearning import recipe_to_explore, relearning

    declared = _options.recipe_of(sources, options, evidence)
    recipe = recipe_to_explore(declared, out)
    with relearning(recipe, cache) as build:
        _asking.check_askable("explore", served := build(), permissions)
        kept = None if dry_run else out
        with _asking.target_for(
            "explore", access, served, permissions, out=kept, force=force, sources=recipe.files
        ) as target:
            if dry_run:
                _asking.rehearse(lambda run: Explorer(run).first_round(), served, target, permissions, seed, as_json)
                return
            with _asking.live_run(served, target, permissions, seed) as run:
                result = Explorer(run).explore(lambda: build(target.har()))
            written = out if target.har() == out else None
            _asking.report(result, exploration_text(result, recipe, declared, written), target, as_json)
    _asking.end(
        "explore", result, permissions, f"What was recorded is in {out}." if written else "Nothing was recorded."
    )
