"""Rewrite each SOURCE, a folder with capture.har and its probes, into OUT/NAME with nonsense for every name."""

from pathlib import Path
from statistics import mean

import click

from tests.nonsense import scoring
from tests.nonsense.recordings import write_nonsense
from tests.scores.scoring import SCORER


@click.command(help=__doc__)
@click.argument("sources", nargs=-1, required=True, type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--seed", default=0, help="Another seed gives other words.")
@click.option("--score", is_flag=True, help="Score each application as recorded and in nonsense.")
@click.option("--show", default=0, metavar="N", help="Score, and print the first N steps that differ only in nonsense.")
@click.option("--at-least", default=0.0, metavar="PERCENT", help="Score, and exit 1 below this ratio of the means.")
def main(sources, out, seed, score, show, at_least):
    score, sources = score or show or at_least, [source for source in sources if source.is_dir()]
    check(sources, out, score)
    for source in sources:
        if inexact := write_nonsense(source, out / source.name, seed):
            click.echo(f"{source.name}: {inexact} answers do not translate back exactly", err=True)
    if not score:
        return
    click.echo(f"{'application':24}{'recorded':>10}{'nonsense':>10}{'ratio':>10}")
    shares = [compare(source, out / source.name, show) for source in sources]
    recorded, nonsense = map(mean, zip(*shares, strict=True))
    print_row("mean", recorded, nonsense)
    raise SystemExit(int(ratio(recorded, nonsense) < at_least))


def check(sources, out, score):
    if not sources:
        raise click.UsageError("No SOURCE is a folder.")
    if len({source.name for source in sources}) < len(sources):
        raise click.UsageError("Two sources have the same name.")
    for source in sources:
        if not (source / "capture.har").is_file():
            raise click.UsageError(f"{source} has no capture.har.")
        if out / source.name == source:
            raise click.UsageError(f"{source} would be overwritten. Choose another OUT.")
    if score and not SCORER.is_file():
        raise click.ClickException(f"Scoring needs the outside scorer, and {SCORER} is absent.")


def compare(source, folder, show):
    (recorded, known), (nonsense, notes) = scoring.agreement(source), scoring.agreement(source, folder)
    print_row(source.name, recorded, nonsense)
    steps = {note.split()[0] for note in known}
    for note in [note for note in notes if note.split()[0] not in steps][:show]:
        click.echo(note)
    return recorded, nonsense


def ratio(recorded, nonsense):
    return 100 * nonsense / recorded if recorded else 0


def print_row(name, recorded, nonsense):
    click.echo(f"{name:24}{recorded:9.1f}%{nonsense:9.1f}%{ratio(recorded, nonsense):9.1f}%")


if __name__ == "__main__":
    main()
