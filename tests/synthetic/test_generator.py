import json
import os
import subprocess
import sys
from functools import cache

import pytest
from click.testing import CliRunner

from reapipe.capture import read_capture
from tests.support.paths import ROOT
from tests.synthetic import scoring, scripts
from tests.synthetic.__main__ import main
from tests.synthetic.app import conventions, errors, layouts, paging
from tests.synthetic.app.calls import Call
from tests.synthetic.behaviours import BEHAVIOURS
from tests.synthetic.generator import STYLES, launch
from tests.synthetic.recordings import har, write_recordings

SEEDS = range(50)
capture = cache(scripts.capture)


@cache
def probes(seed):
    return [step for name in scripts.PROBES for step in scripts.probe(seed, name)]


def test_a_seed_gives_the_same_bytes_in_another_process():
    code = "import sys; from tests.synthetic import recordings as r, scripts as s\n"
    code += "for seed in range(6): sys.stdout.buffer.write(r.har(s.capture(seed) + s.probe(seed, 'tasks')))"
    environment = os.environ | {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"}
    there = subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=environment, capture_output=True, check=True)
    assert there.stdout == b"".join(har(capture(seed) + scripts.probe(seed, "tasks")) for seed in range(6))


@pytest.mark.integration
def test_every_feature_occurs_within_fifty_seeds():
    kinds = {
        "style": STYLES,
        "casing": conventions.CASINGS,
        "ids": conventions.IDS,
        "clock": conventions.CLOCKS,
        "paging": paging.PAGINGS,
        "id_name": conventions.ID_NAMES,
        "layout": layouts.LAYOUTS,
        "addressing": ["path", "query", "body"],
        "write_answer": ["row", "terse", "echo", "nothing"],
        "controls": ["usual", "odd"],
    }
    expected = {f"{kind}:{name}" for kind, names in kinds.items() for name in names}
    expected |= {behaviour.name for behaviour in BEHAVIOURS}
    assert expected - {feature for seed in SEEDS for feature in launch(seed).features} == set()
    assert {step.error for seed in SEEDS for step in probes(seed)} == {None, *errors.KINDS}


@pytest.mark.integration
def test_probes_use_only_operations_parameters_and_errors_that_the_capture_shows():
    def uses(steps):
        return {(step.operation, name) for step in steps for name in ["", *step.parameters]}

    for seed in SEEDS:
        assert uses(probes(seed)) <= uses(step for step in capture(seed) if not step.error), seed
        assert {step.error for step in probes(seed)} <= {step.error for step in capture(seed)}, seed


def test_most_probe_steps_cannot_be_replayed():
    fresh = []
    for seed in range(10):
        recorded = {repr((step.request, step.response)) for step in capture(seed)}
        fresh += [repr((step.request, step.response)) not in recorded for step in probes(seed)]
    assert sum(fresh) > 0.7 * len(fresh)


def test_a_twin_makes_the_same_calls_and_mints_other_ids():
    seed = next(seed for seed in SEEDS if "ids:uuid" in launch(seed).features)
    first, twin = scripts.probe(seed, "tasks"), scripts.probe(seed, "tasks", twin=True)
    assert [(step.operation, step.error) for step in first] == [(step.operation, step.error) for step in twin]
    assert first[0].request == twin[0].request
    assert first[0].response != twin[0].response


def test_a_refused_call_changes_nothing():
    instance = next(each for each in map(launch, SEEDS) if "duplicate" in each.features)
    groups = instance.design.groups
    first, second = groups.rows[:2]
    before = [groups.present(row) for row in groups.rows]
    refusal = instance.app.handle(Call(groups.operations["update"], second.path, body={groups.title: first.title}))
    assert refusal.kind == "duplicate"
    assert [groups.present(row) for row in groups.rows] == before


def test_a_put_makes_a_link_once_and_a_repeated_delete_succeeds():
    instance = next(each for each in map(launch, SEEDS) if {"link_rows", "repeated_delete"} <= set(each.features))
    (links,) = [each for each in instance.app.resources if not each.id and len(each.references) == 2]
    path, role, others = links.rows[0].path, links.fields[links.title], links.rows[1:]
    for _ in range(2):
        assert instance.app.handle(Call(links.operations["delete"], path)) is None
        assert links.rows == others
    for value in role.choices:
        instance.app.handle(Call(links.operations["put"], path, body={role.name: value}))
        assert [(row.path, row.title) for row in links.rows if row not in others] == [(path, value)]


@pytest.mark.parametrize("style", STYLES)
def test_reapipe_reads_every_entry_in_order(style, tmp_path):
    seed = next(seed for seed in SEEDS if f"style:{style}" in launch(seed).features)
    for path, steps in write_recordings(seed, tmp_path).items():
        read = [(record.ordinal, record.response.status) for record in read_capture(path).records]
        assert read == list(enumerate(step.response.status for step in steps))


@pytest.mark.integration
def test_the_command_scores_seeds_and_keeps_them_as_the_corpus_is_laid_out(tmp_path):
    result = CliRunner().invoke(main, ["--seeds", "0", "--keep", str(tmp_path), "--at-least", "1"])
    assert result.exit_code == 0, result.output
    assert "over 1 seeds" in result.output
    assert "crashes 0" in result.output
    for name in ("capture.har", "probe-reads.har", "probe-reads.twin.har"):
        assert json.loads((tmp_path / "seed-0" / name).read_bytes())["log"]["entries"]


def test_a_seed_that_crashes_the_learner_scores_nothing(monkeypatch):
    monkeypatch.setattr(scoring, "learn", lambda *arguments: 1 / 0)
    result = CliRunner().invoke(main, ["--seeds", "0", "--at-least", "1"])
    assert result.exit_code == 1
    assert "ZeroDivisionError" in result.output
    assert "mean agreement 0.0%" in result.output
