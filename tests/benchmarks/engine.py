"""The engine in this process. A warm read finds its row's rendering remembered, and a cold one renders it all."""

import json
from functools import partial

from reapipe.engine.environment import Episode
from reapipe.jsontext import dumps
from reapipe.model.exchange import Body, Request
from tests.benchmarks.episodes import with_rows
from tests.benchmarks.figures import Figure, cpu_microseconds, in_turns
from tests.benchmarks.workbench import ISSUE
from tests.support.episodes import corpus

ISSUES = ISSUE.rpartition("/")[0]
CALLS = 400
"""Enough for a run of writes to pay several times for folding its changes into the table."""


def read():
    gitea, request = corpus("gitea"), Request("GET", ISSUE)
    episode, state = gitea.start(log=False), gitea.served.environment.initial
    text, requests = dumps(_checked(gitea.served.environment.start(), request)), [request] * CALLS
    tool_calls = [gitea.served.catalog.arguments(request)] * CALLS
    parse, warm, cold, tool = map(
        min,
        in_turns(
            25,
            partial(cpu_microseconds, json.loads, [text] * CALLS),
            partial(_run, state, requests),
            partial(_run, state, requests, cold=True),
            partial(cpu_microseconds, lambda call: gitea.served.catalog.call(episode.engine, *call), tool_calls),
        ),
    )
    return [
        Figure(f"In-process read of an issue ({len(text) / 1000:.1f} KB), warm", "µs", warm, parse, "json.loads", 1.5),
        Figure("The same, cold", "µs", cold, parse, "json.loads", 2),
        Figure("The same, warm, as a tool call with its checks and its JSON", "µs", tool, parse, "json.loads"),
    ]


def rows():
    """Nearly all the rows are issues of one repository. Each call is about another issue, or makes one."""
    states = [with_rows(total).state for total in (10_000, 1000)]
    paths = [f"{ISSUES}/{number}" for number in range(1500, 1500 + CALLS)]
    reads = [Request("GET", path) for path in paths]
    kinds = {
        "Item read, warm": (reads, False),
        "Item read, cold": (reads, True),
        "Create": ([Request("POST", ISSUES, body=Body("json", {"title": path})) for path in paths], False),
        "Update": ([Request("PATCH", path, body=Body("json", {"title": "Renamed"})) for path in paths], False),
        "Delete": ([Request("DELETE", path) for path in paths], False),
    }
    figures = []
    for name, (requests, cold) in kinds.items():
        for state in states:
            _checked(Episode(corpus("gitea").served.environment, state), requests[-1])
        times = map(min, in_turns(15, *(partial(_run, state, requests, cold=cold) for state in states)))
        figures.append(Figure(f"{name}, 10,000 rows", "µs", *times, "1,000 rows", at_most=1.5))
    return figures


def _run(state, requests, *, cold=False):
    environment = corpus("gitea").served.environment
    episode = Episode(environment, state)

    def forget_and_call(request):
        environment.compiler.memory.clear()
        episode.call(request)

    return cpu_microseconds(forget_and_call if cold else episode.call, requests)


def _checked(episode, request):
    answer = episode.call(request)
    assert answer.source == "state" and answer.response.status < 300, answer
    return answer.response.body.value
