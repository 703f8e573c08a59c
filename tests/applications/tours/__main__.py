"""Record a tour of a live application, or try its script there. Many call home, so leave it only loopback:

\b
    unshare -n sh -c 'ip link set lo up && python -m tests.applications.tours NAME record FOLDER'

FOLDER keeps the application's seed, the HAR, and a picture of the page on which a step failed.
"""

from pathlib import Path

import click

from tests.applications.tours.running import NAMES, chromium, record, tour_of, touring, work_through


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(NAMES))
@click.argument("job", type=click.Choice(["record", "work"]))
@click.argument("folder", type=Path)
def main(name, job, folder):
    kind, folder = tour_of(name), folder.absolute()
    with kind.application(folder, kind.application.usual_port) as application, chromium() as browser:
        if job == "record":
            record(kind, browser, application.url, folder / f"{name}.har")
            return
        with touring(kind, browser, application.url, folder) as tour:
            tour.sign_in()
            work_through(tour)
            tour.leave_mark("mark1")
            assert tour.marks() == ["mark1"]


if __name__ == "__main__":
    main()
