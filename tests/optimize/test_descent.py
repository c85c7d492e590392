import math
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import minimize, rosen, rosen_der
from sklearn.linear_model import LogisticRegression, Ridge

from course_lib import losses, optimize
from course_lib.optimize import _follow_descent, _log

METHODS = {
    "fixed": lambda loss, start: optimize.gradient_descent(loss, start, 1 / loss.smoothness, 5000),
    "double-or-halve": lambda loss, start: optimize.armijo(loss, start, 5000),
    "backtracking": lambda loss, start: optimize.armijo(loss, start, 9000, rule="backtracking"),
}
SQUARE = losses.Quadratic([2])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(3))
def test_solutions_match_scikit_learn(method, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, 4))
    y = X @ rng.normal(size=4) + rng.normal(size=60)
    logistic = LogisticRegression(C=1 / (60 * 0.05), fit_intercept=False, tol=1e-12)
    peers = [
        (losses.LeastSquares(X, y, reduction="sum", l2=4), Ridge(2, fit_intercept=False).fit(X, y)),
        (losses.Logistic(X, y > 0, l2=0.05), logistic.fit(X, y > 0)),
    ]
    for loss, peer in peers:
        run = METHODS[method](loss, np.zeros(4))
        assert run.status == "converged"
        assert run.solution == pytest.approx(peer.coef_.ravel(), abs=1e-6)


def test_real_digits_match_scipy(digits):
    loss = losses.Logistic(digits.X_train, digits.y_train, l2=0.05)
    peer = minimize(loss.value, np.zeros(784), jac=loss.gradient, method="L-BFGS-B", tol=1e-14)
    run = optimize.armijo(loss, np.zeros(784), steps=5000)
    assert run.status == "converged" and run.solution == pytest.approx(peer.x, abs=1e-5)


@pytest.mark.parametrize("wrap", [losses.Custom, SimpleNamespace])
def test_your_own_functions_work_and_their_calls_are_counted(wrap):
    calls = {"value": 0, "gradient": 0}

    def counted(name, function):
        def call(beta):
            calls[name] += 1
            return function(beta)

        return call

    loss = wrap(value=counted("value", rosen), gradient=counted("gradient", rosen_der))
    run = optimize.armijo(loss, [0.9, 0.8], steps=30_000, tolerance=1e-3)
    assert run.status == "converged" and run.solution == pytest.approx([1, 1], abs=0.005)
    assert run.gradient_calls == calls["gradient"]
    assert run.value_calls == run.steps + 1 == calls["value"] - 1  # one checks the start
    assert run.history.calls[-1] == run.value_calls + run.gradient_calls


def test_history_pairs_each_loss_with_its_own_iterate():
    history = optimize.gradient_descent(SQUARE, [8], 0.25, steps=3).history
    assert history.step.tolist() == [0, 1, 2, 3]
    assert history.beta.ravel().tolist() == [8, 4, 2, 1]
    assert history.loss.tolist() == [64, 16, 4, 1]
    assert history.gradient_norm.tolist() == [16, 8, 4, 2]


def test_a_long_history_is_thinned_but_keeps_both_ends(monkeypatch):
    monkeypatch.setattr(_log, "MOST_STORED_NUMBERS", 40)
    history = optimize.gradient_descent(losses.Quadratic([1, 1]), [1, 1], 0.001, 1001).history
    assert 10 <= len(history.step) <= 22 and history.step[[0, -1]].tolist() == [0, 1001]
    assert history.beta[:, 0] == pytest.approx(0.999**history.step)


@pytest.mark.parametrize(
    ("steps", "kept"),
    [(4, [0, 1, 2, 3, 4]), (5, [0, 2, 4, 5]), (8, [0, 2, 4, 6, 8]), (16, [0, 4, 8, 12, 16])],
)
def test_a_history_that_outgrows_its_room_keeps_every_other_checkpoint(monkeypatch, steps, kept):
    monkeypatch.setattr(_follow_descent, "MOST_CHECKPOINTS", 4)
    assert optimize.gradient_descent(SQUARE, [1], 0.01, steps).history.step.tolist() == kept


def test_a_history_with_no_room_still_keeps_a_middle(monkeypatch):
    monkeypatch.setattr(_log, "MOST_STORED_NUMBERS", 0)
    assert optimize.gradient_descent(SQUARE, [1], 0.01, 3).history.step.tolist() == [0, 2, 3]


def test_a_search_records_each_trial_and_what_it_cost():
    run = optimize.armijo(SQUARE, [1], steps=3, step_size=2, c=0.25)
    assert run.history.step_size.tolist() == [2, 1, 0.5, 1]
    assert run.history.loss.tolist() == [1, 1, 1, 0]
    assert run.history.calls.tolist() == [2, 3, 4, 6]
    assert (run.value_calls, run.gradient_calls) == (4, 2)


@pytest.mark.parametrize("method", [optimize.gradient_descent, optimize.armijo])
def test_the_history_keeps_the_gradients_that_the_run_saw(method):
    curvature = [2]
    loss = losses.Custom(lambda b: curvature * b**2 / 2, lambda b: curvature * b)
    history = method(loss, [8], step_size=0.25, steps=1).history
    curvature[0] = 50
    assert history.gradient_norm.tolist() == [16, 8]


@pytest.mark.parametrize("loss", [SQUARE, losses.Custom(lambda b: math.cosh(b[0]), np.sinh)])
def test_lockstep_runs_equal_single_runs_however_the_others_end(loss):
    sizes = [1e-4, 0.3, 0.5, 1.01, 50, 1e300]
    together = optimize.gradient_descent(loss, [1], sizes, steps=200)
    assert set(together.status) == {"out of steps", "converged", "diverged"}
    for index, size in enumerate(sizes):
        alone = optimize.gradient_descent(loss, [1], size, steps=200)
        assert together.solution[index] == alone.solution
        for field in ("status", "steps", "value_calls", "gradient_calls"):
            assert getattr(together, field)[index] == getattr(alone, field)


@pytest.mark.parametrize(("size", "steps"), [(1.001, 5), (3, 100), (3, 5000), (1e308, 3)])
def test_divergence_is_reported_whether_slow_or_overflowing(size, steps):
    run = optimize.gradient_descent(SQUARE, [1], size, steps)
    assert run.status == "diverged" and np.isfinite(run.solution).all()
    assert "diverged" in repr(run)


def test_a_jump_to_a_high_plateau_is_not_convergence():
    well = losses.Custom(lambda b: -np.exp(-(b**2)), lambda b: 2 * b * np.exp(-(b**2)))
    assert optimize.gradient_descent(well, [1], 100).status == "diverged"


def test_a_tiny_loss_is_not_converged_merely_for_being_tiny():
    assert optimize.gradient_descent(losses.Quadratic([1e-14]), [1], 0.1).status == "out of steps"


@pytest.mark.parametrize("scale", [1e-14, 1, 1e14])
def test_armijo_finds_the_scale_and_stops_at_rounding_level(scale):
    loss = losses.Custom(lambda b: scale * (5 + b @ b + b[0] ** 2), lambda b: scale * b * [4, 2])
    run = optimize.armijo(loss, [1, 1], steps=10_000, tolerance=0)
    assert run.status == "converged" and run.steps < 300 and abs(run.solution).max() < 1e-6


def test_armijo_stops_at_once_at_a_zero_gradient():
    run = optimize.armijo(SQUARE, [0], steps=10_000)
    assert (run.status, run.steps) == ("converged", 0)


def test_armijo_never_calls_a_wrong_gradient_or_an_endless_slope_converged():
    assert optimize.armijo(losses.Custom(np.square, np.negative), [1]).status == "stalled"
    assert optimize.armijo(losses.Custom(np.sum, np.ones_like), [0], 3000).status == "diverged"


def test_armijo_backs_off_from_points_where_the_loss_is_undefined():
    barrier = losses.Custom(lambda b: b - np.log(b), lambda b: 1 - 1 / b)
    run = optimize.armijo(barrier, [5], step_size=1000)
    assert run.status == "converged" and run.solution == pytest.approx([1], abs=1e-6)


def test_backtracking_matches_the_textbook_loop():
    beta, trials = np.array([-1.2, 1]), 0
    for _ in range(20):
        size, g, trials = 1, rosen_der(beta), trials + 1
        while rosen(beta - size * g) > rosen(beta) - 0.1 * size * g @ g:
            size, trials = size / 2, trials + 1
        beta = beta - size * g
    run = optimize.armijo(losses.Rosenbrock(), [-1.2, 1], trials, c=0.1, rule="backtracking")
    assert run.solution == pytest.approx(beta) and run.gradient_calls == 21


def test_a_loss_that_is_climbing_has_diverged_even_below_its_start():
    run = optimize.gradient_descent(losses.Quadratic([1, 10]), [10, 1e-3], 0.21, 80)
    assert run.status == "diverged" and run.history.loss[-1] < run.history.loss[0]


def test_a_steep_start_does_not_excuse_a_large_final_gradient():
    timestamps = np.column_stack([np.ones(5), 1.7e9 + 1e7 * np.arange(5)])
    assert (
        optimize.armijo(losses.LeastSquares(timestamps, range(5)), [0, 0], 1000).status
        != "converged"
    )
    wrong = losses.Custom(np.cosh, lambda beta: np.sinh(beta) + 1)
    assert optimize.armijo(wrong, [15], 10_000).status == "stalled"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", [losses.Logistic, losses.LeastSquares])
def test_a_restart_from_the_solution_has_converged(method, kind):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        loss = kind(rng.normal(size=(30, 3)), np.arange(30) % 2)
        solution = METHODS[method](loss, np.zeros(3)).solution
        assert METHODS[method](loss, solution).status == "converged"
