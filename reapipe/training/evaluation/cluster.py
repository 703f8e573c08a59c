"""Rollouts on a Ray cluster.

A rollout keeps nothing outside its episode, so when a worker dies Ray can simply run its share again elsewhere.
"""

import logging
import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from reapipe.environment import Environment
from reapipe.refusal import Refusal
from reapipe.training.evaluation.packing import pack, unpack
from reapipe.training.evaluation.rollout import Agent, Attempt, Rollout, in_threads

_RETRIES = 5


def on_ray(
    environment: Environment, agent: Agent, attempts: Sequence[Attempt], concurrency: int, address: str
) -> Generator[Rollout]:
    """Rollouts as they finish. Agents mostly wait for a model, so each of the cluster's CPUs runs several at once."""
    with _connected(address) as ray:
        size = math.ceil(min(concurrency, len(attempts)) / max(1, ray.cluster_resources().get("CPU", 1))) or 1
        run_share = ray.remote(max_retries=_RETRIES, scheduling_strategy="SPREAD")(_run_share)
        packed, shipped_agent = ray.put(pack(environment)), ray.put(agent)
        waiting = (
            run_share.remote(packed, shipped_agent, attempts[n : n + size]) for n in range(0, len(attempts), size)
        )
        running = list(islice(waiting, concurrency // size))
        try:
            while running:
                (share,), running = ray.wait(running)
                yield from ray.get(share)
                running.extend(islice(waiting, 1))
        except ray.exceptions.RayError as error:
            if isinstance(cause := getattr(error, "cause", error), Refusal):
                raise cause from error
            advice = "Every node needs the same reapipe and the agent's own modules."
            raise Refusal("eval", "unsupported_target", f"A Ray worker failed: {cause}", advice) from error
        finally:
            for share in running:
                ray.cancel(share)


def _run_share(packed: bytes, agent: Agent, attempts: Sequence[Attempt]) -> list[Rollout]:
    return list(in_threads(unpack(packed), agent, attempts, len(attempts)))


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """Ray, connected. A connection that the caller has already made is used, and left open."""
    try:
        import ray
    except ImportError as error:
        advice = "Install it with `pip install '.[ray]'` in a checkout of reapipe."
        raise Refusal("eval", "configuration_invalid", "Ray is not installed.", advice) from error
    if ray.is_initialized():
        yield ray
        return
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ImportError, OSError, RuntimeError, ValueError) as error:
        raise Refusal("eval", "configuration_invalid", f"Cannot connect to Ray at {address}: {error}") from error
    try:
        yield ray
    finally:
        ray.shutdown()
