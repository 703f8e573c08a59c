"""What episodes cost: `python -m tests.benchmarks.episodes` prints each figure beside its bar, and fails on a miss."""

import asyncio
import gc
import json
import os
import subprocess
import sys
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from contextlib import AsyncExitStack
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import msgspec

import reapipe
from reapipe.engine.state import RowSet
from reapipe.model.values import IDENTITY, POSITION
from reapipe.serve.listener import allow_many_connections
from reapipe.serve.options import Options
from reapipe.serve.registry import Registry
from tests.support.episodes import REPO, corpus, tool_for
from tests.support.paths import capture_of
from tests.support.serving import serving

EPISODES, ROWS = 100_000, 1000
TASKS = {"gitea": 22, "ghost": 21, "json-graphql-server": 21}
ROLLOUTS = 16
NOISE = 1.25
"""How much longer the same work may take in a second timing."""


class Row(NamedTuple):
    name: str
    value: float
    unit: str
    bar: float | None = None
    """The most that the value may be."""

    @property
    def passed(self):
        return self.bar is None or self.value <= self.bar


def measure():
    corpus("gitea")
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # freed memory would hide what is added
        memory = fresh.submit(live_episodes).result()
    return [*memory, *reset_and_fork(), *training_step()]


def live_episodes():
    """Held as a server holds them. Some go first and fill the caches, whose size does not depend on their number."""
    gitea, options = corpus("gitea"), Options(max_episodes=EPISODES)
    first, live = gitea.resume(with_rows(ROWS), log=False), Registry(options, asyncio.Event())
    for number in range(-1000, 0):
        write_five(first.fork(), number)
    before = resident_mib()
    for number in range(EPISODES):
        episode = first.fork()
        live.add(episode)
        write_five(episode, number)
    added = resident_mib() - before
    assert len(live) == EPISODES
    return [Row(f"{EPISODES:,} live episodes of {ROWS:,} rows, five writes each", added, "MiB", 750)]


def reset_and_fork():
    episodes = [corpus("gitea").resume(with_rows(rows), log=False) for rows in (ROWS, 100 * ROWS)]
    rows = []
    for episode in episodes:
        write_five(episode, 0)
    for name, action in (("fork", reapipe.Episode.fork), ("fork and reset", lambda episode: episode.fork().reset())):
        turns = [[timeit.timeit(lambda e=e, act=action: act(e), number=1000) for e in episodes] for _ in range(40)]
        small, large = (min(times) for times in zip(*turns, strict=True))
        rows.append(Row(f"{name}, {ROWS:,} rows", small * 1000, "µs"))
        rows.append(Row(f"{name}, {100 * ROWS:,} rows against {ROWS:,}", large / small, "times", NOISE))
    return rows


def training_step():
    """All rollouts run at once, each on a connection, and must get the answers that they get alone in this process."""
    plans = []
    for application, count in TASKS.items():
        environment = corpus(application)
        tasks = environment.tasks(count)
        assert len(tasks) == count
        plans += (plan(environment, task, number) for task in tasks for number in range(ROLLOUTS))
    with serving(*map(capture_of, TASKS), "--answers", "plain", "--admin-token", "benchmark") as server:
        seconds, outcomes = asyncio.run(roll_out(server.url, plans))
    errors = sum(isinstance(outcome, Exception) for outcome in outcomes)
    wrong = sum(outcome != expected for outcome, (_, _, expected) in zip(outcomes, plans, strict=True)) - errors
    step = f"{sum(TASKS.values())} tasks by {ROLLOUTS} rollouts in {len(TASKS)} environments"
    return [
        Row(f"{step}: {sum(len(calls) for _, calls, _ in plans):,} calls", seconds, "s"),
        Row("rollouts with an error", errors, "rollouts", 0),
        Row("rollouts whose answers, changes or reward differ from a run alone", wrong, "rollouts", 0),
    ]


def plan(environment, task, number):
    """A start, its calls and their outcome. Odd rollouts give up part of the way, so that siblings differ."""
    calls = [(step.tool, step.arguments) for step in task.solution]
    solves = number % 2 == 0
    calls = calls if solves else calls[: number // 2 % len(calls)]
    calls.append(("submit_answer", {"answer": task.expected.answer if solves else None}))
    episode = environment.start(task=task)
    texts = [episode.call(*call).text for call in calls]
    assert (episode.score().reward == 1) == solves, task.instruction
    outcome = (texts, json.loads(msgspec.json.encode(episode.diff())), episode.score().reward)
    return {"environment": environment.name, "task": msgspec.to_builtins(task)}, calls, outcome


async def roll_out(url, plans):
    async def run(episode, calls):
        assert (await episode.tools())[-1]["name"] == "submit_answer"
        results = [await episode.call(*call) for call in calls]
        assert not any(result["isError"] for result in results)
        return [result["content"][0]["text"] for result in results]

    async def outcome(episode, texts, score):
        if isinstance(texts, Exception):
            return texts
        return texts, await episode.diff(), score["reward"]

    allow_many_connections()
    async with AsyncExitStack() as clients:
        client = await clients.enter_async_context(reapipe.Client(url, "benchmark"))
        agents = [
            await clients.enter_async_context(reapipe.Client(url, connections=ROLLOUTS)) for _ in plans[::ROLLOUTS]
        ]
        began = time.perf_counter()
        episodes = await client.start_many(start | {"count": ROLLOUTS} for start, _, _ in plans[::ROLLOUTS])
        runs = (run(replace(episode, client=agents[n // ROLLOUTS]), plans[n][1]) for n, episode in enumerate(episodes))
        transcripts = await asyncio.gather(*runs, return_exceptions=True)
        scores = await client.score(episodes)
        seconds = time.perf_counter() - began
        outcomes = await asyncio.gather(*map(outcome, episodes, transcripts, scores), return_exceptions=True)
        await client.close(episodes)
        assert (await client.overview())["live_episodes"] == 0
    return seconds, outcomes


def with_rows(total):
    """The start of a Gitea episode with this many rows, most of them copies of one issue."""
    served = corpus("gitea").served
    state, episode = served.environment.initial, corpus("gitea").start()
    episode.call(tool_for(corpus("gitea"), "POST", "{repo}/issues"), REPO | {"body": {"title": "Copy", "body": "Text"}})
    (made,) = (change for change in episode.diff() if change.kind == "created")
    issue, issues = episode.state.tables[made.table].get(made.row), list(state.tables[made.table].where())
    for place in range(state.inserted, total):
        number = 1000 + place
        own = {IDENTITY: str(number), POSITION: place, "id": number, "number": number, "title": f"Copy {number}"}
        issues.append(issue | own)
    state = state._replace(tables=state.tables | {made.table: RowSet.of(issues)}, inserted=total)
    return reapipe.Snapshot(served, state, state)


def write_five(episode, number):
    def write(method, ending, body, **path):
        result = episode.call(tool_for(corpus("gitea"), method, ending), REPO | path | {"body": body})
        assert result.status in (200, 201), result.text
        return result.body

    issue = write("POST", "{repo}/issues", {"title": f"Issue of episode {number}", "body": "Steps to reproduce."})
    label = write("POST", "{repo}/labels", {"name": f"label-{number}", "color": "#00aabb"})
    write("POST", "{number}/comments", {"body": f"A comment of episode {number}."}, number=issue["number"])
    write("POST", "{number}/labels", {"labels": [label["id"]]}, number=issue["number"])
    write("PATCH", "issues/{number}", {"title": f"Renamed by episode {number}"}, number=1)


def resident_mib():
    gc.collect()
    if sys.platform == "linux":
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])) / 1024


if __name__ == "__main__":
    measured = measure()
    for row in measured:
        verdict = "" if row.bar is None else f"{'within' if row.passed else 'MISSES'} {row.bar:g}"
        print(f"{row.name:<70}{row.value:>9.4g} {row.unit:<9}{verdict}")
    sys.exit(not all(row.passed for row in measured))
