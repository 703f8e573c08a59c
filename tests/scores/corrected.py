"""Score the corrected copies in examples/: python -m tests.scores.corrected [NAME]... [--show N]

`later` are the probes beside each example, which were recorded after its files were written. `earlier` are those beside
its capture.
"""

import shutil
import tempfile
from pathlib import Path

import click

import reapipe
from tests.applications.unpack import unpack
from tests.scores.recordings import GROUPS
from tests.scores.scoring import score, scorer, sender
from tests.support.paths import ROOT

EXAMPLES = sorted(rules.parent.name for rules in ROOT.glob("examples/*/rules.py"))


def capture_of(name):
    return GROUPS["recorded"] / name / "capture.har.gz"


def corrected(name):
    files = ROOT / "examples" / name
    return reapipe.load(capture_of(name), schema=files / "schema.toml", rules=files / "rules.py")


def scored(environment, name, probes):
    with tempfile.TemporaryDirectory() as scratch:
        packed, folder = Path(scratch, "packed"), Path(scratch, name)
        shutil.copytree(probes, packed)
        shutil.copy(capture_of(name), packed)
        unpack(packed, folder)
        return score(folder, sender(environment.served))


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(EXAMPLES), metavar="[NAME]...")
@click.option("--show", default=0, metavar="N", help="Print the first N steps that differ.")
def main(names, show):
    click.echo(f"{'':16}{'steps':>8}{'learned':>9}{'agree':>8}{'silent':>8}{'sure':>8}")
    for name in names or EXAMPLES:
        copies = reapipe.load(capture_of(name)), corrected(name)
        for label, probes in (("later", ROOT / "examples" / name), ("earlier", capture_of(name).parent)):
            before, after = (scored(copy, name, probes) for copy in copies)
            shares = "".join(
                f"{share:7.1f}%" for share in (before.agreement, after.agreement, *scorer().honesty(after.tally))
            )
            click.echo(f"{f'{name}, {label}':16}{after.tally['steps']:8} {shares}")
            click.echo("".join(f"{note}\n" for note in after.notes[:show]), nl=False)


if __name__ == "__main__":
    main()
