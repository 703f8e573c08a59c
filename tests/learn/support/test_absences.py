"""A read of a parent's newest row is doubted where there is none, since no recorded call showed what happens then."""

from tests.support.garden import doubts
from tests.support.har import entry, write_har
from tests.support.learning import Copy

JOBS = [{"id": number, "name": name} for number, name in enumerate(("Backup", "Digest", "Import", "Sweep"), 70)]
RUNS = [{"id": 500 + n, "job_id": job, "note": f"Run {'ABCDEF'[n]}"} for n, job in enumerate((70, 71, 70, 72, 71, 72))]


def test_the_newest_row_is_sure_where_there_is_one_and_doubted_where_there_is_none(tmp_path):
    newest = {run["job_id"]: run for run in RUNS}
    calls = (
        entry("GET", "/api/jobs", JOBS),
        entry("GET", "/api/runs", RUNS),
        *(entry("GET", f"/api/jobs/{job}/runs/latest", run) for job, run in newest.items()),
    )
    copy = Copy(write_har(tmp_path / "jobs.har", *calls))

    some, none = (copy.answer("GET", f"/api/jobs/{job}/runs/latest") for job in (70, 73))

    assert (some.response.body.value, doubts(some)) == (newest[70], {})
    assert doubts(none) == {"novel": {""}}
