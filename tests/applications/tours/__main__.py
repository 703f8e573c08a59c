"""Record a tour of a live application, try its script there (`work`), or try it on the recording's `copy`.

Many applications call home, so leave it only loopback:

\b
    unshare -n sh -c 'ip link set lo up && python -m tests.applications.tours NAME record FOLDER'

FOLDER keeps the application's seed, the HAR, and a picture of the page on which a step failed.
"""

from pathlib import Path

import click

from tests.applications.tours.running import NAMES, Troubles, chromium, record, tour_of, touring, work_through
from tests.support.serving import serving


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(NAMES))
@click.argument("job", type=click.Choice(["record", "work", "copy"]))
@click.argument("folder", type=Path)
def main(name, job, folder):
    kind, folder = tour_of(name), folder.absolute()
    har = folder / f"{name}.har"
    target = serving(har, "--ui") if job == "copy" else kind.application(folder, kind.application.usual_port)
    with target as running, chromium() as browser:
        if job == "record":
            record(kind, browser, running.url, har)
            return
        with touring(kind, browser, running.browser_url if job == "copy" else running.url, folder) as tour:
            troubles = Troubles(tour)
            try:
                if job == "work":
                    tour.sign_in()
                work_through(tour)
                tour.leave_mark("mark1")
                assert tour.marks() == ["mark1"]
            finally:
                missing = running.missing() if job == "copy" else []
                click.echo("\n".join(map(str, [*sorted(troubles.errors), *troubles.escapes, *missing])))


if __name__ == "__main__":
    main()
