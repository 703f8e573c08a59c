"""Calls in a state of 100,000 rows against the same in one of 1,000, and tasks against the build of their copy."""

import gc
import time
from functools import cache, partial
from statistics import mean

from reapipe.engine.environment import Episode
from reapipe.engine.state import RowSet
from reapipe.model.exchange import Body, Request
from reapipe.model.values import IDENTITY, POSITION
from tests.benchmarks import shapes
from tests.benchmarks.episodes import with_rows
from tests.benchmarks.figures import Figure, in_turns
from tests.benchmarks.workbench import ISSUE, REAPIPE, cold_build, cost_of, new_folder
from tests.support.episodes import corpus
from tests.support.har import write_har

ISSUES = ISSUE.rpartition("/")[0]
LABELS = ISSUES.replace("issues", "labels")
CALLS, WARM_UP = 90, 20
"""An index is built by the first call that needs it. The deletes after those pay for a dozen merges of layers."""
FIRST_LABEL = 500_000

_PAGE = (("state", "closed"), ("sort", "title"), ("order", "desc"), ("limit", "10"))


def calls():
    """Each kind is a list of turns. The last call of a turn is timed, and any before it prepare the state."""
    numbers, labels = range(1500, 1500 + CALLS), range(FIRST_LABEL, FIRST_LABEL + CALLS)
    pages = [Request("GET", ISSUES, (*_PAGE, ("page", str(1 + turn % 20)))) for turn in range(CALLS)]
    closings = [Request("PATCH", f"{ISSUES}/{n}", body=Body("json", {"state": "closed"})) for n in numbers]
    after_writes = list(zip(closings, pages, strict=True))
    by_label = [[Request("GET", ISSUES, (*_PAGE, ("labels", f"label-{label}")))] for label in labels]
    kinds = {
        "Filtered and sorted page": ([[page] for page in pages], False),
        "The same after a write": (after_writes, False),
        "The same after a fork's first write": (after_writes, True),
        "Page by a label that no call asked for yet": (by_label, False),
        "Item": ([[Request("GET", f"{ISSUES}/{number}")] for number in numbers], False),
        "Delete of a label on ten issues": ([[Request("DELETE", f"{LABELS}/{label}")] for label in labels], False),
    }
    firsts = []
    for name, (turns, forks) in kinds.items():
        large, small = in_turns(3, *(partial(_run, rows, turns, forks=forks) for rows in (100_000, 1000)))
        times = (min(later for _, later in runs) for runs in (large, small))
        yield Figure(f"{name}, 100,000 rows", "µs", *times, "1,000 rows", at_most=3)
        firsts.append(min(first for first, _ in large) / 1e6)
    yield Figure("The first page of 100,000 rows, which builds its indexes", "s", firsts[0])
    yield Figure("The first item", "s", firsts[-2])


def tasks():
    build, bundle = cold_build(write_har(new_folder() / "notes.har", *shapes.rows(20_000, calls=200)))
    made = cost_of(*REAPIPE, "tasks", bundle, "--count", "200", cwd=new_folder())
    return [
        Figure("200 tasks on 20,000 rows, CPU", "s", made.seconds, build.seconds, "their build", at_most=10),
        Figure("200 tasks on 20,000 rows, memory", "MiB", made.mib, build.mib, "their build"),
    ]


def _run(rows, turns, *, forks):
    """The CPU time of the first turn, in tables with no index, and the mean of those after the warm-up."""
    environment, state = corpus("gitea").served.environment, _labelled(rows)
    start = state._replace(tables={name: RowSet.of(table.where()) for name, table in state.tables.items()})
    episode, times = Episode(environment, start), []
    for *preparations, request in turns:
        if len(times) == WARM_UP:
            gc.collect()  # The one that building the indexes has made due.
        episode.state = start if forks else episode.state
        for preparation in preparations:
            episode.call(preparation)
        began = time.process_time()
        answer = episode.call(request)
        times.append((time.process_time() - began) * 1e6)
        assert answer.source == "state" and answer.response.status < 300, answer
        assert request.method == "DELETE" or answer.response.body.value, request
    return times[0], mean(times[WARM_UP:])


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
