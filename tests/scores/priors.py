"""Measure what each prior earns: the probe steps that agree with it, less those that agree without it.

Each NAME is a group of recordings or one of them. By default all are measured, with no repairs.
"""

from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

import click

from reapipe.learn.priors import NAMES
from tests.scores.recordings import GROUPS, folders_named
from tests.scores.scoring import score_copy, scorer


@click.command(help=__doc__)
@click.argument("names", nargs=-1, metavar="[NAME]...")
def main(names):
    scorer()
    folders = [folder for name in names or GROUPS for folder in folders_named(name)]
    earnings = defaultdict(dict)
    with ProcessPoolExecutor() as pool:
        for folder, earned in zip(folders, pool.map(measure, folders), strict=True):
            for prior, steps in earned.items():
                earnings[prior][folder.name] = steps
    click.echo(f"{'prior':24}{'applies':>8}{'earns':>8}")
    for prior in sorted(NAMES, key=lambda prior: -sum(earnings[prior].values())):
        where = ", ".join(f"{name} {steps:+}" for name, steps in earnings[prior].items() if steps)
        click.echo(f"{prior:24}{len(earnings[prior]):8}{sum(earnings[prior].values()):+8}  {where}")


def measure(folder):
    """The steps that each prior earns in one recording, if it changes the model at all."""
    whole = score_copy(folder, ["repair"])
    scores = {prior: score_copy(folder, ["repair", prior]) for prior in NAMES if prior in whole.priors}
    return {prior: whole.tally["agree"] - score.tally["agree"] for prior, score in scores.items()}


if __name__ == "__main__":
    main()
