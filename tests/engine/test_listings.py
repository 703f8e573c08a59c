"""A list that is found through indexes is the one that a scan gives, with the same doubts, in any state."""

import math
from itertools import product
from random import Random

import pytest

from reapipe.engine import layers, queries, state
from reapipe.engine.listings import entries
from reapipe.jsontext import decimal
from reapipe.model.comparisons import TESTS, equality_keys, wanted_keys
from reapipe.model.values import ABSENT
from tests.engine.crowds import crowded, disturbed, list_calls
from tests.engine.mutation import ODD_VALUES, calls
from tests.support.episodes import corpus
from tests.support.paths import APPLICATIONS


@pytest.fixture(autouse=True)
def _small_parts(monkeypatch):
    """So that a few dozen rows make several layers and chunks."""
    monkeypatch.setattr(state, "_MOST_CHANGES", 3)
    monkeypatch.setattr(layers, "_GROWTH", 2)
    monkeypatch.setattr(entries, "_CHUNK", 4)


@pytest.mark.parametrize("application", [*APPLICATIONS, "kinto", "meilisearch"])
def test_indexes_and_scans_agree_across_writes_and_forks(application, monkeypatch, seed=0):
    environment, random = corpus(application).served.environment, Random(seed)
    history, lists, listed = [crowded(random, environment, 40)], list(list_calls(random, environment, 20)), 0
    for write in calls(random, environment, 50):
        at = history[-1] if random.random() < 0.8 else random.choice(history)
        at = disturbed(random, environment, environment.answer(at, write)[1])
        history.append(at)
        for request in random.sample(lists, 3):
            answers = []
            for most in (-1, math.inf):
                monkeypatch.setattr(queries, "MOST_SCANNED", most)
                answers.append(environment.answer(at, request)[0])
            assert answers[0] == answers[1], request
            listed += answers[0].source == "state" and answers[0].response.status < 300
    assert listed > 40
    assert any(environment.compiler in rows.derived for rows in at.tables.values()), "no list used an index"


def test_a_value_is_indexed_under_a_key_of_whatever_it_equals():
    values = [*ODD_VALUES, ABSENT, 1, 1.0, 1.5, "1", "01", "1.50", "Yes", "FALSE", decimal("0.1234567890123456789")]
    equal = [(value, wanted) for value, wanted in product(values, values) if TESTS["eq"](value, wanted)]
    assert len(equal) > len(values)
    assert [pair for pair in equal if equality_keys(pair[0]).isdisjoint(wanted_keys(pair[1]))] == []
