"""The corrected copies in examples/, on probes that were recorded after they were written."""

import pytest

from tests.scores.corrected import EXAMPLES, capture_of
from tests.support.commands import invoke
from tests.support.paths import ROOT


@pytest.mark.integration
@pytest.mark.parametrize("name", EXAMPLES)
def test_its_bundle_agrees_on_95_percent_and_its_tasks_can_be_solved(name, tmp_path):
    files = ROOT / "examples" / name
    options = "--schema", files / "schema.toml", "--rules", files / "rules.py", "--name", name
    invoke("build", capture_of(name), "out", *options, cwd=tmp_path)
    probes = sorted(files.glob("probe-*s.har.gz"))
    report = invoke("compare", "out", "--allow-rules", "--probe", *probes, "--json", cwd=tmp_path).json
    assert report["score"]["steps"] > 90
    assert (report["score"]["agreement"] >= 95, report["score"]["silent"]) == (True, 0)
    (tmp_path / "tasks.json").write_text(
        invoke("tasks", "out", "--allow-rules", "--count", 20, "--json", cwd=tmp_path).stdout
    )
    assert "20 tasks" in invoke("tasks", "out", "--allow-rules", "--from", "tasks.json", cwd=tmp_path).stdout
