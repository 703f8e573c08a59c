import json
from email.message import Message
from random import Random

import pytest

from reapipe.explore import inventing
from tests.explore.office import CASUAL, PROBE, TOKEN, Office, running
from tests.support.commands import invoke
from tests.support.har import entry, write_har
from tests.support.live_target import Seen


def record(office, calls, path):
    """Write a HAR of some calls. Its origin is not the server's, and answers nowhere."""
    headers, entries = Message(), []
    headers["Authorization"] = f"Bearer {TOKEN}"
    for method, target, *body in calls:
        reply = office.answer(Seen(method, f"/api/{target}", headers, json.dumps(*body).encode() if body else b""))
        entries.append(
            entry(
                method,
                f"http://office.invalid/api/{target}",
                reply.body,
                status=reply.status,
                sent=next(iter(body), None),
            )
        )
    return write_har(path, *entries)


@pytest.fixture
def server(tmp_path):
    """The office as its casual capture, `office.har`, left it."""
    record(Office(), PROBE, tmp_path / "probe.har")
    with running() as server:
        record(server.office, CASUAL, tmp_path / "office.har")
        yield server


@pytest.fixture
def ask(server, tmp_path, monkeypatch):
    """Run `verify` or `explore` against the office."""
    monkeypatch.setattr(inventing, "Random", lambda: Random(0))  # The mark is otherwise new in each run.
    monkeypatch.setenv("OFFICE_TOKEN", f"Bearer {TOKEN}")

    def ask(command, *options, source="office.har", status=0):
        access = ("--target", server.url, "--rate", 1e6, "--header-env", "Authorization=OFFICE_TOKEN")
        return invoke(command, source, *access, *options, cwd=tmp_path, status=status)

    return ask


@pytest.fixture
def use(server, tmp_path):
    """Put another office behind the server, and record it."""

    def use(office, calls=CASUAL):
        server.answer = server.office = office
        record(office, calls, tmp_path / "office.har")
        return office, office.rows()

    return use
