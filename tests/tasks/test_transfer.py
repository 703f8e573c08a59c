"""Reference solutions, found in the copy, run against the real application."""

import random

import msgspec
import pytest

import reapipe
from reapipe.tasks import arguments_of
from reapipe.training.tasks.marking import mark
from tests.applications.gitea import Gitea
from tests.applications.mailpit import Mailpit
from tests.applications.scripts.__main__ import record
from tests.tasks import live

pytestmark = [pytest.mark.integration, pytest.mark.live]

SAMPLE = 100


def failure_of(task, environment, application, rows_of, start):
    """Why the solution does not work in the application, or None."""
    application.restore()
    bodies = []
    for step in task.solution:
        request = environment.start().call(step.tool, arguments_of(step, bodies)).request
        response = application.api.request(request.method, request.path, params=request.query, json=request.body.value)
        if response.is_error:
            return f"{step.tool} answered {response.status_code}: {response.text[:200]}"
        bodies.append(
            response.json() if "json" in response.headers.get("content-type", "") and response.content else None
        )
    return ", ".join(mark(msgspec.to_builtins(task.expected), start, rows_of(application.api))["missed"]) or None


@pytest.mark.parametrize(
    ("kind", "session", "rows_of"),
    [(Gitea, live.use_gitea, live.gitea_rows), (Mailpit, live.use_mailpit, live.mailpit_rows)],
    ids=["gitea", "mailpit"],
)
def test_solutions_make_the_required_change_in_the_real_application(tmp_path, kind, session, rows_of):
    with kind(tmp_path) as application:
        start = rows_of(application.api)
        record(application, session, tmp_path / "live.har")
        environment = reapipe.load(tmp_path / "live.har", name="live")
        tasks = random.Random(0).sample([task for task in environment.tasks(240) if task.expected.changes], SAMPLE)
        idle = [mark(msgspec.to_builtins(task.expected), start, start)["value"] for task in tasks]
        failures = {task.instruction: failure_of(task, environment, application, rows_of, start) for task in tasks}
    failures = {instruction: why for instruction, why in failures.items() if why}
    long = sum(len(task.solution) >= 8 for task in tasks)
    print(f"{SAMPLE - len(failures)} of {SAMPLE} transfer, and {long} have eight calls or more", failures)
    assert set(idle) == {0}
    assert long >= SAMPLE / 3
    assert len(failures) <= SAMPLE * 0.02
