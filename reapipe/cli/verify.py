"""`reapipe verify`: measure a copy against the live application."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reapipe.cli import _asking, _options, _target
from reapipe.cli.text.terminal import tell
from reapipe.refusal import Refusal

if TYPE_CHECKING:
    from reapipe.explore.safety.permissions import Permissions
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
    from reapipe.cli.text.asking import verification_text
    from reapipe.explore.verifying import verify
    from reapipe.pipeline.relearning import capture_in

    sources = tuple(map(capture_in, sources)) if len(sources) > 1 else sources
    _asking.check_askable("verify", served := _options.served_of(sources, options, evidence, cache), permissions)
    files, kept = _options.recipe_of(sources, options, evidence).files, None if dry_run else out
    with _asking.target_for("verify", access, served, permissions, out=kept, force=force, sources=files) as target:
        if dry_run:
            _asking.rehearse(verify, served, target, permissions, seed, as_json)
            return
        with _asking.live_run(served, target, permissions, seed) as run:
            result = verify(run)
        _asking.report(result, verification_text(result, show), target, as_json)
    _asking.end("verify", result, permissions)
    if not (score := result.agreement.score).steps:
        raise Refusal("verify", "invalid_request", "No call could be compared.", "Raise --calls, or allow more.")
    if not score.agreement >= at_least:
        tell(f"Agreement is {score.agreement:.2f}%, below {at_least:g}%.")
        raise SystemExit(1)
