import pytest

import reapipe
from tests.support.model_server import model_server


@pytest.fixture
def exam(shop_exam):
    return shop_exam


@pytest.fixture
def attempt(exam):
    """The rollout of the first task, and the requests that it made, when the endpoint gives these replies."""

    def run(*replies, **options):
        waiting = iter(replies)
        with model_server(lambda _: next(waiting, replies[-1])) as server:
            agent = reapipe.ChatAgent(server.url, "scripted", **options)
            (rollout,) = reapipe.rollouts(exam.environment, exam.tasks[:1], agent)
        return rollout, server.requests

    return run
