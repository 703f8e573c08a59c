"""Each recorded application keeps its floor: the share of its probes' steps on which its copy agrees."""

import tomllib

import pytest

import reapipe
from reapipe.capture import read_capture
from reapipe.compare import compare
from tests.scores.recordings import GROUPS, folders_in

FLOORS = tomllib.loads((GROUPS["recorded"] / "floors.toml").read_text(encoding="utf-8"))


@pytest.mark.integration
@pytest.mark.parametrize("folder", folders_in("recorded"), ids=lambda folder: folder.name)
def test_a_copy_keeps_its_floor(folder):
    hars = (har for har in sorted(folder.glob("probe-*.har.gz")) if ".twin" not in har.suffixes)
    report = compare(reapipe.load(folder / "capture.har.gz").served, {har.name: read_capture(har) for har in hars})
    assert report.score.agreement >= FLOORS[folder.name]
