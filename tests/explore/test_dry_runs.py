"""Every question can be put to every sort of application. The copy stands in for it."""

import pytest

from tests.support.commands import invoke
from tests.support.live_target import application
from tests.support.paths import ROOT

pytestmark = pytest.mark.integration


@pytest.mark.parametrize(
    ("capture", "purposes"),
    [
        ("pipelines/mailpit", {"a duplicate value", "a wrong type"}),
        ("pipelines/json-graphql-server", {"a missing member", "a row that does not exist"}),
        ("tests/applications/recordings/eve", {"an outdated version", "the limits of a number"}),
        (
            "tests/applications/recordings/datasette",
            {"several rows in one create", "a number that the application may measure"},
        ),
    ],
)
def test_a_first_round_asks_what_fits_the_application(capture, purposes, tmp_path):
    with application() as server:
        options = ("--target", server.url, "--allow-writes", "--calls", 1200, "--dry-run", "--json")
        calls = invoke("explore", ROOT / capture / "capture.har.gz", *options, cwd=tmp_path).json["calls"]

    assert purposes <= {call["purpose"].partition(":")[0] for call in calls}
    assert all(call["request"].split()[1].startswith(server.url) for call in calls) and not server.seen
