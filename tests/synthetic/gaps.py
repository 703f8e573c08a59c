"""Score generated applications that were recorded twice, by what happened to their data in between.

The first capture makes each write once and no mistake. The second lists everything, and then plays every scene.
"""

import tempfile
from pathlib import Path
from random import Random
from statistics import mean

import click

from reapipe import compare
from reapipe.capture import read_capture
from tests.synthetic import scripts
from tests.synthetic.client import Client
from tests.synthetic.generator import launch
from tests.synthetic.recordings import har
from tests.synthetic.scoring import build

LATER_RUN = 100


def _unchanged(seed, instance):
    instance.app.wait(3600 * LATER_RUN)
    return instance


def _edited(seed, instance):
    instance.app.wait(3600 * LATER_RUN)
    scripts.play(instance, Client(instance.app, None, instance.scenes, Random(f"{seed} gap"), careful=False), "write")
    instance.app.wait(3600)
    return instance


GAPS = {
    "unchanged": _unchanged,
    "edited": _edited,
    "reset": lambda seed, _: launch(seed, LATER_RUN),
    "reseeded": lambda seed, _: launch(seed, LATER_RUN, seeding=1),
    "other": lambda seed, _: launch(seed, LATER_RUN, seeding=1, data="other data"),
}


def captures(seed, gap):
    """The steps of the first capture, and those of the second unless `gap` is None."""
    instance = launch(seed)
    first = scripts.visit(instance, Random(f"{seed} first"), "read", "write")
    if gap is None:
        return [first]
    return [first, scripts.visit(GAPS[gap](seed, instance), Random(f"{seed} second"), "read", "write", "error")]


def measure(seed, gap, folder):
    """The percentages of the probes' steps and of the captures' own calls on which the copy agrees."""
    served = build(*(_write(folder / f"{place}.har", steps) for place, steps in enumerate(captures(seed, gap))))
    probes = {name: read_capture(_write(folder / "probe.har", scripts.probe(seed, name))) for name in scripts.PROBES}
    own = compare.check(served).steps
    return compare.compare(served, probes).score.agreement, 100 * mean(step.agrees for step in own)


def _write(path, steps):
    path.write_bytes(har(steps))
    return path


@click.command(help=__doc__)
@click.option("--seeds", default=10, metavar="N", help="Take the first N seeds.")
def main(seeds):
    gaps, rows = [None, *GAPS], []
    click.echo(f"{'probes/check':12}" + "".join(f"{gap or 'alone':>14}" for gap in gaps))
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(seeds):
            rows.append([measure(seed, gap, Path(folder)) for gap in gaps])
            _print_row(f"seed {seed}", rows[-1])
    _print_row("mean", [map(mean, zip(*column, strict=True)) for column in zip(*rows, strict=True)])


def _print_row(name, scores):
    click.echo(f"{name:12}" + "".join(f"{f'{probes:.1f}/{own:.1f}':>14}" for probes, own in scores))


if __name__ == "__main__":
    main()
