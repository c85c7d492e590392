"""Intervals, axis-aligned rectangles, and boxes in any dimension."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_lib import inputs, special
from course_lib.pac.problem import Features, Labels, Problem, Size

MARGIN = (1 - 0.5**0.5) / 2  # around a central square of area 1/2


class Box(Problem):
    """x is uniform on the unit cube, and y = 1 when low ≤ x ≤ high in every coordinate.

    A hypothesis is the pair of corners (low, high). The learner takes the tightest box around the
    positive examples; if there are none, that is the empty box from +∞ to −∞.
    """

    lockstep = True

    def __init__(self, low: ArrayLike, high: ArrayLike) -> None:
        low = inputs.vector("low", low).copy()
        high = inputs.points("high", inputs.vector("high", high), len(low)).copy()
        if not ((low >= 0) & (low < high) & (high <= 1)).all():
            raise ValueError(f"The corners need 0 ≤ low < high ≤ 1, but are {low} and {high}.")
        self.target, self.dimension = (low, high), len(low)

    def sample(self, size: Size, rng: np.random.Generator) -> tuple[Features, Labels]:
        # Stored coordinate by coordinate, which makes everything below several times as fast.
        X = rng.random((len(self.target[0]), *size[::-1])).T
        return X, self.predict(self.target, X)

    def predict(self, h: Any, X: Features) -> Labels:
        low, high = (np.asarray(corner)[..., None, :] for corner in h)
        inside: Labels = np.all((low <= X) & (high >= X), axis=-1)
        return inside

    def learn(self, X: Features, y: Labels) -> Any:
        """X[y].min(axis=0) and X[y].max(axis=0), for many training sets at once."""
        with np.errstate(invalid="ignore"):
            keep = np.divide(y, y, dtype=np.float32)[..., None]  # 1, or 0/0 = NaN
        # Half of the features at a time: memory for a whole copy of X costs more than the search.
        halves = [_extremes(half * keep) for half in np.array_split(X, 2, axis=-1)]
        low, high = np.concatenate(halves, axis=-1)
        return low, high

    def error(self, h: Any) -> Any:
        """The volume that lies in exactly one of h and the target."""
        shared = _volume(np.maximum(h[0], self.target[0]), np.minimum(h[1], self.target[1]))
        return (_volume(*h) - shared) + (_volume(*self.target) - shared)


def _extremes(X: Features) -> Any:
    """The least and greatest of each feature, passing over NaN."""
    return np.fmin.reduce(X, axis=-2, initial=np.inf), np.fmax.reduce(X, axis=-2, initial=-np.inf)


def _volume(low: ArrayLike, high: ArrayLike) -> Any:
    return np.maximum(np.minimum(high, 1) - np.maximum(low, 0), 0).prod(axis=-1)


class Interval(Box):
    def __init__(self, low: float = 0.25, high: float = 0.75) -> None:
        super().__init__(inputs.number("low", low), inputs.number("high", high))

    def failure_probability(self, n: int, epsilon: float) -> float:
        """The exact P(error > ε), which is P(Binomial(n, ε) ≤ 1) for an interval longer than ε."""
        n, epsilon = inputs.count("n", n, least=1), inputs.fraction("epsilon", epsilon)
        return float(special.bdtr(1, n, epsilon)) if epsilon < _volume(*self.target) else 0.0


class Rectangle(Box):
    def __init__(
        self, low: ArrayLike = (MARGIN, MARGIN), high: ArrayLike = (1 - MARGIN, 1 - MARGIN)
    ) -> None:
        super().__init__(inputs.points("low", low, 2), high)

    def failure_probability(self, n: int, epsilon: float) -> float:
        """The exact P(error > ε).

        With k ≥ 2 examples inside, the share covered is a product of two independent Beta(k − 1, 2)
        variables. Minus its log is Gamma(4 + j) with rate k, where j has the `chance` below.
        """
        n, area = inputs.count("n", n, least=1, most=10**6), _volume(*self.target)
        if inputs.fraction("epsilon", epsilon) >= area:
            return 0.0
        k = np.arange(n + 1)
        ways = special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)
        inside = np.exp(ways + special.xlogy(k, area) + special.xlog1py(n - k, -area))
        k, j = k[(k >= 2) & (inside > 0)], np.arange(60.0)[:, None]
        chance = (j + 1) * (1 - 1 / k) ** 2 * k**-j
        too_small = (chance * special.gammaincc(4 + j, -k * np.log1p(-epsilon / area))).sum(axis=0)
        return min(1.0, float(inside[:2].sum() + inside[k] @ too_small))
