"""A status is true in any units, judged against closed forms and SciPy."""

import math

import numpy as np
import pytest
from scipy.optimize import minimize

from course_lib import losses, optimize

RESCALED = [(1, 0), (1e-12, 0), (1e12, 0), (1, 1e3), (1, -1e3)]  # a factor and a constant


def rescaled(loss, factor, constant):
    return losses.Custom(
        lambda b: factor * loss.value(b) + constant, lambda b: factor * loss.gradient(b)
    )


def exact_fit(X, y):
    units = np.linalg.norm(X, axis=0)
    return np.linalg.lstsq(X / units, y)[0] / units


def regression(seed, units=1.0, noise=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(40, 3))
    y = X @ [1, -2, 3] + noise * rng.normal(size=40)
    return X * units, y


def three_runs(loss, start, step_size, steps):
    return [
        optimize.armijo(loss, start, steps),
        optimize.gradient_descent(loss, start, step_size, steps),
        optimize.sgd(loss, start, step_size, steps=steps, batch_size=1000),
    ]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("spread", [1, 1e6])
@pytest.mark.parametrize("own", [False, True])
def test_a_huge_column_beside_a_small_one_is_not_taken_for_convergence(seed, spread, own):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(3e7, spread, 200), rng.integers(2, size=200)])
    y = X @ [0.3, 2e6] + rng.normal(0, 1e4, 200)
    loss = losses.LeastSquares(X, y)
    run = optimize.armijo(rescaled(loss, 1, 0) if own else loss, [0, 0], 600)
    assert loss.value(run.solution) > 1000 * loss.value(exact_fit(X, y))
    assert run.status in ("stalled", "out of steps")


@pytest.mark.parametrize("kind", [losses.LeastSquares, losses.Logistic, losses.Hinge])
@pytest.mark.parametrize("unit", [1, 1e-3])
@pytest.mark.parametrize("latency", [0.1, 5, 200])
def test_a_valley_between_two_timestamps_is_not_taken_for_a_minimum(kind, unit, latency):
    rng = np.random.default_rng(0)
    sent, wait = 1.7e12 + 1e8 * rng.random(200), rng.exponential(latency, 200)
    y = wait * rng.normal(1, 0.1, 200) if kind is losses.LeastSquares else wait > latency
    loss = kind(unit * np.c_[sent, sent + wait], y)
    change = np.array([[1, -1], [0, 1]])  # to the first time and the wait
    lower = loss.value(change @ exact_fit(loss.X @ change, loss.y))
    for run in three_runs(loss, [0, 0], 1e-25 / unit**2, 300):
        assert run.status != "converged" and loss.value(run.solution) > 1.1 * lower


@pytest.mark.parametrize("seed", range(12))
def test_residuals_have_their_minimum_at_zero(seed):
    X, y = regression(seed)
    X = X[:, : 1 + seed % 3]
    loss = losses.LeastSquares(X, y - X @ exact_fit(X, y))
    for run in three_runs(loss, 0 * X[0], 1 / loss.smoothness, 100):
        assert run.status == "converged" and abs(run.solution).max() < 1e-6


@pytest.mark.parametrize("seed", range(60))
def test_converged_is_never_false_and_the_two_descents_agree(seed):
    rng = np.random.default_rng(seed)
    X, y = regression(seed, noise=rng.choice([0, 1e-7, 1]))
    if seed % 3 == 0:
        X *= 10.0 ** rng.integers(-8, 9, size=3 if seed % 2 else 1)
    elif seed % 3 == 1 and seed % 2:  # nearly parallel columns, like an intercept and a date
        X[:, 0], X[:, 1] = 1, X[:, 1] + 10.0 ** rng.integers(2, 9)
    base, best = losses.LeastSquares(X, y), exact_fit(X, y)
    for factor, constant in [*RESCALED, (1, 1e12)]:
        loss = base if (factor, constant) == (1, 0) else rescaled(base, factor, constant)
        start = rng.choice([0 * best, best, 1.001 * best, 1e12 * rng.normal(size=3)])
        size = rng.choice([0.5, 1, 1.9, 2.003, 3]) / (factor * base.smoothness)
        search, descent, full_batch = three_runs(loss, start, size, rng.choice([0, 5, 40, 150]))
        assert descent.status == full_batch.status and search.status != "diverged"
        assert descent.status != "diverged" or size * factor * base.smoothness > 2
        for run in (search, descent, full_batch):
            if run.status == "converged":
                excess = np.mean((X @ (run.solution - best)) ** 2)
                assert excess <= 1e-7 * np.mean(y**2)
                assert excess <= 1e-6 * (base.value(best) + abs(constant)) + 1e-12 * np.mean(y**2)


@pytest.mark.parametrize(("factor", "constant"), RESCALED)
@pytest.mark.parametrize("units", [1e-7, 1, 1e7])
@pytest.mark.parametrize("away", [-1, 0, 1e9])
@pytest.mark.parametrize("noise", [0, 1])
def test_least_squares_that_converges_says_so(factor, constant, units, away, noise):
    X, y = regression(0, units, noise)
    base, best = losses.LeastSquares(X, y), exact_fit(X, y)
    loss, size = rescaled(base, factor, constant), 1 / (factor * base.smoothness)
    start = (1 + away) * best
    search = optimize.armijo(loss, start, 400, step_size=1e3 * size)
    for run in [search, *three_runs(loss, start, size, 130)[1:]]:
        assert run.status == "converged" and run.solution == pytest.approx(best, rel=1e-5, abs=0)


@pytest.mark.parametrize(("factor", "constant"), RESCALED)
@pytest.mark.parametrize("units", [1e-6, 1, 1e6])
def test_logistic_regression_that_converges_says_so(factor, constant, units):
    X, y = regression(1, noise=5)
    plain = losses.Logistic(X, y > 0)
    best = minimize(plain.value, np.zeros(3), jac=plain.gradient, tol=1e-10).x / units
    base = losses.Logistic(units * X, y > 0)
    loss, size = rescaled(base, factor, constant), 1 / (factor * base.smoothness)
    search = optimize.armijo(loss, np.zeros(3), 400, step_size=size)
    for run in [search, *three_runs(loss, np.zeros(3), size, 400)[1:]]:
        assert run.status == "converged" and run.solution == pytest.approx(best, rel=1e-4, abs=0)
    assert {run.status for run in three_runs(loss, np.zeros(3), size, 5)} <= {
        "out of steps",
        "stalled",
    }


@pytest.mark.parametrize("kind", [losses.LeastSquares, losses.Logistic])
@pytest.mark.parametrize("own", [False, True])
def test_redundant_and_empty_columns_do_not_hide_convergence(kind, own):
    X, y = regression(2, noise=5)
    dummy = X[:, 0] > 0
    loss = kind(np.column_stack([X[:, 1:], dummy, ~dummy, np.ones(40), np.zeros(40)]), y > 0)
    peer = minimize(loss.value, np.zeros(6), jac=loss.gradient, tol=1e-10)
    for run in three_runs(rescaled(loss, 1, 0) if own else loss, np.zeros(6), 0.3, 3000):
        assert run.status == "converged" and loss.value(run.solution) == pytest.approx(peer.fun)


def test_your_own_loss_with_more_axes_than_probes():
    X = np.random.default_rng(0).normal(size=(300, 100))
    y = X.sum(axis=1) + np.sin(np.arange(300))
    run = optimize.armijo(rescaled(losses.LeastSquares(X, y), 1, 0), np.zeros(100), 2000)
    assert run.status == "converged" and run.solution == pytest.approx(exact_fit(X, y), abs=1e-5)
    X[:, 70] *= 1e-9
    run = optimize.armijo(rescaled(losses.LeastSquares(X, y), 1, 0), np.zeros(100), 2000)
    assert run.status == "stalled" and exact_fit(X, y)[70] > 1e8 > run.solution[70]


SHAPES = {
    "a flat bottom": (lambda b: (b - 1) ** 4, lambda b: 4 * (b - 1) ** 3, [3], [1]),
    "a flat bottom at 0": (lambda b: b**4, lambda b: 4 * b**3, [3], [0]),
    "a raised bowl at 0": (np.cosh, np.sinh, [15], [0]),
    "a double well": (lambda b: (b**2 - 1) ** 2, lambda b: 4 * b * (b**2 - 1), [0.2], [1]),
    "a log": (lambda b: b[0] - math.log(b[0]), lambda b: 1 - math.exp(-math.log(b[0])), [2], [1]),
    "a curve of minima": (
        lambda b: (b.prod() - 4) ** 2,
        lambda b: 2 * (b.prod() - 4) * b[::-1],
        [1, 1],
        [2, 2],
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_minimum_need_not_be_that_of_a_parabola(shape):
    value, gradient, start, best = SHAPES[shape]
    run = optimize.armijo(losses.Custom(value, gradient), start, 300, step_size=0.01)
    assert run.status == "converged" and run.solution == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize(("factor", "constant"), [*RESCALED, (1, 1e6), (1, 1e12)])
def test_a_kink_is_not_taken_for_a_minimum(factor, constant):
    loss = rescaled(losses.Crease(), factor, constant)
    run = optimize.armijo(loss, [1.7, 1], 500, step_size=1 / factor)
    assert run.status == "stalled" and run.solution.min() > 1


@pytest.mark.parametrize(("factor", "constant"), [*RESCALED, (1e-30, 0), (1, 1e12)])
@pytest.mark.parametrize("steps", [1, 3, 100, 6000])
def test_a_step_just_beyond_the_edge_diverges_in_both_descents(factor, constant, steps):
    loss = rescaled(losses.Quadratic([1]), factor, constant)
    for run in three_runs(loss, [1], 2.003 / factor, steps)[1:]:
        assert run.status == "diverged" and abs(run.solution) == pytest.approx(1.003**steps)


@pytest.mark.parametrize("seed", range(5))
def test_a_full_batch_is_gradient_descent_even_where_steps_are_chaotic(seed):
    X, y = regression(seed, noise=5)
    loss = losses.Logistic(X, y > 0)
    _, descent, full_batch = three_runs(loss, np.zeros(3), 20 / loss.smoothness, 300)
    assert descent.status == full_batch.status != "converged"
    assert np.array_equal(descent.solution, full_batch.solution)


def test_a_run_ends_early_at_the_same_step_at_any_scale():
    base = losses.LeastSquares(*regression(3))
    runs = [
        optimize.gradient_descent(rescaled(base, factor, 0), np.zeros(3), 0.2 / factor, 10**9)
        for factor in (2.0**-40, 1, 2.0**40)
    ]
    assert len({run.steps for run in runs}) == 1 and runs[0].steps < 128
    assert optimize.gradient_descent(base, runs[0].solution, 0.2, 10**9).steps == 128


def own_sum(X, y, factor, constant):
    return losses.CustomSum(
        lambda b, j: factor * (X[j] @ b - y[j]) ** 2 + constant,
        lambda b, j: factor * 2 * (X[j] @ b - y[j]) * X[j],
        len(y),
    )


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("sampling", ["shuffle", "replacement"])
def test_noise_alone_is_never_divergence(seed, sampling):
    """No step below 2 / term_smoothness can stretch a distance, so these runs are all stable."""
    rng = np.random.default_rng(seed)
    X, y = rng.choice([-1.0, 1], (12, 1 + seed % 3)), rng.standard_cauchy(12)
    best = exact_fit(X, y)
    base = losses.LeastSquares(X, y - X @ best)  # so even β = 0 is as good as can be
    sizes = np.array([0.01, 1, 1.9]) / base.term_smoothness
    options = {"steps": 60, "sampling": sampling, "seed": seed}
    run = optimize.sgd(base, 0 * best, sizes, runs=300, **options)
    assert "diverged" not in run.status and run.history.loss[-1].max() > 4 * base.value(0 * best)
    for factor, constant in [*RESCALED, (1, -base.value(0 * best))]:
        loss = own_sum(X, y, factor, constant)
        assert "diverged" not in optimize.sgd(loss, best, sizes / factor, runs=3, **options).status


@pytest.mark.parametrize("rule", ["momentum", "adagrad", "rmsprop", "adam"])
def test_noise_is_no_divergence_under_any_rule(rule):
    loss = losses.LeastSquares(np.ones((4, 1)), [-1, 1, -2, 2])
    run = optimize.sgd(loss, [0], 0.3, 30, rule=rule, runs=200, sampling="replacement")
    assert set(run.status) == {"out of steps"}


@pytest.mark.parametrize(("factor", "constant"), [*RESCALED, (1, 1e12)])
def test_a_noisy_run_that_is_unstable_has_diverged(factor, constant):
    """Each step multiplies the distance to its example by −1.1."""
    loss = own_sum(np.ones((4, 1)), [9, 11, 8, 12], factor, constant)
    run = optimize.sgd(loss, [-100], 1.05 / factor, steps=12, runs=5)
    assert set(run.status) == {"diverged"} and (abs(run.solution) > 200).all()


@pytest.mark.parametrize("kind", [losses.Logistic, losses.Hinge])
def test_a_classifier_thrown_far_out_by_huge_steps_has_diverged(kind):
    X, y = regression(4, noise=5)
    run = optimize.sgd(kind(X, y > 0), np.zeros(3), [0.1, 1000], runs=10)
    assert set(run.status[0]) == {"out of steps"} and set(run.status[1]) == {"diverged"}
