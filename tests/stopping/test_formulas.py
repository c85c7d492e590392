"""The closed forms of the Gaussian model, away from ‖μ‖ = σ = 1, where wrong powers would hide."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.stats import norm

from course_lib import stopping
from course_lib.stopping import bounds


def psi(z):
    """E max(0, Z − z), by quadrature."""
    return norm.expect(lambda x: x - z, lb=z)


def test_the_time_bound_is_the_formula_of_its_theorem():
    r, a = 0.8, 0.1 * 3**2
    kappa = 1 / 2 - r * norm.pdf(0)
    expected = 1 + (1 / a + 1 + 2 * r + 2 * r * psi(1 / r)) / (kappa - r * psi(2))
    assert bounds.time_bound(3, 3 * r, 0.1, "hinge") == pytest.approx(expected)


def test_the_posters_time_bound_is_the_formula_of_its_theorem():
    r, a = 0.33, 5 * 3**2
    expected = 2 + 2 * (4 + 7 * a) ** 2 / a * (norm.sf(1 / r) + a * r**3 * norm.pdf(1 / r) + 1)
    assert bounds.poster_time_bound(3, 3 * r, 5, c1=4, c2=7) == pytest.approx(expected)


def test_the_posters_step_limit_by_hand():
    assert bounds.poster_step_limit(5, 2, 3, c3=7) == pytest.approx(7 * 4 / (9 * (4 + 5 * 9)))
    assert bounds.poster_step_limit(5, [0, 2], 0, c3=7).tolist() == [np.inf, np.inf]


def test_the_bound_for_any_noise_is_two_over_the_chance_of_two_lucky_samples():
    q = norm.sf(2 + 1, scale=3) * norm.sf(2 + 4 / 0.5, scale=3)
    assert np.exp(bounds.log_time_bound_for_any_noise(2, 3, 0.5)) == pytest.approx(2 / q)


def test_a_bound_says_nothing_beyond_the_noise_that_its_theorem_allows():
    assert bounds.drift_floor([1, 2]).tolist() == [-np.inf, -np.inf]
    assert np.isinf(bounds.time_bound(1, [0.98, 0.99, 2], 0.1)).tolist() == [False, True, True]
    assert np.isinf(bounds.poster_time_bound(1, [0.33, 0.331], 0.1)).tolist() == [False, True]


@pytest.mark.parametrize("loss", ["logistic", "hinge"])
@pytest.mark.parametrize(("mean_norm", "sigma"), [(3, 1.5), (0.5, 3)])
def test_the_optimal_scale_is_found_by_a_search_along_the_mean(loss, mean_norm, sigma):
    best = minimize_scalar(
        lambda rho: stopping.expected_loss([rho * mean_norm], [mean_norm], sigma, loss),
        bounds=(0, 3),
    )
    assert stopping.optimal_scale(mean_norm, sigma, loss) == pytest.approx(best.x, abs=1e-4)


@pytest.mark.parametrize("sigma", [0, 1e-4])
def test_with_little_noise_the_expected_loss_is_the_loss_at_the_mean(sigma):
    expected = np.log1p(np.exp([-2, 2]))
    assert stopping.expected_loss([[1], [-1]], [2], sigma) == pytest.approx(expected)


def test_two_gaussians_draws_a_coin_and_then_the_noise_from_its_seed():
    rng = np.random.default_rng(0)
    coins = rng.integers(2, size=6)
    expected = rng.normal(np.where(coins[:, None], [5, 6], [1, 2]), 3)
    X, y = stopping.two_gaussians(6, [1, 2], [5, 6], sigma=3)
    assert np.array_equal(y, coins) and np.allclose(X, expected)


def test_a_fresh_test_meets_the_whole_length_of_theta():
    """After one hinge update θ = αξ, and the next margin is N(μᵀθ, σ²‖θ‖²), mostly from across."""
    trials = stopping.simulate(400, 1, 1, 0.2, "hinge", runs=20_000, test="fresh", max_updates=1)
    chances = norm.sf(1, trials.along, np.hypot(trials.along, trials.across))
    assert np.mean(~trials.capped) == pytest.approx(chances.mean(), abs=0.01)
