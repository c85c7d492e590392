"""Many runs of Algorithm 1 on ξ ~ N(μ, σ²I), exactly, at a cost that does not depend on d.

The noise is round, so only two numbers about θ matter: its component `along` μ, and the length
of the rest, which points `across`. Against those two directions a sample is three numbers:

    ξ₁ = ‖μ‖ + σZ₁ along μ,    ξ₂ = σZ₂ across,    ξ₃ = σ√χ²(d − 2) in all other directions.

The ordinary update applies to θ = (along, across, 0). Then the axes turn, to put the third
coordinate back at zero.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_lib import inputs, limits, progress
from course_lib.inputs import Array, Seed
from course_lib.stopping._settings import settings
from course_lib.stopping.algorithm import PULLS, LossName, Pull
from course_lib.stopping.gaussian import chance_positive

MOST_RUNS = 5_000_000  # over all settings
MOST_UPDATES, MOST_UPDATES_OF_A_RUN = 10**10, 10**7
FIRES_AT = 1 - 1e-9  # with σ = 0 a margin can be exactly 1, which rounding must not decide


@dataclass(frozen=True, eq=False)
class Trials:
    """One entry per run: arrays of shape (runs,), or (..., runs) for arrays of settings."""

    updates: NDArray[np.int64]
    accuracy: Array  # exact, on the whole population
    capped: NDArray[np.bool_]  # True if the test had not fired by max_updates
    along: Array  # the final θ's component along μ
    across: Array  # the length of the rest of it

    def __repr__(self) -> str:
        return f"Trials({self.updates.size:,} runs, {self.capped.sum():,} of them capped)"


def simulate(
    dim: int,
    mean_norm: float,
    sigma: ArrayLike,
    step_size: ArrayLike,
    loss: LossName = "logistic",
    runs: int = 1000,
    seed: Seed = 0,
    *,
    test: Literal["update", "fresh"] = "update",
    max_updates: int = 100_000,
) -> Trials:
    """Run SGD from θ = 0 until a margin reaches 1, or `max_updates` have been made.

    The test is on the "update" sample (Algorithm 1, whose time is T₀) or on a "fresh" one (T).
    Arrays of `sigma` and `step_size` broadcast. Runs are independent, but run j meets the same
    random numbers in every setting, so that settings are compared in pairs.

    >>> simulate(dim=500, mean_norm=1, sigma=0, step_size=[0.25, 0.1], loss="hinge", runs=2).updates
    array([[ 4,  4],
           [10, 10]])
    """
    dim = inputs.count("dim", dim, least=1)
    mean_norm = inputs.number("mean_norm", mean_norm)
    _, sigma, step_size = settings(mean_norm=mean_norm, sigma=sigma, step_size=step_size)
    pull = inputs.one_of("loss", loss, PULLS)
    fresh = inputs.one_of("test", test, {"update": False, "fresh": True})
    runs = inputs.count("runs", runs, least=1)
    max_updates = inputs.count("max_updates", max_updates)
    rng = inputs.generator(seed)
    _refuse_too_large(dim, mean_norm, sigma, step_size, runs, max_updates)

    shape = (*sigma.shape, runs)
    sigma, step_size = sigma.repeat(runs), step_size.repeat(runs)
    theta, passed = np.zeros((2, len(sigma))), np.zeros(len(sigma), dtype=np.int64)
    live, updates = np.arange(len(sigma)), 0
    with progress.Bar("Simulation", len(live), "runs") as bar:
        while len(live) and updates <= max_updates:
            # Dropping finished runs costs more than a round, so it waits for a block of rounds.
            needed = np.bincount(live % runs, minlength=1) > 0
            stream, streams = (needed.cumsum() - 1)[live % runs], int(needed.sum())
            rounds = max(min(32, 2**20 // streams, max_updates - updates), 1)
            noise = _noise(rng, dim, fresh, (rounds, streams))
            steps = step_size[live] * (updates < max_updates)  # at the cap, only test
            theta[:, live], survived = _play(
                theta[:, live], mean_norm, sigma[live], steps, pull, noise, stream
            )
            passed[live] += survived
            bar.update(int(np.sum(survived < rounds)))
            live, updates = live[survived == rounds], updates + rounds

    along, across = theta.reshape(2, *shape)
    deviation = sigma.reshape(shape) * np.hypot(along, across)
    return Trials(
        updates=np.minimum(passed, max_updates).reshape(shape),
        accuracy=chance_positive(mean_norm * along, deviation),
        capped=(passed > max_updates).reshape(shape),
        along=along,
        across=across,
    )


def _refuse_too_large(
    dim: int, mean_norm: float, sigma: Array, step_size: Array, runs: int, max_updates: int
) -> None:
    remedy = "Use fewer runs, or fewer values of sigma and step_size."
    limits.at_most(MOST_RUNS, runs * sigma.size, "runs × settings", remedy)
    # An update adds about α ξᵀξ′ to the margin of a new sample, and the margin has to reach 1.
    with np.errstate(divide="ignore"):
        needed = np.minimum(max_updates, 1 / (step_size * (mean_norm**2 + sigma**2 * dim**0.5)))
    remedy = "A run takes about 1/step_size updates: raise step_size, or lower max_updates"
    longest, total = needed.max(initial=0), runs * needed.sum()
    limits.at_most(MOST_UPDATES_OF_A_RUN, longest, "the number of updates in a run", f"{remedy}.")
    limits.at_most(MOST_UPDATES, total, "runs × updates", f"{remedy} or runs.")


def _noise(rng: np.random.Generator, dim: int, fresh: bool, shape: tuple[int, int]) -> Array:
    """For each round and stream: Z₁, Z₂, √χ²(d − 2) and, for a fresh test, one more Gaussian."""
    noise = np.zeros((3 + fresh, *shape))
    rng.standard_normal(out=noise[: min(dim, 2)])
    noise[2] = np.sqrt(2 * rng.standard_gamma(max(dim - 2, 0) / 2, shape))
    rng.standard_normal(out=noise[3:])
    return noise.swapaxes(0, 1)


def _play(
    theta: Array,
    mean_norm: float,
    sigma: Array,
    step_size: Array,
    pull: Pull,
    noise: Array,
    stream: NDArray[np.int64],
) -> tuple[Array, NDArray[np.int64]]:
    """Test and update once per round. Returns θ, and how many tests each run has survived."""
    along, across = theta
    going, survived = np.ones(len(along), dtype=bool), np.zeros(len(along), dtype=np.int64)
    for draws in noise:
        xi_1, xi_2, xi_3, *fresh = sigma * draws.take(stream, axis=1)
        xi_1 += mean_norm
        tested = margin = xi_1 * along + xi_2 * across
        if fresh:  # a fresh sample's margin is N(μᵀθ, σ²‖θ‖²)
            tested = mean_norm * along + fresh[0] * np.sqrt(along**2 + across**2)
        going &= tested < FIRES_AT
        survived += going
        weight = step_size * pull(margin) * going
        along = along + weight * xi_1
        across = np.sqrt((across + weight * xi_2) ** 2 + (weight * xi_3) ** 2)
    return np.array([along, across]), survived
