import pytest

from tests.support.dialects import Copy
from tests.support.har import entry


@pytest.mark.parametrize("ids", [("1.5", "2.0", "1.10"), (1.5, 2.25, 3), (1.5, 1, 2)], ids=str)
def test_an_id_with_a_point_names_a_row_and_a_version_does_not(tmp_path, ids):
    rows = [{"id": each, "title": f"part {each}"} for each in ids]
    copy = Copy(tmp_path, entry("GET", "/api/2.0/clauses", rows), entry("GET", "/api/2.0/clauses/1.5", rows[0]))
    assert copy.tools == ["get_clauses", "get_clauses_by_id"]
    assert [copy.http.get(f"/api/2.0/clauses/{each}").json() for each in ids] == rows
