"""A capture with too many bytes of bodies is refused before they are parsed."""

import json
import tracemalloc

import pytest

from reapipe.capture import Limits, read_capture
from reapipe.refusal import Refusal
from tests.support.har import entry, write_har

ROWS = json.dumps([{"a": {}}] * 2000)
CALLS = [entry("GET", f"/api/rows/{number}", ROWS.encode(), media_type="application/json") for number in range(64)]


def test_refusing_takes_less_memory_than_the_parsed_bodies_would(tmp_path):
    har = write_har(tmp_path / "large.har", *CALLS)
    tracemalloc.start()
    try:
        one = json.loads(ROWS)
        each = tracemalloc.get_traced_memory()[0]
        with pytest.raises(Refusal, match=r"inspect: resource_constraint.*bytes of API bodies"):
            read_capture(har, limits=Limits(kept_bytes=64 * len(ROWS) - 1))
        assert len(one) == 2000 and tracemalloc.get_traced_memory()[1] < 32 * each
    finally:
        tracemalloc.stop()


def test_a_capture_at_the_limit_is_read_whole_and_what_is_not_kept_does_not_count(read):
    cut = entry("GET", "/api/cut", ROWS[:-4].encode(), media_type="application/json")
    asset = entry("GET", "/app.js.map", ROWS.encode(), media_type="application/json")
    capture = read(*CALLS[:3], cut, asset, limits=Limits(kept_bytes=3 * len(ROWS)))
    assert [record.response.body.value for record in capture.records] == [json.loads(ROWS)] * 3 + [None]
