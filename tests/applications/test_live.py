"""Figures measured on a live application mean something only if its capture is casual and its rows are steady."""

import pytest

from tests.applications.live import NAMES, recorded
from tests.applications.request_log import Request
from tests.support.recording import calls


@pytest.mark.integration
@pytest.mark.live
@pytest.mark.parametrize("name", NAMES)
def test_the_rows_and_the_log_show_what_was_done_after_the_capture(tmp_path, name):
    with recorded(name, tmp_path) as live:
        assert all(status < 300 for _, _, status in calls(live.capture))
        before = live.rows()
        assert live.rows() == before
        assert live.requests() == []
        live.application.restore()
        assert live.changes(before)
        assert live.requests()
        assert not any(request.is_write for request in live.requests())
        live.again()
        assert list(map(len, live.rows().values())) == list(map(len, before.values()))


@pytest.mark.parametrize(
    ("method", "path", "body", "is_write"),
    [
        ("GET", "/search?query=mutation", b"", False),
        ("DELETE", "/notes/1", b"", True),
        ("POST", "/graphql", rb'{"query": "{ posts(word: \"} mutation\") { id } }"}', False),
        ("POST", "/graphql", b'{"query": "fragment F on Tag { id } mutation { deleteTag { ...F } }"}', True),
        ("POST", "/graphql", b'[{"query": "{ tags { id } }"}, {"query": "mutation { clear }"}]', True),
        ("GET", "/graphql?query=mutation%7Bclear%7D", b"", True),
    ],
)
def test_a_write_is_told_by_its_method_or_its_document(method, path, body, is_write):
    assert Request(method, path, body).is_write == is_write
