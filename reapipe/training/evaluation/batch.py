"""Many rollouts at once."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing

from reapipe.environment import Environment
from reapipe.episodes.task import Task
from reapipe.refusal import Refusal
from reapipe.training.evaluation.cluster import on_ray
from reapipe.training.evaluation.rollout import Agent, Attempt, Rollout, in_threads


def rollouts(
    environment: Environment,
    tasks: Sequence[Task],
    agent: Agent,
    *,
    samples: int = 1,
    concurrency: int = 8,
    ray_address: str | None = None,
    on_finish: Callable[[Rollout], object] = lambda _: None,
    earlier: Iterable[Rollout] = (),
) -> list[Rollout]:
    """Run the agent `samples` times on each task, each time in a new episode, with up to `concurrency` at once.

    The result is in the order of the tasks and then the samples. `on_finish` gets each rollout as it comes in.
    Those of `earlier` that did not fail are taken as they are.
    """
    if min(samples, concurrency) < 1:
        raise Refusal("eval", "invalid_request", "samples and concurrency must be at least 1.")
    if repeated := [name for name, count in Counter(task.id for task in tasks).items() if count > 1]:
        raise Refusal(
            "eval", "invalid_request", f"Several tasks have the id {repeated[0]}.", "Use `samples` to repeat."
        )
    attempts = [Attempt(task, sample) for task in tasks for sample in range(samples)]
    finished = {(rollout.task, rollout.sample): rollout for rollout in earlier if not rollout.error}
    missing = [attempt for attempt in attempts if (attempt.task.id, attempt.sample) not in finished]
    if ray_address:
        running = on_ray(environment, agent, missing, concurrency, ray_address)
    else:
        running = in_threads(environment, agent, missing, concurrency)
    with closing(running):
        for rollout in running:
            finished[rollout.task, rollout.sample] = rollout
            on_finish(rollout)
    return [finished[task.id, sample] for task, sample in attempts]
