"""`reapipe explore`: settle a copy's doubts by asking the live application."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reapipe.cli import _asking, _options, _target
from reapipe.cli.text.terminal import print_bytes, say

if TYPE_CHECKING:
    from reapipe.explore.guard import Permissions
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
    from reapipe.cli.text.asking import CallProgress, DryRun, exploration_text
    from reapipe.explore.applications import Live, Rehearsal
    from reapipe.explore.exploring import Explorer
    from reapipe.explore.target import open_target
    from reapipe.pipeline.relearning import recipe_to_explore, relearning

    recipe = recipe_to_explore(_options.recipe_of(sources, options, evidence), out)
    with relearning(recipe, cache) as build:
        served = build()
        _asking.check_askable("explore", served, permissions)
        kept = None if dry_run else out
        with open_target(access, served, stage="explore", out=kept, force=force, sources=recipe.files) as target:
            if dry_run:
                plan = DryRun(rehearsal := Rehearsal(Live(target), access.calls), target)
                Explorer(served, rehearsal, permissions, plan.note, seed).ask_round(served)
                plan.show(as_json=as_json)
                return
            with CallProgress(access.calls) as progress:
                result = Explorer(served, Live(target), permissions, progress.note, seed).run(
                    lambda: build(target.har())
                )
            has_calls = target.har() == out
            if as_json:
                print_bytes(_asking.concealed_json(result, target))
            else:
                say(target.conceal(exploration_text(result, recipe, out if has_calls else None)))
    _asking.end(
        "explore", result, permissions, f"What was recorded is in {out}." if has_calls else "Nothing was recorded."
    )
