import json

import pytest

from reapipe.record.placeholders import fill_json
from reapipe.record.scenario import Scenario, read_scenario
from reapipe.refusal import Refusal

START = {"start_url": "http://notes.test/é"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_any_encoding_reads_the_same(tmp_path, encoding):
    (tmp_path / "s.json").write_bytes(json.dumps(START, ensure_ascii=False, indent=1).encode(encoding))
    assert read_scenario(tmp_path / "s.json") == Scenario(**START)


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"action": []}, "unknown key 'action' (try actions)"),
        ({"actions": [{"action": "click"}]}, "/actions/0: locator is missing"),
        ({"actions": [{"action": "tap"}]}, "/actions/0: Input tag 'tap'"),
        ({"actions": [{"action": "request", "path": "api"}]}, "/actions/0/path"),
        ({"actions": [{"action": "request", "path": "/", "json": 1, "text": "1"}]}, "one of json, form and text"),
        ({"actions": [{"action": "click", "locator": "a", "save": {"id": "/id"}}]}, "need awaits"),
        ({"actions": [{"action": "request", "path": "/${id}", "save": {"id": "/id"}}]}, "step 1 (request) uses 'id'"),
        (
            {"actions": [{"action": "fill", "locator": "a", "value": {"source": "secret", "secret_id": "p"}}]},
            "uses 'p'",
        ),
        ({"capture": {"network": {"response_body": False, "header_values": False}}}, "nothing to build from"),
        ({"start_url": "notes.test"}, "needs http://"),
        ({"actions": [{"action": "request", "path": "/{saved:a.b}"}]}, "uses 'a.b'"),
        ({"actions": [{"action": "request", "path": "/", "save": [{"name": "a"}]}]}, "json_pointer is missing"),
        ({"storage": {"cookies": {"sid": "${sid}"}}}, "storage uses 'sid'"),
        ({"storage": {"cookies": {"sid": {"source": "cookie", "name": "a"}}}}, "only texts and secrets"),
        ({"version": 2}, "/version"),
    ],
)
def test_a_fault_is_named_before_any_browser_starts(members, cause):
    with pytest.raises(Refusal) as refused:
        Scenario.parse(START | members, "record", "It")
    assert cause in refused.value.cause


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "line 1"), (b'{"a": 1, "a": 2}', "'a' twice"), (b"\x81\x8d\x90", "not text"), (b"[]", "not valid")],
)
def test_a_file_that_is_no_scenario_is_refused(tmp_path, content, cause):
    (tmp_path / "s.json").write_bytes(content)
    with pytest.raises(Refusal, match=cause):
        read_scenario(tmp_path / "s.json")


def test_a_placeholder_alone_keeps_its_type_and_a_doubled_dollar_is_text():
    template = {"id": "${id}", "notes": ["note ${id}", "$${id}", "$5 {id}"]}
    assert fill_json(template, {"id": 7}) == {"id": 7, "notes": ["note 7", "${id}", "$5 {id}"]}
