"""`python -m tests.benchmarks [NAME]...` prints the table of docs/speed.md, and fails if a bar is missed."""

import compileall
import os
import platform
import sys
import sysconfig

import click

import reapipe
from tests.benchmarks import builds, engine, episodes, growth, servers, states
from tests.benchmarks.figures import Figure
from tests.benchmarks.workbench import new_folder

BENCHMARKS = {
    "build": builds.build,
    "edit": builds.edit,
    "grow": builds.grow,
    "rebuild": builds.rebuild,
    "growth": growth.growth,
    "large": builds.large,
    "mcp": servers.mcp,
    "http": servers.http,
    "start": servers.start,
    "read": engine.read,
    "rows": engine.rows,
    "states": states.calls,
    "tasks": states.tasks,
    "episodes": episodes.measure,
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
def main(names):
    """Run these benchmarks, or all of them."""
    for folder in (reapipe.__path__[0], sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)  # As pip did for the peers.
    os.environ.pop("REAPIPE_CACHE", None)
    os.environ["XDG_CACHE_HOME"] = str(new_folder())
    machine = f"{os.cpu_count()} cores ({platform.machine()}), {platform.system()}, Python {platform.python_version()}"
    click.echo(f"{machine}; load average {os.getloadavg()[0]:.1f} at the start.\n")
    _row("Benchmark", "What", "reapipe", "Against", "Ratio", "Bar")
    _row(*["---"] * 6)
    missed = 0
    for name in names or BENCHMARKS:
        for figure in map(Figure.of, BENCHMARKS[name]()):
            _row(f"`{name}`", *figure.cells())
            missed += not figure.passed
    sys.exit(bool(missed))


def _row(*cells):
    click.echo(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
