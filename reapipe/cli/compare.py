"""`reapipe compare`: measure an environment against recordings of its application."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from reapipe.cli import _options
from reapipe.cli.text.differences import differing_steps
from reapipe.cli.text.terminal import print_json, say, tell

if TYPE_CHECKING:
    from reapipe.compare import Report, Score

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_PERCENT = click.FloatRange(0, 100)


@click.command()
@click.argument("source")
@click.argument("more", nargs=-1, type=_FILE, metavar="[PROBE]...")
@click.option("--probe", "probes", multiple=True, type=_FILE, help="A HAR or capture Evidence. Repeat it for several.")
@click.option("--evidence", type=_FILE, help="The capture, when SOURCE is a manifest.")
@click.option("--writes", type=click.Choice(["confirmed", "inferred"]), help="Which writes to serve.")
@click.option("--replay-only", is_flag=True, help="Measure replay, with no state.")
@_options.correcting
@_options.anonymising
@click.option("--at-least", type=_PERCENT, default=0, metavar="PERCENT", help="Exit 1 if agreement is lower.")
@click.option("--false-success", type=_PERCENT, default=100, metavar="PERCENT", help="Exit 1 if there are more.")
@click.option("--show", type=click.IntRange(0), default=10, show_default=True, help="How many differing steps to list.")
@click.option("--cache", type=click.Path(path_type=Path), help="Where finished stages are kept.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole report as JSON.")
def command(
    source: str,
    more: tuple[Path, ...],
    probes: tuple[Path, ...],
    evidence: Path | None,
    writes: Literal["confirmed", "inferred"] | None,
    replay_only: bool,
    anonymise: bool,
    at_least: float,
    false_success: float,
    show: int,
    cache: Path | None,
    as_json: bool,
    **corrections: Any,
) -> None:
    """Measure how closely an environment answers as its application did.

    SOURCE is a HAR, capture Evidence, a bundle or a declared environment, whose own probes are the default. A probe
    is a recording of other calls, begun from the same data as the capture. Nothing is sent over the network.
    """
    from msgspec.structs import replace

    from reapipe.compare import compare
    from reapipe.pipeline.recordings import read_probes
    from reapipe.pipeline.sources import recipe_for, resolve

    recipe = recipe_for(source, evidence=evidence)
    recipe = replace(recipe, anonymise=anonymise or recipe.anonymise, probes=(*probes, *more) or recipe.probes)
    recipe = replace(recipe, aliases=corrections.pop("aliases") or recipe.aliases)
    recordings = read_probes(recipe.probes, recipe)
    if not recordings:
        raise click.UsageError("Give at least one --probe.")
    if not Path(source).is_dir():  # A bundle is built already, so aliases are for its probes alone.
        corrections |= {"aliases": recipe.aliases, "probes": recipe.probes}
    served = resolve(
        source,
        evidence=evidence,
        cache=cache,
        writes=writes,
        replay_only=replay_only,
        anonymise=anonymise,
        **corrections,
    )
    report = compare(served, recordings)
    if as_json:
        print_json(report)
    else:
        say("\n".join([*_table(report), *_differences(report, show)]))
    if shortfalls := report.shortfalls(at_least, false_success):
        tell("\n".join(shortfalls))
        raise SystemExit(1)


def _table(report: "Report") -> Iterator[str]:
    weak = sorted(
        (item for item in report.tools.items() if item[1].agreement < 100), key=lambda item: item[1].agreement
    )
    probes = [(probe.name, probe.score) for probe in report.probes]
    width = max(len(name) for name, _ in [*probes, *weak[:5], ("weakest tools", None)])

    def line(name: str, score: "Score") -> str:
        shares = f"{score.agreement:8.1f}%{score.agreement_ignoring_order:15.1f}%"
        doubt = "".join(f"{'-' if share is None else f'{share:.1f}%':>8}" for share in (score.silent, score.sure))
        return f"{name:{width}}{score.steps:7}{shares}{score.false_successes:17}{doubt}"

    yield f"{'probe':{width}}  steps    agree  ignoring order  false successes  silent    sure"
    yield from (line(*probe) for probe in probes)
    yield line("all", report.score)
    if weak:
        yield "\nweakest tools"
        yield from (line(*tool) for tool in weak[:5])
    yield "\nsilent: the share of sure answers that differ. sure: the share of agreeing answers that carry no doubt."
    for probe in report.probes:
        if probe.unobserved:
            yield f"\nNot compared in {probe.name}: {_counts(probe.unobserved)}."
    if report.unobserved_bodies:
        yield f"\n{report.unobserved_bodies} steps have no recorded body, and were compared by status alone."


def _differences(report: "Report", show: int) -> Iterator[str]:
    if report.kinds:
        yield f"\nSteps that differ: {_counts(report.kinds)}."
    yield from differing_steps({probe.name: probe.steps for probe in report.probes}, show)


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in counts.items())
