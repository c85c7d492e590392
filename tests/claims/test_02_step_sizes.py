"""Each theorem of lesson 02, its counterexample, and the claims that its prose makes."""

import numpy as np
import pytest

from course_lib import losses, optimize
from course_lib.labs.step_sizes import GRID, compact_digits, grid_lab, minimiser, pothole

SEEDS = pytest.mark.parametrize("seed", range(10))


def descend(loss, start, step_size, steps):
    return optimize.gradient_descent(loss, start, step_size, steps, tolerance=0)


@SEEDS
def test_theorem_2_1_rate_limit_and_best_step(seed):
    rng = np.random.default_rng(seed)
    X, best, start = rng.normal(size=(12, 4)), rng.normal(size=4), rng.normal(size=4)
    loss = losses.LeastSquares(X, X @ best)
    flattest, *_, M = np.linalg.eigvalsh(2 * X.T @ X / 12)
    sizes = np.append(np.linspace(0.05, 1.99, 30) / M, 2 / (flattest + M))
    q = np.maximum(abs(1 - sizes * flattest), abs(1 - sizes * M))
    distance = np.linalg.norm(descend(loss, start, sizes, 20).history.beta - best, axis=-1)
    assert (distance <= q ** np.arange(21)[:, None] * distance[0] + 1e-12).all()
    assert q.argmin() == 30 and q[-1] == pytest.approx((M / flattest - 1) / (M / flattest + 1))
    edge = optimize.gradient_descent(loss, start, np.array([1.98, 2.02]) / M, 3000)
    assert edge.status.tolist() == ["converged", "diverged"]


@pytest.mark.parametrize("size", [1e-6, 0.01, 1])
def test_theorem_2_1_fails_on_the_quartic_for_every_step_size(size):
    quartic = losses.Custom(lambda beta: beta[0] ** 4, lambda beta: 4 * beta**3)
    assert descend(quartic, [1.01 / np.sqrt(2 * size)], size, 100).status == "diverged"


@SEEDS
def test_lemma_2_2_the_loss_stays_under_the_parabola(compact, seed):
    beta = np.random.default_rng(seed).normal(0, seed / 10, 20)
    g, M = compact.gradient(beta), compact.smoothness
    sizes = np.linspace(0.01, 4, 50) / M
    ceiling = compact.value(beta) - sizes * (1 - sizes * M / 2) * (g @ g)
    assert (compact.value(beta - sizes[:, None] * g) <= ceiling).all()


@pytest.mark.parametrize("M", [1, 1e3, 1e6])
def test_lemma_2_2_fails_at_a_kink_for_every_constant(M):
    before, after = descend(losses.Custom(abs, np.sign), [0.1 / M], 1 / M, 1).history.loss
    assert after > before


@SEEDS
@pytest.mark.parametrize("l2", [0, 0.05])
def test_theorem_2_3_three_rates(seed, l2):
    rng = np.random.default_rng(seed)
    loss, start = losses.Logistic(*compact_digits(), l2=l2), rng.normal(size=20)
    eta, best, T = rng.uniform(0.2, 1) / loss.smoothness, minimiser(loss), np.arange(1, 101)
    history = descend(loss, start, eta, 100).history
    gap = history.loss - loss.value(best)
    assert (np.minimum.accumulate(history.gradient_norm[:-1] ** 2) <= 2 * gap[0] / (eta * T)).all()
    assert (gap[1:] <= np.sum((start - best) ** 2) / (2 * eta * T)).all()
    assert (gap[1:] <= (1 - eta * l2) ** T * gap[0]).all()


def test_theorem_2_3_without_convexity_only_the_first_rate_survives():
    loss, eta, T = pothole(), 0.1, 1000
    line = np.linspace(-10, 10, 4001)
    assert abs(np.gradient(loss.gradient(line[:, None])[:, 0], line)).max() <= 1 / eta
    history = descend(loss, [6], eta, T).history
    assert history.gradient_norm.min() ** 2 <= 2 * history.loss[0] / (eta * T)
    assert history.loss[-1] == pytest.approx(0.73, abs=0.005)
    assert history.loss[-1] > 6**2 / (2 * eta * T)


@SEEDS
@pytest.mark.parametrize("T", [1, 10, 300])
def test_theorem_2_4_holds_at_a_kink(seed, T):
    start = np.random.default_rng(seed).normal(size=2)
    R, G = np.linalg.norm(start), np.sqrt(10)
    history = descend(losses.Crease(), start, R / (G * np.sqrt(T)), T).history
    assert history.loss.min() <= R * G / np.sqrt(T)


def test_theorem_2_4_is_tight_on_the_adversary_for_any_step_size():
    adversary, best = losses.Adversary(100), np.full(101, -(101**-0.5))
    assert adversary.value(best) == pytest.approx(0) and np.linalg.norm(best) == pytest.approx(1)
    history = descend(adversary, np.zeros(101), np.logspace(-4, 4, 9), 100).history
    assert (history.gradient_norm == 1).all()
    assert history.loss == pytest.approx(0.0995, abs=1e-5)


def test_theorem_2_4_is_cautious_on_the_digits(compact):
    best = minimiser(compact)
    R, G = np.linalg.norm(best), np.linalg.norm(compact.X, axis=1).mean()
    history = descend(compact, np.zeros(20), np.array([1, 64]) * R / (G * 10), 100).history
    gaps = history.loss - compact.value(best)
    assert gaps[0, 0] < R * G / 10 == pytest.approx(1.9, abs=0.05)
    assert gaps[:, 0].min() == pytest.approx(0.06, abs=0.005) and gaps[:, 1].min() < 1e-6


def test_theorem_2_4_fails_without_a_global_slope_bound():
    steep, start = losses.Quadratic([1, 1000]), np.array([1, 1e-4])
    R, G = np.linalg.norm(start), np.linalg.norm(steep.gradient(start))
    assert descend(steep, start, R / (G * 10), 100).history.loss.min() > 4 * R * G / 10


def test_scaling_the_features_by_k_scales_the_step_by_k_squared(compact):
    X, y = compact_digits()
    scaled = descend(losses.Logistic(X / 8, y), np.zeros(20), 64 * GRID[:8], 50)
    assert scaled.history.loss == pytest.approx(
        descend(compact, np.zeros(20), GRID[:8], 50).history.loss
    )


@pytest.mark.parametrize(("units", "best"), [("as they are", 2), ("÷ 8", 8), ("× 255", -14)])
def test_the_grid_lab_points_towards_the_best_step_size(units, best):
    lab = grid_lab()
    for power in range(-5, 11):
        advice = "too large" if power > best else "too small" if power < best - 1 else "about right"
        assert lab.draw(power, units).caption.endswith(advice)


def test_beyond_curvature_twelve_the_valley_labs_goal_is_out_of_reach():
    sizes = np.arange(0.001, 0.3, 0.001)
    for M, reachable in [(12, True), (13, False)]:
        loss = descend(losses.Quadratic([1, M]), [1, 0.4], sizes, 40).history.loss
        assert (loss[-1] / loss[0] <= 1e-6).any() == reachable
