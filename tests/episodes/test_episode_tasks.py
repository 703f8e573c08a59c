"""An episode with a task: how it ends, and its score."""

import msgspec
import pytest
from msgspec.structs import replace

from reapipe import Refusal
from tests.support.episodes import add, corpus, names, nib_task, shop


def test_submitting_ends_the_episode_and_the_score_adds_up_its_parts():
    episode = shop().start(task=nib_task())
    assert episode.openai_tools()[-1]["function"]["name"] == episode.anthropic_tools()[-1]["name"] == "submit_answer"
    assert episode.score().reward == 0
    add(episode, "nib")
    assert 0 < episode.score().reward < 1 and not episode.done
    assert episode.call("submit_answer", {"answer": "ink"}).content == {"submitted": True}
    for call in [("submit_answer", {"answer": "pen"}), ("delete_items_by_id", {"id": 1})]:
        assert episode.call(*call).content["error"] == "episode-over"
    score = episode.score()
    assert (score.reward, score.calls, score.unfaithful, score.ended, episode.done) == (1, 2, 0, "submitted", True)
    assert len(score.parts["met"]) == 2 and not score.parts["missed"]


def test_a_misspelt_submission_can_be_corrected():
    episode = shop().start(task=nib_task())
    assert episode.call("submit_answer", {"anwser": "ink"}).is_error and not episode.done


def test_the_last_call_allowed_still_runs_and_may_be_the_answer():
    episode = shop().start(task=replace(nib_task(), max_calls=2))
    add(episode, "nib")
    answering = episode.fork()
    assert names(episode) == ["pen", "ink", "nib"]
    assert episode.call("submit_answer", {"answer": "ink"}).is_error
    assert (episode.score().ended, episode.score().calls) == ("max-calls", 2)
    answering.call("submit_answer", {"answer": "ink"})
    assert (answering.score().ended, answering.score().reward) == ("submitted", 1)


def test_a_task_brings_its_seed_and_survives_a_file_and_a_reset(tmp_path):
    task = nib_task(seed=5)
    episode = shop().start(task=task)
    assert episode.dump() == shop().start(5).dump()
    add(episode, "nib")
    episode.snapshot().save(tmp_path / "moment.json")
    resumed = shop().resume(tmp_path / "moment.json")
    resumed.call("submit_answer", {"answer": "ink"})
    assert (resumed.score().reward, msgspec.json.encode(resumed.task)) == (1, msgspec.json.encode(task))
    resumed.reset()
    assert (resumed.score().reward, resumed.done, resumed.seed) == (0, False, 5)


def test_a_task_in_the_wrong_world_is_refused():
    with pytest.raises(Refusal, match="another start state"):
        shop().start(3, nib_task())
    with pytest.raises(Refusal, match="another environment: gitea has no post_items"):
        corpus("gitea").start(task=nib_task())
