"""The two-Gaussian model, and what is known exactly about a folded sample ξ ~ N(μ, σ²I)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_lib import inputs, limits, special
from course_lib.inputs import Array, Seed
from course_lib.stopping.algorithm import LossName

MOST_DRAWN = 10**8  # numbers
MOST_POINTS_TO_INTEGRATE = 10**6


def two_gaussians(
    n: int, mean_0: ArrayLike, mean_1: ArrayLike, sigma: float, seed: Seed = 0
) -> tuple[Array, NDArray[np.int64]]:
    """`n` samples and their labels: a fair coin picks y, and the sample is N(mean_y, σ²I)."""
    first = inputs.vector("mean_0", mean_0)
    second = inputs.points("mean_1", inputs.vector("mean_1", mean_1), len(first))
    rng = inputs.generator(seed)
    n, sigma = inputs.count("n", n, least=1), inputs.non_negative("sigma", sigma)
    limits.at_most(MOST_DRAWN, n * len(first), "n × d", "Draw fewer samples at a time.")
    y = rng.integers(2, size=n)
    noise = sigma * rng.standard_normal((n, len(first)))
    return np.array([first, second])[y] + noise, y


def _margin_law(theta: ArrayLike, mu: ArrayLike, sigma: float) -> tuple[Array, Array]:
    """The mean μᵀθ and the standard deviation σ‖θ‖ of the margin ξᵀθ, which is Gaussian."""
    mu = inputs.vector("mu", mu)
    theta = inputs.points("theta", theta, len(mu))
    return theta @ mu, inputs.non_negative("sigma", sigma) * np.linalg.norm(theta, axis=-1)


def accuracy(theta: ArrayLike, mu: ArrayLike, sigma: float) -> Array:
    """P(ξᵀθ > 0) = Φ(μᵀθ / (σ‖θ‖)). A tie, as at θ = 0, counts as half right.

    >>> round(float(accuracy([3, 0], mu=[1, 0], sigma=0.5)), 4)
    0.9772
    """
    return chance_positive(*_margin_law(theta, mu, sigma))


def chance_positive(mean: Array, deviation: Array) -> Array:
    """P(u > 0) for a Gaussian u. If u is always 0, one half."""
    with np.errstate(all="ignore"):
        return special.ndtr(np.nan_to_num(mean / deviation))


def mean_excess(mean: Array | float, deviation: Array | float) -> Array:
    """E max(0, u) for a Gaussian u, in closed form."""
    with np.errstate(all="ignore"):
        w = np.nan_to_num(np.divide(mean, deviation))
        return np.asarray(mean * special.ndtr(w) + deviation * density(w))


def expected_loss(
    theta: ArrayLike, mu: ArrayLike, sigma: float, loss: LossName = "logistic"
) -> Array:
    """f(θ) = E ℓ(ξᵀθ).

    >>> round(float(expected_loss([2], mu=[1], sigma=1)), 6)
    0.356316
    """
    expectation = inputs.one_of("loss", loss, {"logistic": _mean_logistic, "hinge": _mean_hinge})
    return expectation(*_margin_law(theta, mu, sigma))


def _mean_hinge(mean: Array, deviation: Array) -> Array:
    """E max(0, 1 − u) for a Gaussian margin u."""
    return mean_excess(1 - mean, deviation)


def _mean_logistic(mean: Array, deviation: Array) -> Array:
    """E log(1 + e⁻ᵘ): a ramp max(0, −u) in closed form, and the bump above it by quadrature."""
    remedy = "Pass fewer at a time."
    limits.at_most(MOST_POINTS_TO_INTEGRATE, mean.size, "the number of points θ", remedy)
    nodes, weights = np.polynomial.legendre.leggauss(48)
    total = _mean_hinge(mean + 1, deviation)
    # The bump log(1 + exp(−|u|)) is smooth on each side of 0, and negligible beyond |u| = 40.
    for side in (-1, 1):
        with np.errstate(all="ignore"):
            ends = (np.array([0, 40]) - side * mean[..., None]) / deviation[..., None]
        low, high = np.moveaxis(np.clip(np.nan_to_num(ends), -8, 8), -1, 0)[..., None]
        z = (high + low + (high - low) * nodes) / 2
        bump = np.logaddexp(0, -abs(side * mean[..., None] + deviation[..., None] * z))
        total = total + (bump * density(z) * (high - low) / 2) @ weights
    return total


def density(z: Array) -> Array:
    """φ(z), the density of a standard Gaussian."""
    height: Array = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return height


def optimal_scale(mean_norm: float, sigma: float, loss: LossName = "logistic") -> float:
    """The ρ for which θ* = ρμ minimises the expected loss, where `mean_norm` is ‖μ‖ (Lemma 1).

    >>> optimal_scale(1, 0.5), round(optimal_scale(1, 0.5, "hinge"), 6)
    (8.0, 4.671344)
    """
    scale = inputs.one_of("loss", loss, {"logistic": _logistic_scale, "hinge": _hinge_scale})
    return scale(inputs.positive("mean_norm", mean_norm), inputs.positive("sigma", sigma))


def _logistic_scale(mean_norm: float, sigma: float) -> float:
    return 2 / sigma**2


def _hinge_scale(mean_norm: float, sigma: float) -> float:
    """Solve φ(w)/Φ(w) = ‖μ‖/σ; then ρ = 1/(‖μ‖² + σ‖μ‖w)."""
    from scipy.optimize import brentq  # slow to import, and needed only here

    ratio = mean_norm / sigma
    if not 1e-3 <= ratio <= 1e3:
        raise ValueError(f"mean_norm / sigma must lie between 0.001 and 1000, but is {ratio:g}.")
    w = brentq(
        lambda w: np.sqrt(2 / np.pi) / special.erfcx(-w / np.sqrt(2)) - ratio, -ratio - 1, 10
    )
    return float(1 / (mean_norm**2 + sigma * mean_norm * w))
