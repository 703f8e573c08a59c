"""Chrome logs a call twice under a service worker."""

import copy
import gzip
import json
from datetime import datetime, timedelta

import pytest

from reapipe.capture import read_capture
from tests.support.har import entry
from tests.support.paths import GITEA


def via_worker(call):
    return call | {"response": call["response"] | {"_fetchedViaServiceWorker": True}}


def at(seconds, call):
    return call | {"startedDateTime": f"2026-01-01T00:00:{seconds:06.3f}Z"}


def twin_of(call, milliseconds):
    twin = copy.deepcopy(call)
    twin["response"]["content"].pop("text", None)
    twin["request"].pop("postData", None)
    started = datetime.fromisoformat(call["startedDateTime"]) + timedelta(milliseconds=milliseconds)
    return twin | {"startedDateTime": started.isoformat()}


@pytest.mark.parametrize(("step", "milliseconds"), [(1, 0), (-1, 0), (1, 3), (-1, -3)])
def test_a_doubled_capture_has_the_records_of_the_plain_one(tmp_path, step, milliseconds):
    entries = json.loads(gzip.decompress(GITEA.read_bytes()))["log"]["entries"]
    doubled = [each for call in entries for each in (via_worker(call), twin_of(call, milliseconds))[::step]]
    (tmp_path / "doubled.har").write_text(json.dumps({"log": {"entries": doubled}}))
    capture, plain = read_capture(tmp_path / "doubled.har"), read_capture(GITEA)
    assert (capture.records, capture.warnings) == (plain.records, plain.warnings)
    assert capture.skipped["service-worker-twin"] == len(plain.records)


def test_a_read_that_the_worker_answered_from_its_store_takes_the_fresh_answer(read):
    stale = via_worker(entry("GET", "/api/score", {"goals": 1}, _serviceWorkerResponseSource="cache-storage"))
    (record,) = read(at(0, stale), at(0.02, entry("GET", "/api/score", {"goals": 2}))).records
    assert record.response.body.value == {"goals": 2}


def test_calls_that_only_look_alike_stay_apart(read):
    def post(number):
        return entry("POST", "/api/goals", {"id": number}, sent={"minute": number})

    calls = at(0, via_worker(post(1))), at(0.1, post(2)), at(1, via_worker(post(3))), at(30, post(3))
    assert len(read(*calls).records) == 4
