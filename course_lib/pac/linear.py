"""Linear thresholds with their parameters on a grid, learned by trying them all."""

import math
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from course_lib import inputs, limits
from course_lib.inputs import Array
from course_lib.pac.problem import Features, Labels, Problem, Size

MOST_HYPOTHESES = 2 * 10**6
MOST_PAIRS = 10**10  # of a hypothesis and a point of the population
MOST_PRODUCTS = 10**11  # of a hypothesis and a number in a training set


def grid_log_size(d: int, values: int) -> float:
    """log of C^(d+1), the number of ways to pick β and λ from C `values`.

    >>> round(math.exp(grid_log_size(d=2, values=10)))
    1000
    """
    return (inputs.count("d", d, 1, 10**18) + 1) * math.log(
        inputs.count("values", values, 1, 2**64)
    )


def lattice() -> Array:
    """32 × 32 evenly spaced points that fill the square from −2 to 2."""
    side = (np.arange(32) - 15.5) / 8
    return np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)


def _scores(X: Features, beta: Array) -> Array:
    """xᵀβ, added in a fixed order: a point on the boundary must fall the same way every time."""
    return np.asarray(sum(np.multiply.outer(x, b) for x, b in zip(X.T, beta.T, strict=True)))


class GridThresholds(Problem):
    """h(x) = 1 when xᵀβ ≥ λ. A hypothesis is (β₁, …, β_d, λ), with each entry among `values`.

    x is one of the rows of `points`, drawn in proportion to `weights`, so population error is an
    exact sum. y is the label that `target` gives, flipped with probability `noise`. The learner
    minimises empirical error, and settles `ties` by taking the "first" or the "worst".
    """

    def __init__(
        self,
        target: ArrayLike = (2, 3, 1),
        values: ArrayLike = range(-4, 6),
        points: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        noise: float = 0,
        ties: Literal["first", "worst"] = "first",
    ) -> None:
        self.points = lattice() if points is None else inputs.table(points).copy()
        count, d = self.points.shape
        if isinstance(values, range):  # refuse a huge one before it is written out
            inputs.count("The number of values", len(values), least=1, most=MOST_HYPOTHESES)
        self.values = np.unique(inputs.vector("values", values))
        self.dimension, self.log_size = d, grid_log_size(d, len(self.values))
        limit = min(MOST_HYPOTHESES, MOST_PAIRS // count)
        if len(self.values) ** (d + 1) > limit:
            raise ValueError(
                f"Trying all {len(self.values)}^{d + 1} hypotheses is too large to finish: on "
                f"{count:,} points the limit is {limit:,}. pac.grid_log_size counts any class."
            )
        self.target = inputs.vector("target", target).copy()
        if len(self.target) != d + 1 or not np.isin(self.target, self.values).all():
            raise ValueError(f"target must be {d + 1} numbers from `values`, but is {self.target}.")
        shares = inputs.vector("weights", np.ones(count) if weights is None else weights)
        if len(shares) != count or shares.min() < 0 or shares.max() == 0:
            raise ValueError(f"weights must be {count} numbers ≥ 0, one per point and not all 0.")
        self.weights = shares / shares.sum()
        self.noise = self.least_error = inputs.non_negative("noise", noise)
        if self.noise > 0.5:
            raise ValueError(f"noise must be a probability of at most 0.5, but is {noise}.")
        self.worst = inputs.one_of("ties", ties, {"first": False, "worst": True})

        indices = np.arange(len(self.values) ** (d + 1))[:, None]
        self.hypotheses = self.values[
            indices // len(self.values) ** np.arange(d, -1, -1) % len(self.values)
        ]
        self.labels = self.predict(self.target, self.points)

    def sample(self, size: Size, rng: np.random.Generator) -> tuple[Features, Labels]:
        chosen = rng.choice(len(self.points), size, p=self.weights)
        return self.points[chosen], self.labels[chosen] != (rng.random(size) < self.noise)

    def predict(self, h: Any, X: Features) -> Labels:
        labels: Labels = _scores(X, np.asarray(h[:-1])) >= h[-1]
        return labels

    def mistakes(self, X: Features, y: Labels, weights: Array | None = None) -> Array:
        """How many of these examples each hypothesis gets wrong, or their total weight."""
        betas = self.hypotheses[:: len(self.values), :-1]
        total = np.zeros((len(self.values), len(betas)))
        rows = max(1, 2**18 // total.size)  # at a time, to bound the memory
        for part in (slice(first, first + rows) for first in range(0, len(X), rows)):
            wrong = (_scores(X[part], betas) >= self.values[:, None, None]) != y[part, None]
            total += wrong.sum(axis=1, dtype=np.int32) if weights is None else weights[part] @ wrong
        return total.T.ravel()

    def learn(self, X: Features, y: Labels) -> Any:
        remedy = "Use fewer examples or fewer values."
        limits.at_most(MOST_PRODUCTS, len(self.hypotheses) * X.size, "hypotheses × n × d", remedy)
        tie_break = self.errors / 2 if self.worst else 0  # less than one mistake
        return self.hypotheses[np.argmin(self.mistakes(X, y) - tie_break)].copy()

    def error(self, h: Any) -> Any:
        return self._with_noise(self.weights @ (self.predict(h, self.points) != self.labels))

    @cached_property
    def errors(self) -> Array:
        """The population error of every hypothesis."""
        return self._with_noise(self.mistakes(self.points, self.labels, self.weights))

    def _with_noise(self, disagreement: Array) -> Array:
        """h errs where it agrees with the target and y is flipped, or disagrees and y is not."""
        return (1 - disagreement) * self.noise + disagreement * (1 - self.noise)
