"""Lesson 03's race between a line search and the best fixed step, counted in oracle calls."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from course_lib import data, losses, optimize
from course_lib.inputs import Array, Seed
from course_lib.labs.shared.problems import minimiser

FINISH = 1e-3  # the share of the starting gap L − L* that may remain


@dataclass(frozen=True, eq=False)
class Track:
    """A problem, with the random starts, the fixed step sizes and the budget used on it."""

    loss: losses.Loss
    least: float
    centre: Array
    scatter: float
    grid: Array
    steps: int
    tolerance: float  # a gradient this small lies beyond the finish line, so a run may end

    def starts(self, count: int, seed: Seed) -> Array:
        noise = np.random.default_rng(seed).standard_normal((count, len(self.centre)))
        return self.centre + self.scatter * noise

    def fixed(self, start: Array, at_least: float = 0) -> optimize.History:
        """`steps` is enough for the best step size. To follow slower ones, give `at_least`."""
        steps = max(self.steps, int(at_least))
        return optimize.gradient_descent(self.loss, start, self.grid, steps).history

    def searched(self, start: Array, **options: Any) -> optimize.History:
        trials = 4 * self.steps
        return optimize.armijo(
            self.loss, start, trials, tolerance=self.tolerance, **options
        ).history

    def remaining(self, history: optimize.History) -> Array:
        share: Array = (history.loss - self.least) / (history.loss[0] - self.least)
        return share

    def calls_to_finish(self, history: optimize.History) -> Array:
        """For each run, the oracle calls it took to cross the line; infinite if it never did."""
        across = self.remaining(history) <= FINISH
        return np.where(across.any(axis=0), history.calls[across.argmax(axis=0)], np.inf)


@cache
def tracks() -> dict[str, Track]:
    def grid(lowest: int) -> Array:
        return 2 ** (lowest + np.arange(16) / 4)

    digits = data.mnist_sample(7, 9)
    logistic = losses.Logistic(digits.X_train, digits.y_train, l2=0.01)
    least = float(logistic.value(minimiser(logistic)))
    return {
        "quadratic": Track(
            losses.Quadratic(np.geomspace(1, 100, 20)), 0, np.zeros(20), 1, grid(-8), 200, 0.3
        ),
        "Rosenbrock": Track(
            losses.Rosenbrock(), 0, np.array([-1.2, 1]), 0.2, grid(-11), 2500, 0.05
        ),
        "digits": Track(logistic, least, np.zeros(784), 0.01, grid(-2), 110, 0.003),
    }


def costs_by_c(track: Track, values: Sequence[float], seed: Seed = 0) -> list[list[float]]:
    """Double-or-halve's calls to finish: a row for each of three starts, a column for each c."""
    return [
        [float(track.calls_to_finish(track.searched(start, c=c))) for c in values]
        for start in track.starts(3, seed)
    ]


def race(track: Track, starts: int = 5, seed: Seed = 0) -> dict[str, list[float]]:
    """Each method's calls to finish, from each start. The fixed step is chosen in hindsight."""
    calls: dict[str, list[float]] = {}
    for start in track.starts(starts, seed):
        fixed = track.calls_to_finish(track.fixed(start))
        results = {
            "best fixed step": fixed.min(),
            "double or halve": track.calls_to_finish(track.searched(start)),
            "backtracking": track.calls_to_finish(track.searched(start, rule="backtracking")),
            "all 16 fixed steps": len(fixed) * fixed.min(),
        }
        for method, cost in results.items():
            calls.setdefault(method, []).append(float(cost))
    return calls
