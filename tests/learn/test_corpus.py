"""What must hold of the corpus: its own calls replay, its writes are served, and fewer reads do little harm."""

import gzip
import json
from random import Random
from statistics import mean

import pytest

import reapipe
from reapipe.capture import read_capture
from reapipe.compare import compare
from tests.support.episodes import corpus
from tests.support.paths import APPLICATIONS, capture_of, probes_of


@pytest.mark.integration
@pytest.mark.parametrize("application", APPLICATIONS)
def test_a_captures_own_calls_replay(application):
    report = compare(corpus(application).served, {"capture": read_capture(capture_of(application))})
    # Mailpit works out each message's size from text that the capture does not hold.
    assert report.score.agreement >= (90 if application == "mailpit" else 95)


def test_the_writes_that_succeeded_are_served():
    entries = [
        entry for application in APPLICATIONS for entry in corpus(application).served.environment.coverage.values()
    ]
    writes = [entry for entry in entries if entry.writes and entry.reason != "no-call"]
    assert mean(entry.from_state for entry in writes) >= 0.9


def with_fewer_reads(application, folder):
    """The capture without a third of the entries that hold only successful reads."""
    environment = corpus(application).served.environment
    entries = {int(ordinal) for ordinal in environment.recordings.by_ordinal}
    kept = {
        int(record.ordinal)
        for tool, records in environment.recordings.of.items()
        for record in records
        if environment.coverage[tool].writes or record.response.status >= 400
    }
    reads = sorted(entries - kept)
    har = json.loads(gzip.decompress(capture_of(application).read_bytes()))
    assert len(har["log"]["entries"]) == len(entries)
    dropped = set(Random(application).sample(reads, len(reads) // 3))
    har["log"]["entries"] = [call for ordinal, call in enumerate(har["log"]["entries"]) if ordinal not in dropped]
    path = folder / f"{application}.har"
    path.write_text(json.dumps(har), encoding="utf-8")
    return reapipe.load(path)


def score(environment, application):
    return compare(environment.served, {path.name: read_capture(path) for path in probes_of(application)}).score


@pytest.mark.integration
def test_a_third_fewer_reads_cost_some_agreement_and_add_no_false_success(tmp_path):
    whole = [score(corpus(application), application) for application in APPLICATIONS]
    thinned = [score(with_fewer_reads(application, tmp_path), application) for application in APPLICATIONS]
    assert mean(each.agreement for each in thinned) >= 2 / 3 * mean(each.agreement for each in whole)
    assert sum(each.false_successes for each in thinned) <= sum(each.false_successes for each in whole)
