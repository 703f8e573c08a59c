"""Lookups, patterns and the check of a bare path only save time: without them, every answer and doubt is the same."""

from random import Random

import pytest

from reapipe.engine import finding, operations, templates
from reapipe.engine.environment import Environment
from tests.engine.mutation import calls
from tests.support.episodes import corpus
from tests.support.paths import APPLICATIONS


def answers(loaded):
    tools, records = loaded.router.tools, loaded.records
    environment = Environment(tools, records, loaded.model, state_id=loaded.state_id, writes="inferred")
    episodes = [(environment.start(), calls(Random(seed), environment, 80)) for seed in range(8)]
    return [episode.call(request) for episode, requests in episodes for request in requests]


@pytest.mark.parametrize("application", APPLICATIONS)
def test_the_long_ways_give_the_same_answers(application, monkeypatch):
    loaded = corpus(application).served.environment
    quick = answers(loaded)
    monkeypatch.setattr(finding, "compile_lookup", lambda compile, node, search: search)
    monkeypatch.setattr(templates, "_filling", lambda pattern, by_parts: by_parts)
    monkeypatch.setattr(operations, "takes_path_alone", lambda usage: False)
    assert answers(loaded) == quick
    assert any(answer.doubts for answer in quick)
