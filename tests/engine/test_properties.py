"""What holds for every learned model, whatever it is sent."""

import contextlib
from random import Random
from typing import NamedTuple

import msgspec
import pytest

from reapipe.engine.environment import Environment, InvalidState
from reapipe.engine.state import State
from reapipe.jsontext import dumps, loads
from reapipe.model.answer import Answer
from reapipe.model.exchange import Request
from reapipe.model.values import as_list, is_blank, text
from tests.engine.mutation import calls, mutated
from tests.support.episodes import corpus
from tests.support.paths import APPLICATIONS

SEEDS, CALLS = range(12), 60


class Step(NamedTuple):
    before: State
    request: Request
    answer: Answer
    after: State


class Trial(NamedTuple):
    environment: Environment
    runs: list[list[Step]]
    model_before: bytes
    texts: list[bytes]
    """Each request and answer, as they were at the time."""

    @property
    def steps(self):
        return [step for run in self.runs for step in run]


def twin_of(environment):
    """The same model, compiled anew, with its inferred writes too."""
    tools, records = environment.router.tools, list(environment.recordings.by_ordinal.values())
    return Environment(tools, records, environment.model, state_id=environment.state_id, writes="inferred")


def spelt(*parts):
    return repr(msgspec.to_builtins(parts)).encode()


@pytest.fixture(scope="module", params=[*APPLICATIONS, "jupyter", "kinto", "meilisearch"])
def trial(request):
    environment = twin_of(corpus(request.param).served.environment)
    trial = Trial(environment, [], spelt(environment.model), [])
    for seed in SEEDS:
        state, run = environment.initial, []
        for call in calls(Random(seed), environment, CALLS):
            sent = spelt(call)
            answer, after = environment.answer(state, call)
            run.append(Step(state, call, answer, state := after))
            trial.texts.append(sent + spelt(answer))
        trial.runs.append(run)
    return trial


def test_every_call_gets_an_answer_in_json(trial):
    assert [step.request for step in trial.steps if step.answer.reason == "fault"] == []
    for step in trial.steps:
        body = step.answer.response.body.value
        assert loads(dumps(body)) == body, step.request


def test_the_same_calls_get_the_same_answers_with_nothing_remembered(trial):
    twin = twin_of(trial.environment)
    for run in reversed(trial.runs):
        episode = twin.start()
        for step in run:
            twin.compiler.memory.clear()
            assert episode.call(step.request) == step.answer, step.request


def test_a_refused_call_changes_nothing(trial):
    refused = [step for step in trial.steps if step.answer.response.status >= 400 or step.answer.source != "state"]
    assert refused
    assert any(step.after is not step.before for step in trial.steps)
    assert [step.request for step in refused if step.after is not step.before] == []


def test_no_call_changes_the_model_a_request_or_an_earlier_answer_or_state(trial):
    assert spelt(trial.environment.model) == trial.model_before
    assert [spelt(step.request) + spelt(step.answer) for step in trial.steps] == trial.texts
    trial.environment.compiler.memory.clear()
    for step in trial.steps[::3]:
        assert trial.environment.answer(step.before, step.request)[0] == step.answer


def test_a_state_loads_back_unchanged_and_answers_alike(trial):
    environment = trial.environment
    for run in trial.runs:
        written, episode = dumps(environment.documents.dump(run[CALLS // 2].before)), environment.start()
        episode.load(loads(written))
        assert dumps(episode.dump()) == written
        for step in run[CALLS // 2 :]:
            assert episode.call(step.request).response == step.answer.response, step.request


def test_no_reference_dangles_unless_the_application_lets_it(trial):
    dangling = [
        (table.name, column, named, step.request)
        for step in trial.steps
        if step.after is not step.before
        for table in trial.environment.model.tables
        for column, reference in table.references.items()
        if reference.on_delete != "keep"
        for row in step.after.tables[table.name].where()
        for named in as_list(row.get(column))
        if not (is_blank(named) or named == reference.blank or step.after.tables[reference.table].get(text(named)))
    ]
    assert dangling[:1] == []


def test_a_state_with_odd_values_is_refused_or_can_be_served(trial):
    environment, random, served = trial.environment, Random(0), 0
    original = environment.start().dump()["rea_state"]
    for _ in range(25):
        episode = environment.start()
        with contextlib.suppress(InvalidState):
            entities = original["entities"].copy()
            for place in random.sample(range(len(entities)), 2):
                entities[place] = entities[place] | {"fields": mutated(random, entities[place]["fields"])}
            episode.load({"rea_state": original | {"entities": entities}})
            served += 1
        for request in calls(random, environment, 20):
            assert episode.call(request).reason != "fault", request
    assert served
