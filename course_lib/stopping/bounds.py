"""The bounds of lesson 11, for ξ ~ N(μ, σ²I). Here r = σ/‖μ‖ and a = α‖μ‖².

Numbers may be arrays, which broadcast. Where a theorem says nothing, its bound is infinite.
"""

import numpy as np
from numpy.typing import ArrayLike

from course_lib import inputs, special
from course_lib.inputs import Array
from course_lib.stopping._settings import settings
from course_lib.stopping.algorithm import LossName
from course_lib.stopping.gaussian import density, mean_excess

__all__ = [
    "drift_floor",
    "log_time_bound_for_any_noise",
    "poster_sideways_bound",
    "poster_step_limit",
    "poster_time_bound",
    "sideways_bound",
    "time_bound",
]

LOW_NOISE = 0.33  # the poster's limit on r


def drift_floor(noise_ratio: ArrayLike, loss: LossName = "logistic") -> Array:
    """κ: while μᵀθ < 1, an update raises μᵀθ by at least aκ on average (Lemma 11.3).

    The lemma needs κ > 0. Otherwise the result is −∞.

    >>> round(float(drift_floor(0.33)), 4), round(float(drift_floor(0.33, "hinge")), 4)
    (0.2397, 0.3683)
    """
    (r,) = settings(noise_ratio=noise_ratio)
    return _drift_floor(r, loss)


def _drift_floor(r: Array, loss: LossName) -> Array:
    floors = {"logistic": (1 - r**2) / (1 + np.e), "hinge": 1 / 2 - r / np.sqrt(2 * np.pi)}
    kappa = inputs.one_of("loss", loss, floors)
    return np.where(kappa > 0, kappa, -np.inf)


def time_bound(
    mean_norm: ArrayLike, sigma: ArrayLike, step_size: ArrayLike, loss: LossName = "logistic"
) -> Array:
    """The course's bound on E[T] and on E[T₀], in any dimension (Theorem 11.4).

    It is 1 + (1/a + 1 + 2r + 2rψ(1/r)) / (κ − rψ(2)), where ψ(z) = E max(0, Z − z).

    >>> round(float(time_bound(1, 0.33, step_size=0.1)), 1)
    50.2
    """
    m, sigma, alpha = settings(mean_norm=mean_norm, sigma=sigma, step_size=step_size)
    with np.errstate(all="ignore"):
        r, a = sigma / m, alpha * m**2
        speed = _drift_floor(r, loss) - r * mean_excess(-2, 1)
        distance = 1 / a + 1 + 2 * r + 2 * mean_excess(-1, r)
        return np.where(speed > 0, 1 + distance / speed, np.inf)


def poster_time_bound(
    mean_norm: ArrayLike, sigma: ArrayLike, step_size: ArrayLike, c1: float = 2, c2: float = 1
) -> Array:
    """The poster's Theorem 1 for r ≤ 0.33: 2 + 2(c₁ + c₂a)²/a · (Φ(−1/r) + ar³φ(1/r) + 1).

    The poster gives no constants. The defaults are the course's, valid for both losses.

    >>> round(float(poster_time_bound(1, 0.33, step_size=0.1)), 1)
    90.3
    """
    m, sigma, alpha = settings(mean_norm=mean_norm, sigma=sigma, step_size=step_size)
    c1, c2 = inputs.non_negative("c1", c1), inputs.non_negative("c2", c2)
    with np.errstate(all="ignore"):
        r, a = sigma / m, alpha * m**2
        bound = 2 + 2 * (c1 + c2 * a) ** 2 / a * (
            special.ndtr(-1 / r) + a * r**3 * density(1 / r) + 1
        )
        return np.where(r <= LOW_NOISE + 1e-15, bound, np.inf)


def poster_step_limit(dim: int, mean_norm: ArrayLike, sigma: ArrayLike, c3: float) -> Array:
    """The largest α that the poster's Theorem 1 allows for r > 0.33. It gives no value for c₃.

    >>> float(poster_step_limit(dim=3, mean_norm=1, sigma=1, c3=1))
    0.25
    """
    m, sigma = settings(mean_norm=mean_norm, sigma=sigma)
    dim, c3 = inputs.count("dim", dim, least=1), inputs.positive("c3", c3)
    with np.errstate(all="ignore"):
        return np.where(sigma > 0, c3 * m**2 / (sigma**2 * (m**2 + dim * sigma**2)), np.inf)


def log_time_bound_for_any_noise(
    mean_norm: ArrayLike, sigma: ArrayLike, step_size: ArrayLike
) -> Array:
    """The natural log of 2/q, which bounds E[T] and E[T₀] whenever σ > 0 (Theorem 11.5).

    q = Φ(−(‖μ‖ + 1)/σ) Φ(−(‖μ‖ + 4/α)/σ) is usually too small for a float.

    >>> round(float(log_time_bound_for_any_noise(1, 1, step_size=1)), 1)
    19.5
    """
    m, sigma, alpha = settings(mean_norm=mean_norm, sigma=sigma, step_size=step_size)
    with np.errstate(all="ignore"):
        log_q = special.log_ndtr(-(m + 1) / sigma) + special.log_ndtr(-(m + 4 / alpha) / sigma)
    return np.asarray(np.log(2) - log_q)


def poster_sideways_bound(sigma: ArrayLike, step_size: ArrayLike, mean_time: ArrayLike) -> Array:
    """The poster's Theorem 2: E|vᵀθ| ≤ σα√(2/π) E[T] at the stop, for a unit vector v ⟂ μ.

    `mean_time` is E[T], or E[T₀] + 1 for Algorithm 1 (Theorem 11.6).

    >>> round(float(poster_sideways_bound(0.5, 0.01, mean_time=100)), 3)
    0.399
    """
    sigma, alpha, time = settings(sigma=sigma, step_size=step_size, mean_time=mean_time)
    return np.asarray(sigma * alpha * np.sqrt(2 / np.pi) * time)


def sideways_bound(sigma: ArrayLike, step_size: ArrayLike, mean_time: ArrayLike) -> Array:
    """σα√E[T], which bounds the root mean square of vᵀθ under the fresh test (Theorem 11.7).

    >>> float(sideways_bound(0.5, 0.01, mean_time=100))
    0.05
    """
    sigma, alpha, time = settings(sigma=sigma, step_size=step_size, mean_time=mean_time)
    return np.asarray(sigma * alpha * np.sqrt(time))
