"""Score copies that are built in this process.

Each NAME is a group (corpus, harder, recorded, dialects, examples), a recording in one, or a folder.
"""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import mean

import click

from reapipe.learn.priors import NAMES
from tests.scores.recordings import folders_named
from tests.scores.scoring import score_copy, scorer


@click.command(help=__doc__)
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@click.option("--without", multiple=True, type=click.Choice([*NAMES, "repair"]), help="Leave a prior out.")
@click.option("--show", default=0, metavar="N", help="Print the first N steps that differ.")
def main(names, without, show):
    scorer()
    click.echo(f"{'':24}{'agree':>8}{'silent':>8}{'sure':>8}{'false':>8}{'build':>8}")
    with ProcessPoolExecutor() as pool:
        for name in names:
            folders, scores = folders_named(name), []
            for folder, score in zip(folders, pool.map(partial(score_copy, without=without), folders), strict=True):
                print_row(folder.name, [score])
                click.echo("".join(f"{note}\n" for note in score.notes[:show]), nl=False)
                scores.append(score)
            if len(scores) > 1:
                print_row(f"all {name}", scores)


def print_row(name, scores):
    """Agreement is a mean over applications, and the build is the slowest."""
    tally = sum((score.tally for score in scores), Counter())
    shares = (
        mean(score.agreement for score in scores),
        *scorer().honesty(tally),
        100 * tally["invented"] / tally["steps"],
    )
    click.echo(f"{name:24}{''.join(f'{share:7.1f}%' for share in shares)}{max(s.seconds for s in scores):7.1f}s")


if __name__ == "__main__":
    main()
