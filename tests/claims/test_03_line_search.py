"""Each theorem of lesson 03, its counterexample, and the claims that its prose makes."""

import numpy as np
import pytest

from course_lib import losses, optimize
from course_lib.labs.shared import race
from course_lib.labs.shared.problems import minimiser

SEEDS = pytest.mark.parametrize("seed", range(10))


def passes(loss, beta, step_size, c):
    return optimize.armijo(loss, beta, 1, step_size=step_size, c=c).gradient_calls == 2


@SEEDS
def test_lemma_3_1_short_steps_pass(compact, seed):
    rng = np.random.default_rng(seed)
    c = rng.uniform(0.01, 0.99)
    assert passes(compact, rng.normal(0, seed / 20, 20), 2 * (1 - c) / compact.smoothness, c)


@SEEDS
def test_the_exact_threshold_on_a_quadratic(seed):
    rng = np.random.default_rng(seed)
    curvatures, beta, c = rng.uniform(0.1, 10, 5), rng.normal(size=5), rng.uniform(0.01, 0.99)
    loss, g = losses.Quadratic(curvatures), curvatures * beta
    threshold = 2 * (1 - c) * (g @ g) / (g @ (curvatures * g))
    assert passes(loss, beta, 0.9999 * threshold, c)
    assert not passes(loss, beta, 1.0001 * threshold, c)


@SEEDS
@pytest.mark.parametrize("rule", ["double-or-halve", "backtracking"])
def test_theorems_3_2_and_3_3_floor_gradient_and_count(compact, seed, rule):
    rng = np.random.default_rng(seed)
    first, c = 10 ** rng.uniform(-3, 3), rng.uniform(0.05, 0.95)
    run = optimize.armijo(compact, rng.normal(size=20), 80, step_size=first, c=c, rule=rule)
    history, floor = run.history, min(first, (1 - c) / compact.smoothness)
    assert history.step_size.min() >= floor and (np.diff(history.loss) <= 0).all()

    used = history.gradient_norm[:-1][np.diff(history.loss) < 0]
    k, gap = np.arange(1, len(used) + 1), history.loss[0] - compact.value(minimiser(compact))
    assert (np.minimum.accumulate(used**2) <= gap / (c * floor * k)).all()
    halvings = np.log2(first / floor)
    assert k[-1] >= ((80 - halvings) / 2 if rule == "double-or-halve" else 80 // (1 + halvings))


def test_the_floor_fails_on_the_crease_where_a_fixed_step_succeeds():
    run = optimize.armijo(losses.Crease(), [1.7, 1], steps=500)
    assert run.status == "stalled" and run.history.step_size[-1] < 1e-15
    assert run.history.loss[-1] > 2
    fixed = optimize.gradient_descent(losses.Crease(), [1.7, 1], 2 / np.sqrt(10 * 500), 500)
    assert fixed.history.loss.min() < 0.3


def test_convergence_fails_with_c_zero():
    trials = optimize.armijo_steps(losses.Quadratic([2]), np.ones(1), 1, 0, lambda s: 2 * s)
    assert {abs(next(trials).beta[0]) for _ in range(200)} == {1}


@pytest.mark.parametrize("name", ["quadratic", "Rosenbrock", "digits"])
@pytest.mark.parametrize("seed", [1, 2])
def test_the_race_has_the_same_outcome_from_other_starts(name, seed):
    calls = race.race(race.tracks()[name], seed=seed)
    assert np.isfinite(list(calls.values())).all()
    median = {method: np.median(costs) for method, costs in calls.items()}
    assert 1.7 < median["double or halve"] / median["best fixed step"] < 4


@pytest.mark.parametrize("name", ["quadratic", "digits"])
def test_c_hardly_matters_until_it_nears_one(name):
    values = [0.0001, 0.1, 0.5, 0.7, 0.97]
    *middling, timid = np.median(race.costs_by_c(race.tracks()[name], values, seed=1), axis=0)
    assert max(middling) < 1.25 * min(middling) and timid > max(middling)


def test_a_tiny_c_can_be_unlucky():
    run = optimize.armijo(losses.Quadratic([2]), [1], steps=100, step_size=0.999, c=0.0001)
    assert run.history.loss[-1] == pytest.approx(0.82, abs=0.005)


def test_on_rosenbrock_backtracking_trails_the_fixed_step_from_most_starts():
    calls = race.race(race.tracks()["Rosenbrock"], starts=15, seed=3)
    assert np.mean(np.greater(calls["backtracking"], calls["best fixed step"])) > 0.5
