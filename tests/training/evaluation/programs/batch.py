"""Rollouts through the Python API, in this process and then on Ray, where one worker is killed in mid-episode."""

import json
import os
import signal
import sys
from pathlib import Path

import msgspec
import ray

import reapipe

bundle, file, address, folder = sys.argv[1:]
environment = reapipe.load(bundle)
tasks = environment.read_tasks(file)


def agent(episode, sample):
    task = episode.task
    for step in task.solution if sample == 0 else ():
        yield episode.call(step.tool, step.arguments).text
    if ray.is_initialized():
        Path(folder, f"node-{ray.get_runtime_context().get_node_id()}").touch()
        if (task.id, sample) == (tasks[1].id, 0) and not Path(folder, "killed").exists():
            Path(folder, "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
    if sample == 0:
        yield episode.call("submit_answer", {"answer": task.expected.answer}).text


runs = [reapipe.rollouts(environment, tasks, agent, samples=2, concurrency=4, ray_address=at) for at in (None, address)]
Path(folder, "runs.json").write_text(json.dumps(msgspec.to_builtins(runs)))
