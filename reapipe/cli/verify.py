"""`reapipe verify`: measure a copy against the live application."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reapipe.cli import _asking, _options, _target
from reapipe.cli.text.terminal import print_bytes, say, tell
from reapipe.refusal import Refusal

if TYPE_CHECKING:
    from reapipe.explore.guard import Permissions
    from reapipe.explore.target import Access


@click.command()
@_options.sourcing
@_target.reaching(calls=300)
@click.option(
    "--at-least", type=click.FloatRange(0, 100), default=0, metavar="PERCENT", help="Exit 1 if agreement is lower."
)
@click.option("--show", type=click.IntRange(0), default=10, show_default=True, help="How many differing calls to list.")
@click.option("-o", "--out", type=_options.PATH, help="Also keep the calls, as a HAR.")
@_asking.permitting
@_options.correcting
@_options.writing
@_options.common
def command(
    sources: tuple[Path, ...],
    evidence: Path | None,
    access: "Access",
    at_least: float,
    show: int,
    out: Path | None,
    permissions: "Permissions",
    dry_run: bool,
    seed: int,
    force: bool,
    cache: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Send varied calls to a live application and to its copy, and report how often they agree.

    SOURCE is one or more HARs, a bundle or a declared environment. The copy's rows are first brought into step with the
    application's. Only reads are sent unless you allow more.
    """
    from reapipe.cli.text.asking import CallProgress, DryRun, verification_text
    from reapipe.explore.applications import Live, Rehearsal
    from reapipe.explore.target import open_target
    from reapipe.explore.verifying import verify

    served = _options.served_of(sources, options, evidence, cache)
    _asking.check_askable("verify", served, permissions)
    files = _options.recipe_of(sources, options, evidence).files
    with open_target(
        access, served, stage="verify", out=None if dry_run else out, force=force, sources=files
    ) as target:
        if dry_run:
            plan = DryRun(rehearsal := Rehearsal(Live(target), access.calls), target)
            verify(served, rehearsal, permissions, plan.note, seed)
            plan.show(as_json=as_json)
            return
        with CallProgress(access.calls) as progress:
            result = verify(served, Live(target), permissions, progress.note, seed)
        if as_json:
            print_bytes(_asking.concealed_json(result, target))
        else:
            say(target.conceal(verification_text(result, show)))
    _asking.end("verify", result, permissions)
    if not (score := result.agreement.score).steps:
        raise Refusal("verify", "unsupported_target", "No call could be compared.", "Raise --calls, or allow more.")
    if score.agreement < at_least:
        tell(f"Agreement is {score.agreement:.2f}%, below {at_least:g}%.")
        raise SystemExit(1)
