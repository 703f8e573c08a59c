"""Tasks for applications with a habit that could make one unfair."""

import pytest

import reapipe
from tests.support.har import entry, write_har
from tests.support.paths import shared
from tests.tasks.applications import application


def loaded(tmp_path, calls):
    return reapipe.load(write_har(tmp_path / "app.har", *calls))


def test_a_set_that_spans_pages_is_read_to_its_end(tmp_path):
    rows = [{"id": n, "name": f"Bulb {n * 7}", "season": ("spring", "autumn", "summer")[n % 3]} for n in range(1, 24)]
    pages = [entry("GET", f"/api/bulbs?page={n}&per_page=10", rows[10 * n - 10 : 10 * n]) for n in (1, 2, 3)]
    counts = [task for task in loaded(tmp_path, pages).tasks(12, depth=2) if task.instruction.startswith("How many")]
    assert counts
    for task in counts:
        assert {str(step.arguments["page"]) for step in task.solution} == {"1", "2", "3"}
    assert {task.expected.answer for task in counts} <= {7, 8, 15, 16}


def test_a_row_whose_key_shows_only_in_its_link_is_found():
    tasks = reapipe.load(shared("dialects", "hal", "capture.har")).tasks(12, depth=1)
    assert {step.tool.partition("_")[0] for task in tasks for step in task.solution} >= {"patch", "delete"}


def test_a_member_that_is_stored_and_cannot_be_varied_is_quoted():
    tasks = reapipe.load(shared("dialects", "bracket-forms", "capture.har")).tasks(12, depth=1)
    creates = [task.instruction for task in tasks if task.instruction.startswith("Create")]
    assert creates
    assert all('sending "metadata[owner]" as "' in instruction for instruction in creates)


@pytest.mark.integration
def test_a_delete_says_whether_it_is_for_good_where_both_can_be():
    deletes = {
        (task.instruction.startswith("Permanently"), "not permanently" in task.instruction, change.kind)
        for task in application("wordpress").tasks(100, depth=1)
        for change in task.expected.changes
        if change.required and change.table == "comments" and task.solution[-1].tool.startswith("delete")
    }
    assert deletes == {(True, False, "delete"), (False, True, "update")}


@pytest.mark.integration
def test_no_task_changes_a_row_that_the_application_may_guard():
    exchanges = [
        row for task in application("rabbitmq").tasks(48) for table, row in task.targets if table == "exchanges"
    ]
    assert exchanges
    assert [row for row in exchanges if "amq." in row] == []
    alertmanager = application("alertmanager")
    silences = alertmanager.start().call("get_silences").body
    expired = {silence["id"] for silence in silences if silence["status"]["state"] == "expired"}
    targets = {row for task in alertmanager.tasks(48) for table, row in task.targets if table == "silences"}
    assert expired and targets and not expired & targets
