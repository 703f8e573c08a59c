"""The estimators, against the chances that they estimate."""

import random
from itertools import product
from math import prod

import pytest

from reapipe.training.evaluation.pass_rates import Tally, estimate, pass_at, pass_hat

RATES = [(pass_at, lambda chance, k: 1 - (1 - chance) ** k), (pass_hat, lambda chance, k: chance**k)]


def tally(outcomes):
    return Tally(*map(outcomes.count, Tally._fields))


@pytest.mark.parametrize(("rate", "truth"), RATES)
@pytest.mark.parametrize("k", [1, 2, 3, 4])
@pytest.mark.parametrize("faults", [0, 0.4])
def test_the_mean_over_every_possible_run_is_the_true_chance(rate, truth, k, faults):
    chances = {"solved": 0.3 * (1 - faults), "unsolved": 0.7 * (1 - faults), "failed": faults}
    runs = [(prod(map(chances.get, run)), estimate(rate, [tally(run)], k).value) for run in product(chances, repeat=4)]
    known = [(weight, value) for weight, value in runs if value is not None]
    mean = sum(weight * value for weight, value in known) / sum(weight for weight, _ in known)
    assert mean == pytest.approx(truth(0.3, k))


@pytest.mark.parametrize("rate", [pass_at, pass_hat])
@pytest.mark.parametrize("faults", [0, 0.5])
def test_the_interval_holds_the_truth_even_if_faults_strike_only_the_unsolved(rate, faults):
    chance, k = random.Random(0), 2
    truth = {pass_at: k / (k + 1), pass_hat: 1 / (k + 1)}[rate]  # For tasks whose ease is uniform from 0 to 1.

    def task(ease):
        weights = ease, (1 - ease) * (1 - faults), (1 - ease) * faults
        return tally(chance.choices(Tally._fields, weights, k=4))

    runs = [estimate(rate, [task(chance.random()) for _ in range(30)], k) for _ in range(300)]
    assert sum(run.low <= truth <= run.high for run in runs) >= 0.95 * len(runs)


def test_with_one_sample_the_interval_is_wilsons():
    found = estimate(pass_at, [Tally(1, 0)] * 81 + [Tally(0, 1)] * 182, 1)
    assert (found.low, found.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)
