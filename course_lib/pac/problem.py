"""The interface of a learning problem: a distribution, a hypothesis class and a learner."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_lib import limits

Features = NDArray[Any]
Labels = NDArray[np.bool_]
Size = tuple[int, ...]

FRESH_EXAMPLES = 20_000
MOST_FEATURES_TO_ESTIMATE = 50_000


class Problem(ABC):
    """Write `sample`, `predict` and `learn`, and `error` too if you know a formula for it.

    A hypothesis h is whatever `learn` returns. The methods are bare mathematics and check
    nothing: `pac.sample`, `pac.fit` and `pac.experiment` do that.
    """

    dimension: int | None = None  # d, if the data given to `pac.fit` should be held to it
    binary = False  # are the features all 0 or 1?
    least_error = 0.0  # the population error of the best hypothesis
    lockstep = False  # do the methods accept many training sets along a leading axis?

    @abstractmethod
    def sample(self, size: Size, rng: np.random.Generator) -> tuple[Features, Labels]:
        """X of shape (*size, d) and y of shape `size`, which is (n,), or (runs, n) in lockstep."""

    @abstractmethod
    def predict(self, h: Any, X: Features) -> Labels:
        """h(x) for each row x of X."""

    @abstractmethod
    def learn(self, X: Features, y: Labels) -> Any:
        """The hypothesis chosen for this training set."""

    def error(self, h: Any) -> Any:
        """P(h(x) ≠ y). This default is an estimate, with a standard error of at most 0.0036."""
        remedy = "Estimating an error draws 20,000 examples. Write an `error` method of your own."
        limits.at_most(MOST_FEATURES_TO_ESTIMATE, self.dimension or 1, "the dimension", remedy)
        # A spawned stream shares no examples with a training set drawn from a plain seed.
        X, y = self.sample((FRESH_EXAMPLES,), np.random.default_rng(0).spawn(1)[0])
        return np.mean(self.predict(h, X) != y)
