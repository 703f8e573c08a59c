"""Each application is recorded in Chromium and stopped. The same script then clicks through its copy."""

from contextlib import ExitStack
from typing import NamedTuple

import pytest

from tests.applications.tours.running import NAMES, Troubles, chromium, record, tour_of, touring, work_through
from tests.support.commands import reapipe
from tests.support.serving import serving

pytestmark = [pytest.mark.integration, pytest.mark.live]

CONTEXTS = 20


class Original(NamedTuple):
    bundle: str
    errors: set


def on_the_application(kind, browser, folder):
    with kind.application(folder) as application:
        record(kind, browser, application.url, folder / "capture.har")
        application.restore()
        with touring(kind, browser, application.url, folder) as tour:
            tour.sign_in()
            troubles = Troubles(tour)
            work_through(tour)
    reapipe("build", "capture.har", "bundle", "--ui", "--name", "copy", cwd=folder)
    return Original(folder / "bundle", troubles.errors)


def works_and_resets(kind, browser, folder, server, original):
    (episode,) = server.episodes("start", [{}])
    with touring(kind, browser, episode["browser_url"], folder) as tour:
        troubles = Troubles(tour)
        work_through(tour)
        server.episodes("reset", [episode["id"]])
        tour.expect_seed()
    assert troubles.escapes == set()
    assert troubles.errors <= original.errors
    assert [gap for gap in server.missing() if gap["kind"] == "call"] == []


def keeps_contexts_apart(kind, browser, folder, server):
    urls = [episode["browser_url"] for episode in server.episodes("start", [{"count": CONTEXTS}])]
    with ExitStack() as contexts:
        tours = [contexts.enter_context(touring(kind, browser, url, folder)) for url in urls]
        for number, tour in enumerate(tours):
            tour.leave_mark(f"mark{number}")
        assert [tour.marks() for tour in tours] == [[f"mark{number}"] for number in range(CONTEXTS)]


@pytest.mark.parametrize("name", NAMES)
def test_the_copy_passes_the_application_s_script(name, tmp_path):
    kind = tour_of(name)
    with chromium() as browser:
        original = on_the_application(kind, browser, tmp_path)
        with serving(original.bundle, "--ui") as server:
            works_and_resets(kind, browser, tmp_path, server, original)
            keeps_contexts_apart(kind, browser, tmp_path, server)
            print(name, "errors on the application:", sorted(original.errors), "missing:", server.missing())
