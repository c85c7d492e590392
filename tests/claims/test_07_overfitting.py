from itertools import product

import numpy as np
import pytest
from numpy.polynomial import Legendre

from course_lib import pac
from course_lib.labs import overfitting as labs

NOISY = pac.GridThresholds(noise=0.1)


def test_degree_3_wins_on_16_points_and_training_error_only_falls():
    x, y = labs.noisy_wave((1000, 16), seed=7)
    _, training, new = labs.every_degree(x, y)
    assert np.mean((new[:, 3] < new[:, 1]) & (new[:, 1] < new[:, 15])) > 0.95
    assert np.median(new, axis=0).argmin() == 3 and new.min() >= 0.09
    assert (np.diff(training) <= 1e-12).all()

    fit, (x_new, y_new) = Legendre.fit(x[0], y[0], 3), labs.noisy_wave(200_000, seed=8)
    assert training[0, 3] == pytest.approx(np.mean((fit(x[0]) - y[0]) ** 2))
    assert new[0, 3] == pytest.approx(np.mean((fit(x_new) - y_new) ** 2), rel=0.03)


@pytest.mark.parametrize("seed", [1, 2])
def test_degree_12_needs_about_five_points_a_coefficient(seed):
    fewer, enough = (labs.every_degree(*labs.noisy_wave((300, n), seed))[2] for n in (50, 64))
    assert np.median(enough[:, 12]) < 0.13 < np.median(fewer[:, 12])


def test_theorem_7_1_any_labels_are_fitted_until_the_rows_are_dependent(digits):
    rng, X = np.random.default_rng(5), digits.X_train[:300]
    signs = rng.choice([-1, 1], (300, 20))
    assert X @ X.T @ np.linalg.solve(X @ X.T, signs) == pytest.approx(signs, abs=1e-6)
    for n in range(2, 10):
        x, values = rng.uniform(-1, 1, n), rng.normal(size=n)
        assert Legendre.fit(x, values, n - 1)(x) == pytest.approx(values, abs=1e-6)

    X, signs = digits.X_train[:700], rng.choice([-1, 1], 700)
    assert np.mean((X @ np.linalg.lstsq(X, signs)[0] - signs) ** 2) > 0.15


def test_sense_and_nonsense_have_the_same_training_error():
    fits = {n: labs.digit_fits(n, seed=9) for n in labs.IMAGE_COUNTS}
    for n, fit in fits.items():
        assert fit["coin flips"][2] == pytest.approx(0.5, abs=0.11)
        assert n > 450 or fit["coin flips"][1] == fit["true"][1] == 0
    assert fits[600]["coin flips"][1] > 0
    assert fits[100]["true"][2] == pytest.approx(1 / 8, abs=0.01)
    assert max(fits, key=lambda n: fits[n]["true"][2]) == 450
    assert np.linalg.norm(fits[450]["true"][0]) > 100 * np.linalg.norm(fits[100]["true"][0])


def test_signs_alone_can_be_fitted_where_least_squares_gets_some_wrong(digits):
    X, signs = digits.X_train[:550], np.random.default_rng(6).choice([-1, 1], 550)
    folded = X[:, X.any(axis=0)] * signs[:, None]
    targets = np.ones(550)
    assert (folded @ np.linalg.lstsq(folded, targets)[0] <= 0).any()
    inverse = np.linalg.pinv(folded)
    for _ in range(200):  # let margins above their targets stay there
        margins = folded @ (inverse @ targets)
        targets = np.maximum(margins, 1)
    assert (margins > 0).all()


def errors_of_the_minimiser(n, runs):
    fits = [pac.fit(NOISY, *pac.sample(NOISY, n, seed)) for seed in range(5000, 5000 + runs)]
    return np.mean([(fit.empirical_error, fit.population_error) for fit in fits], axis=0)


def test_proposition_7_2_holds_for_every_fixed_hypothesis_and_not_for_the_chosen_one():
    samples = (pac.sample(NOISY, 20, seed) for seed in range(2000, 3500))
    scores = np.array([NOISY.mistakes(X, y) / 20 for X, y in samples])
    assert scores.mean(axis=0) == pytest.approx(NOISY.errors, abs=0.012)
    assert scores.std(axis=0).max() <= 1.07 * 0.5 / np.sqrt(20)
    empirical, population = errors_of_the_minimiser(20, 400)
    assert empirical < population / 2


def test_theorem_7_3_exactly_over_every_training_set_of_a_small_world():
    world = pac.GridThresholds((1, 0), (-1, 0, 1), points=[[-1], [1]], noise=0.2)
    outcomes = [(-1, 0, 0.4), (-1, 1, 0.1), (1, 1, 0.4), (1, 0, 0.1)]
    for n in (1, 2, 4):
        means = np.zeros(2)
        for x, y, chance in map(np.transpose, product(outcomes, repeat=n)):
            fit = pac.fit(world, x[:, None], y)
            means += chance.prod() * np.array([fit.empirical_error, fit.population_error])
        assert means[0] < 0.2 < means[1]


def test_the_two_errors_close_in_and_a_lazy_learner_breaks_the_order():
    empirical, population = np.transpose([errors_of_the_minimiser(n, 300) for n in (5, 20, 160)])
    assert (np.diff(empirical) > 0).all() and (np.diff(population) < 0).all()
    assert empirical[0] < 0.04 and population[0] == pytest.approx(0.4, abs=0.04)
    samples = [pac.sample(NOISY, 20, seed) for seed in range(7000, 7200)]
    assert np.mean([pac.fit(NOISY, X[:5], y[:5]).predict(X) != y for X, y in samples]) > 0.25
