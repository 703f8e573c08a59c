import sys
import threading

import pytest

import reapipe
from reapipe.training.evaluation.packing import pack, unpack
from tests.support.model_server import reference_calls


def reference(episode, sample):
    return [episode.call(*call).text for call in reference_calls(episode.task)]


def test_rollouts_run_at_once_and_come_back_in_order(exam):
    everyone, finished = threading.Barrier(6), []

    def agent(episode, sample):
        everyone.wait(30)
        for call in reference_calls(episode.task)[: sample + 1]:
            episode.call(*call)

    done = reapipe.rollouts(exam.environment, exam.tasks, agent, samples=2, concurrency=6, on_finish=finished.append)
    assert [(rollout.task, rollout.sample) for rollout in done] == [(task.id, n) for task in exam.tasks for n in (0, 1)]
    assert [rollout.reward for rollout in done] == [1, 1, 0.5, 1, 0, 1]
    assert len(finished) == 6


@pytest.mark.parametrize("said", ["Done.", {"role": "assistant", "content": "Done."}])
def test_an_agent_may_be_async_and_may_return_one_message(exam, said):
    async def agent(episode, sample):
        reference(episode, sample)
        return said

    done = reapipe.rollouts(exam.environment, exam.tasks, agent)
    assert [(rollout.reward, rollout.transcript) for rollout in done] == [(1, [said])] * len(exam.tasks)


def test_an_agent_that_raises_spoils_only_its_own_rollout(exam):
    def agent(episode, sample):
        yield 1 / sample
        yield from reference(episode, sample)

    failed, solved = reapipe.rollouts(exam.environment, exam.tasks[:1], agent, samples=2)
    assert (failed.reward, failed.error, solved.reward) == (None, "ZeroDivisionError: division by zero", 1)


@pytest.mark.parametrize(("copies", "options"), [(2, {}), (1, {"samples": 0}), (1, {"concurrency": 0})])
def test_a_batch_that_makes_no_sense_is_refused(exam, copies, options):
    with pytest.raises(reapipe.Refusal, match="invalid_request"):
        reapipe.rollouts(exam.environment, exam.tasks * copies, reference, **options)


def test_without_ray_an_address_is_refused(exam, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(reapipe.Refusal, match="Ray is not installed"):
        reapipe.rollouts(exam.environment, exam.tasks, reference, ray_address="127.0.0.1:1")


def test_a_packed_environment_keeps_its_options(exam):
    environment = reapipe.load(exam.bundle, name="till", exclude=["delete_*"], answers="full")
    copy = unpack(pack(environment))
    assert (copy.name, copy.tools) == ("till", environment.tools)
    assert copy.start().call("get_items").text == environment.start().call("get_items").text


def test_threads_on_a_cold_copy_of_an_environment_give_what_one_thread_does(gitea_exam):
    exam, usual = gitea_exam, sys.getswitchinterval()
    alone = reapipe.rollouts(exam.environment, exam.tasks, reference, samples=4, concurrency=1)
    sys.setswitchinterval(1e-6)
    try:
        together = reapipe.rollouts(unpack(pack(exam.environment)), exam.tasks, reference, samples=4, concurrency=24)
    finally:
        sys.setswitchinterval(usual)
    assert together == alone
    assert {rollout.reward for rollout in alone} == {1}
