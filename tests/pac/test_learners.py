"""Each learner against brute force, and each exact formula against an independent one."""

import math
import tracemalloc
from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pytest
from scipy import integrate, stats

from course_lib import pac

FORMULA = [(1, -5, 10), (-3, 2), (-1, 2, 10)]


@pytest.mark.parametrize(
    ("problem", "at_30", "least"),
    [
        (pac.Threshold(), 0.042391, 29),
        (pac.Threshold(learner="worst"), 0.083544, 35),
        (pac.Interval(), 0.183695, 46),
        (pac.Rectangle(), 0.597480, 73),
        (pac.IntegerThreshold(), 0.899**30, 29),
        (pac.Advisers([0] + [0.1001] * 999), 1, 94),
    ],
)
def test_exact_failure_probabilities(problem, at_30, least):
    assert problem.failure_probability(30, 0.1) == pytest.approx(at_30, abs=5e-7)
    assert problem.failure_probability(least, 0.1) <= 0.05
    assert problem.failure_probability(least - 1, 0.1) > 0.05


@pytest.mark.parametrize(
    "problem",
    [
        pac.Threshold(0.7),
        pac.Threshold(0.2, "worst"),
        pac.Threshold(0.8, "worst"),
        pac.Interval(0.1, 0.4),
        pac.Rectangle([0, 0.1], [0.4, 0.9]),
        pac.Rectangle([0, 0], [1, 1]),
        pac.IntegerThreshold(20, 12),
        pac.IntegerThreshold(1, 0),
        pac.Advisers([0.3, 0, 0.12, 0.06, 1]),
    ],
)
def test_the_learners_fail_as_often_as_the_formulas_say(problem):
    for n in (1, 4, 25):
        errors = pac.experiment(problem, n, runs=10_000, seed=n).errors
        for epsilon in (0.05, 0.1, 0.25, 0.35, 0.6):
            low, high = pac.confidence_interval((errors > epsilon).sum(), 10_000, 1e-5)
            assert low <= problem.failure_probability(n, epsilon) <= high, (n, epsilon)


@pytest.mark.parametrize(("size", "cut"), [(1, 0), (4, 0), (5, 2), (5, 4)])
def test_integer_thresholds_against_every_possible_sample(size, cut):
    problem = pac.IntegerThreshold(size, cut)
    samples = np.array(list(product(range(size), repeat=2)))
    cuts = np.array([min([x for x in sample if x >= cut], default=size - 1) for sample in samples])
    assert [pac.fit(problem, x[:, None], x >= cut).hypothesis for x in samples] == cuts.tolist()
    for epsilon in (0.05, 0.2, 0.25, 0.39, 0.5):
        failures = (cuts - cut) / size > epsilon
        assert problem.failure_probability(2, epsilon) == pytest.approx(failures.mean())
    assert problem.log_size == pytest.approx(math.log(size))
    assert pac.sample(problem, 3)[0].shape == (3, 1)


@pytest.mark.parametrize(("lowest_positive", "cut"), [(-3, 0), (2.5, 2), (99, 9)])
def test_an_integer_threshold_stays_in_its_class_on_foreign_data(lowest_positive, cut):
    assert pac.fit(pac.IntegerThreshold(10, 5), [[lowest_positive]], [1]).hypothesis == cut


def test_an_error_of_exactly_epsilon_is_no_failure():
    assert pac.Threshold(0.75).failure_probability(3, 0.25) == 0
    assert pac.Threshold(0.25, "worst").failure_probability(3, 0.25) == 0.75**3
    assert pac.Interval(0.25, 0.75).failure_probability(3, 0.5) == 0
    assert pac.Rectangle([0, 0], [1, 0.5]).failure_probability(3, 0.5) == 0
    assert pac.Advisers([0, 0.25]).failure_probability(3, 0.25) == 0


def test_a_point_on_the_boundary_is_positive():
    assert pac.fit(pac.Interval(), [[0.3], [0.6]], [1, 1]).predict([[0.3], [0.6]]).all()
    assert pac.GridThresholds().predict([2, 3, 5], np.array([[1, 1]])).all()


@pytest.mark.parametrize(("n", "epsilon"), [(10, 0.3), (5000, 0.002)])
def test_the_rectangle_formula_against_quadrature(n, epsilon):
    k, share = np.arange(2, n + 1), 1 - epsilon / 0.5
    law, inside = stats.beta(k - 1, 2), stats.binom.pmf(k, n, 0.5)
    enough, _ = integrate.fixed_quad(
        lambda us: [inside @ (law.pdf(u) * law.sf(share / u)) for u in us], share, 1, n=30
    )
    assert pac.Rectangle().failure_probability(n, epsilon) == pytest.approx(1 - enough)


@pytest.mark.parametrize("seed", range(10))
def test_the_box_is_the_smallest_consistent_one_and_its_error_is_an_area(seed):
    problem = pac.Rectangle([0.1, 0.2], [0.9, 0.8])
    X, y = pac.sample(problem, 9, seed)
    sides = [combinations_with_replacement(sorted(column), 2) for column in X.T]
    boxes = [np.transpose(box) for box in product(*sides)]
    consistent = [b for b in boxes if (((b[0] <= X) & (b[1] >= X)).all(axis=1) == y).all()]
    smallest = min(consistent, key=lambda box: (box[1] - box[0]).sum())
    assert np.array_equal(pac.fit(problem, X, y).hypothesis, smallest)

    h = np.sort(np.random.default_rng(seed).uniform(-0.2, 1.2, (2, 2)), axis=0)
    grid = (np.indices((300, 300)).reshape(2, -1).T + 0.5) / 300
    differ = problem.predict(h, grid) != problem.predict(problem.target, grid)
    assert problem.error(h) == pytest.approx(differ.mean(), abs=0.005)


def test_a_box_with_no_positive_example_is_empty():
    fit = pac.fit(pac.Rectangle(), [[0, 0], [1, 1]], [0, 0])
    assert not fit.predict([[0.5, 0.5]]).any() and fit.population_error == pytest.approx(0.5)


@pytest.mark.parametrize("seed", range(10))
def test_thresholds_take_the_ends_of_the_consistent_range(seed):
    X, y = pac.sample(pac.Threshold(0.4), 5, seed)
    cuts = [cut for cut in np.linspace(0, 1, 2001) if ((X[:, 0] >= cut) == y).all()]
    tightest, worst = (pac.fit(pac.Threshold(0.4, kind), X, y) for kind in ("tightest", "worst"))
    assert tightest.empirical_error == worst.empirical_error == 0
    assert tightest.population_error == pytest.approx(max(cuts) - 0.4, abs=1e-3)
    assert worst.population_error == pytest.approx(abs(np.array(cuts) - 0.4).max(), abs=1e-3)


@pytest.mark.parametrize("d", [1, 2, 3])
@pytest.mark.parametrize("noise", [0, 0.2])
def test_the_grid_learner_against_a_plain_loop(d, noise):
    rng, values = np.random.default_rng(d), [-1, 0, 0.5, 2]
    points, weights = rng.integers(-3, 4, (12, d)), rng.dirichlet(np.ones(12))
    target = [2] * d + [0.5]
    problem = pac.GridThresholds(target, values, points, weights, noise, ties="worst")
    X, y = pac.sample(problem, 7, rng)
    scores = []
    for *beta, level in product(values, repeat=d + 1):
        agrees = (points @ beta >= level) == (points @ target[:-1] >= 0.5)
        error = weights @ np.where(agrees, noise, 1 - noise)
        scores.append((np.mean((X @ beta >= level) != y), -error))
    fit = pac.fit(problem, X, y)
    assert (fit.empirical_error, -fit.population_error) == pytest.approx(min(scores))
    assert problem.errors == pytest.approx(-np.array(scores)[:, 1])
    assert problem.least_error == pytest.approx(problem.errors.min())
    X, y = pac.sample(problem, 40_000, rng)
    assert problem.mistakes(X, y) / len(y) == pytest.approx(problem.errors, abs=0.012)


def test_by_default_the_grid_learner_takes_the_first_of_the_best():
    problem = pac.GridThresholds([1, 1], [-1, 0, 1], [[-1], [0], [1]])
    X, y = np.array([[1]]), [1]
    consistent = [h for h in product([-1, 0, 1], repeat=2) if h[0] >= h[1]]
    assert tuple(pac.fit(problem, X, y).hypothesis) == consistent[0]
    problem = pac.GridThresholds([-1, -1], [-1, 0, 1], [[-1], [0], [1]])
    assert tuple(pac.fit(problem, X, y).hypothesis) == consistent[0]


def test_malice_never_costs_the_grid_learner_a_mistake():
    problem = pac.GridThresholds([1, 1], [-1, 0, 1], [[-1], [0], [1]], [1, 1, 8], ties="worst")
    assert pac.fit(problem, [[1]], [1]).empirical_error == 0


def test_the_lattice_is_the_centres_of_equal_cells():
    edges = np.linspace(-2, 2, 33)
    centres = (edges[:-1] + edges[1:]) / 2
    assert sorted(map(tuple, pac.lattice())) == list(product(centres, repeat=2))


def test_a_point_on_the_boundary_cannot_make_the_grid_unrealisable():
    values = np.linspace(-1, 1, 11)
    points = np.array(list(product(values, repeat=2)))
    problem = pac.GridThresholds(values[[8, 2, 6]], values, points)
    assert pac.fit(problem, *pac.sample(problem, 2000)).empirical_error == 0
    assert problem.errors.min() == 0


def satisfies(x, term):
    return all(x[abs(literal) - 1] == (literal > 0) for literal in term)


@pytest.mark.parametrize(("d", "k"), [(2, 3), (4, 1), (5, 2), (7, 3)])
@pytest.mark.parametrize("n", [1, 8, 63, 64, 65])
def test_elimination_against_a_plain_loop(d, k, n):
    literals = [sign * i for i in range(1, d + 1) for sign in (1, -1)]
    terms = [t for size in range(1, k + 1) for t in combinations(literals, size)]
    terms = [term for term in terms if len(set(map(abs, term))) == len(term)]
    assert len(terms) == pac.dnf_terms(d, k)
    target = [terms[i] for i in np.random.default_rng(n).choice(len(terms), 2)]
    problem = pac.DNF(d, target, k)
    assert problem.terms.shape == (len(terms), min(k, d))
    assert problem.log_size == pytest.approx(math.log(2 ** len(terms)))
    X, y = pac.sample(problem, n, seed=n)
    assert y.tolist() == [any(satisfies(x, term) for term in target) for x in X]

    kept = [term for term in terms if not any(satisfies(x, term) for x in X[~y])]
    fit = pac.fit(problem, X, y)
    assert set(map(frozenset, fit.hypothesis.tolist())) == set(map(frozenset, kept))
    wrong = [
        any(satisfies(x, term) for term in kept) != any(satisfies(x, term) for term in target)
        for x in product((0, 1), repeat=d)
    ]
    assert fit.population_error == np.mean(wrong) and fit.empirical_error == 0


@pytest.mark.parametrize("n", [1, 10, 40])
def test_a_long_formula_that_fills_most_words_early_against_plain_columns(n):
    problem, X = pac.DNF(15, FORMULA), np.indices((2,) * 15, dtype=bool).reshape(15, -1)
    fit = pac.fit(problem, *pac.sample(problem, n))
    says = np.zeros(2**15, bool)
    for term in fit.hypothesis:
        says |= (X[abs(term) - 1] == (term > 0)[:, None]).all(axis=0)
    assert np.array_equal(fit.predict(X.T), says)
    assert fit.population_error == np.mean(says != problem.predict(problem.target, X.T))


def test_elimination_reads_to_the_last_example():
    X = np.zeros((70_000, 20), bool)
    X[-1] = True
    fit = pac.fit(pac.DNF(20, []), X, np.zeros(len(X)))
    assert fit.empirical_error == 0 and fit.predict([[1] + [0] * 19]).all()


def test_three_dnf_at_the_bounds_sample_size_is_exact_and_small():
    tracemalloc.start()
    problem = pac.DNF(20, FORMULA)
    fit = pac.fit(problem, *pac.sample(problem, pac.sample_size(0.1, 0.05, problem.log_size)))
    error, (_, peak) = fit.population_error, tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert error == 0 and peak < 100e6


def test_a_target_may_be_written_in_floats():
    X, y = pac.sample(pac.DNF(3, [(1.0, -2.0)]), 20)
    assert X.dtype == bool and np.array_equal(y, X[:, 0] & ~X[:, 1])


def test_at_twenty_bits_the_error_is_still_exact():
    problem = pac.DNF(20, [(1, 2), (19, -20)])
    assert problem.error(problem.target[:1]) == 3 / 16


def test_beyond_twenty_bits_the_error_is_estimated():
    problem = pac.DNF(40, [(1, 2), (39, -40)])
    assert problem.error(problem.target[:1]) == pytest.approx(3 / 16, abs=0.012)


def test_classes_too_large_to_list_can_be_counted():
    assert pac.dnf_log_size(1000) == pytest.approx(pac.dnf_terms(1000) * math.log(2))
    assert pac.grid_log_size(784, 2**32) == pytest.approx(math.log(2 ** (32 * 785)))


def test_advisers_are_picked_by_record_and_then_by_malice():
    problem = pac.Advisers([0.1, 0.3, 0.2, 0.9])
    assert pac.fit(problem, [[1, 1, 1, 0], [0, 0, 0, 0]], [1, 0]).hypothesis == 1
    assert pac.fit(problem, [[1, 0, 1, 0], [0, 0, 0, 0]], [1, 0]).hypothesis == 2


def test_advisers_predict_for_many_runs_at_once():
    problem = pac.Advisers([0.1, 0.3, 0.2])
    X, y = problem.sample((2, 5), np.random.default_rng(0))
    assert np.array_equal(problem.predict([2, 0], X), [X[0, :, 2], X[1, :, 0]])
    assert X.dtype == y.dtype == bool


@pytest.mark.parametrize(
    ("problem", "points", "realised"),
    [
        (pac.Interval(), [[0.1], [0.5], [0.9]], 7),
        (pac.Threshold(), [[0.1], [0.5], [0.9]], 4),
        (pac.Rectangle(), [[0, 1], [1, 0], [1, 2], [2, 1]], 16),
    ],
)
def test_labellings_count_what_a_class_can_realise(problem, points, realised):
    fits = pac.labellings(problem, points)
    assert list(fits) == list(product((0, 1), repeat=len(points)))
    assert sum(fit.empirical_error == 0 for fit in fits.values()) == realised
