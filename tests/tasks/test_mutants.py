"""Rewards against the true difference in state, for every small change to a reference solution."""

import random

import pytest
from msgspec.structs import replace

from tests.support.episodes import corpus
from tests.support.needs import by_default
from tests.tasks.applications import APPLICATIONS, application
from tests.tasks.mutation import Mutator


def verdicts(environment, tasks):
    """Each mutant that is rewarded though its state is another, and each that is not though its state is the same."""
    mutator, fooling, wronged, count = Mutator(environment, tasks), [], [], 0
    for task in tasks:
        reward, reference = mutator.outcome(task, task.solution)
        assert reward == 1
        for name, steps in mutator.mutants(task, random.Random(task.id)):
            reward, state = mutator.outcome(task, steps)
            count += 1
            spared = {cell: reference[cell] for cell in reference.keys() - state.keys() if is_unasked(task, cell)}
            if reward == 1 and state | spared != reference:
                fooling.append((task.instruction, name))
            elif reward < 1 and state == reference and not is_about_what_is_set_aside(mutator.play(task, steps)):
                wronged.append((task.instruction, name))
    return fooling, wronged, count


def is_unasked(task, cell):
    """Whether the solution changes a cell by the way, as closing a Gitea milestone does its due date. It may stay."""
    return any((change.table, change.row) == cell[:2] and cell[2] in change.free for change in task.expected.changes)


def is_about_what_is_set_aside(episode):
    """Whether it lost its reward over a clock or a read mark, which a task may well ask for."""
    expected, parts = episode.task.expected, episode.score().parts
    aside = {column for columns in (*expected.guarded.values(), *expected.read.values()) for column in columns}
    return all(fault.split()[-1] in aside for fault in (*parts["missed"], *parts["stray"]))


@pytest.mark.parametrize("name", by_default(["gitea", "json-graphql-server"], "gitea"))
def test_a_mutant_of_a_simple_solution_scores_1_just_if_it_leaves_the_same_state(name):
    fooling, wronged, count = verdicts(corpus(name), corpus(name).tasks(24, depth=2))
    assert (fooling, wronged) == ([], [])
    assert count > 200


@pytest.mark.integration
@pytest.mark.exhaustive
@pytest.mark.parametrize("name", APPLICATIONS)
def test_a_mutant_of_any_solution_scores_1_just_if_it_leaves_the_same_state(name):
    fooling, wronged, count = verdicts(application(name), application(name).tasks(72))
    print(f"{name}: {count} mutants")
    assert (fooling, wronged) == ([], [])
    assert count > 1000


def test_the_mutants_find_a_reward_that_leaves_cells_free():
    def loosened(task):
        changes = tuple(replace(change, implied={}) for change in task.expected.changes)
        return replace(task, expected=replace(task.expected, changes=changes, exact=False, guarded={}))

    fooling, _, _ = verdicts(corpus("gitea"), list(map(loosened, corpus("gitea").tasks(12, depth=1))))
    assert fooling
