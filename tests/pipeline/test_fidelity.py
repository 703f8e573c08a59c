import pytest

from tests.support.commands import doit, invoke, shop_calls
from tests.support.har import entry, write_har
from tests.support.paths import ROOT


def gate(project, *lines):
    text = "\n".join(["[[environment]]", 'capture = "shop.har"', 'probes = "probes/{file}-*.har"', *lines])
    (project / "pipelines/environments.toml").write_text(text)


def test_the_verdict_follows_the_limits_and_a_cached_failure_still_fails(project):
    refused = entry("GET", "http://127.0.0.1:8000/api/items/1", {"error": "locked"}, status=403)
    write_har(project / "pipelines/probes/shop-reads.har", *shop_calls()[:3], refused)

    gate(project, "at_least = 75", "false_success = 25")
    done = doit("compare", "json=1", cwd=project)
    (row,) = done.json["environments"]
    assert (row["steps"], row["agreement"], row["false_success"], row["status"]) == (4, 75, 25, "ok")
    assert "fidelity:shop" in done.ran
    head, cells = (line.split() for line in doit("compare", cwd=project).stdout.splitlines())
    assert (head[-3:-1], cells[-3:-1]) == (["Silent", "Sure"], ["25.0%", "100.0%"])

    gate(project, "at_least = 76", "false_success = 0")
    done = doit("compare", cwd=project, status=1)
    assert done.ran == {"compare:shop"}
    assert "below 76%" in done.stderr
    assert "above 0%" in done.stderr

    write_har(project / "pipelines/probes/shop-reads.har", *shop_calls()[:3])
    assert doit("compare", cwd=project).ran == {"fidelity:shop", "compare:shop"}


def test_missing_probes_fail_the_gate_but_not_the_build(project):
    assert "No environment has probes" in doit("compare", cwd=project, status=1).stderr
    gate(project)
    assert "Cannot read pipelines/probes/shop-*.har" in doit("compare", cwd=project, status=1).stderr
    invoke("build", "shop", cwd=project)


def test_a_fault_in_the_learner_gives_replay_which_fails_the_gate(project, monkeypatch):
    monkeypatch.setattr("reapipe.learn.learn", lambda *_, **__: {}["a secret"])
    write_har(project / "pipelines/probes/shop-reads.har", *shop_calls()[:3])
    gate(project)
    done = invoke("build", "shop", "--json", cwd=project)
    assert (done.json["coverage"], done.json["state"]["served"], done.json["tool_count"]) == (None, False, 3)
    assert "KeyError" in done.json["warnings"][-1]["message"]
    assert "a secret" not in done.stdout
    assert "fallen back to replay" in doit("compare", cwd=project, status=1).stderr


@pytest.mark.integration
def test_every_example_meets_its_floor_and_its_ceiling(tmp_path):
    rows = doit("compare", "json=1", f"cache={tmp_path}", cwd=ROOT).json["environments"]
    assert len(rows) == len(list(ROOT.glob("pipelines/*/capture.har.gz")))
    assert sum(row["agreement"] for row in rows) / len(rows) >= 85
