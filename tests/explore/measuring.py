"""Measure `explore` and `verify` against live applications. Many call home, so leave them only loopback:

\b
    unshare -n sh -c 'ip link set lo up && python -m tests.explore.measuring gitea mailpit'

Misses and false successes are those of `reapipe compare` on four probes. The random calls are those of `verify`.
"""

import json
import tempfile
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import click

from tests.applications.live import HELD_OUT, NAMES, recorded
from tests.support.commands import reapipe

CALLS = 500


class Misses(NamedTuple):
    steps: int
    misses: int
    false_successes: int

    @property
    def agreement(self):
        return 100 - 100 * self.misses / self.steps


class Measures(NamedTuple):
    casual: Misses
    explored: Misses
    at_random: Misses
    verified_casual: float
    verified_explored: float


def ask(live, command, *arguments):
    """The JSON result of `verify` or `explore`."""
    headers = [part for name, value in live.application.headers.items() for part in ("--header", f"{name}: {value}")]
    access = ("--target", live.application.url, "--rate", 1000, *headers)
    return reapipe(command, live.capture, *arguments, *access, "--force", "--json", cwd=live.capture.parent).json


def probed(live, *more):
    folder = live.capture.parent
    (folder / "pipelines").mkdir(exist_ok=True)
    captures = json.dumps([str(folder / path) for path in (live.capture, *more)])
    (folder / "pipelines/live.toml").write_text(f'[[environment]]\nname = "live"\ncaptures = {captures}\n')
    score = reapipe("compare", "live", "--probe", *live.probes, "--json", cwd=folder).json["score"]
    return Misses(score["steps"], score["steps"] - score["agreed"], score["false_successes"])


def measure(name, folder, seed=0, leave="--disposable"):
    """Each way of asking begins where a fresh capture ends."""
    options = (leave, "--calls", CALLS, "--seed", seed)
    with recorded(name, folder) as live:
        verified_casual = ask(live, "verify", *options, "--out", "random.har")
        at_random = probed(live, "random.har")
        live.again()
        ask(live, "explore", *options, "--out", "explored.har")
        verified_explored = ask(live, "verify", "explored.har", *options)
        verified = (one["agreement"]["score"]["agreement"] for one in (verified_casual, verified_explored))
        return Measures(probed(live), probed(live, "explored.har"), at_random, *verified)


def removed(measures, way):
    """The mean percentage of the casual copy's misses that some further calls remove."""
    return mean(100 - 100 * getattr(one, way).misses / one.casual.misses for one in measures)


def line(name, one):
    counts = "".join(f"{way.misses:7} /{way.false_successes:3}" for way in (one.casual, one.explored, one.at_random))
    pairs = ((one.verified_casual, one.casual), (one.verified_explored, one.explored))
    return f"{name:10}{one.casual.steps:6}{counts}" + "".join(
        f"{own:8.0f} /{probe.agreement:4.0f}" for own, probe in pairs
    )


HEADING = (
    f"{'':16}{'misses / false successes':^36}{'verify / probes':^28}\n"
    f"{'':10}{'steps':>6}{'casual':>12}{'explored':>12}{'random':>12}{'casual':>14}{'explored':>14}"
)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice([*NAMES, *HELD_OUT]))
@click.option("--seed", default=0)
@click.option("--allow-writes", "leave", flag_value="--allow-writes", help="In place of --disposable.")
@click.option("--keep", type=Path, help="A folder in which to keep the seeds, the probes and the recordings.")
def main(names, seed, leave, keep):
    click.echo(HEADING)
    found = []
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)  # Some applications refuse to run as root.
        for name in names or NAMES:
            found.append(measure(name, (keep or Path(scratch)) / name, seed, leave or "--disposable"))
            click.echo(line(name, found[-1]))
    click.echo(
        f"Misses removed: {removed(found, 'explored'):.0f}% explored, {removed(found, 'at_random'):.0f}% at random"
    )


if __name__ == "__main__":
    main()
