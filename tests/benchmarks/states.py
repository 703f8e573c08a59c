"""Calls in a state of 100,000 rows against the same in one of 1,000, and tasks against the build of their copy."""

import gc
import time
from functools import cache, partial

from reapipe.engine.environment import Episode
from reapipe.engine.state import RowSet
from reapipe.model.exchange import Body, Request
from reapipe.model.values import IDENTITY, POSITION
from tests.benchmarks.episodes import with_rows
from tests.benchmarks.figures import Figure, in_turns
from tests.benchmarks.workbench import ISSUE
from tests.support.episodes import corpus

ISSUES = ISSUE.rpartition("/")[0]
LABELS = ISSUES.replace("issues", "labels")
CALLS, FIRST_LABEL = 90, 500_000
"""So many deletes of labels remove 900 references, and so pay for many merges of the table's layers."""

_PAGE = (("state", "closed"), ("sort", "title"), ("order", "desc"), ("limit", "10"))


def calls():
    """Each kind is a list of turns. The last call of a turn is timed, and any before it prepare the state."""
    numbers, labels = range(1500, 1500 + CALLS), range(FIRST_LABEL, FIRST_LABEL + CALLS)
    pages = [Request("GET", ISSUES, (*_PAGE, ("page", str(1 + number % 40)))) for number in numbers]
    closings = [Request("PATCH", f"{ISSUES}/{n}", body=Body("json", {"state": "closed"})) for n in numbers]
    by_label = [Request("GET", ISSUES, (*_PAGE, ("labels", f"label-{label}"))) for label in labels]
    kinds = {
        "Filtered and sorted page": ([[page] for page in pages], False),
        "The same after a write": (list(zip(closings, pages, strict=True)), False),
        "The same after a fork's first write": (list(zip(closings, pages, strict=True)), True),
        "Page by a label not asked for before": ([[page] for page in by_label], False),
        "Item": ([[Request("GET", f"{ISSUES}/{number}")] for number in numbers], False),
        "Delete of a label on ten issues": ([[Request("DELETE", f"{LABELS}/{label}")] for label in labels], False),
    }
    for name, (turns, forks) in kinds.items():
        runs = (partial(_run, rows, turns, forks=forks) for rows in (100_000, 1000))
        large, small = in_turns(3, *runs)
        yield Figure(f"{name}, 100,000 rows", "µs", *(min(run[1] for run in r) for r in (large, small)), "1,000 rows", 3)
        if name in ("Filtered and sorted page", "Item"):
            yield Figure("Its first, which builds indexes", "ms", min(run[0] for run in large) / 1000)


def _run(rows, turns, *, forks):
    """The CPU time of the first turn in tables with no index, and the mean of the others."""
    environment, state = corpus("gitea").served.environment, _labelled(rows)
    start = state._replace(tables={name: RowSet.of(table.where()) for name, table in state.tables.items()})
    episode, times = Episode(environment, start), []
    for *preparations, request in turns:
        episode.state = start if forks else episode.state
        for preparation in preparations:
            episode.call(preparation)
        began = time.process_time()
        answer = episode.call(request)
        times.append((time.process_time() - began) * 1e6)
        assert answer.source == "state" and answer.response.status < 300, answer
        assert request.method == "DELETE" or answer.response.body.value, request
        if len(times) == 1:
            gc.collect()  # What the indexes set off is part of neither mean.
    return times[0], sum(times[1:]) / len(times[1:])


@cache
def _labelled(rows):
    """Every other issue is closed, and each ten have a label of their own."""
    state = with_rows(rows).state
    issues, labels = state.tables["issues"].where(), list(state.tables["labels"].where())
    recorded = len(corpus("gitea").served.environment.initial.tables["issues"].where())
    like = next(label for label in labels if label["@repo"] == issues[-1]["repository"])
    copies = [
        issue | {"state": ("open", "closed")[place % 2], "labels": [FIRST_LABEL + place // 10]}
        for place, issue in enumerate(issues[recorded:])
    ]
    for place, label in enumerate(range(FIRST_LABEL, copies[-1]["labels"][0] + 1), state.inserted):
        labels.append(like | {IDENTITY: str(label), POSITION: place, "id": label, "name": f"label-{label}"})
    tables = {"issues": RowSet.of([*issues[:recorded], *copies]), "labels": RowSet.of(labels)}
    return state._replace(tables=state.tables | tables, inserted=labels[-1][POSITION] + 1)
