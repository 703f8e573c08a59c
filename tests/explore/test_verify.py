"""`reapipe verify` measures a copy against the application as it is now."""

import pytest

from tests.explore.office import TOKEN
from tests.support.live_target import Reply


def differing(result):
    return [step for step in result["steps"] if step["differences"]]


def about_rows(result):
    """The differences that are not about whether a call is refused."""
    return [step for step in differing(result) if step["differences"][0]["kind"] not in ("status", "refused")]


def test_it_reports_each_tool_with_an_interval_and_the_differences(ask, server):
    done = ask("verify", "--allow-writes", "--calls", 120)
    result = ask("verify", "--allow-writes", "--calls", 120, "--json").json

    whole = result["agreement"]
    assert 0 < whole["low"] < whole["score"]["agreement"] < whole["high"] < 100
    assert whole["score"]["steps"] == result["calls"] - result["unjudged"] == len(result["steps"])
    assert sum(tool["score"]["steps"] for tool in result["tools"].values()) == whole["score"]["steps"]
    assert {"post_tasks", "get_projects_by_id", "delete_tasks"} <= result["tools"].keys()
    assert "95% interval" in done.stdout and "application 404" in done.stdout


def test_rows_that_have_changed_since_the_capture_are_no_difference(ask, server):
    office = server.office
    del office.tasks[12], office.tasks[15], office.tasks[16], office.projects[3]
    office.projects[2]["name"] = "Scullery"
    office.projects[27] = {"id": 27, "name": "Porch"}
    office.tasks[29] = office.tasks[14] | {"id": 29, "title": "Sweep the step", "project_id": 27}
    office.settings["theme"] = "sepia"

    result = ask("verify", "--calls", 120, "--json").json

    assert result["is_in_step"] and result["agreement"]["score"]["agreed"] > 60
    assert not about_rows(result)


def test_at_least_catches_an_application_that_has_drifted(ask, server):
    ask("verify", "--calls", 80, "--at-least", 70)

    def renaming(seen):
        reply = server.office.answer(seen)
        if isinstance(reply.body, list):
            return Reply(
                200,
                [
                    {name.replace("name", "label").replace("effort", "size"): cell for name, cell in row.items()}
                    for row in reply.body
                ],
            )
        return reply

    server.office.hook = renaming
    done = ask("verify", "--calls", 80, "--at-least", 70, status=1)

    assert "below 70%" in done.stderr and "missing-field /0/" in done.stdout


@pytest.mark.parametrize("moved", [Reply(301, (), {"Location": "/api/v2/tasks"}), Reply(200, "<html>Moved</html>")])
@pytest.mark.integration
def test_a_route_that_has_moved_is_a_difference(ask, server, moved):
    server.office.hook = lambda seen: moved if seen.path.startswith("/api/tasks") else None

    result = ask("verify", "--calls", 60, "--at-least", 70, "--json", status=1).json

    assert result["tools"]["get_tasks"]["score"]["agreed"] == 0


@pytest.mark.integration
def test_it_measures_what_an_exploration_gained(ask, tmp_path):
    before = ask("verify", "--allow-writes", "--calls", 150, "--json").json["agreement"]
    ask("explore", "--allow-writes", "--calls", 300, "--seed", 1)
    after = ask("verify", "explored.har", "--allow-writes", "--calls", 150, "--json").json["agreement"]

    assert after["low"] > before["high"]


def test_nothing_to_compare_is_an_error(ask):
    assert "No call could be compared" in ask("verify", "--exclude", "*", status=1).stderr


def test_a_credential_that_an_answer_repeats_is_not_printed(ask, server):
    server.office.hook = lambda seen: (
        Reply(200, {"theme": f"for {TOKEN}", "by": TOKEN}) if "settings" in seen.path else None
    )

    done = ask("verify", "--calls", 80, "--show", 100)

    assert "missing-field /by" in done.stdout and TOKEN not in done.stdout
