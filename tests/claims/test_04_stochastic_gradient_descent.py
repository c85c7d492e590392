"""Each theorem of lesson 04, its counterexample, and the claims that its prose makes."""

import numpy as np
import pytest

from course_lib import losses, optimize
from course_lib.labs import stochastic as labs

SEEDS = pytest.mark.parametrize("seed", range(1, 5))
FIT = labs.line_fit()


def exact_errors(fit, sizes):
    """Dₜ for least squares with no sampling: the second moments of (β − β*, 1) evolve linearly."""
    X, residuals = fit.loss.X, fit.loss.X @ fit.best - fit.loss.y
    kicks = np.zeros((len(X), 3, 3))
    kicks[:, :2] = 2 * X[:, :, None] * np.column_stack([X, residuals])[:, None, :]
    state = np.append(fit.start - fit.best, 1)
    moments = np.outer(state, state)
    errors = [np.trace(moments) - 1]
    for size in sizes:
        maps = np.eye(3) - size * kicks
        moments = (maps @ moments @ maps.swapaxes(1, 2)).mean(axis=0)
        errors.append(np.trace(moments) - 1)
    return np.array(errors)


def floor_bound(fit, eta, t):
    first = np.sum((fit.start - fit.best) ** 2)
    return (1 - eta * fit.flattest) ** t * first + 2 * eta * fit.noise / fit.flattest


def replaced(loss, start, step_size, steps, **options):
    return optimize.sgd(loss, start, step_size, steps=steps, sampling="replacement", **options)


@pytest.mark.parametrize("reduction", ["mean", "sum"])
@pytest.mark.parametrize("kind", [losses.LeastSquares, losses.Logistic, losses.Hinge])
def test_theorem_4_1_unbiased_in_both_forms_and_only_for_uniform_draws(compact, kind, reduction):
    loss, rng = kind(compact.X, compact.y, reduction=reduction, l2=0.1), np.random.default_rng(0)
    beta = rng.normal(size=20)
    each = labs.single_gradients(loss, beta)
    assert each.mean(axis=0) == pytest.approx(loss.gradient(beta))
    assert np.average(each, 0, weights=compact.y + 1.2) != pytest.approx(loss.gradient(beta), 0.01)


@SEEDS
def test_lemma_4_2_holds_over_every_draw_for_logistic_loss(seed):
    loss, best = labs.digit_problem()
    noise = np.sum(labs.single_gradients(loss, best) ** 2) / 800
    beta = best + np.random.default_rng(seed).normal(0, 10.0 ** (1 - seed), 20)
    for eta in np.array([0.01, 0.3, 1]) / (2 * loss.term_smoothness):
        after = np.sum((beta - eta * labs.single_gradients(loss, beta) - best) ** 2) / 800
        assert after <= (1 - eta * 0.01) * np.sum((beta - best) ** 2) + 2 * eta**2 * noise


@SEEDS
def test_theorem_4_3_bounds_the_exact_error_and_the_floor_follows_the_step(seed):
    fit = labs.line_fit(seed)
    floors = []
    for eta in np.array([0.25, 0.5, 1]) / (2 * fit.loss.term_smoothness):
        errors = exact_errors(fit, [eta] * 1200)
        assert (errors <= floor_bound(fit, eta, np.arange(1201))).all()
        floors.append(errors[-1])
    assert np.divide(floors[1:], floors[:-1]) == pytest.approx(2, abs=0.25)


@pytest.mark.parametrize("eta", [0.01, 0.03])
def test_the_library_has_the_exact_floor_which_is_a_tenth_of_the_bound(eta):
    exact = exact_errors(FIT, [eta] * 1000)[-1]
    run = replaced(FIT.loss, FIT.start, eta, 1000, runs=2000, seed=5)
    assert eta <= 1 / (2 * FIT.loss.term_smoothness)
    assert FIT.error(run.solution) == pytest.approx(exact, rel=0.1)
    assert 8 < floor_bound(FIT, eta, 1000) / exact < 13


def test_theorem_4_3_fails_for_a_step_that_suits_only_the_mean():
    far = labs.Regression.of([*FIT.loss.X, [1, 30]], [*FIT.loss.y, 16], FIT.start)
    eta = 1 / (2 * far.loss.smoothness)
    errors = exact_errors(far, [eta] * 20)
    assert errors[20] > 1e6 * floor_bound(far, eta, 20)
    assert (
        errors[1:] > (1 - eta * far.flattest) * errors[:-1] + 2 * eta**2 * far.noise
    ).all()  # the lemma
    assert optimize.gradient_descent(far.loss, far.start, eta, 5000).status == "converged"
    assert 35 < eta * far.loss.term_smoothness < 45


@pytest.mark.parametrize("seed", range(3))
def test_theorem_4_4_holds_for_its_schedule_and_fails_for_a_faster_one(seed):
    fit, t = labs.line_fit(seed), np.arange(4001)
    offset = 4 * fit.loss.term_smoothness / fit.flattest
    first = 2 / (fit.flattest * offset)
    good, hasty = (exact_errors(fit, first * (1 + t[:-1] / offset) ** -p) for p in (1, 2))
    bound = max(offset * good[0], 8 * fit.noise / fit.flattest**2) / (t + offset)
    assert (good <= bound * (1 + 1e-12)).all()
    assert good[2000] / good[4000] == pytest.approx(2, abs=0.1)
    assert hasty[-1] > 0.9 * hasty[2000] and hasty[-1] > 50 * good[-1]


def test_the_schedule_lab_can_break_its_bound():
    lab = labs.schedule_lab()
    lab.draw(power=3)
    bound, _, curve = lab.figure.axes[1].lines
    assert curve.get_ydata()[-1] > bound.get_ydata()[-1]


@SEEDS
def test_theorem_4_5_the_average_falls_through_the_floor(seed):
    eta, T, M = 0.03, np.array([10, 100, 1000, 10_000]), FIT.loss.term_smoothness
    options = {"runs": 60, "seed": seed, "checkpoints": T, "average": True}
    errors = FIT.error(replaced(FIT.loss, FIT.start, eta, T[-1], **options).history.beta[1:])
    B, lam = floor_bound(FIT, eta, 0), FIT.flattest
    bound = 8 * B / (lam * eta * T) ** 2 + 4 * (M**2 * B + FIT.noise) / (lam**2 * T)
    assert (errors <= bound).all() and 1000 < bound[-1] / errors[-1] < 20_000
    assert errors[-1] < errors[-2] / 8 and errors[-1] < exact_errors(FIT, [eta] * 500)[-1] / 50


def test_theorem_4_5_fails_in_a_lopsided_bowl_with_a_bias_that_follows_the_step():
    etas, T = np.array([[1 / 8], [1 / 64]]), 20_000
    beta, total = np.zeros((2, 2, 30))
    for tilt in np.random.default_rng(1).choice([-1, 1], (T, 30)):
        beta -= etas * (np.where(beta > 0, 4, 1) * beta + tilt)
        total += beta
    long, short = np.mean((total / T) ** 2, axis=1)
    B = 2 / 8
    assert long > 3 * (8 * B / (T / 8) ** 2 + 4 * (16 * B + 1) / T) and short < long / 4


@SEEDS
def test_shuffling_settles_several_times_lower(seed):
    loss, best = labs.digit_problem()
    gaps = {
        sampling: np.median(
            loss.value(optimize.sgd(loss, best, 0.01, 8, **options).solution) - loss.value(best)
        )
        for sampling in ("shuffle", "replacement")
        for options in [{"sampling": sampling, "runs": 20, "seed": seed}]
    }
    assert gaps["replacement"] > 3 * gaps["shuffle"]


def test_sorted_digits_leave_a_classifier_that_calls_everything_a_nine(digits):
    order = digits.y_train.argsort(kind="stable")
    loss = losses.Logistic(digits.X_train[order], digits.y_train[order])
    stored = optimize.sgd(loss, np.zeros(784), 0.05, sampling="in order")
    shuffled = optimize.sgd(loss, np.zeros(784), 0.05, runs=10, seed=1)
    assert loss.predict(stored.solution, digits.X_test).mean() > 0.97
    assert (loss.predict(shuffled.solution, digits.X_test) == digits.y_test).mean() > 0.9


def test_sgd_leads_early_and_gradient_descent_late_and_copies_delay_the_change():
    lab, change = labs.race_lab(seed=1), {}
    for data in ("as they are", "copied 10 times"):
        leads = []
        for epochs in range(1, 15):
            lab.draw(epochs=epochs, data=data)
            full, single, _ = lab.figure.axes[1].lines
            leads.append(single.get_ydata()[-1] < full.get_ydata()[-1])
        assert leads[0] and not leads[-1]
        change[data] = leads.index(False)
    assert change["copied 10 times"] > change["as they are"]


def test_with_a_perfect_fit_there_is_no_floor_and_the_roughest_term_is_measured():
    exact = labs.Regression.of(FIT.loss.X, FIT.loss.X @ [1, 2], FIT.start)
    assert (
        exact.noise < 1e-20 and replaced(exact.loss, exact.start, 0.03, 2000).status == "converged"
    )
    alone = [losses.LeastSquares([x], [0]).smoothness for x in FIT.loss.X]
    assert FIT.loss.term_smoothness == pytest.approx(max(alone))
