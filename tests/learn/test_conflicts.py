"""Several captures make one environment, and what they disagree on is reported."""

import pytest

from tests.support.har import entry, write_har
from tests.support.learning import Copy

NOTES = [{"id": 1, "title": "Buy flour"}, {"id": 2, "title": "Call the bank"}, {"id": 3, "title": "Mend the fence"}]
RENAMED = {"id": 2, "title": "Ring the bank"}
BEFORE, AFTER = entry("GET", "/api/notes", NOTES), entry("GET", "/api/notes", [NOTES[0], RENAMED, NOTES[2]])


@pytest.fixture
def conflicts(tmp_path):
    def of(*captures):
        dated = [
            [call | {"startedDateTime": f"2026-01-0{day}T00:00:0{second}Z"} for second, call in enumerate(calls)]
            for day, calls in enumerate(captures, 1)
        ]
        return Copy(*(write_har(tmp_path / f"{n}.har", *calls) for n, calls in enumerate(dated))).model.conflicts

    return of


def test_a_cell_that_differs_is_a_conflict(conflicts):
    assert conflicts([BEFORE], [AFTER]) == (
        'notes 2: title is "Call the bank" in capture 1 (record 0), but "Ring the bank" in capture 2 (record 1)',
    )


def test_a_write_explains_a_difference(conflicts):
    assert conflicts([BEFORE], [entry("PATCH", "/api/notes/2", RENAMED, sent={"title": RENAMED["title"]}), AFTER]) == ()


def test_a_column_that_drifts_within_a_capture_is_no_conflict(conflicts):
    assert conflicts([BEFORE, AFTER], [BEFORE]) == ()


def test_a_row_that_only_the_earlier_capture_has_is_a_conflict(conflicts):
    found, missing = entry("GET", "/api/notes/3", NOTES[2]), entry("GET", "/api/notes/3", {"error": "gone"}, status=404)
    assert conflicts([BEFORE, found], [missing]) == ("notes 3 is in capture 1 (record 1), but missing in capture 2",)
