"""Losses of linear models: each sample j pays a penalty ℓⱼ on its score xⱼᵀβ."""

from abc import abstractmethod
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_lib import inputs, limits, special
from course_lib.inputs import Array
from course_lib.losses.base import FiniteSum, Rows


def _scores(beta: Array, X: Array) -> Array:
    """xⱼᵀβ for each point β and each row j."""
    if (points := beta.size // beta.shape[-1]) > 1:
        remedy = "Pass fewer points at a time."
        limits.at_most(limits.MOST_NUMBERS, points * len(X), "points × rows of X", remedy)
    return beta @ X.T


class LinearLoss(FiniteSum):
    """L(β) = (1/n) Σⱼ ℓⱼ(xⱼᵀβ) + (l2/2)‖β‖², whose gradient is (1/n) Xᵀℓ′(Xβ) + l2·β.

    `reduction="sum"` drops the 1/n. There is no intercept unless X has a column of ones.
    """

    curvature: float  # the largest value of ℓ″

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        reduction: Literal["mean", "sum"] = "mean",
        l2: float = 0,
    ) -> None:
        table, self.column_names = inputs.table(X), inputs.column_names(X)
        self.terms, self.dimension = table.shape
        self.design, self.y = self.prepared(table, y)
        self.divisor = inputs.one_of("reduction", reduction, {"mean": self.terms, "sum": 1})
        self.l2 = inputs.non_negative("l2", l2)

    @abstractmethod
    def prepared(self, X: Array, y: ArrayLike) -> tuple[Array, Array]:
        """Copies of the data, as the rows and the numbers that the formulas use."""

    @property
    def X(self) -> Array:
        return self.design

    @abstractmethod
    def penalties(self, scores: Array) -> Array:
        """ℓⱼ at each score."""

    @abstractmethod
    def slopes(self, scores: Array, rows: Rows | slice) -> Array:
        """ℓⱼ′ at each score, for the examples j in `rows`."""

    def value(self, beta: ArrayLike) -> Array:
        beta = self._points(beta)
        ridge: Array = np.vecdot(self.l2 / 2 * beta, beta)
        fit: Array = self.penalties(_scores(beta, self.design)).sum(axis=-1) / self.divisor
        return fit + ridge

    def gradient(self, beta: ArrayLike) -> Array:
        beta = self._points(beta)
        total: Array = self.slopes(_scores(beta, self.design), slice(None)) @ self.design
        return total / self.divisor + self.l2 * beta

    def batch_gradient(self, beta: Array, rows: Rows) -> Array:
        size = rows.shape[-1]
        share = self.terms / (size * self.divisor)  # 1/s for a mean, n/s for a sum
        # One formula, Σ ℓⱼ′(xⱼᵀβ) xⱼ, in whichever product NumPy does fastest for these shapes.
        if rows.ndim == 1:  # all runs share the batch
            x = self.design.take(rows, axis=0)
            total = self.slopes(beta.dot(x.T), rows).dot(x)
        elif size == 1:  # each run has one row. x is a copy, so its memory can hold the result
            x = self.design.take(rows[..., 0], axis=0)
            slopes = self.slopes(np.vecdot(beta, x)[..., None], rows)
            total = np.multiply(slopes, x, out=x if x.shape == beta.shape else None)
        else:  # each run has its own batch
            x = self.design.take(rows, axis=0)
            total = (self.slopes((x @ beta[..., None])[..., 0], rows)[..., None, :] @ x)[..., 0, :]
        gradient: Array = total if share == 1 else share * total
        return gradient + self.l2 * beta if self.l2 else gradient

    @cached_property
    def column_squares(self) -> Array:
        """Σⱼ xⱼᵢ² for each feature i, which shows the units of that feature."""
        squares: Array = np.einsum("ji,ji->i", self.design, self.design)
        return squares

    @cached_property
    def term_smoothness(self) -> float:
        """The smoothness of the roughest single term, as `batch_gradient` scales it."""
        longest = np.vecdot(self.design, self.design).max()
        return float(self.curvature * longest * self.terms / self.divisor + self.l2)

    @cached_property
    def smoothness(self) -> float:
        """The least M with ‖∇L(a) − ∇L(b)‖ ≤ M‖a − b‖ everywhere; infinite if L has a kink."""
        X = self.design
        gram = X.T @ X if X.shape[1] <= len(X) else X @ X.T
        return float(self.curvature * np.linalg.eigvalsh(gram)[-1] / self.divisor + self.l2)


class LeastSquares(LinearLoss):
    """ℓⱼ(u) = (u − yⱼ)².

    >>> loss = LeastSquares([[1], [2]], [2, 4])
    >>> float(loss.value([0])), loss.gradient([0]).tolist()
    (10.0, [-10.0])
    """

    curvature = 2

    def prepared(self, X: Array, y: ArrayLike) -> tuple[Array, Array]:
        return X.copy(), inputs.finite("y", inputs.column(y, len(X))).copy()

    def penalties(self, scores: Array) -> Array:
        return (scores - self.y) ** 2

    def slopes(self, scores: Array, rows: Rows | slice) -> Array:
        return 2 * (scores - self.y[rows])


class ClassifierLoss(LinearLoss):
    """A loss for two classes. Any two labels will do: the later in sorted order becomes y = +1.

    Each row is stored as −yⱼxⱼ. Its score u is then minus its margin, and one ℓ serves all rows.
    """

    def prepared(self, X: Array, y: ArrayLike) -> tuple[Array, Array]:
        self.classes, signs = inputs.two_classes(y, len(X))
        return -signs[:, None] * X, signs

    @cached_property
    def X(self) -> Array:
        return -self.y[:, None] * self.design

    def predict(self, beta: ArrayLike, X: ArrayLike) -> NDArray[Any]:
        """The label that `beta` gives to each row of X."""
        scores = _scores(self._points(beta), inputs.new_table(X, self.dimension, self.column_names))
        return self.classes.take(scores > 0)


class Logistic(ClassifierLoss):
    """The penalty log(1 + exp(−margin)), computed without overflow.

    >>> loss = Logistic([[1], [-1]], ["up", "down"])
    >>> float(loss.value([-1e4])), loss.predict([1], [[5]]).tolist()
    (10000.0, ['up'])
    """

    curvature = 1 / 4

    def penalties(self, scores: Array) -> Array:
        # Equal to np.logaddexp(0, scores), and several times as fast.
        return np.maximum(0, scores) + np.log1p(np.exp(-abs(scores)))

    def slopes(self, scores: Array, rows: Rows | slice) -> Array:
        return special.expit(scores)


class Hinge(ClassifierLoss):
    """The penalty max(0, 1 − margin). At the kink the slope is taken to be 0.

    >>> float(Hinge([[1], [-1]], [1, 0]).value([0.25]))
    0.75
    """

    curvature = np.inf

    def penalties(self, scores: Array) -> Array:
        return np.maximum(0, 1 + scores)

    def slopes(self, scores: Array, rows: Rows | slice) -> Array:
        return (scores > -1).astype(float)
