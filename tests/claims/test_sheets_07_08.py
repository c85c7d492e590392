"""What the model answers of sheets 07 and 08 claim."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import binom

from course_lib import pac
from course_lib.homework.sheets.sheet08 import Checklist, failure


def test_each_parameter_moves_both_errors_by_the_noise_over_n():
    rng = np.random.default_rng(0)
    X, (noise, fresh) = rng.normal(size=(12, 3)), rng.choice([-2, 2], (2, 12, 20_000))
    truth = X @ rng.normal(size=(3, 1))
    fitted = X @ np.linalg.lstsq(X, truth + noise)[0]
    errors = [np.mean((truth + z - fitted) ** 2) for z in (noise, fresh)]
    assert errors == pytest.approx([4 * (1 - 3 / 12), 4 * (1 + 3 / 12)], rel=0.02)


def checklist_failure(n, chance):
    """Exactly, from the numbers of positive examples and of needless items that they leave."""
    positives, left = np.arange(n + 1), np.arange(19)[:, None]
    bad = chance**2 * (1 - chance**left) > 0.1
    return (bad * binom.pmf(left, 18, chance**positives)).sum(0) @ binom.pmf(
        positives, n, chance**2
    )


def test_the_adversarys_numbers():
    assert checklist_failure(5, 0.2) == checklist_failure(5, 0.995) == 0
    assert checklist_failure(60, 0.5) < 0.01
    assert checklist_failure(60, 0.98) == pytest.approx(0.5, abs=0.03)
    assert checklist_failure(100, 0.98) < 0.05 < checklist_failure(90, 0.98)
    rate = pac.experiment(Checklist(np.arange(20) < 2, 0.98), 60, 2000).failure_rate(0.1)
    assert rate.observed == pytest.approx(checklist_failure(60, 0.98), abs=0.04)


def test_inclusion_exclusion_against_every_training_set():
    rng = np.random.default_rng(1)
    wrong, weights = rng.random((6, 5)) < 0.4, rng.dirichlet(np.ones(5))
    bad, samples = wrong[wrong @ weights > 0.2], np.array(list(product(range(5), repeat=4)))
    fails = (~bad[:, samples].any(axis=-1)).any(axis=0)
    assert failure(wrong, weights, 0.2, 4) == pytest.approx(fails @ weights[samples].prod(axis=1))


def test_occams_razor_holds_exactly_for_advisers_who_are_only_just_bad():
    k, n, delta = np.arange(1, 2000), 200, 0.05
    limits = np.log(k * (k + 1) / delta) / n
    assert delta / 2 < 1 - np.prod(1 - (1 - limits) ** n) <= delta
