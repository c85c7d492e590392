import math
from itertools import product

import numpy as np
import pytest
from scipy import stats

from course_lib import losses, optimize, pac
from course_lib.labs import beyond_pac as labs

FORMULA = [(1, -5, 10), (-3, 2), (-1, 2, 10)]


def advisers(best, epsilon):
    return pac.Advisers([best] + [best + 1.002 * epsilon] * 3)


def test_lemma_9_1_against_exact_binomial_tails():
    for n, p in product((1, 10, 100, 1000), (0.01, 0.3, 0.5, 0.9)):
        k = np.arange(n + 1)
        tail = np.where(k < n * p, stats.binom.cdf(k, n, p), stats.binom.sf(k - 1, n, p))
        assert (tail <= np.exp(-2 * n * (k / n - p) ** 2) + 1e-300).all()
    short = np.arange(2, 19, 2)
    bound = np.exp(-2 * short**2 / 100)
    slack = bound / stats.binom.cdf(50 - short, 100, 0.5)
    assert 2 < slack.min() < slack.max() < 8
    assert stats.binom.cdf(3, 10, 0.5) > 100 * bound[-1]  # ten coins, copied


def test_theorem_9_2_holds_and_the_realisable_sample_size_does_not_do():
    for problem in (advisers(0.25, 0.1), advisers(0.45, 0.1), pac.GridThresholds(noise=0.3)):
        n = pac.sample_size(0.1, 0.05, problem.log_size, agnostic=True)
        trials = pac.experiment(problem, n, 100, seed=1)
        assert trials.failure_rate(problem.least_error + 0.1).high < 0.05
    assert pac.sample_size(0.05, 0.05, math.log(4), agnostic=True) == 4061
    rate = pac.experiment(advisers(0.25, 0.05), 88, 4000, seed=2).failure_rate(0.3)
    assert 0.42 < rate.observed < 0.52


@pytest.mark.parametrize(("best", "power"), [(0, 1), (0.25, 2)])
def test_noise_squares_the_cost_of_accuracy(best, power):
    coarse, fine = (pac.examples_needed(advisers(best, e), e, 0.05, seed=3) for e in (0.2, 0.025))
    assert math.log(fine / coarse, 8) == pytest.approx(power, abs=0.2)
    assert best == 0 or 5 < pac.sample_size(0.025, 0.05, math.log(4), agnostic=True) / fine < 7


def test_theorem_9_3_holds_exactly_and_on_a_distribution_with_atoms():
    for side, epsilon, delta in product((0.3, 0.7, 1), (0.02, 0.1, 0.4), (0.001, 0.05, 0.5)):
        n = pac.rectangle_sample_size(epsilon, delta)
        assert pac.Rectangle([0, 0], [side, side]).failure_probability(n, epsilon) <= delta

    lumpy = pac.GridThresholds(weights=np.random.default_rng(4).pareto(1.5, 1024))
    inside, errors = (abs(lumpy.points) < 1.4).all(axis=1), []
    for seed in range(100):
        X, _ = pac.sample(lumpy, pac.rectangle_sample_size(0.1, 0.05), seed)
        fit = pac.fit(pac.Rectangle(), X, (abs(X) < 1.4).all(axis=1))
        errors.append(lumpy.weights @ (fit.predict(lumpy.points) != inside))
    assert pac.Experiment(np.array(errors)).failure_rate(0.1).high < 0.05


def test_flipped_labels_make_the_tightest_rectangle_worse_with_more_data():
    square, rng, means = pac.Rectangle(), np.random.default_rng(5), []
    for n in (176, 1000, 10_000):
        samples = (pac.sample(square, n, rng) for _ in range(30))
        fits = [pac.fit(square, X, y != (rng.random(n) < 0.02)) for X, y in samples]
        means.append(np.mean([fit.population_error for fit in fits]))
    assert 0.1 < means[0] < means[1] < means[2]


def labelled(problem, X):
    return [fit.empirical_error == 0 for fit in pac.labellings(problem, X).values()]


@pytest.mark.parametrize(
    ("problem", "shattered"),
    [
        (pac.Threshold(), [[0.5]]),
        (pac.Interval(), [[0.2], [0.6]]),
        (pac.GridThresholds(), [[0, 0], [1, 0], [0, 1]]),
        (pac.Rectangle(), [[-1, 0], [1, 0], [0, 1], [0, -1]]),
    ],
)
def test_vc_dimensions(problem, shattered):
    assert all(labelled(problem, shattered))
    size, d = np.shape(shattered)
    for X in np.random.default_rng(6).normal(size=(20, size + 1, d)):
        assert not all(labelled(problem, X))


def test_rectangles_give_few_labellings():
    for X in np.random.default_rng(9).random((3, 8, 2)):
        assert sum(labelled(pac.Rectangle(), X)) < 2**8
        spans = [[(a <= x) & (x <= b) for a, b in product(x, x)] for x in X.T]  # n² on each axis
        slid = {tuple(across & up) for across, up in product(*spans)} | {(False,) * 8}
        assert sum(labelled(pac.Rectangle(), X)) == len(slid)


def test_the_labs_grid_finds_a_line_whenever_there_is_one():
    # Two sets in the plane can be parted by a line when their shadows part in some direction.
    angles = np.linspace(0, 2 * np.pi, 2000)
    lines, directions = labs.shattering_classes()["lines"], [np.cos(angles), np.sin(angles)]
    for fourth in product(range(-3, 4), repeat=2):
        X = np.array([*labs.THREE_POINTS, fourth])
        shadows = X @ directions
        possible = [
            (shadows[y].min(0, initial=99) > shadows[~y].max(0, initial=-99) + 1e-9).any()
            for y in map(np.array, product((False, True), repeat=4))
        ]
        assert labelled(lines, X) == possible and sum(possible) <= 14


def test_theorem_9_4_elimination_is_consistent_and_unon_new_inputs():
    rng = np.random.default_rng(7)
    for d, k in product((4, 9), (1, 2, 3)):
        terms = pac.DNF(d, [], k).terms
        assert len(terms) <= (2 * d + 1) ** k
        problem = pac.DNF(d, rng.choice(terms, 3), k)
        for n in (5, 50, pac.sample_size(0.1, 0.05, problem.log_size)):
            fit = pac.fit(problem, *pac.sample(problem, n, rng))
            assert fit.empirical_error == 0
            assert set(map(tuple, problem.target)) <= set(map(tuple, fit.hypothesis))
        assert fit.population_error <= 0.1

    problem = pac.DNF(10, FORMULA)
    assert pac.fit(problem, *pac.sample(problem, 500)).population_error == 0
    X, y = pac.sample(problem, 8071, rng)
    fit = pac.fit(problem, X, y != (rng.random(len(y)) < 0.01))
    assert len(fit.hypothesis) == 0 and fit.population_error == 13 / 32


def test_surrogates_are_ceilings_whose_minimiser_can_be_far_off():
    for axes in labs.surrogates().figure.axes:
        count, logistic, hinge = (line.get_ydata() for line in axes.lines)
        assert (count <= np.minimum(logistic, hinge) + 1e-12).all()
    X, y = np.array([[1]] * 20 + [[-1]] * 20 + [[-100]]), np.array([1] * 20 + [0] * 20 + [1])
    loss = losses.Logistic(X, y)
    assert np.sum(loss.predict(optimize.armijo(loss, [0]).solution, X) != y) == 40


@pytest.mark.parametrize("method", ["clopper-pearson", "hoeffding"])
def test_theorem_9_5_has_exact_coverage(method):
    truth = np.linspace(0, 1, 501)[:, None]
    for n, delta in [(1, 0.3), (17, 0.001), (200, 0.05)]:
        k = np.arange(n + 1)
        false = pac.held_out_bound(k, n, delta, method) < truth
        chance = (stats.binom.pmf(k, n, truth) * false).sum(axis=1)
        assert chance.max() <= delta + 1e-12
    assert chance.max() < 0.01 if method == "hoeffding" else np.median(chance) > 0.035


def test_the_counts_and_the_clean_record_in_the_prose():
    assert round(math.log2(3 ** (3 * 20))) == 95 and pac.dnf_terms(20) == 9920
    assert pac.held_out_bound(0, 200, 0.05) == pytest.approx(1 - 0.05 ** (1 / 200))
    assert round(1 - 0.05 ** (1 / 200), 3) == 0.015
    assert (
        pac.Rectangle().failure_probability(pac.rectangle_sample_size(0.1, 0.05) // 2, 0.1) < 0.05
    )


def test_choosing_spends_a_test_set_and_dividing_delta_repairs_it():
    winners = dict(zip(labs.MODEL_COUNTS, labs.winning_mistakes(seed=8).T, strict=True))
    naive = {K: np.mean(pac.held_out_bound(k, 200, 0.05) < 0.5) for K, k in winners.items()}
    assert naive[1] < 0.06 and naive[8] < 0.5 < naive[32] and naive[1024] > 0.99
    for K, mistakes in winners.items():
        assert np.mean(pac.held_out_bound(mistakes, 200, 0.05 / K) < 0.5) < 0.065
