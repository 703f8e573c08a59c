"""The reader on whole files: real ones, huge ones and damaged ones."""

import gzip
import json
import random
import subprocess
import sys
from contextlib import suppress

import pytest

from reapipe.capture import Capture, read_capture
from reapipe.evidence import seal
from reapipe.refusal import Refusal
from tests.support.har import entry, har
from tests.support.paths import APPLICATIONS, PIPELINES, PUBLIC_HARS, capture_of, needs_shared


def check_whole(capture):
    assert len(capture.records) + sum(capture.skipped.values()) == capture.entries
    assert seal("inspect", {}, (), capture).result_as(Capture) == capture


@pytest.mark.parametrize("application", APPLICATIONS)
def test_every_answer_of_an_example_is_read_as_recorded(application):
    path = capture_of(application)
    entries = json.loads(gzip.decompress(path.read_bytes()))["log"]["entries"]
    for raw, record in zip(entries, read_capture(path, keep_secrets=True).records, strict=True):
        text, body = raw["response"]["content"].get("text"), record.response.body
        assert body.value == (json.loads(text) if body.kind == "json" else text or None)


def test_a_browser_session_keeps_only_its_api_calls():
    capture = read_capture(PIPELINES / "mailpit" / "browser.har.gz")
    assert capture.skipped == {"ui-page-or-asset": 8, "websocket": 1}
    assert all(record.request.path.startswith("/api/") for record in capture.records)


@needs_shared
@pytest.mark.parametrize("path", sorted(PUBLIC_HARS.glob("*.har")), ids=lambda path: path.stem)
def test_no_json_answer_of_a_public_har_is_lost(path):
    capture = read_capture(path)
    check_whole(capture)
    found = sum(isinstance(record.response.body.value, dict | list) for record in capture.records)
    expected = json.loads((PUBLIC_HARS / "expected.json").read_text())[path.name]
    assert {"entries": capture.entries, "json_responses": found} == expected


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_memory_does_not_grow_with_the_assets(tmp_path):
    script = json.dumps(entry("GET", "/app.js", "f(1);" * 400_000, media_type="text/javascript")) + ","
    packed = gzip.compress(script.encode())
    ending = json.dumps(entry("GET", "/api/things", [])) + "]}}"
    path = tmp_path / "200-megabytes.har.gz"
    path.write_bytes(gzip.compress(b'{"log":{"entries":[') + packed * 100 + gzip.compress(ending.encode()))
    program = """
import re, sys
from reapipe.capture import read_capture
print(read_capture(sys.argv[1]).entries, re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1])
"""
    entries, kibibytes = map(int, subprocess.check_output([sys.executable, "-c", program, path]).split())
    assert entries == 101
    assert kibibytes < 80 * 1024


SAMPLE = har(
    entry("GET", "/api/a?token=abcdef123456", {"key": "k", "value": 1234}, headers={"Set-Cookie": "sid=abc123def456"}),
    entry("POST", "/api/é", b"\x1f\x8b\x08x", sent="a=1&password=b", sent_type="application/x-www-form-urlencoded"),
    entry("PUT", "/api/b", status=304, sent={"pin": 123456}, request_headers={"Authorization": "Basic dTpw"}),
)
SAMPLE["log"]["entries"][0]["request"] |= {"postData": {"params": [{"name": "f", "fileName": "a"}]}, "cookies": []}
SAMPLE["log"]["entries"][2]["response"] |= {"content": {"_file": "a", "size": 1}, "redirectURL": ""}
ODD_VALUES = [None, True, -1, 1e308, 10**400, float("nan"), "", "\ud800", "\0", "%", "base64", [], {}, [[]], [None]]
ODD_VALUES += ["0000-00-00", "0001-01-01T00:00:00+23:00", "http://[", {"name": None}, '{"\ud800": 1}', "x" * 5000]


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def test_fuzzed_entries_never_stop_the_reading(tmp_path):
    chance, path = random.Random(1), tmp_path / "fuzzed.har"
    for _ in range(400):
        document = json.loads(json.dumps(SAMPLE))
        for holder, key in chance.sample(list(slots(document["log"]["entries"])), 5):
            holder[key] = chance.choice(ODD_VALUES)
        path.write_text(json.dumps(document))
        capture = read_capture(path)
        assert capture.entries == 3
        check_whole(capture)


def test_fuzzed_bytes_are_read_or_refused(tmp_path):
    chance, path = random.Random(2), tmp_path / "fuzzed.har"
    plain = json.dumps(SAMPLE, ensure_ascii=False)
    forms, read = [plain.encode(), plain.encode("utf-16"), gzip.compress(plain.encode(), mtime=0)], 0
    for _ in range(600):
        data = bytearray(chance.choice(forms))
        start = chance.randrange(len(data))
        data[start : start + chance.choice([0, 1, 2, 40, 9999])] = chance.randbytes(chance.randrange(3))
        path.write_bytes(data)
        with suppress(Refusal):
            check_whole(read_capture(path))
            read += 1
    assert 0 < read < 600
