import hashlib
import json

import pytest
from msgspec.structs import replace

from reapipe.capture import Capture, read_capture
from reapipe.evidence import is_evidence, read_evidence, seal
from reapipe.refusal import Refusal
from tests.support.paths import GITEA

PARENT = "ev_" + "0" * 64
EVIDENCE = seal("inspect", {"b": 1, "a": 2}, [PARENT], {"z": [2**70, 1e-7, 1e22, 0.1], "a": "é😀"})


def saved(tmp_path, data):
    (path := tmp_path / "evidence.json").write_bytes(data)
    return path


def test_the_id_is_the_sha256_of_the_content():
    content = b'{"version":1,"operation":"x","parameters":{"a":2,"b":1},"parents":[],"result":{"z":1,"a":2}}'
    assert seal("x", {"b": 1, "a": 2}, [], {"z": 1, "a": 2}).id == "ev_" + hashlib.sha256(content).hexdigest()


@pytest.mark.parametrize(
    "change", [{"operation": "state"}, {"parameters": {}}, {"parents": ()}, {"result": {"a": "é😀"}}], ids=str
)
def test_every_part_counts_towards_the_id(change):
    assert replace(EVIDENCE, **change).id != EVIDENCE.id


def test_a_capture_comes_back_as_it_was_sealed(tmp_path):
    capture = read_capture(GITEA)
    evidence = seal("inspect", {}, (), capture)
    again = read_evidence(saved(tmp_path, evidence.bytes))
    assert (again, again.bytes) == (evidence, evidence.bytes)
    assert again.result_as(Capture) == capture


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_reformatting_keeps_the_id(tmp_path, encoding):
    text = json.dumps(json.loads(EVIDENCE.bytes), indent=2).replace("\n", "\r\n")
    path = saved(tmp_path, text.encode(encoding))
    assert is_evidence(path)
    assert read_evidence(path).bytes == EVIDENCE.bytes


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (EVIDENCE.bytes.replace(b"0.1", b"0.2"), "does not match its content"),
        (EVIDENCE.bytes.replace(b'"version":1', b'"version":2'), "version 2"),
        (EVIDENCE.bytes.replace(b'"version"', b'"extra":1,"version"'), "unknown field"),
        (EVIDENCE.bytes[:-20], "is not Evidence"),
        (b'{"log":{}}', "has no id"),
        (b"\xff\x00", "is not Evidence"),
        (b"[" * 100_000, "is not Evidence"),
        (b"", "is not Evidence"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_trusted_is_refused(tmp_path, data, cause):
    with pytest.raises(Refusal, match=cause):
        read_evidence(saved(tmp_path, data))


def test_a_har_or_a_missing_file_is_not_evidence(tmp_path):
    assert not is_evidence(GITEA)
    assert not is_evidence(tmp_path / "absent")


def test_a_result_of_another_kind_is_refused():
    with pytest.raises(Refusal, match="does not hold a capture"):
        EVIDENCE.result_as(Capture)
